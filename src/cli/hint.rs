//! Tells a command that the user meant from a path that does not exist.

use std::path::Path;

/// What to type instead, if `path` is missing and reads like a command.
pub fn for_missing_path(path: &Path) -> Option<String> {
    let word = path.to_str().filter(|_| path.symlink_metadata().is_err())?;
    let is_near = |command: &&str| strsim::damerau_levenshtein(&word.to_lowercase(), command) <= 1;
    let advice = match word.to_lowercase().as_str() {
        "check" | "lint" | "run" => "to check is the default, so leave the word out".to_owned(),
        option @ ("help" | "version" | "fix" | "diff") => format!("write `broadcast-lint --{option}`"),
        "lsp" => "write `broadcast-lint server`".to_owned(),
        "rules" => "`broadcast-lint explain` lists the rules".to_owned(),
        _ => {
            let command = ["list", "explain", "server", "completions"].into_iter().find(is_near)?;
            format!("if you meant `broadcast-lint {command}`, write the command before any option")
        }
    };
    Some(format!("`{word}` is not a path, nor a command here; {advice}"))
}
