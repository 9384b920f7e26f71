//! Takes a release out of its old place, with its null test, and with a `finally` that would be left empty.

use super::{Unwritable, Writer};
use crate::source::{Edit, Span};
use crate::syntax::tree::{Call, Expr, Kind, Literal};

pub struct Removal<'p> {
    /// The statement that goes, after the expressions around it.
    chain: Vec<&'p Expr>,
}

pub fn statements(expr: &Expr) -> &[Expr] {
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

impl<'p> Removal<'p> {
    pub fn span(&self) -> Span {
        self.chain[self.chain.len() - 1].span
    }

    fn parent(&self) -> Option<&'p Expr> {
        self.chain.len().checked_sub(2).map(|parent| self.chain[parent])
    }

    /// Its block goes on to a `return` or a `throw`.
    pub fn precedes_jump(&self) -> bool {
        let last = self.parent().and_then(|parent| statements(parent).last());
        last.is_some_and(|last| matches!(last.kind, Kind::Return(_) | Kind::Throw(_)))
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
        while chain.len() > 1
            && chain[chain.len() - 2].span == chain[chain.len() - 1].span
            && !matches!(chain[chain.len() - 2].kind, Kind::Block(_))
        {
            chain.pop();
        }
        let parent = chain.len().checked_sub(2).map(|parent| &chain[parent].kind);
        matches!(parent, None | Some(Kind::Block(_) | Kind::If { .. } | Kind::Try(_)))
            .then_some(Removal { chain })
            .ok_or(stuck)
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
        Ok(if list.starts_with('(') {
            format!("{}{list}", call.name)
        } else {
            format!("{}({list})", call.name)
        })
    }

    /// Every statement of `expr` is among `gone`.
    pub(super) fn is_emptied(&self, expr: &Expr, gone: &[Span]) -> bool {
        statements(expr).iter().all(|statement| gone.contains(&statement.span)) || gone.contains(&expr.span)
    }

    pub(super) fn remove(&self, removals: &[&Removal<'p>]) -> Result<Removed, Unwritable> {
        let mut chains: Vec<_> = removals.iter().map(|removal| removal.chain.clone()).collect();
        chains.sort_by_key(|chain| chain[chain.len() - 1].span);
        chains.dedup_by_key(|chain| chain[chain.len() - 1].span);
        let spans = chains.iter().map(|chain| chain[chain.len() - 1].span).collect();
        let mut removed = Removed { spans, ..Removed::default() };
        for chain in &chains {
            let span = chain[chain.len() - 1].span;
            let stuck =
                Unwritable::new(span, "this release is all that its branch does, or cannot leave its place");
            self.remove_one(chain, &mut removed).ok_or(stuck)?;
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

    pub(super) fn has_comment(&self, span: Span) -> bool {
        !crate::syntax::comments(self.source.slice(span)).is_empty()
    }

    fn comments_in(&self, span: Span) -> Vec<String> {
        let text = self.source.slice(span);
        crate::syntax::comments(text).into_iter().map(|comment| text[comment.range()].to_owned()).collect()
    }

    fn remove_one(&self, chain: &[&'p Expr], removed: &mut Removed) -> Option<()> {
        let span = chain[chain.len() - 1].span;
        let owner = chain[..chain.len() - 1].iter().rposition(|expr| !matches!(expr.kind, Kind::Block(_)));
        let is_spent = |clause: &Expr, after: usize| {
            clause.span.contains(span)
                && self.is_emptied(clause, &removed.spans)
                && !self.has_comment(Span::new(after, clause.span.end))
        };
        match owner.map(|owner| (owner, &chain[owner].kind)) {
            Some((depth, Kind::Try(attempt))) => {
                // The author's `catch` is there for the release, and would be left with nothing to guard.
                if !attempt.cases.is_empty()
                    && attempt.body.span.contains(span)
                    && self.is_emptied(&attempt.body, &removed.spans)
                {
                    return None;
                }
                let last = attempt
                    .cases
                    .last()
                    .map_or(attempt.body.span.end, |case| case.body.span.end.max(case.head.end));
                if let Some(finally) = attempt.finally.as_ref().filter(|finally| is_spent(finally, last)) {
                    let keyword = last + self.source.text()[last..finally.span.start].rfind("finally")?;
                    removed.edits.push(Edit::new(
                        Span::new(self.source.text()[..keyword].trim_end().len(), finally.span.end),
                        "",
                    ));
                    if attempt.cases.is_empty() {
                        // A bare block at the start of a line would become an argument of the line above.
                        let is_bare = self.source.slice(attempt.body.span).starts_with('{')
                            && !self.source.text()[..chain[depth].span.start].trim_end().ends_with('=');
                        let is_indented = self.source.line(attempt.body.span.start)
                            != self.source.line(chain[depth].span.start);
                        if (is_bare || is_indented) && self.hides_locally(attempt.body.span) {
                            return None;
                        }
                        removed.edits.push(match is_indented {
                            true => Edit::new(
                                chain[depth].span.up_to(chain[depth].span.start + "try".len()),
                                "locally:",
                            ),
                            false => Edit::new(
                                chain[depth].span.up_to(attempt.body.span.start),
                                if is_bare { "locally " } else { "" },
                            ),
                        });
                    }
                    return Some(());
                }
            }
            // A branch, or a call such as `Try { … }`, would be left with nothing to do.
            Some((depth, _)) if self.is_emptied(chain[depth + 1].peeled(), &removed.spans) => return None,
            _ => {}
        }
        let siblings = chain.len().checked_sub(2).map_or(&[][..], |parent| statements(chain[parent]));
        let is_last = siblings.last().is_none_or(|last| last.span.contains(span));
        let kept = siblings
            .iter()
            .rfind(|sibling| !removed.spans.contains(&sibling.span) && !sibling.span.contains(span));
        // The release gave its block the value `()`, and an indented block cannot be empty.
        let is_unit =
            |last: &Expr| matches!(last.kind, Kind::Let(_) | Kind::Assign { .. } | Kind::While { .. });
        let needs_unit = chain.len() > 1
            && is_last
            && kept.is_none_or(|last| !is_unit(last) && !self.code.is_discarded(chain));
        if matches!(chain[chain.len() - 1].kind, Kind::If { .. }) {
            removed.comments.push((span, self.comments_in(span), String::new()));
        }
        if needs_unit {
            removed.edits.push(Edit::new(span, "()"));
        } else {
            let stays = |sibling: &&Expr| !removed.spans.contains(&sibling.span);
            let previous = siblings.iter().filter(stays).rfind(|sibling| sibling.span.end <= span.start);
            if previous.is_some_and(|it| self.may_run_on(span.end) || self.is_postfix(it)) {
                return None;
            }
            self.delete(span, removed);
        }
        Some(())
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
        if before.trim().is_empty() && (rest.is_empty() || rest.starts_with("//")) {
            let (mut start, mut above) = (first.start, Vec::new());
            while let Some(line) =
                start.checked_sub(1).map(|end| self.source.line_span(end)).filter(|&line| {
                    self.source.slice(line).trim_start().starts_with("//")
                        && !["\"\"\"", "*/"].iter().any(|end| self.source.slice(line).contains(end))
                })
            {
                above.insert(0, self.source.slice(line).trim().to_owned());
                start = line.start;
            }
            removed.comments.push((span, above, rest.to_owned()));
            let is_blank = |offset: usize| {
                text.get(offset..)
                    .is_some_and(|_| self.source.slice(self.source.line_span(offset)).trim().is_empty())
            };
            let next = last.end + self.source.line_end(last.end).len();
            if start > 1 && is_blank(start - 1) && is_blank(next) {
                start = self.source.line_span(start - 1).start;
            }
            // It takes the line end before it, so that the last line of a region can go too.
            removed
                .edits
                .push(Edit::new(Span::new(self.source.line_span(start.saturating_sub(1)).end, last.end), ""));
        } else if before.trim_end().ends_with(';') {
            removed.edits.push(Edit::new(Span::new(first.start + before.trim_end().len() - 1, span.end), ""));
        } else {
            removed.edits.push(Edit::new(Span::new(span.start, last.end - rest.len()), ""));
        }
    }
}
