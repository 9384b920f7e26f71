//! Opens a log, plain or gzipped, and hands it on in blocks of whole lines.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::time;

const GZIP: [u8; 2] = [0x1f, 0x8b];
/// The time at which a log starts is sought in so many bytes.
const HEAD: u64 = 16 << 10;
/// Small enough to stay in the processor's cache. A longer line of text is cut in two.
const BLOCK: usize = 256 << 10;

/// What messages call the log at `path`.
pub fn name(path: &Path) -> &Path {
    if path.as_os_str() == "-" { Path::new("standard input") } else { path }
}

pub struct Input<'p> {
    pub name: &'p Path,
    /// The first date and time in it, in seconds.
    pub start: Option<i64>,
    pub head: Vec<u8>,
    /// The error that ended the reading of the head, if one did.
    failure: Option<io::Error>,
    rest: Box<dyn Read + 'p>,
}

struct Counted<'p, R>(R, &'p AtomicU64);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| _ = self.1.fetch_add(read as u64, Relaxed))
    }
}

impl<'p> Input<'p> {
    pub fn open(path: &'p Path, progress: &'p AtomicU64) -> io::Result<Self> {
        let file: Box<dyn Read> =
            if path.as_os_str() == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let (mut file, mut magic) = (Counted(file, progress), Vec::new());
        file.by_ref().take(GZIP.len() as u64).read_to_end(&mut magic)?;
        let is_packed = magic == GZIP;
        let file = Cursor::new(magic).chain(file);
        let unpacked: Box<dyn Read> =
            if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        // PowerShell's `>` writes UTF-16.
        let mut rest = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(unpacked));

        let mut head = Vec::new();
        let failure = rest.by_ref().take(HEAD).read_to_end(&mut head).err();
        let start = head.split(|&byte| byte == b'\n').filter_map(time::first_in).find(|it| it.has_date);
        Ok(Input { name: name(path), start: start.map(|it| it.seconds), head, failure, rest })
    }

    pub fn is_empty(&self) -> bool {
        self.head.is_empty() && self.failure.is_none()
    }

    /// Each block but the last ends with a line or a JSON object. The last is handed on even if an error follows it.
    pub fn for_each_block(mut self, mut take: impl FnMut(&[u8])) -> io::Result<()> {
        let (mut filled, mut buffer) = (self.head.len(), self.head);
        buffer.resize(BLOCK, 0);
        loop {
            match self.failure.take().map_or_else(|| self.rest.read(&mut buffer[filled..]), Err) {
                Ok(read @ 1..) => filled += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                end => {
                    take(&buffer[..filled]);
                    return end.map(drop);
                }
            }
            let whole = match memchr::memrchr3(b'\n', b'\r', b'}', &buffer[..filled]) {
                Some(end) => end + 1,
                None if filled == BLOCK => BLOCK,
                None => continue,
            };
            take(&buffer[..whole]);
            buffer.copy_within(whole..filled, 0);
            filled -= whole;
        }
    }
}
