//! The open files and their projects, and which of them need checking again.

use std::collections::BTreeMap;
use std::io;

use gen_lsp_types as lsp;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::document::{Document, Text, Unit, belongs_to_metals, path_of, root_of, uri_of};
use super::loaded::{Doubt, Loaded};
use super::transport::notify;
use super::{actions, hover};
use crate::check::Detail;
use crate::finding::{Diagnostic, Findings, Rule, Safety, Severity};
use crate::project::{self, Problem, Project, Root};
use crate::source::Span;

/// What the client has said that it can do.
#[derive(Default)]
pub struct Client {
    pub unit: Unit,
    pub can_watch_files: bool,
    /// It understands an edit that names the version which it is for.
    pub takes_versions: bool,
}

#[derive(Default)]
pub struct Workspace {
    pub client: Client,
    documents: FxHashMap<lsp::Uri, Document>,
    /// Read from disk on first need. Buffers that are not files share the one without a root.
    projects: BTreeMap<Option<Root>, Loaded>,
    /// Their own text or their settings changed: published at once.
    edited: FxHashSet<lsp::Uri>,
    /// A file that they may call changed: published when typing pauses.
    affected: FxHashSet<lsp::Uri>,
    /// The faulty settings that the user has been told of.
    announced: BTreeMap<Option<Root>, Problem>,
}

impl Workspace {
    pub fn new(client: Client) -> Self {
        Workspace { client, ..Workspace::default() }
    }

