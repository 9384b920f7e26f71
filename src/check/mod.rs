//! Checks and fixes the text of one file. It reaches other files only through [`Files`], and writes nothing.

mod account;
mod graphs;
mod offer;
mod roots;
mod rounds;
mod survey;
mod text;
#[cfg(test)]
mod work;

use std::sync::{Arc, OnceLock};

pub use self::graphs::graphs;
use self::survey::Survey;
use self::text::{Check, possible_caches};
use crate::analysis::{Factories, Program};
use crate::finding::{Diagnostic, Findings};
pub use crate::index::{Digest, FileId, Files};
use crate::index::{OpenFile, Project, near_a_broadcast};
pub use crate::model::Calls;
use crate::model::caches::{ACQUIRES, DATASET_WORDS, Resource};
pub use crate::rules::Detail;
use crate::source::Source;
pub use crate::syntax::{Dialect, warm_up};

type SharedProgram<'p> = Arc<Program<'p>>;

self_cell::self_cell!(
    /// A project, with the answers about it, which borrow its trees.
    struct Analysed {
        owner: (Project, Calls),
        #[not_covariant]
        dependent: SharedProgram,
    }
);

/// The code that the check of a whole folder looks at.
struct Surveys {
    broadcasts: Survey,
    caches: Survey,
}

/// It keeps the parses of the project's files and the answers about them, so it serves for as long as those stay as
/// they are.
pub struct Checker<F> {
    files: Arc<F>,
    analysed: Analysed,
    all_caches: bool,
    surveys: OnceLock<Surveys>,
}

impl<F: Files + 'static> Checker<F> {
    /// Without `all_caches`, only those caches are checked that keep a broadcast.
    pub fn new(files: F, calls: Calls, all_caches: bool) -> Self {
        let files = Arc::new(files);
        let project = Project::new(Arc::clone(&files) as Arc<dyn Files>);
        let analysed = Analysed::new((project, calls), |(project, calls)| Program::new(project, calls, None));
        Checker { files, analysed, all_caches, surveys: OnceLock::new() }
    }

    fn project(&self) -> &Project {
        &self.analysed.borrow_owner().0
    }

    pub fn files(&self) -> &F {
        &self.files
    }

    pub fn files_read(&self) -> impl Iterator<Item = FileId> {
        self.project().opened()
    }

    /// If not, the file has no broadcasts and no findings. The first call surveys the project.
    pub fn may_matter(&self, file: FileId) -> bool {
        let surveys =
            self.surveys.get_or_init(|| self.analysed.with_dependent(|_, program| self.survey(program)));
        surveys.broadcasts.has(file) || surveys.caches.has(file) || self.project().may_name(file, "destroy")
    }

    fn survey(&self, program: &Arc<Program>) -> Surveys {
        let (project, mut factories) = (self.project(), Factories::default());
        let broadcasts = Survey::of(program, Resource::Broadcast, |_| true, &mut factories);
        let near = (!self.all_caches).then(|| near_a_broadcast(&*project.files));
        let may_keep_one = |near: &Vec<bool>, file: FileId| {
            let names_one = || DATASET_WORDS.iter().any(|it| project.may_name(file, it));
            near[file.index()] && (project.digest(file).calls_broadcast || names_one())
        };
        let is_searched = |file| near.as_ref().is_none_or(|near| may_keep_one(near, file));
        let caches = Survey::of(program, Resource::Cache, is_searched, &mut factories);
        _ = program.factories.set(Arc::new(factories));
        Surveys { broadcasts, caches }
    }

    /// The file seems to cache something of Spark's, and not every such call is checked. This only decides whether the
    /// summary mentions `--caches`.
    pub fn has_unchecked_cache(&self, file: FileId) -> bool {
        let may_name = |word: &&str| self.project().may_name(file, word);
        may_name(&"spark")
            && ACQUIRES.iter().any(may_name)
            && self.project().open(file).is_some_and(|it| self.leaves_caches(it))
    }

    fn leaves_caches(&self, open: &OpenFile) -> bool {
        !self.all_caches && open.file.says("spark") && !possible_caches(open).is_empty()
    }

    /// `id` is the file of the project that this text stands in for, if any.
    pub fn check(&self, source: &Source, id: Option<FileId>, detail: Detail) -> Findings {
        self.analysed.with_dependent(|(project, calls), shared| {
            match id.and_then(|id| project.open(id)).filter(|open| open.file.is_made_from(source.text())) {
                Some(open) => self.check_in(shared, open, source, detail),
                // Any other text shares the parses of the other files, and none of the answers.
                None => {
                    let edited = OpenFile::new(id, source.text().to_owned(), self.files.dialect());
                    let program = Program::new(project, calls, Some(&edited));
                    shared
                        .factories
                        .get()
                        .into_iter()
                        .for_each(|all| _ = program.factories.set(Arc::clone(all)));
                    self.check_in(&program, &edited, source, detail)
                }
            }
        })
    }

    fn check_in<'p>(
        &self,
        program: &Arc<Program<'p>>,
        open: &'p OpenFile,
        source: &Source,
        detail: Detail,
    ) -> Findings {
        let check = Check::new(program, open, source, detail);
        let is_surveyed = |_: &&Surveys| open.id.is_some_and(|file| self.may_matter(file));
        let (broadcasts, caches) = match self.surveys.get().filter(is_surveyed) {
            Some(surveys) => {
                // A handle whose type comes by a way that the survey does not follow is still seen by its release.
                let own = open.parts_at(open.possible_calls().into_iter().chain(open.places("destroy")));
                (&surveys.broadcasts.parts_of(open) | &own, surveys.caches.parts_of(open))
            }
            None if self.all_caches
                || ["broadcast"].iter().chain(&DATASET_WORDS).any(|word| open.file.says(word)) =>
            {
                (open.parts(), open.parts())
            }
            None => (open.parts(), Default::default()),
        };
        let mut findings = check.broadcasts(&broadcasts);
        check.add_caches(&caches, self.all_caches, &mut findings);
        findings.has_unchecked_cache = self.leaves_caches(open);
        in_order(findings)
    }

    /// The text that the checks have read for another file of the project. If that has changed since, it lacks its comments.
    pub fn text_of(&self, file: FileId) -> Option<String> {
        let read = &self.project().open(file)?.file;
        Some(
            self.files()
                .text(file)
                .filter(|text| read.is_made_from(text))
                .unwrap_or_else(|| read.text().to_owned()),
        )
    }
}

/// Code can stand in two graphs: a local function that a lambda and its own definition both reach.
fn in_order(mut findings: Findings) -> Findings {
    let key = |found: &Diagnostic| {
        (found.span, found.rule, found.broadcast.as_ref().map(|origin| origin.name.clone()))
    };
    findings.diagnostics.sort_by_key(key);
    findings.diagnostics.dedup_by_key(|found| key(found));
    for rows in [&mut findings.broadcasts, &mut findings.caches] {
        rows.sort_by_key(|listed| (listed.origin.span, listed.origin.name.clone()));
        rows.dedup_by_key(|listed| (listed.origin.span, listed.origin.name.clone()));
    }
    findings
}
