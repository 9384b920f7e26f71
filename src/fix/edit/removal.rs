//! Takes a release out of its old place, with its null test, and with a `finally` that would be left empty.

use super::{Unwritable, Writer};
use crate::source::{Edit, Span};
use crate::syntax::tree::{Call, Expr, Kind, Literal, Try};

pub struct Removal<'p> {
    /// The statement that goes, after the expressions around it.
    chain: Vec<&'p Expr>,
}

fn statements(expr: &Expr) -> &[Expr] {
    if let Kind::Block(block) = &expr.kind { &block.statements } else { std::slice::from_ref(expr) }
}

/// `statement` is `if (b != null) b.destroy()`, where `release` is the call.
fn is_null_guard(statement: &Expr, release: &Expr) -> bool {
    let Kind::If { condition, then, otherwise: None } = &statement.kind else { return false };
    let (Some(test), Some(handle)) =
        (condition.as_call(), release.as_call().and_then(|it| it.receiver.as_ref()?.as_name()))
    else {
        return false;
    };
    let operands = || test.receiver.iter().chain(test.first_argument());
    std::ptr::eq(then.peeled(), release)
        && matches!(test.name.as_str(), "!=" | "ne")
        && operands().any(|it| it.as_name() == Some(handle))
        && operands().any(|it| it.as_literal() == Some(Literal::Null))
}

/// Every statement of `expr` is among `gone`.
fn is_emptied(expr: &Expr, gone: &[Span]) -> bool {
    statements(expr).iter().all(|statement| gone.contains(&statement.span)) || gone.contains(&expr.span)
}

impl<'p> Removal<'p> {
    pub fn span(&self) -> Span {
        self.chain[self.chain.len() - 1].span
    }

    /// The statements of its block, itself among them.
    fn siblings(&self) -> &'p [Expr] {
        if let [.., parent, _] = self.chain[..] { statements(parent) } else { &[] }
    }

    /// Its block goes on to a `return` or a `throw`.
    pub fn precedes_jump(&self) -> bool {
        self.siblings().last().is_some_and(|last| matches!(last.kind, Kind::Return(_) | Kind::Throw(_)))
    }
}

/// What taking releases out does to the text.
#[derive(Default)]
pub struct Removed {
    pub edits: Vec<Edit>,
    /// The statements that are gone.
    pub spans: Vec<Span>,
    /// The comments that go with a statement: the lines above it, and the rest of its line.
    pub comments: Vec<(Span, Vec<String>, String)>,
}

