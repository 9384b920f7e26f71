//! Asks git which files a repository has or had, and what has happened to them since an earlier commit.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::GIT;
use super::walk::is_scala;

const SUBMODULE_MODE: &str = "160000";
const LINK_MODE: &str = "120000";

/// The variables that git must not inherit.
const MISLEADING: [&str; 7] = [
    // A hook gets these for its own repository and folder, and they would be wrong for a submodule.
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    // These change which files `*.scala` stands for.
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
];

/// The Scala files of one commit, against those on disk. Every path is absolute.
#[derive(Default)]
pub struct Changes {
    /// All that the commit has, with those of its submodules.
    pub files: FxHashSet<PathBuf>,
    /// What the commit has in those that may now be changed, moved or gone.
    pub contents: FxHashMap<PathBuf, Vec<u8>>,
    /// From the new path to the old.
    pub renames: FxHashMap<PathBuf, PathBuf>,
}

impl Changes {
    /// Since the merge base of `revision` and `HEAD`, and during a merge since that with the other branch too. There
    /// are none before the first commit. The error says what to do.
    pub fn since(repository: &Path, revision: &str) -> Result<Vec<Changes>, String> {
        let git = Git(repository);
        let mut bases = Vec::from_iter(git.merge_base(revision)?);
        if let Some(other) = git.commit("MERGE_HEAD")? {
            let is_own = revision == "HEAD";
            bases.extend(if is_own {
                Some(other)
            } else {
                git.answer(&["merge-base", "--", revision, &other])?
            });
        }
        let since = |base: String| {
            let mut changes = Changes::default();
            changes.add(git, &base).map(|()| changes)
        };
        bases.into_iter().map(since).collect()
    }

    fn add(&mut self, git: Git, commit: &str) -> Result<(), String> {
        let (unwatched, mut wanted) = (git.unwatched()?, Vec::new());
        // Each record is `MODE TYPE ID`, a tab and the path.
        for record in git.output(&["ls-tree", "-r", "-z", commit], b"")?.split(|&byte| byte == 0) {
            let record = String::from_utf8_lossy(record);
            let Some((head, name)) = record.split_once('\t') else { continue };
            let (path, id) = (git.path(name), head.rsplit(' ').next().unwrap_or_default());
            if head.starts_with(SUBMODULE_MODE) && path.join(GIT).exists() {
                let missing = || {
                    format!("the submodule {name} lacks its old commit; run `git fetch origin {id}` there")
                };
                self.add(Git(&path), &Git(&path).commit(id)?.ok_or_else(missing)?)?;
            } else if is_scala(&path) {
                if unwatched.contains(&path) && !head.starts_with(LINK_MODE) {
                    wanted.push((path.clone(), id.to_owned()));
                }
                self.files.insert(path);
            }
        }
        self.add_differences(git, commit, wanted)
    }

    /// `wanted` has the files whose old text is read even if git lists no change, each with the id of that text.
    fn add_differences(
        &mut self,
        git: Git,
        commit: &str,
        mut wanted: Vec<(PathBuf, String)>,
    ) -> Result<(), String> {
        let listing = git.output(
            &["diff-index", "-z", "-M", "-l0", commit, "--", ":(icase)*.scala", ":(icase)*.sc"],
            b"",
        )?;
        let listing = String::from_utf8_lossy(&listing);
        let mut fields = listing.split('\0');
        // Each record is `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, the path, and for a rename the new path.
        while let (Some(head), Some(name)) = (fields.next(), fields.next()) {
            let [mode, _, id, _, status] = head.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..]
            else {
                return Err(format!("git listed a change as `{head}`, which is not understood"));
            };
            let path = git.path(name);
            if status.starts_with('R') {
                self.renames.extend(fields.next().map(|new| (git.path(new), path.clone())));
            }
            if mode == LINK_MODE {
                self.files.remove(&path);
            } else if self.files.contains(&path) {
                wanted.push((path, id.to_owned()));
            }
        }

        let ids: String = wanted.iter().flat_map(|(_, id)| [id, "\n"]).collect();
        // Each answer is the line `ID TYPE SIZE`, the content and a line end.
        let answers = git.output(&["cat-file", "--batch"], ids.as_bytes())?;
        let mut rest = &answers[..];
        for (path, _) in wanted {
            let content = memchr::memchr(b'\n', rest).and_then(|end| {
                let size: usize = str::from_utf8(&rest[..end]).ok()?.rsplit(' ').next()?.parse().ok()?;
                let content = rest.get(end + 1..end + 1 + size)?;
                rest = rest.get(end + size + 2..)?;
                Some(content.to_vec())
            });
            let missing =
                || format!("this clone lacks the old text of {}; run `git fetch --refetch`", path.display());
            let content = content.ok_or_else(missing)?;
            self.contents.insert(path, content);
        }
        Ok(())
    }
}

