//! Suppression comments: `// broadcast-lint: ignore[leak] reason` and `ignore-file[…]`.

use rustc_hash::FxHashSet;

use super::rule_named;
use crate::finding::{Diagnostic, Rule};
use crate::source::{Edit, Source, Span};
use crate::syntax::{Extents, File, MAGIC, strings, words};

const MARKER: &str = "broadcast-lint";

/// Whether the text may hold a suppression. It runs on every file, so it looks at hyphens only.
pub fn is_mentioned(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'-', bytes).any(|hyphen| {
        let candidate = hyphen.checked_sub("broadcast".len()).and_then(|at| bytes.get(at..at + MARKER.len()));
        candidate.is_some_and(|word| word.eq_ignore_ascii_case(MARKER.as_bytes()))
    })
}

/// The edit that suppresses `diagnostic` with a comment on a line of its own above it, if there is a place for one.
pub fn comment_for(source: &Source, diagnostic: &Diagnostic) -> Option<Edit> {
    /// How far above the finding its statement is sought.
    const MAX_LINES: usize = 16;
    let file = File::new(source.text().to_owned());
    let literals: Vec<Span> = strings(file.text()).chain(file.comments().iter().copied()).collect();
    let is_in_code = |at: &usize| !literals.iter().any(|it| it.start < *at && *at < it.end);
    let starts = source.line_starts()[..source.line(diagnostic.span.start)].iter().copied().rev();
    // Above another line than the finding's own, a comment covers it only if its statement starts there.
    // And above a method or a class it would cover all the rest of that.
    let is_narrow = |at: &usize| {
        let line = file.slice(source.line_span(*at));
        let opens_more = |word: Span| matches!(&line[word.range()], "def" | "class" | "object" | "trait");
        source.line(*at) == source.line(diagnostic.span.start) || !words(line).any(opens_more)
    };
    let suppresses = |edit: &Edit| {
        let (before, after) = source.text().split_at(edit.span.start);
        let start = diagnostic.span.start + edit.replacement.len();
        let mut moved = vec![Diagnostic::new(diagnostic.rule, Span::at(start), "")];
        apply(&Source::new([before, &edit.replacement, after].concat()), &mut moved, true) == 1
    };
    let places = starts.filter(is_in_code).take_while(is_narrow).take(MAX_LINES);
    places.map(|at| comment_above(source, at, diagnostic.rule)).find(suppresses)
}

fn comment_above(source: &Source, at: usize, rule: Rule) -> Edit {
    let line = source.slice(source.line_span(at));
    // In a notebook's Scala cell, a line without the cell's mark would end the cell.
    let code = line.strip_prefix(MAGIC).unwrap_or(line).trim_start();
    let margin = &line[..line.len() - code.len()];
    Edit::new(Span::at(at), format!("{margin}// {MARKER}: ignore[{}]{}", rule.name(), source.line_end(at)))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    File,
    /// The line that the comment stands on or above, and all of the statement that starts or ends there.
    Code {
        line: Span,
        statement: Span,
    },
}

struct Suppression<'s> {
    comment: Span,
    scope: Scope,
    /// `None` if the comment is addressed to us and cannot be understood.
    names: Option<Vec<&'s str>>,
}

/// Drops the suppressed findings, adds one for each suppression that does nothing, and counts the dropped.
pub fn apply(source: &Source, diagnostics: &mut Vec<Diagnostic>, has_caches: bool) -> usize {
    if !is_mentioned(source.text()) {
        return 0;
    }
    let suppressions = suppressions(source);
    let orders: FxHashSet<(Scope, Rule)> = suppressions
        .iter()
        .flat_map(|suppression| suppression.rules().map(|rule| (suppression.scope, rule)))
        .collect();

    // Code that was not analysed may well hold what a suppression is there for.
    let all_analysed = diagnostics.iter().all(|diagnostic| diagnostic.rule != Rule::NotAnalysed);
    let before = diagnostics.len();
    let used = silence(diagnostics, &orders);
    let silenced = before - diagnostics.len();

    let mut complaints = Vec::new();
    for suppression in &suppressions {
        let is_idle = |rule: Rule| {
            all_analysed
                && (has_caches || !rule.is_of_caches())
                && rule != Rule::UnusedSuppression
                && !used.contains(&(suppression.scope, rule))
        };
        if !orders.contains(&(suppression.scope, Rule::UnusedSuppression)) {
            complaints.extend(suppression.complaints(is_idle));
        }
    }
    silence(&mut complaints, &orders);
    diagnostics.extend(complaints);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    silenced
}

