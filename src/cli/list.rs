//! `broadcast-lint list`.

use serde_json::json;

use super::args::{List, ListFormat};
use super::session::{Goal, Session};
use super::summary::count;
use super::terminal::{self, Stream};
use super::{Fatal, Status};
use crate::check::Detail;
use crate::finding::{Rule, Severity};
use crate::project::Options;
use crate::report::{Report, list};

pub fn run(args: &List) -> Result<Status, Fatal> {
    let session = Session::new(&args.inputs, Options { skip_baseline: true, ..Options::default() })?;
    let pass = session.pass(Goal { floor: Severity::Note, fixes: None, detail: Detail::List });
    let report = Report { files: &pass.files, checked: pass.checked, failures: &[] };
    if args.calls {
        let rows =
            pass.calls.iter().map(|(path, line, end)| json!({"path": path, "line": line, "end": end.name()}));
        let text: String = rows.map(|row| format!("{row}\n")).collect();
        Stream::Out.raw(|out| out.write_all(text.as_bytes()))?;
    } else if pass.has_report() {
        match args.format {
            ListFormat::Human => Stream::Out.styled(|out| list::table(&report, out))?,
            ListFormat::Json => Stream::Out.raw(|out| list::json(&report, out))?,
        }
    }
    // The list may lack the broadcasts of this code.
    for (file, gap) in report.diagnostics().filter(|(_, diagnostic)| diagnostic.rule == Rule::NotAnalysed) {
        terminal::warning(&format!(
            "{}:{}: {}",
            file.paths.shown,
            file.source.line(gap.span.start),
            gap.message
        ));
    }
    session.complain(&pass);
    if pass.checked > 0 {
        terminal::say(&format!(
            "{} in {}.",
            count(report.broadcasts(), "broadcast"),
            count(pass.checked, "file")
        ));
    }
    Ok(if pass.problems.is_empty() { Status::Clean } else { Status::Trouble })
}
