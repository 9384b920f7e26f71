//! Code actions: a finding's fix, "suppress here", and fix-all.

use std::collections::HashMap;

use gen_lsp_types as lsp;
use serde::Deserialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::document::Document;
use crate::finding::{Diagnostic, Rule, Safety};
use crate::project::comment_for;
use crate::source::{Edit, Source, Span};

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.broadcast-lint";

/// The parts of a request that matter. The diagnostics that it carries may be another server's, in any shape.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub text_document: lsp::TextDocumentIdentifier,
    range: lsp::Range,
    #[serde(default)]
    context: Context,
}

#[derive(Default, Deserialize)]
struct Context {
    only: Option<Vec<lsp::CodeActionKind>>,
}

/// The actions for the findings on the lines of `params.range`. `fix_all` gives the text after every safe fix.
pub fn offered(
    document: &Document,
    params: &Request,
    fix_all: impl FnOnce() -> Option<String>,
) -> Vec<lsp::CodeAction> {
    // Kinds form a hierarchy: asking for `source.fixAll` asks for ours too.
    let is_asked = |kind: &str| {
        let covers = |asked: &lsp::CodeActionKind| format!("{kind}.").starts_with(&format!("{asked}."));
        params.context.only.as_ref().map(|only| only.iter().any(covers))
    };
    let source = &document.text.source;
    let asked = document.text.span(params.range);
    let lines = source.line_span(asked.start).cover(source.line_span(asked.end));
    let here: Vec<&Diagnostic> = document
        .diagnostics
        .iter()
        .filter(|it| it.span.start <= lines.end && lines.start <= it.span.end)
        .collect();

    let mut actions = Vec::new();
    if is_asked(QUICK_FIX) != Some(false) {
        actions.extend(fixes(document, &here));
        // The remedy for an unused suppression is not another one.
        for diagnostic in here.iter().filter(|it| it.rule != Rule::UnusedSuppression) {
            let Some(comment) = comment_for(source, diagnostic) else { continue };
            let title = format!("Suppress `{}` here", diagnostic.rule.name());
            actions.push(lsp::CodeAction {
                diagnostics: Some(vec![document.published(diagnostic)]),
                ..action(document, title, QUICK_FIX, &[comment])
            });
        }
    }
    // Editors ask at every move of the cursor, so unasked this is worked out only on a finding.
    if is_asked(FIX_ALL).unwrap_or(!here.is_empty())
        && let Some(fixed) = fix_all()
    {
        let title = "Apply all safe broadcast fixes in this file".to_owned();
        actions.push(action(document, title, FIX_ALL, &changed_lines(source, &fixed)));
    }
    actions
}

/// Siblings share a fix, and so an action.
fn fixes(document: &Document, diagnostics: &[&Diagnostic]) -> Vec<lsp::CodeAction> {
    let mut actions = Vec::new();
    let mut made = HashMap::new();
    for diagnostic in diagnostics {
        let Some(fix) = &diagnostic.fix else { continue };
        let index = *made.entry(std::sync::Arc::as_ptr(fix)).or_insert_with(|| {
            let is_safe = fix.safety == Safety::Safe;
            let title = format!("{}: {}", if is_safe { "Fix" } else { "Unsafe fix" }, fix.message);
            actions.push(lsp::CodeAction {
                is_preferred: Some(is_safe),
                ..action(document, title, QUICK_FIX, &fix.edits)
            });
            actions.len() - 1
        });
        actions[index].diagnostics.get_or_insert_default().push(document.published(diagnostic));
    }
    actions
}

fn action(document: &Document, title: String, kind: &str, edits: &[Edit]) -> lsp::CodeAction {
    let edits = edits.iter().map(|edit| document.text.edit(edit));
    let edit = if document.takes_versions {
        // With the version, a client can refuse the edit once the text has changed.
        let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
            version: Some(document.version),
            text_document_identifier: lsp::TextDocumentIdentifier { uri: document.uri.clone() },
        };
        let change = lsp::TextDocumentEdit { text_document, edits: edits.map(Into::into).collect() };
        lsp::WorkspaceEdit { document_changes: Some(vec![change.into()]), ..Default::default() }
    } else {
        let changes = HashMap::from([(document.uri.clone(), edits.collect())]);
        lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }
    };
    lsp::CodeAction { title, kind: Some(kind.to_owned().into()), edit: Some(edit), ..Default::default() }
}

/// Edits of the changed lines alone, which keeps the cursor, marks and folds elsewhere.
fn changed_lines(old: &Source, new: &str) -> Vec<Edit> {
    let [old_lines, new_lines] = [old.text(), new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let offset = |line: usize| old.line_starts().get(line).copied().unwrap_or(old.text().len());
    capture_diff_slices(Algorithm::Patience, &old_lines, &new_lines)
        .iter()
        .map(DiffOp::as_tag_tuple)
        .filter(|(tag, ..)| *tag != DiffTag::Equal)
        .map(|(_, old, new)| {
            Edit::new(Span::new(offset(old.start), offset(old.end)), new_lines[new].concat())
        })
        .collect()
}
