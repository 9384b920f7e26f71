//! The open files and their projects, and which of them need checking again.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use gen_lsp_types as lsp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Place, Text, belongs_to_metals, uri_of};
use super::transport::notify;
use super::{actions, hover};
use crate::check::Detail;
use crate::finding::{Diagnostic, Findings, Rule, Safety, Severity};
use crate::project::{self, Options, Problem, Project, Root, Settings, Tree};
use crate::report::Unit;
use crate::source::Span;

pub struct Workspace {
    unit: Unit,
    takes_versions: bool,
    documents: FxHashMap<lsp::Uri, Document>,
    /// Read from disk on first need. Buffers that are not files share the one without a root.
    projects: BTreeMap<Option<Root>, Result<Loaded, Problem>>,
    /// Their own text or their settings changed: published at once.
    edited: FxHashSet<lsp::Uri>,
    /// A file that they may call changed: published when typing pauses.
    affected: FxHashSet<lsp::Uri>,
    /// The faulty settings that the user has been told of.
    announced: BTreeMap<Option<Root>, Problem>,
}

struct Loaded {
    on_disk: Tree,
    /// Has the open files' texts as they were when it was made, and the parses of helpers.
    project: Arc<Project>,
    /// The open files that changed since. A file's own text is passed to each check, so only others matter.
    changed: FxHashSet<lsp::Uri>,
}

fn root_of(document: &Document) -> Option<Root> {
    document.place.as_ref().map(|place| place.root.clone())
}

fn path_of(document: &Document) -> &Path {
    document.place.as_ref().map_or(Path::new(""), |place| &place.path)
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
        // Not every client reports changes on disk, so opening a file is a time to look.
        self.projects.remove(&root_of(&document));
        self.documents.insert(uri.clone(), document);
        self.touch(&uri);
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let uri = params.text_document.text_document_identifier.uri;
        let Some(document) = self.documents.get_mut(&uri) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            document.text = document.text.changed(change);
        }
        self.touch(&uri);
    }

    pub fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.touch(&uri);
        // Read anew when next needed, and freed if this was its last open file.
        if let Some(document) = self.documents.remove(&uri) {
            self.projects.remove(&root_of(&document));
        }
    }

    pub fn change_on_disk(&mut self, params: &lsp::DidChangeWatchedFilesParams) {
        if !params.changes.iter().all(|change| belongs_to_metals(&change.uri)) {
            self.reload();
        }
    }

    /// Forgets all that was read from disk: roots, settings, baselines and helpers.
    pub fn reload(&mut self) {
        self.projects.clear();
        for (uri, document) in &mut self.documents {
            document.place = Place::of(uri);
            self.edited.insert(uri.clone());
        }
    }

    fn touch(&mut self, uri: &lsp::Uri) {
        let Some(document) = self.documents.get(uri) else { return };
        let sees_it = |root: &Option<Root>| match (root, &document.place) {
            (Some(root), Some(place)) => place.path.starts_with(&root.top),
            (root, place) => root.is_none() && place.is_none(),
        };
        for (_, loaded) in self.projects.iter_mut().filter(|(root, _)| sees_it(root)) {
            loaded.iter_mut().for_each(|loaded| loaded.changed.extend([uri.clone()]));
        }
        let neighbours =
            self.documents.values().filter(|other| other.uri != *uri && sees_it(&root_of(other)));
        self.affected.extend(neighbours.map(|other| other.uri.clone()));
        self.edited.insert(uri.clone());
    }

    pub fn publish_edited(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.edited).into_iter().try_for_each(|uri| self.publish(uri))
    }

    pub fn publish_affected(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.affected).into_iter().try_for_each(|uri| self.publish(uri))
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
        let Some(root) = self.documents.get(uri).map(root_of) else { return Ok(()) };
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
            let open = self.documents.values().find(|other| path_of(other) == path);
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
        let root = root_of(&self.documents[uri]);
        let with_unsaved = |settings: Arc<Settings>, on_disk: &Tree| {
            let mut tree = on_disk.clone();
            for document in self.documents.values() {
                tree.overlay(path_of(document), &document.text.source);
            }
            Arc::new(Project::new(settings, tree))
        };
        let loaded = self.projects.entry(root).or_insert_with_key(|root| {
            let (settings, on_disk) = load(root.as_ref())?;
            Ok(Loaded {
                project: with_unsaved(Arc::new(settings), &on_disk),
                on_disk,
                changed: FxHashSet::default(),
            })
        });
        let loaded = loaded.as_mut().map_err(|problem| problem.clone())?;
        if loaded.changed.iter().any(|changed| changed != uri) {
            loaded.project = with_unsaved(Arc::clone(&loaded.project.settings), &loaded.on_disk);
            loaded.changed.clear();
        }
        Ok(Arc::clone(&loaded.project))
    }

    pub fn code_actions(&mut self, request: &actions::Request) -> io::Result<Vec<lsp::CodeAction>> {
        let uri = &request.text_document.uri;
        // A fix was proved against the helpers as they were, so it must not outlast a change to one.
        if self.affected.contains(uri) {
            self.publish(uri.clone())?;
        }
        let Some((project, document)) = self.opened(uri) else { return Ok(Vec::new()) };
        Ok(actions::offered(document, request, || {
            document.diagnostics.iter().find(|diagnostic| diagnostic.fix.is_some())?;
            let fixed = project.fix(path_of(document), &document.text.source, Safety::Safe, Severity::Note);
            Some(fixed.ok()??.text)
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

fn load(root: Option<&Root>) -> Result<(Settings, Tree), Problem> {
    let Some(root) = root else { return Ok((Settings::default(), Tree::default())) };
    Ok((Settings::load(root, &Options::default())?, project::helpers_of(root)))
}

fn check(project: &Project, document: &Document, detail: Detail) -> Result<Findings, Problem> {
    let (path, source) = (path_of(document), &document.text.source);
    if project.settings.excludes(path) {
        Ok(Findings::default())
    } else if let Err(unfit) = project::decode(source.text().as_bytes()) {
        Ok(project.unfit(path, unfit)?.0)
    } else {
        Ok(project.check(path, source, detail)?.0)
    }
}
