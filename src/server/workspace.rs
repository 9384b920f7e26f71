//! The open files and their projects, and which of them need checking again.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;
use std::sync::Arc;

use gen_lsp_types as lsp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Place, Text, belongs_to_metals, uri_of};
use super::loaded::{Doubt, Loaded};
use super::transport::notify;
use super::{actions, hover};
use crate::check::Detail;
use crate::finding::{Diagnostic, Findings, Rule, Safety, Severity};
use crate::project::{self, Problem, Project, Root};
use crate::report::Unit;
use crate::source::Span;

pub struct Workspace {
    unit: Unit,
    takes_versions: bool,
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
    pub fn new(unit: Unit, takes_versions: bool) -> Self {
        Self {
            unit,
            takes_versions,
            documents: FxHashMap::default(),
            projects: BTreeMap::new(),
            edited: FxHashSet::default(),
            affected: FxHashSet::default(),
            announced: BTreeMap::new(),
        }
    }

    pub fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        if belongs_to_metals(&uri) {
            return;
        }
        let (place, text) = (Place::of(&uri), Text::new(&text, self.unit));
        let document = Document {
            uri: uri.clone(),
            version,
            takes_versions: self.takes_versions,
            place,
            text,
            diagnostics: Vec::new(),
            broadcasts: Vec::new(),
            others: BTreeMap::new(),
        };
        self.documents.insert(uri.clone(), document);
        self.forget_unused_projects();
        self.touch(&uri, Loaded::note_opening_or_closing);
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let uri = params.text_document.text_document_identifier.uri;
        let Some(document) = self.documents.get_mut(&uri) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            document.text = document.text.changed(change);
        }
        self.touch(&uri, |loaded, document| loaded.note_change(document.path()));
    }

    pub fn save(&mut self, params: lsp::DidSaveTextDocumentParams) {
        let uri = params.text_document.uri;
        if !self.documents.contains_key(&uri) {
            return self.reload();
        }
        self.doubt(Doubt::Near);
        self.affected.extend(self.documents.keys().cloned());
        self.edited.insert(uri);
    }

    pub fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.touch(&uri, Loaded::note_opening_or_closing);
        self.documents.remove(&uri);
        self.forget_unused_projects();
    }

    pub fn change_on_disk(&mut self, params: &lsp::DidChangeWatchedFilesParams) {
        let changes: Vec<_> =
            params.changes.iter().map(|it| &it.uri).filter(|it| !belongs_to_metals(it)).collect();
        for place in changes.iter().filter_map(|uri| Place::of(uri)) {
            self.projects.values_mut().for_each(|loaded| loaded.note_report(&place.path));
        }
        // A client that watches files reports each save as a change too.
        if !changes.iter().all(|uri| self.documents.contains_key(uri)) {
            self.reload();
        } else if !changes.is_empty() {
            self.doubt(Doubt::Near);
            self.affected.extend(self.documents.keys().cloned());
        }
    }

    /// Looks again at all that was read from disk: roots, settings, baselines and helpers.
    pub fn reload(&mut self) {
        self.doubt(Doubt::Reported);
        self.edited.extend(self.documents.keys().cloned());
    }

    fn doubt(&mut self, doubt: Doubt) {
        self.documents.iter_mut().for_each(|(uri, document)| document.place = Place::of(uri));
        self.forget_unused_projects();
        self.projects.values_mut().for_each(|loaded| loaded.raise(doubt));
    }

    /// While no file is open, the last projects are kept, since the next file is likely to be in one of them.
    fn forget_unused_projects(&mut self) {
        let is_used = |root: &Option<Root>| self.documents.values().any(|it| it.root() == root.as_ref());
        self.projects.retain(|root, _| self.documents.is_empty() || is_used(root));
    }

    /// Shows a document to each project that it is a helper in, and marks what must be checked again.
    fn touch(&mut self, uri: &lsp::Uri, note: impl Fn(&mut Loaded, &Document)) {
        let Some(document) = self.documents.get(uri) else { return };
        let projects = self.projects.iter_mut().filter(|(root, _)| document.is_seen_from(root.as_ref()));
        projects.for_each(|(_, loaded)| note(loaded, document));
        let neighbours =
            self.documents.values().filter(|other| other.uri != *uri && document.is_seen_from(other.root()));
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
        let open: Vec<_> = self.documents.values().collect();
        for (root, loaded) in &mut self.projects {
            if loaded.settle(&open) {
                let own = open.iter().filter(|document| document.root() == root.as_ref());
                self.affected.extend(own.map(|document| document.uri.clone()));
            }
        }
    }

    /// Checks a file and sends its diagnostics; for a closed one, none.
    fn publish(&mut self, uri: lsp::Uri) -> io::Result<()> {
        self.refresh(&uri)?;
        let document = self.documents.get(&uri);
        let diagnostics =
            document.iter().flat_map(|it| it.diagnostics.iter().map(|found| it.published(found)));
        let (version, diagnostics) = (document.map(|it| it.version), diagnostics.collect());
        notify("textDocument/publishDiagnostics", lsp::PublishDiagnosticsParams { uri, version, diagnostics })
    }

    fn refresh(&mut self, uri: &lsp::Uri) -> io::Result<()> {
        self.affected.remove(uri);
        let Some(root) = self.documents.get(uri).map(|it| it.root().cloned()) else { return Ok(()) };
        let project = self.project_for(uri);
        match &project {
            Ok(_) => drop(self.announced.remove(&root)),
            Err(problem) if self.announced.insert(root, problem.clone()).as_ref() == Some(problem) => {}
            Err(problem) => {
                let message = format!("broadcast-lint: {}", problem.describe(&problem.path));
                notify(
                    "window/showMessage",
                    lsp::ShowMessageParams { kind: lsp::MessageType::Error, message },
                )?;
            }
        }
        let document = &self.documents[uri];
        // An unchecked file must not look clean.
        let findings = project
            .and_then(|project| check(&project, document, Detail::Findings))
            .unwrap_or_else(|problem| {
                let message = format!("this file was not analysed: {}", problem.describe(&problem.path));
                Findings {
                    diagnostics: vec![Diagnostic::new(Rule::NotAnalysed, Span::at(0), message)],
                    ..Findings::default()
                }
            });
        let others = findings.others.into_iter().filter_map(|(file, (path, source))| {
            let open = self.documents.values().find(|other| other.path() == path);
            let uri = open.map(|other| other.uri.clone()).or_else(|| uri_of(&path))?;
            Some((file, (uri, Text::new(source.text(), self.unit))))
        });
        let others = others.collect();
        let document = self.documents.get_mut(uri).expect("found above");
        (document.diagnostics, document.broadcasts) =
            (findings.diagnostics, [findings.broadcasts, findings.caches].concat());
        document.others = others;
        Ok(())
    }

    /// The project of an open file, up to date with every other open file.
    fn project_for(&mut self, uri: &lsp::Uri) -> Result<Arc<Project>, Problem> {
        let (document, open) = (&self.documents[uri], Vec::from_iter(self.documents.values()));
        let loaded = match self.projects.entry(document.root().cloned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Loaded::new(document.root(), &open)?),
        };
        loaded.project_for(document.path(), &open)
    }

    pub fn code_actions(&mut self, request: &actions::Request) -> io::Result<Vec<lsp::CodeAction>> {
        let uri = &request.text_document.uri;
        // A fix was proved against the helpers as they were, so it must not outlast a change to one.
        if self.affected.contains(uri) {
            self.publish(uri.clone())?;
        }
        if self.documents.get(uri).is_some_and(|it| it.diagnostics.iter().any(|found| found.fix.is_some())) {
            self.settle();
            if self.affected.contains(uri) {
                self.publish(uri.clone())?;
            }
        }
        let Some((project, document)) = self.opened(uri) else { return Ok(Vec::new()) };
        Ok(actions::offered(document, request, || {
            document.diagnostics.iter().find(|diagnostic| diagnostic.fix.is_some())?;
            let fixed = project.fix(document.path(), &document.text.source, Safety::Safe, Severity::Note);
            fixed.ok()?
        }))
    }

    pub fn hover(&mut self, params: &lsp::TextDocumentPositionParams) -> Option<lsp::Hover> {
        let (project, document) = self.opened(&params.text_document.uri)?;
        // How often a broadcast is made takes a search for callers, which most hovers can do without.
        hover::at(&document.text, params.position, &document.broadcasts)?;
        let findings = check(&project, document, Detail::List).ok()?;
        hover::at(&document.text, params.position, &[findings.broadcasts, findings.caches].concat())
    }

    fn opened(&mut self, uri: &lsp::Uri) -> Option<(Arc<Project>, &Document)> {
        self.documents.get(uri)?;
        Some((self.project_for(uri).ok()?, &self.documents[uri]))
    }
}

fn check(project: &Project, document: &Document, detail: Detail) -> Result<Findings, Problem> {
    let (path, source) = (document.path(), &document.text.source);
    if project.settings.excludes(path) {
        Ok(Findings::default())
    } else if let Err(unfit) = project::decode(source.text().as_bytes()) {
        Ok(project.unfit(path, unfit)?.0)
    } else {
        Ok(project.check(path, source, detail)?.0)
    }
}
