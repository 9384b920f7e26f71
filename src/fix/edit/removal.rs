//! Takes a release out of its old place, with the guard or the `finally` that would be left empty.

use super::Writer;
use crate::source::{Edit, Span};
use crate::syntax::tree::{Expr, Kind};

pub struct Removal<'p> {
    /// The statement that goes, after the expressions around it.
    chain: Vec<&'p Expr>,
}

fn statements(expr: &Expr) -> &[Expr] {
    if let Kind::Block(block) = &expr.kind { &block.statements } else { std::slice::from_ref(expr) }
}

/// It has no effect, so an `if` that tests it can go.
fn is_pure(condition: &Expr) -> bool {
    let has_effect = |expr: &Expr| match &expr.kind {
        Kind::Call(call) => {
            !call.lists.is_empty()
                && !crate::model::is_operator(&call.name)
                && !matches!(call.name.as_str(), "eq" | "ne")
        }
        kind => !matches!(kind, Kind::Name(_) | Kind::Literal(_) | Kind::Block(_) | Kind::This),
    };
    condition.find(has_effect).is_none()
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
    pub fn removal(&self, span: Span) -> Option<Removal<'p>> {
        let mut chain = self.code.ancestors(span);
        while chain.len() > 1
            && chain[chain.len() - 2].span == chain[chain.len() - 1].span
            && !matches!(chain[chain.len() - 2].kind, Kind::Block(_))
        {
            chain.pop();
        }
        let parent = chain.len().checked_sub(2).map(|parent| &chain[parent].kind);
        matches!(parent, None | Some(Kind::Block(_) | Kind::If { .. } | Kind::Try(_)))
            .then_some(Removal { chain })
    }

    /// Every statement of `expr` is among `gone`, and no comment would be lost with it.
    pub(super) fn is_emptied(&self, expr: &Expr, gone: &[Span]) -> bool {
        statements(expr).iter().all(|statement| gone.contains(&statement.span)) || gone.contains(&expr.span)
    }

    pub(super) fn remove(&self, removals: &[&Removal<'p>]) -> Option<Removed> {
        let mut chains: Vec<_> = removals.iter().map(|removal| removal.chain.clone()).collect();
        let spans = |chains: &[Vec<&Expr>]| {
            chains.iter().map(|chain| chain[chain.len() - 1].span).collect::<Vec<_>>()
        };
        // An `if` whose branches are left empty goes too, and that may empty the one around it.
        while let Some((index, depth)) = chains
            .iter()
            .enumerate()
            .find_map(|(index, chain)| Some((index, self.emptied_if(chain, &spans(&chains))?)))
        {
            chains[index].truncate(depth + 1);
            let outer = chains[index][depth].span;
            chains.retain(|chain| chain.len() == depth + 1 || !outer.contains(chain[chain.len() - 1].span));
        }
        chains.sort_by_key(|chain| chain[chain.len() - 1].span);
        chains.dedup_by_key(|chain| chain[chain.len() - 1].span);
        let mut removed = Removed { spans: spans(&chains), ..Removed::default() };
        for chain in &chains {
            self.remove_one(chain, &mut removed)?;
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
        Some(removed)
    }

    /// The depth in `chain` of an `if` that has nothing left to do.
    fn emptied_if(&self, chain: &[&'p Expr], gone: &[Span]) -> Option<usize> {
        let depth = (0..chain.len() - 1).rev().find(|&depth| !matches!(chain[depth].kind, Kind::Block(_)))?;
        let Kind::If { condition, then, otherwise } = &chain[depth].kind else { return None };
        let is_statement = depth > 0 && matches!(chain[depth - 1].kind, Kind::Block(_) | Kind::Try(_));
        let is_empty = [then].into_iter().chain(otherwise).all(|branch| self.is_emptied(branch, gone));
        (is_statement && is_empty && is_pure(condition) && !self.has_comment(chain[depth].span))
            .then_some(depth)
    }

    pub(super) fn has_comment(&self, span: Span) -> bool {
        !crate::syntax::comments(self.source.slice(span)).is_empty()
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
            Some((depth, Kind::If { then, otherwise: Some(otherwise), .. }))
                if is_spent(otherwise, then.span.end) && self.code.is_discarded(&chain[..=depth]) =>
            {
                removed.edits.push(Edit::new(Span::new(then.span.end, otherwise.span.end), ""));
                return Some(());
            }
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
        if needs_unit {
            removed.edits.push(Edit::new(span, "()"));
        } else {
            self.delete(span, removed);
        }
        Some(())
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
                        && !self.source.slice(line).contains("\"\"\"")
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
