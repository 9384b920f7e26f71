//! The patch that `--diff` prints. It is made from bytes, so that `git apply` takes it for a file in any
//! encoding and with any line ends.

use std::io::{self, Write};
use std::path::Path;

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, capture_diff_slices, group_diff_ops};

use super::{printable, style};

/// `path` is relative to the repository, which is how git reads a patch in any folder of it.
pub fn of(path: &Path, old: &[u8], new: &[u8]) -> Vec<u8> {
    let (a, b) = (quoted("a", path), quoted("b", path));
    // The tab tells `patch` where a name with spaces ends.
    let end = if a.contains(' ') { "\t" } else { "" };
    let mut patch = format!("diff --git {a} {b}\n--- {a}{end}\n+++ {b}{end}\n").into_bytes();

    let [old, new] = [old, new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Patience, &old, &new), 3) {
        patch.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            patch.extend(change.tag().to_string().bytes());
            patch.extend(change.value());
            if !change.value().ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    patch
}

/// Writes a patch to be read, not applied: in colour, and with control characters spelt out.
pub fn display(patch: &[u8], out: &mut dyn Write) -> io::Result<()> {
    for line in String::from_utf8_lossy(patch).lines() {
        let style = match line.as_bytes().first() {
            Some(b'+') => style::ADDED,
            Some(b'-') => style::REMOVED,
            Some(b'@') => style::GUTTER,
            _ => style::PLAIN,
        };
        writeln!(out, "{style}{}{style:#}", printable(line))?;
    }
    Ok(())
}

/// A name as git writes it: in quotes and with octal escapes, unless it is plain ASCII.
fn quoted(side: &str, path: &Path) -> String {
    let mut name = side.to_owned();
    for part in path {
        name.push('/');
        for &byte in part.as_encoded_bytes() {
            match byte {
                b'"' | b'\\' => name.extend(['\\', char::from(byte)]),
                b' '..=b'~' => name.push(char::from(byte)),
                _ => name.push_str(&format!("\\{byte:03o}")),
            }
        }
    }
    if name.contains('\\') { format!("\"{name}\"") } else { name }
}
