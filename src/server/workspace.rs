//! The open files and their projects, and which of them need checking again.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use gen_lsp_types as lsp;

use super::actions;
use super::document::{Document, Place, Text};
use super::transport::notify;
use crate::check::Detail;
use crate::finding::{Diagnostic, Findings, Rule, Safety, Severity};
use crate::project::{self, Overrides, Problem, Project, Purpose, Root, Settings, Tree};
use crate::report::Unit;
use crate::source::Span;

pub struct Workspace {
    unit: Unit,
    documents: BTreeMap<lsp::Uri, Document>,
    /// Read from disk on first need. Buffers that are not files share the one without a root.
    projects: BTreeMap<Option<Root>, Result<Loaded, Problem>>,
    /// Their own text or their settings changed: published at once.
    edited: BTreeSet<lsp::Uri>,
    /// A file that they may call changed: published when typing pauses.
    affected: BTreeSet<lsp::Uri>,
    /// The faulty settings that the user has been told of.
    announced: BTreeMap<Option<Root>, Problem>,
}

struct Loaded {
    on_disk: Tree,
    /// Has the open files' texts as they were when it was made, and the parses of helpers.
    project: Arc<Project>,
    /// The open files that changed since. A file's own text is passed to each check, so only others matter.
    changed: BTreeSet<lsp::Uri>,
}

fn root_of(document: &Document) -> Option<Root> {
    document.place.as_ref().map(|place| place.root.clone())
}

fn path_of(document: &Document) -> &Path {
    document.place.as_ref().map_or(Path::new(""), |place| &place.path)
}

impl Workspace {
    pub fn new(unit: Unit) -> Self {
        Self {
            unit,
            documents: BTreeMap::new(),
            projects: BTreeMap::new(),
            edited: BTreeSet::new(),
            affected: BTreeSet::new(),
            announced: BTreeMap::new(),
        }
    }

    pub fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        let (place, text) = (Place::of(&uri), Text::new(&text, self.unit));
        let document = Document {
            uri: uri.clone(),
            version,
            place,
            text,
            diagnostics: Vec::new(),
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

    /// Forgets all that was read from disk: roots, settings, baselines and helpers.
    pub fn reload(&mut self) {
        self.projects.clear();
        for (uri, document) in &mut self.documents {
            document.place = Place::of(uri);
            self.edited.insert(uri.clone());
        }
    }

    fn touch(&mut self, uri: &lsp::Uri) {
        let Some(root) = self.documents.get(uri).map(root_of) else { return };
        if let Some(Ok(loaded)) = self.projects.get_mut(&root) {
            loaded.changed.insert(uri.clone());
        }
        let neighbours = self.documents.values().filter(|other| other.uri != *uri && root_of(other) == root);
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
        let document = self.documents.get_mut(uri).expect("found above");
        // An unchecked file must not look clean.
        let findings = project.and_then(|project| check(&project, document)).unwrap_or_else(|problem| {
            let message = format!("this file was not analysed: {}", problem.describe(&problem.path));
            Findings {
                diagnostics: vec![Diagnostic::new(Rule::NotAnalysed, Span::at(0), message)],
                ..Findings::default()
            }
        });
        let others = findings.others.into_iter().filter_map(|(file, (path, source))| {
            Some((file, (lsp::Uri::from_file_path(path).ok()?, Text::new(source.text(), self.unit))))
        });
        (document.diagnostics, document.others) = (findings.diagnostics, others.collect());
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
                changed: BTreeSet::new(),
            })
        });
        let loaded = loaded.as_mut().map_err(|problem| problem.clone())?;
        if loaded.changed.iter().any(|changed| changed != uri) {
            loaded.project = with_unsaved(Arc::clone(&loaded.project.settings), &loaded.on_disk);
            loaded.changed.clear();
        }
        Ok(Arc::clone(&loaded.project))
    }

    pub fn code_actions(&mut self, params: &lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
        let uri = &params.text_document.uri;
        if !self.documents.contains_key(uri) {
            return Vec::new();
        }
        let Ok(project) = self.project_for(uri) else { return Vec::new() };
        let document = &self.documents[uri];
        actions::offered(document, params, || {
            document.diagnostics.iter().find(|diagnostic| diagnostic.fix.is_some())?;
            let fixed = project.fix(path_of(document), &document.text.source, Safety::Safe, Severity::Note);
            Some(fixed.ok()??.text)
        })
    }
}

fn load(root: Option<&Root>) -> Result<(Settings, Tree), Problem> {
    let Some(root) = root else { return Ok((Settings::default(), Tree::default())) };
    let settings = Settings::load(root, &Overrides::default())?;
    let purpose = Purpose { folders: &[], progress: &AtomicUsize::new(0) };
    Ok((settings, project::walk(&root.folder, purpose).tree))
}

fn check(project: &Project, document: &Document) -> Result<Findings, Problem> {
    let (path, source) = (path_of(document), &document.text.source);
    if project.settings.excludes(path) {
        Ok(Findings::default())
    } else if let Err(unfit) = project::decode(source.text().as_bytes()) {
        Ok(project.unfit(path, unfit).0)
    } else {
        Ok(project.check(path, source, Detail::Findings)?.0)
    }
}
