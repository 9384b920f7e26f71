//! Writing a file so that it is at every moment either the old one or the new one.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};
use tempfile::NamedTempFile;

use super::Problem;
use super::paths::{folder_of, locate};

/// Replaces the content of a file, or of the file that a link points to, provided that it is still `old`.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<(), Problem> {
    uninterrupted(|| overwrite(path, Some(old), new))
        .map_err(|error| Problem::new(path, format!("left unchanged: {error}")))
}

/// Writes a file that may or may not exist.
pub fn create(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    let written = uninterrupted(|| match path.exists() {
        true => overwrite(path, None, bytes),
        false => Ok(draft_beside(&locate(path)?, bytes, None)?.persist(path).map(drop)?),
    });
    written.map_err(|error| Problem::new(path, format!("cannot be written: {error}")))
}

/// Holds back an interrupt until `write` has renamed or removed its temporary file.
fn uninterrupted(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    static FLAGS: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
        let (may_end, held) = (Arc::new(AtomicBool::new(true)), Arc::default());
        for &signal in TERM_SIGNALS {
            // Without the handlers the file is still whole, and at worst its draft is left behind.
            let _ = flag::register_conditional_default(signal, Arc::clone(&may_end))
                .and_then(|_| flag::register_usize(signal, Arc::clone(&held), signal as usize));
        }
        (may_end, held)
    });
    let (may_end, held) = &*FLAGS;
    may_end.store(false, SeqCst);
    let outcome = write();
    may_end.store(true, SeqCst);
    match held.load(SeqCst) {
        0 => outcome,
        signal => low_level::emulate_default_handler(signal as i32),
    }
}

fn overwrite(path: &Path, expected: Option<&[u8]>, bytes: &[u8]) -> io::Result<()> {
    let path = dunce::canonicalize(path)?;
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // A rename asks only for the folder's permission, and root may open anything, so both are asked here.
    if metadata.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    OpenOptions::new().write(true).open(&path)?;

    let draft = draft_beside(&path, bytes, Some(&metadata))?;
    if let Some(expected) = expected
        && fs::read(&path)? != expected
    {
        return Err(io::Error::other("the file changed while it was being fixed"));
    }
    draft.persist(&path)?;
    Ok(())
}

/// A hidden file in the same folder with `bytes` safely on disk, and the mode and owner of `original`.
fn draft_beside(path: &Path, bytes: &[u8], original: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".broadcast-lint-").suffix(".tmp");
    #[cfg(unix)]
    if original.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let draft = builder.tempfile_in(folder_of(path))?;
    let mut file = draft.as_file();
    file.write_all(bytes)?;
    if let Some(original) = original {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only a member may set its group; an editor does no better.
            let _ = fchown(file, None, Some(original.gid()));
            let _ = fchown(file, Some(original.uid()), None);
        }
        file.set_permissions(original.permissions())?;
    }
    file.sync_all()?;
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("A.scala");
        fs::write(&path, "saved by the editor").unwrap();
        let problem = replace(&path, b"as it was read", b"fixed").unwrap_err();
        assert_eq!(problem.cause, "left unchanged: the file changed while it was being fixed");
        assert_eq!(fs::read_to_string(&path).unwrap(), "saved by the editor");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