/// Drops what `orders` cover, and returns those that covered something. One for the whole file does not count as
/// used by a finding that has a comment on its own line or right above it.
fn silence(diagnostics: &mut Vec<Diagnostic>, orders: &FxHashSet<(Scope, Rule)>) -> FxHashSet<(Scope, Rule)> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    let from = |offset: usize| diagnostics.partition_point(|diagnostic| diagnostic.span.start < offset);
    // For each finding that a comment by its code covers, whether one is on its line or right above it.
    let (mut used, mut is_near) = (FxHashSet::default(), vec![None; diagnostics.len()]);
    for &(scope, rule) in orders {
        let Scope::Code { line, statement } = scope else { continue };
        let own_line = from(line.start)..from(line.end + 1);
        let reached = own_line.clone().chain(from(statement.start)..from(statement.end));
        for index in reached.filter(|&index| diagnostics[index].rule == rule) {
            used.insert((scope, rule));
            *is_near[index].get_or_insert(false) |= own_line.contains(&index);
        }
    }
    for (diagnostic, is_near) in std::mem::take(diagnostics).into_iter().zip(is_near) {
        if orders.contains(&(Scope::File, diagnostic.rule)) && is_near != Some(true) {
            used.insert((Scope::File, diagnostic.rule));
        } else if is_near.is_none() {
            diagnostics.push(diagnostic);
        }
    }
    used
}

impl Suppression<'_> {
    fn rules(&self) -> impl Iterator<Item = Rule> {
        self.names.iter().flatten().filter_map(|name| Rule::named(name))
    }

    fn complaints(&self, is_idle: impl Fn(Rule) -> bool) -> Vec<Diagnostic> {
        let complaint = |message: String, help: &str| Diagnostic {
            help: Some(help.to_owned()),
            ..Diagnostic::new(Rule::UnusedSuppression, self.comment, message)
        };
        let Some(names) = &self.names else {
            let help = "write `// broadcast-lint: ignore[RULE] reason`, or `ignore-file[RULE]`";
            let message = "this suppression is not understood, so it silences nothing";
            return vec![complaint(message.to_owned(), help)];
        };
        let help = match self.scope {
            Scope::File => "remove it",
            Scope::Code { .. } => "remove it, or move it to the finding's line or the line above",
        };
        let idle =
            |rule: Rule| complaint(format!("this suppression of `{}` silences nothing", rule.name()), help);
        let about = |name: &&str| match rule_named(name) {
            Err(message) => Some(complaint(message, "`broadcast-lint explain` lists the rules")),
            Ok(rule) => is_idle(rule).then(|| idle(rule)),
        };
        names.iter().filter_map(about).collect()
    }
}

fn suppressions(source: &Source) -> Vec<Suppression<'_>> {
    let file = File::new(source.text().to_owned());
    let mut extents = Extents::of(&file);
    let mut found = Vec::new();
    // From the bottom up, so that a stack of comments all reach the line below them.
    let mut below: Option<(usize, Span)> = None;
    for &comment in file.comments().iter().rev() {
        let (first, last) = (source.line_span(comment.start), source.line_span(comment.end));
        let is_alone = |line: Span| file.slice(line).trim().is_empty();
        let is_above = is_alone(first) && is_alone(last);
        let next_line = source.line_starts().get(source.line(comment.end)).unwrap_or(&last.start);
        let line = match below {
            _ if !is_above => first,
            Some((top, line)) if top <= source.line(comment.end) + 1 => line,
            _ => source.line_span(*next_line),
        };
        below = is_above.then(|| (source.line(comment.start), line));
        let Some(order) = source.slice(comment).split("//").find_map(addressed_to_us) else { continue };
        let (scope, list) = match strip_word(order, "ignore-file") {
            Some(list) => (Scope::File, Some(list)),
            None => {
                let statement = statement_by(comment, line, &file, &mut extents).unwrap_or_default();
                (Scope::Code { line, statement }, strip_word(order, "ignore"))
            }
        };
        found.push(Suppression { comment, scope, names: list.and_then(bracketed_names) });
    }
    found
}

/// The statement that ends before `comment` on `line`, or else the one that starts after it there.
fn statement_by(comment: Span, line: Span, file: &File, extents: &mut Extents) -> Option<Span> {
    let code = file.slice(line);
    let start = line.end - code.trim_start().len();
    if start >= comment.end {
        return extents.starting_at(start);
    }
    let before = file.text().get(line.start..comment.start)?;
    extents.ending_at(line.start + before.trim_end().trim_end_matches(';').trim_end().len())
}

/// What follows `broadcast-lint:` at the start of a comment. With the colon forgotten it is still ours.
fn addressed_to_us(comment: &str) -> Option<&str> {
    let rest = strip_word(comment.trim_start_matches(['/', '*']), MARKER)?;
    strip_word(rest, ":").or_else(|| strip_word(rest, "ignore").map(|_| rest))
}

fn bracketed_names(text: &str) -> Option<Vec<&str>> {
    let (list, _reason) = strip_word(text, "[")?.split_once(']')?;
    let names: Vec<&str> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    (!names.is_empty()).then_some(names)
}

/// `text` after any blanks and `word`, in any letter case.
fn strip_word<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    let (head, rest) = text.trim_start().split_at_checked(word.len())?;
    head.eq_ignore_ascii_case(word).then_some(rest)
}
