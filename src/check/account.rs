//! Sees to it that each `broadcast` call in a file ends as a listed site, as not Spark's, or as `not-analysed`.
//!
//! The calls come from the scanner, and what became of them from the analysis. A call that the analysis never
//! met, whatever the cause, is reported here.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::roots::Unparsed;
use crate::analysis::Limit;
use crate::finding::{CallEnd, Diagnostic, Findings};
use crate::index::{OpenFile, Part, broadcast_calls, broadcast_calls_after};
use crate::infer::{Target, Typed};
use crate::ir::Graph;
use crate::rules::not_analysed;
use crate::source::{Source, Span};
use crate::syntax::tree::{Broken, Kind};
use crate::syntax::{ItemKind, words};

pub struct Account<'p> {
    open: &'p OpenFile,
    /// The scanner's calls, by the start of the word `broadcast`.
    calls: BTreeMap<usize, Call>,
}

struct Call {
    name: Span,
    /// Where its expression ends, once a tree has shown it.
    end: Option<usize>,
    is_foreign: bool,
    is_reported: bool,
}

impl Call {
    fn new(name: Span) -> Self {
        Call { name, end: None, is_foreign: false, is_reported: false }
    }
}

impl<'p> Account<'p> {
    pub fn new(open: &'p OpenFile, source: &Source) -> Self {
        let mut names = broadcast_calls(open.file.text(), open.possible_calls());
        if let Some(opening) = open.file.unclosed() {
            names.extend(broadcast_calls_after(source.text(), opening.start));
        }
        let call = |name: Span| (name.start, Call::new(name));
        Account { open, calls: names.into_iter().map(call).collect() }
    }

    fn within(&mut self, span: Span) -> impl Iterator<Item = &mut Call> {
        self.calls.range_mut(span.range()).map(|(_, call)| call)
    }

    /// Takes note of what inference made of the calls in a function.
    pub fn inferred(&mut self, typed: &Typed) {
        for body in typed.body.code() {
            body.walk(&mut |expr| {
                let is_sparks =
                    typed.resolved(expr).is_some_and(|it| matches!(it.call.target, Target::Acquire));
                let name = match &expr.kind {
                    Kind::Call(call) => call.name_span,
                    // In `if (a) broadcast contains b`, the scanner takes a value for an infix call.
                    Kind::Name(_) => expr.span,
                    _ => return true,
                };
                // The scanner cannot tell `xs.map(sc.broadcast)` from the read of a field.
                if is_sparks && self.within(name).next().is_none() {
                    self.calls.insert(name.start, Call::new(name));
                }
                self.within(name)
                    .for_each(|call| (call.end, call.is_foreign) = (Some(expr.span.end), !is_sparks));
                true
            });
        }
    }

    /// Reports a function that is past a limit, at its first broadcast or else at its start.
    pub fn past_limit(&mut self, graph: &Graph, limit: Limit) -> Diagnostic {
        for site in &graph.sites {
            self.within(site.span).for_each(|call| call.is_reported = true);
        }
        let whole = graph.function.map_or(graph.span(), |function| function.span);
        let place = graph.sites.first().map_or_else(|| self.first_line(whole), |site| site.span);
        not_analysed::past_limit(&graph.name, place, limit)
    }

    /// Reports a function that has no tree, if it calls `broadcast` or a factory.
    pub fn unparsed(
        &mut self,
        unparsed: &Unparsed,
        is_factory: impl Fn(&'p str) -> bool,
    ) -> Option<Diagnostic> {
        let file = &self.open.file;
        let mut places = Vec::new();
        for &span in &unparsed.code {
            for call in self.within(span) {
                call.is_reported = true;
                places.push(call.name);
            }
            let names =
                words(file.slice(span)).map(|it| Span::new(span.start + it.start, span.start + it.end));
            let is_factory_call = |&name: &Span| {
                is_factory(file.slice(name).trim_matches('`'))
                    && !file.text()[..name.start].trim_end().ends_with("def")
            };
            places.extend(names.into_iter().find(is_factory_call));
        }
        Some(self.report_unparsed(unparsed, places.into_iter().min()?))
    }

    pub fn report_unparsed(&self, unparsed: &Unparsed, call: Span) -> Diagnostic {
        let file = &self.open.file;
        let why = match unparsed.why {
            Broken::Syntax(error) => Broken::Syntax(self.first_line(error)),
            other => other,
        };
        let part = match unparsed.code[..] {
            [_] => Part::Item(unparsed.item),
            _ => Part::Header(file.items()[unparsed.item].owner),
        };
        not_analysed::unparsed(&self.function(Some(part)), call, why)
    }

    /// Records how each call ended, and reports the first call in each function that nobody saw.
    pub fn close(self, findings: &mut Findings) {
        let listed: FxHashSet<_> = findings.broadcasts.iter().map(|listed| listed.origin.span.end).collect();
        let mut unseen = FxHashMap::default();
        for call in self.calls.values() {
            let end = if call.end.is_some_and(|end| listed.contains(&end)) {
                CallEnd::Listed
            } else if call.is_foreign && !call.is_reported {
                CallEnd::NotSparks
            } else {
                CallEnd::NotAnalysed
            };
            if end == CallEnd::NotAnalysed && !call.is_reported {
                let part = self.open.part_at(call.name.start);
                unseen.entry((part, self.unclosed_before(call.name))).or_insert(call.name);
            }
            findings.calls.push((call.name, end));
        }
        for ((part, opening), call) in unseen {
            let function = self.function(part);
            findings.diagnostics.push(match opening {
                Some(opening) => not_analysed::after_unclosed(&function, call, opening),
                None => not_analysed::unseen(&function, call),
            });
        }
    }

    fn unclosed_before(&self, call: Span) -> Option<Span> {
        self.open.file.unclosed().filter(|opening| opening.start < call.start)
    }

    fn first_line(&self, span: Span) -> Span {
        span.up_to(span.start + self.open.file.slice(span).find(['\r', '\n']).unwrap_or(span.len()))
    }

    /// What the function in `part` is called in messages.
    fn function(&self, part: Option<Part>) -> String {
        let file = &self.open.file;
        let (class, own) = match part {
            Some(Part::Header(template)) => (file.template_name(template), None),
            Some(Part::Item(item)) => {
                let item = &file.items()[item];
                let own = if item.kind == ItemKind::Def { item.names.first() } else { None };
                (file.template_name(item.owner), own.map(|&name| file.slice(name)))
            }
            None => ("", None),
        };
        let names: Vec<_> = [class].into_iter().chain(own).filter(|name| !name.is_empty()).collect();
        if names.is_empty() { "<script>".to_owned() } else { names.join(".") }
    }
}
