//! Keeps `--write-baseline` from replacing a file of the user's, as `--write-baseline *.scala` would.

use std::path::Path;

use super::args::Check;
use crate::project::{CONFIG_FILE, is_scala, read_text};

/// The error says what the file is, and what to write instead.
pub fn check_destination(path: &Path, args: &Check) -> Result<(), String> {
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let names = [path.to_owned(), real(path)];
    let is_config = |name: &Path| name.file_name().is_some_and(|it| it.eq_ignore_ascii_case(CONFIG_FILE));
    // A baseline that a merge has damaged is the usual reason to write it again, so it need not be valid.
    let may_be_baseline = || {
        !path.is_file()
            || names[1].extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
            || read_text(path).is_ok_and(|text| text.trim().is_empty() || text.contains("\"findings\""))
    };
    let kind = if names.iter().any(|name| is_scala(name)) {
        "a Scala source"
    } else if names.iter().any(|name| is_config(name))
        || args.inputs.config.as_deref().map(real) == Some(real(path))
    {
        "a configuration"
    } else if !may_be_baseline() {
        "a file of another kind"
    } else {
        return Ok(());
    };
    let advice = "give the baseline a name of its own, as in `--write-baseline broadcast-lint-baseline.json`";
    Err(format!("not written, as it is {kind}; {advice}"))
}