impl<'p> Writer<'_, 'p> {
    /// The statement of the release at `span`, unless its value is used in the middle of an expression.
    pub fn removal(&self, span: Span) -> Result<Removal<'p>, Unwritable> {
        let stuck = Unwritable::new(span, "its release is no statement of its own");
        let mut chain = self.code.ancestors(span);
        let release = *chain.last().ok_or(stuck)?;
        if let Some(guard) = chain.iter().rposition(|outer| is_null_guard(outer, release)) {
            chain.truncate(guard + 1);
        }
        while let [.., outer, inner] = chain[..] {
            match outer.kind {
                Kind::Block(_) => break,
                _ if outer.span == inner.span => chain.pop(),
                Kind::If { .. } | Kind::Try(_) => break,
                _ => return Err(stuck),
            };
        }
        Ok(Removal { chain })
    }

    /// The name and the arguments of the release at `span`, for a `finally` in the block of `declaration`.
    pub fn call_as_written(&self, span: Span, declaration: &Expr) -> Result<String, Unwritable> {
        let stuck = Unwritable::new(span, "the argument of this release cannot move with it");
        let call = self.code.ancestors(span).last().and_then(|expr| expr.as_call()).ok_or(stuck)?;
        let Some(argument) = call.arguments().next() else { return Ok(format!("{}()", call.name)) };
        let is_later_local = |&(name, _): &(&str, &Expr)| {
            let scopes = self.code.scopes(span);
            let is_inner = |it: &Expr| it.span.start > declaration.span.start;
            scopes.iter().any(|scope| match &scope.kind {
                Kind::Block(block) => {
                    block.statements.iter().any(|it| is_inner(it) && it.defined_names().contains(&name))
                }
                _ => is_inner(scope) && scope.free_names().iter().all(|&(free, _)| free != name),
            })
        };
        if !self.is_stable(&argument.value) || argument.value.free_names().iter().any(is_later_local) {
            return Err(stuck);
        }
        let list = self.source.slice(Span::new(call.name_span.end, span.end)).trim();
        let (open, close) = if list.starts_with('(') { ("", "") } else { ("(", ")") };
        Ok(format!("{}{open}{list}{close}", call.name))
    }

    pub(super) fn remove(&self, mut removals: Vec<&Removal<'p>>) -> Result<Removed, Unwritable> {
        const STUCK: &str = "this release is all that its branch does, or cannot leave its place";
        removals.sort_by_key(|removal| removal.span());
        removals.dedup_by_key(|removal| removal.span());
        let mut removed =
            Removed { spans: removals.iter().map(|it| it.span()).collect(), ..Removed::default() };
        for removal in removals {
            self.remove_one(removal, &mut removed).ok_or(Unwritable::new(removal.span(), STUCK))?;
        }
        removed.edits.sort_by_key(|edit| edit.span);
        removed.edits.dedup();
        // Neighbours on one line can both claim the semicolon between them.
        removed.edits.dedup_by(|next, previous| {
            let overlaps = next.span.start < previous.span.end;
            if overlaps {
                previous.span = previous.span.cover(next.span);
                previous.replacement.push_str(&next.replacement);
            }
            overlaps
        });
        Ok(removed)
    }

    pub(super) fn comments_in(&self, span: Span) -> Vec<String> {
        let text = self.source.slice(span);
        crate::syntax::comments(text).into_iter().map(|comment| text[comment.range()].to_owned()).collect()
    }

    fn remove_one(&self, removal: &Removal<'p>, removed: &mut Removed) -> Option<()> {
        let (chain, span, gone) = (&removal.chain, removal.span(), &removed.spans);
        // The nearest expression around the statement that is no block, and the part of that which has the statement.
        if let Some(&[owner, part]) = chain.windows(2).rfind(|pair| !matches!(pair[0].kind, Kind::Block(_))) {
            match &owner.kind {
                // The author's `catch` is there for the release, and would be left with nothing to guard.
                Kind::Try(attempt)
                    if !attempt.cases.is_empty()
                        && attempt.body.span.contains(span)
                        && is_emptied(part, gone) =>
                {
                    return None;
                }
                Kind::Try(attempt) if owner.has_in_finally(span) && is_emptied(part, gone) => {
                    let keyword = self.file.text()[..part.span.start].rfind("finally")?;
                    let clause = Span::new(keyword, part.span.end);
                    removed.edits.extend(self.without_finally(owner.span, attempt, clause)?);
                    // The comments of the clause go with the first of its releases.
                    if statements(part).first().is_some_and(|first| first.span.contains(span)) {
                        removed.comments.push((span, self.comments_in(clause), String::new()));
                    }
                    return Some(());
                }
                Kind::Try(_) => {}
                // A branch, or a call such as `Try { … }`, would be left with nothing to do.
                _ if is_emptied(part.peeled(), gone) => return None,
                _ => {}
            }
        }
        let is_last = removal.siblings().last().is_some_and(|last| last.span.contains(span));
        let stays = |sibling: &&Expr| !gone.contains(&sibling.span) && !sibling.span.contains(span);
        let kept: Vec<_> = removal.siblings().iter().filter(stays).collect();
        // The release gave its block the value `()`, and an indented block cannot be empty.
        let is_unit =
            |last: &Expr| matches!(last.kind, Kind::Let(_) | Kind::Assign { .. } | Kind::While { .. });
        let needs_unit =
            is_last && kept.last().is_none_or(|last| !is_unit(last) && !self.code.is_discarded(chain));
        let previous = kept.iter().rfind(|sibling| sibling.span.end <= span.start);
        if matches!(chain[chain.len() - 1].kind, Kind::If { .. }) {
            removed.comments.push((span, self.comments_in(span), String::new()));
        }
        if needs_unit {
            removed.edits.push(Edit::new(span, "()"));
        } else if previous.is_some_and(|it| self.may_run_on(span.end) || self.is_postfix(it)) {
            return None;
        } else {
            self.delete(span, removed);
        }
        Some(())
    }

    /// Deletes the `finally` at `clause` from the `try` at `whole`. With no `catch`, only the body is left.
    fn without_finally(&self, whole: Span, attempt: &Try, clause: Span) -> Option<Vec<Edit>> {
        let (text, body) = (self.source.text(), attempt.body.span);
        let clause = Span::new(text[..clause.start].trim_end().len(), clause.end);
        // Code after the clause would move up into a comment that ends the line before it.
        let follows_comment =
            self.source.slice(self.source.line_span(clause.start).up_to(clause.start)).contains("//");
        if follows_comment && self.rest_of_line(clause.end).is_none() {
            return None;
        }
        if !attempt.cases.is_empty() {
            return Some(vec![Edit::new(clause, "")]);
        }
        let is_below = self.source.line(body.start) != self.source.line(whole.start);
        // A bare block at the start of a line would become an argument of the line above.
        let is_bare = text[body.start..].starts_with('{') && !text[..whole.start].trim_end().ends_with('=');
        let has_end_marker = self.file.text()[clause.end..].trim_start().starts_with("end try");
        let lacks_locally = (is_bare || is_below) && self.hides_locally(body);
        if has_end_marker || lacks_locally || self.may_run_on(clause.end) {
            return None;
        }
        Some(if is_below {
            let close =
                format!("{}{}}}", self.source.line_end(whole.start), self.source.indentation(whole.start));
            vec![Edit::new(whole.up_to(whole.start + "try".len()), "locally {"), Edit::new(clause, close)]
        } else {
            vec![
                Edit::new(whole.up_to(body.start), if is_bare { "locally " } else { "" }),
                Edit::new(clause, ""),
            ]
        })
    }

    /// The code after the statement that ends at `end` could be read as more of a call in that statement's place.
    pub(super) fn may_run_on(&self, end: usize) -> bool {
        let rest = self.file.text()[end..].trim_start_matches(|c: char| c.is_whitespace() || c == ';');
        let gap = &self.source.text()[end..self.file.text().len() - rest.len()];
        let mut between = gap.split_inclusive('\n').skip(1);
        let has_blank_line = between.any(|line| line.ends_with('\n') && line.trim().is_empty());
        let starts_afresh = |first: char| first.is_alphanumeric() || "_$@\"'()}".contains(first);
        // With a space after it, Scala 3 takes a sign for an infix operator.
        let unsigned = rest.strip_prefix(['-', '!']).unwrap_or(rest);
        !has_blank_line && !unsigned.chars().next().is_none_or(starts_afresh)
    }

    /// It ends as `xs toList` does, which takes the next line for an argument.
    fn is_postfix(&self, statement: &Expr) -> bool {
        let ends_it = |call: &Call| {
            call.name_span.end == statement.span.end
                && call.receiver.is_some()
                && !self.file.text()[..call.name_span.start].trim_end().ends_with('.')
        };
        statement.find(|expr| matches!(&expr.kind, Kind::Call(call) if ends_it(call))).is_some()
    }

    /// Deletes a statement with its lines, or with its semicolon.
    fn delete(&self, span: Span, removed: &mut Removed) {
        let text = self.source.text();
        let (first, last) = (self.source.line_span(span.start), self.source.line_span(span.end));
        let (before, after) = (&text[first.start..span.start], &text[span.end..last.end]);
        let rest = after.trim_start().trim_start_matches(';').trim_start();
        let deleted = if before.trim().is_empty() && (rest.is_empty() || rest.starts_with("//")) {
            // The comments right above it go with it. Such a line may also be the end of a string or of a block comment.
            let is_comment =
                |line: &&str| line.starts_with("//") && !line.contains("\"\"\"") && !line.contains("*/");
            let lines_above = || text[..first.start].lines().rev().map(str::trim);
            let mut above: Vec<_> = lines_above().take_while(is_comment).map(str::to_owned).collect();
            above.reverse();
            // Of the blank lines on both sides of it, one is enough.
            let line_below = text[last.end..].lines().nth(1).map(str::trim);
            let is_set_apart =
                lines_above().nth(above.len()) == Some("") && line_below.is_none_or(str::is_empty);
            let top = self.source.line(span.start) - 1 - above.len() - usize::from(is_set_apart);
            removed.comments.push((span, above, rest.to_owned()));
            // It takes the line end before it, so that the last line of a region can go too.
            Span::new(self.end_of_line_above(self.source.line_starts()[top]), last.end)
        } else if before.trim_end().ends_with(';') {
            Span::new(first.start + before.trim_end().len() - 1, span.end)
        } else {
            Span::new(span.start, last.end - rest.len())
        };
        removed.edits.push(Edit::new(deleted, ""));
    }
}
