//! Reads the cases of `corpus/` and their markers.
//!
//! `// want RULE` asks for a finding on its line. `// want a|b` takes either rule, and `// want a|none` takes silence too.

use std::fs;
use std::path::{Path, PathBuf};

use super::batch::Project;

/// These count only in the files that mark them.
pub const SIDE_NOTES: [&str; 3] = ["unpersist-only", "early-unpersist", "needless-broadcast"];

const MARKER: &str = "// want ";

/// A file, a line and a rule.
pub type Mark = (String, usize, String);

/// A marker. A finding of any of its rules satisfies it.
pub struct Want {
    pub file: String,
    pub line: usize,
    pub rules: Vec<String>,
}

impl Want {
    pub fn accepts(&self, (file, line, rule): &Mark) -> bool {
        (file, *line) == (&self.file, self.line) && self.rules.contains(rule)
    }

    pub fn is_optional(&self) -> bool {
        self.rules.iter().any(|rule| rule == "none")
    }
}

pub struct Case {
    /// What a failure calls it.
    pub name: String,
    /// Where its files are.
    pub folder: PathBuf,
    /// Without the markers, so that the program cannot read them.
    pub project: Project,
    pub wanted: Vec<Want>,
}

impl Case {
    pub fn new(name: String, folder: &Path, marked: Project) -> Self {
        let mut case = Self { name, folder: folder.to_owned(), project: Project::new(), wanted: Vec::new() };
        for (file, text) in marked {
            let mut plain = String::new();
            for (line, number) in text.split_inclusive('\n').zip(1..) {
                let content = line.trim_end_matches(['\r', '\n']);
                let mut parts = content.split(MARKER);
                let code = parts.next().unwrap();
                plain += if code.len() < content.len() { code.trim_end_matches(' ') } else { code };
                plain += &line[content.len()..];
                case.wanted.extend(parts.map(|rules| Want {
                    file: file.clone(),
                    line: number,
                    rules: rules.trim().split('|').map(str::to_owned).collect(),
                }));
            }
            case.project.insert(file, plain);
        }
        case
    }

    fn read(path: &Path, folder: &Path, files: &[PathBuf]) -> Self {
        let read = |file: &PathBuf| (relative(file, folder), fs::read_to_string(file).unwrap());
        Self::new(relative(path, repository()), folder, files.iter().map(read).collect())
    }

    /// The files that begin with a `// no fix` comment, which `--fix` must leave as they are.
    pub fn unfixable_files(&self) -> impl Iterator<Item = &String> {
        self.project.iter().filter(|(_, text)| text.starts_with("// no fix")).map(|(file, _)| file)
    }

    pub fn of_file(file: &Path) -> Self {
        Self::read(file, file.parent().unwrap(), &[file.to_owned()])
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn relative(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap().to_str().unwrap().replace('\\', "/")
}

/// The files under `folder` that have one of these extensions, sorted.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build();
    let paths = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    paths.filter(|path| extensions.iter().any(|it| path.extension() == Some(it.as_ref()))).collect()
}

/// Each folder `corpus/GROUP/NAME` is one case, and so is every other Scala file.
pub fn corpus() -> Vec<Case> {
    let root = repository().join("corpus");
    let project_of = |file: &PathBuf| {
        file.ancestors().skip(1).find(|folder| folder.ancestors().nth(2) == Some(&root)).map(Path::to_owned)
    };
    let files = files_under(&root, &["scala", "sc"]);
    let case = |files: &[PathBuf]| match project_of(&files[0]) {
        Some(folder) => {
            let settings = files_under(&folder, &["toml"]);
            Case::read(&folder, &folder, &[files, &settings].concat())
        }
        None => Case::of_file(&files[0]),
    };
    files.chunk_by(|a, b| project_of(a).is_some() && project_of(a) == project_of(b)).map(case).collect()
}

/// The text of each case that is one file.
pub fn single_files() -> Vec<String> {
    let single = corpus().into_iter().filter(|case| case.project.len() == 1);
    single.flat_map(|case| case.project.into_values()).collect()
}
