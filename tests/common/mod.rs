//! A scratch project, and the program run in it.

pub mod lsp;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_broadcast-lint");

/// A `cache-leak` on line 3, under `--caches`.
pub const CACHE: &str = "\
object Job {
  def run(orders: org.apache.spark.sql.DataFrame): Long = {
    val paid = orders.filter(\"paid\").cache()
    paid.count()
  }
}
";

/// One `leak`, at 5:17.
pub const LEAK: &str = "\
import org.apache.spark.SparkContext

object Job {
  def run(sc: SparkContext): Long = {
    val table = sc.broadcast(Set(1, 2))
    sc.parallelize(1 to 9).filter(n => table.value(n)).count()
  }
}
";

/// One `leak-on-exception`, at 5:17.
pub const WARNING: &str = "\
import org.apache.spark.SparkContext

object Risky {
  def run(sc: SparkContext): Unit = {
    val table = sc.broadcast(Set(1, 2))
    sc.parallelize(1 to 9).filter(n => table.value(n)).count()
    table.destroy()
  }
}
";

/// One `unpersist-only`, whose fix is unsafe.
pub const UNPERSISTED: &str = "\
import org.apache.spark.SparkContext

object Kept {
  def run(sc: SparkContext): Long = {
    val table = sc.broadcast(Set(1, 2))
    try sc.parallelize(1 to 9).filter(n => table.value(n)).count() finally table.unpersist()
  }
}
";

/// One `lazy-escape`, at 5:17.
pub const NOTE: &str = "\
import org.apache.spark.SparkContext

object Lazy {
  def run(sc: SparkContext) = {
    val table = sc.broadcast(Set(1, 2))
    sc.parallelize(1 to 9).filter(n => table.value(n))
  }
}
";

/// Leaks at line 6 unless `Cleanup.dispose` is known to release.
pub const CALLER: &str = "\
import org.apache.spark.SparkContext

object Caller {
  def run(sc: SparkContext): Unit = {
    // The helper is in another file.
    val table = sc.broadcast(Set(1, 2))
    try sc.parallelize(1 to 9).filter(n => table.value(n)).count()
    finally Cleanup.dispose(table)
  }
}
";

pub const HELPER: &str = "\
import org.apache.spark.broadcast.Broadcast

object Cleanup {
  def dispose(b: Broadcast[_]): Unit = b.destroy()
}
";

pub const CLEAN: &str = "object Plain {\n  val answer = 42\n}\n";

pub const CONFIG: &str = "broadcast-lint.toml";

pub struct Scratch {
    folder: PathBuf,
    _guard: tempfile::TempDir,
}

impl Scratch {
    /// A git repository with these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::bare();
        fs::create_dir(scratch.path(".git")).unwrap();
        for (name, text) in files {
            scratch.write(name, text);
        }
        scratch
    }

    /// A folder that nothing marks as a project.
    pub fn bare() -> Self {
        let guard = tempfile::tempdir().unwrap();
        Self { folder: dunce::canonicalize(guard.path()).unwrap(), _guard: guard }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder);
        for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command
    }

    /// Runs the real git, away from the user's own settings.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut command = self.command("git");
        command.env("GIT_CONFIG_GLOBAL", self.path("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        for setting in ["user.name=test", "user.email=test@example.invalid", "protocol.file.allow=always"] {
            command.args(["-c", setting]);
        }
        Run::of(command.args(args), b"").exits(0).out
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.feed(args, "")
    }

    pub fn run_in(&self, folder: &str, args: &[&str]) -> Run {
        Run::of(self.command(PROGRAM).current_dir(self.path(folder)).args(args), b"")
    }

    pub fn feed(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
        Run::of(self.command(PROGRAM).args(args), stdin.as_ref())
    }

    /// Each finding of a run without errors, as `path:line rule`.
    #[track_caller]
    pub fn found(&self, args: &[&str]) -> Vec<String> {
        let run = self.run(&[&["--format", "json"], args].concat());
        assert!(run.code == Some(0) || run.code == Some(1), "{run:?}");
        run.found()
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Run {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The program need not read its input, so a closed pipe is no failure.
            scope.spawn(move || pipe.write_all(stdin).ok());
            child.wait_with_output().unwrap()
        });
        let [out, err] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Run { code: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.err.contains(part), "{part:?} is not on standard error: {self:?}");
        self
    }

    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert!(self.out.contains(part), "{part:?} is not on standard output: {self:?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn found(&self) -> Vec<String> {
        // For brevity, many inputs read their broadcast on the driver.
        let counts = |it: &&Value| it["rule"] != "needless-broadcast";
        let brief = |it: &Value| {
            format!("{}:{} {}", text(&it["path"]), it["span"]["start"]["line"], text(&it["rule"]))
        };
        items(&self.json()["diagnostics"]).iter().filter(counts).map(brief).collect()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not an array: {value}"))
}

pub const NONE: [&str; 0] = [];

pub fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(unit).collect()
}

/// The text as editors on various systems save it.
pub fn as_saved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a byte order mark", format!("\u{FEFF}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("tabs", text.replace("  ", "\t").into()),
        ("no final newline", text.trim_end().into()),
        ("UTF-16LE", utf16(text, u16::to_le_bytes)),
        ("UTF-16BE", utf16(text, u16::to_be_bytes)),
    ]
}