/// The files that a sparse checkout leaves out, and the submodules that are not checked out. Without git there are none.
pub fn not_checked_out(repository: &Path) -> FxHashSet<PathBuf> {
    let git = Git(repository);
    let listing = git.output(&["ls-files", "-z", "-t", "--stage"], b"").unwrap_or_default();
    // Each record is `TAG MODE ID STAGE`, a tab and the path. The tag `S` is for a file that is skipped.
    let absent = |record: &str| {
        let (head, name) = record.split_once('\t')?;
        let is_submodule = head.split(' ').nth(1) == Some(SUBMODULE_MODE);
        (head.starts_with('S') || (is_submodule && !git.path(name).join(GIT).exists()))
            .then(|| git.path(name))
    };
    String::from_utf8_lossy(&listing).split('\0').filter_map(absent).collect()
}

/// The `git` program, run at the top of this repository.
#[derive(Clone, Copy)]
struct Git<'r>(&'r Path);

impl Git<'_> {
    fn path(self, name: &str) -> PathBuf {
        self.0.iter().chain(name.split('/').map(AsRef::as_ref)).collect()
    }

    fn run(self, arguments: &[&str], input: &[u8]) -> Result<Output, String> {
        let mut command = Command::new("git");
        command.current_dir(self.0).args(arguments);
        for variable in MISLEADING {
            command.env_remove(variable);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let output = command.spawn().and_then(|mut child| {
            let mut pipe = child.stdin.take().expect("it was asked for");
            std::thread::scope(|scope| {
                // If git stops reading, its status says why.
                scope.spawn(move || pipe.write_all(input).ok());
                child.wait_with_output()
            })
        });
        output.map_err(|error| format!("git cannot be run: {error}"))
    }

    fn output(self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
        let output = self.run(arguments, input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(&output)) }
    }

    /// The line that git prints, or `None` if it answers "there is none" with status 1.
    fn answer(self, arguments: &[&str]) -> Result<Option<String>, String> {
        let output = self.run(arguments, b"")?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(&output)),
        }
    }

    fn commit(self, revision: &str) -> Result<Option<String>, String> {
        self.answer(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
    }

    /// `None` before the first commit.
    fn merge_base(self, revision: &str) -> Result<Option<String>, String> {
        const DEEPEN: &str = "This clone is shallow: run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`";
        let head = self.commit("HEAD")?;
        if revision == "HEAD" {
            return Ok(head);
        }
        let is_shallow = self.answer(&["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true");
        let Some(other) = self.commit(revision)? else {
            let advice = match revision.split_once('/').filter(|_| !revision.contains(['~', '^', '@'])) {
                Some((remote, branch)) if self.has_remote(remote)? => {
                    format!("run `git fetch {remote} {branch}:refs/remotes/{remote}/{branch}`")
                }
                _ if self.commit(&format!("origin/{revision}"))?.is_some() => {
                    format!("write `origin/{revision}`")
                }
                _ => "check its name, or get it with `git fetch`".to_owned(),
            };
            let more = if is_shallow { format!(". {DEEPEN}") } else { String::new() };
            return Err(format!("this clone has no `{revision}`; {advice}{more}"));
        };
        let Some(head) = head else { return Ok(None) };
        let advice =
            if is_shallow { DEEPEN } else { "Name a branch that this one started from, and `git fetch` it" };
        match self.answer(&["merge-base", &other, &head])? {
            None => Err(format!("`{revision}` and HEAD have no merge base here. {advice}")),
            base => Ok(base),
        }
    }

    /// The files whose changes git does not look for, as they are marked `assume-unchanged` or `skip-worktree`.
    /// What a sparse checkout leaves out has not changed, and a partial clone does not even have its text.
    fn unwatched(self) -> Result<FxHashSet<PathBuf>, String> {
        let is_sparse = self.answer(&["config", "--bool", "core.sparseCheckout"])?.as_deref() == Some("true");
        // Each record is a tag, a space and the path. `S` is for a skipped file, and lower case for an assumed one.
        let marked = |record: &str| match record.split_once(' ')? {
            ("S" | "s", name) if is_sparse && !self.path(name).exists() => None,
            ("S" | "s" | "h", name) => Some(self.path(name)),
            _ => None,
        };
        let listing = self.output(&["ls-files", "-z", "-v"], b"")?;
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(marked).collect())
    }

    fn has_remote(self, name: &str) -> Result<bool, String> {
        Ok(self.answer(&["remote"])?.is_some_and(|remotes| remotes.lines().any(|remote| remote == name)))
    }
}

fn failure(output: &Output) -> String {
    let said = String::from_utf8_lossy(&output.stderr);
    format!("git failed: {}", said.split_whitespace().collect::<Vec<_>>().join(" "))
}