    pub fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        if !belongs_to_metals(&uri) {
            let document = Document::new(uri.clone(), version, Text::new(&text, self.client.unit));
            self.documents.insert(uri.clone(), document);
            self.forget_unused_projects();
            self.touch(&uri, Doubt::Near);
        }
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let uri = params.text_document.text_document_identifier.uri;
        let Some(document) = self.documents.get_mut(&uri) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            document.text = document.text.changed(change);
        }
        self.touch(&uri, Doubt::None);
    }

    pub fn save(&mut self, params: lsp::DidSaveTextDocumentParams) {
        let uri = params.text_document.uri;
        self.doubt(if self.documents.contains_key(&uri) { Doubt::Near } else { Doubt::Reported });
        self.edited.extend(self.documents.contains_key(&uri).then_some(uri));
    }

    pub fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        self.touch(&params.text_document.uri, Doubt::Near);
        self.documents.remove(&params.text_document.uri);
        self.forget_unused_projects();
    }

    pub fn change_on_disk(&mut self, params: &lsp::DidChangeWatchedFilesParams) {
        let changes = params.changes.iter().map(|it| &it.uri).filter(|it| !belongs_to_metals(it));
        for path in changes.clone().filter_map(path_of) {
            self.projects.values_mut().flat_map(|it| &mut it.helpers).for_each(|it| it.distrust(&path));
        }
        // A client that watches files reports each save as a change too.
        let doubts =
            changes.map(|uri| if self.documents.contains_key(uri) { Doubt::Near } else { Doubt::Reported });
        if let Some(doubt) = doubts.max() {
            self.doubt(doubt);
        }
    }

    /// Has all that was read from disk looked at again: roots, settings, baselines and helpers.
    pub fn doubt(&mut self, doubt: Doubt) {
        self.documents.values_mut().for_each(|document| document.root = root_of(&document.path));
        self.forget_unused_projects();
        self.projects.values_mut().for_each(|loaded| loaded.raise(doubt));
        let queue = if doubt == Doubt::Reported { &mut self.edited } else { &mut self.affected };
        queue.extend(self.documents.keys().cloned());
    }

    /// While no file is open, the last projects are kept, since the next file is likely to be in one of them.
    fn forget_unused_projects(&mut self) {
        let is_used = |root: &Option<Root>| self.documents.values().any(|it| it.root == *root);
        self.projects.retain(|root, _| self.documents.is_empty() || is_used(root));
    }

    /// Shows a document to each project that it is a helper in, and marks what must be checked again.
    ///
    /// `doubt` is `Near` if the document is being opened or closed. That changes no text if it has its file's.
    fn touch(&mut self, uri: &lsp::Uri, doubt: Doubt) {
        let Some(document) = self.documents.get(uri) else { return };
        let is_saved =
            || project::read_text(&document.path).is_ok_and(|text| text == document.text.source.text());
        let is_edited = doubt == Doubt::None || !is_saved();
        for (_, loaded) in self.projects.iter_mut().filter(|(root, _)| document.is_seen_from(root)) {
            loaded.edited.extend(is_edited.then(|| document.path.clone()));
            loaded.raise(doubt);
        }
        let neighbours =
            self.documents.values().filter(|it| it.uri != *uri && document.is_seen_from(&it.root));
        self.affected.extend(neighbours.map(|other| other.uri.clone()));
        self.edited.insert(uri.clone());
    }

    pub fn publish_edited(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.edited).into_iter().try_for_each(|uri| self.publish(uri))
    }

    pub fn publish_affected(&mut self) -> io::Result<()> {
        self.settle();
        while let Some(uri) = self.affected.iter().next().cloned() {
            self.publish(uri)?;
            self.settle();
        }
        Ok(())
    }

    /// Looks at the files that were left for later. A change among them affects each open file of their project.
    fn settle(&mut self) {
        for (root, loaded) in &mut self.projects {
            if loaded.settle() {
                let own = self.documents.values().filter(|document| document.root == *root);
                self.affected.extend(own.map(|document| document.uri.clone()));
            }
        }
    }

    /// Checks a file and sends its diagnostics; for a closed one, none.
    fn publish(&mut self, uri: lsp::Uri) -> io::Result<()> {
        self.refresh(&uri)?;
        let document = self.documents.get(&uri);
        let diagnostics =
            document.iter().flat_map(|it| it.findings.diagnostics.iter().map(|found| it.published(found)));
        let (version, diagnostics) = (document.map(|it| it.version), diagnostics.collect());
        notify("textDocument/publishDiagnostics", lsp::PublishDiagnosticsParams { uri, version, diagnostics })
    }

    fn refresh(&mut self, uri: &lsp::Uri) -> io::Result<()> {
        self.affected.remove(uri);
        let Some(root) = self.documents.get(uri).map(|it| it.root.clone()) else { return Ok(()) };
        let project = self.project_for(uri);
        match &project {
            Ok(_) => drop(self.announced.remove(&root)),
            Err(problem) if self.announced.insert(root, problem.clone()).as_ref() == Some(problem) => {}
            Err(problem) => {
                let message = format!("broadcast-lint: {}", problem.describe(&problem.path));
                let params = lsp::ShowMessageParams { kind: lsp::MessageType::Error, message };
                notify("window/showMessage", params)?;
            }
        }
        let checked = project.and_then(|project| check(&project, &self.documents[uri], Detail::Findings));
        // An unchecked file must not look clean.
        let findings = checked.unwrap_or_else(|problem| {
            let message = format!("this file was not analysed: {}", problem.describe(&problem.path));
            let diagnostics = vec![Diagnostic::new(Rule::NotAnalysed, Span::at(0), message)];
            Findings { diagnostics, ..Findings::default() }
        });
        let others = findings.others.iter().filter_map(|(&file, (path, source))| {
            let open = self.documents.values().find(|other| other.path == *path);
            let uri = open.map(|other| other.uri.clone()).or_else(|| uri_of(path))?;
            Some((file, (uri, Text::new(source.text(), self.client.unit))))
        });
        let others = others.collect();
        let document = self.documents.get_mut(uri).expect("found above");
        (document.findings, document.others) = (findings, others);
        Ok(())
    }

    /// The project of an open file, up to date with every other open file.
    fn project_for(&mut self, uri: &lsp::Uri) -> Result<Project, Problem> {
        let (document, open) = (&self.documents[uri], Vec::from_iter(self.documents.values()));
        let loaded =
            self.projects.entry(document.root.clone()).or_insert_with_key(|it| Loaded::new(it.clone()));
        loaded.project_for(&document.path, &open)
    }

    pub fn code_actions(&mut self, request: &actions::Request) -> io::Result<Vec<Value>> {
        let (uri, takes_versions) = (&request.text_document.uri, self.client.takes_versions);
        let has_fix = |document: &Document| document.findings.diagnostics.iter().any(|it| it.fix.is_some());
        // A fix was proved against the helpers as they were, so it must not outlast a change to one.
        if self.affected.contains(uri) {
            self.publish(uri.clone())?;
        }
        if self.documents.get(uri).is_some_and(has_fix) {
            self.settle();
            if self.affected.contains(uri) {
                self.publish(uri.clone())?;
            }
        }
        let Some((project, document)) = self.opened(uri) else { return Ok(Vec::new()) };
        let fix_all = || project.fix(&document.path, &document.text.source, Safety::Safe, Severity::Note);
        Ok(actions::offered(document, request, takes_versions, || has_fix(document).then(fix_all)?.ok()?))
    }

    pub fn hover(&mut self, params: &lsp::TextDocumentPositionParams) -> Option<lsp::Hover> {
        let (project, document) = self.opened(&params.text_document.uri)?;
        // How often a broadcast is made takes a search for callers, which most hovers can do without.
        hover::at(&document.text, params.position, &document.findings)?;
        hover::at(&document.text, params.position, &check(&project, document, Detail::List).ok()?)
    }

    fn opened(&mut self, uri: &lsp::Uri) -> Option<(Project, &Document)> {
        self.documents.get(uri)?;
        Some((self.project_for(uri).ok()?, &self.documents[uri]))
    }
}

fn check(
    project: &Project,
    Document { path, text, .. }: &Document,
    detail: Detail,
) -> Result<Findings, Problem> {
    if project.settings.excludes(path) {
        return Ok(Findings::default());
    }
    let decoded = project::decode(text.source.text().as_bytes());
    Ok(project.check(path, decoded.as_ref().map(|_| &*text.source), detail)?.0)
}
