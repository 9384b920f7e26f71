//! Spark's messages about a broadcast, as versions 2.4 to 4 write them.
//!
//! A message is known by its own words, so it may follow any prefix or stand in a line of JSON.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Every message has this, after a `b` or a `B`.
const STEM: &[u8] = b"roadcast";
/// A call site may be any text that a program gives to `setCallSite`. So much of it is kept.
const MAX_SITE: usize = 300;

#[derive(Debug, PartialEq, Eq)]
pub enum Event<'t> {
    /// The value was put into memory, or did not fit. An executor logs this too.
    Stored {
        bytes: u64,
    },
    /// If `is_whole` is false, the log ends in the site, which may have lost its last digits.
    Created {
        site: &'t [u8],
        is_whole: bool,
    },
    Destroyed,
    /// Some block manager dropped its copy.
    Removed,
}

/// Each event in `text`, with the id of its broadcast and an offset in its line.
pub fn all_in(text: &[u8]) -> impl Iterator<Item = (u32, Event<'_>, usize)> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(STEM));
    FINDER
        .find_iter(text)
        .filter_map(|at| around(&text[..at], &text[at + STEM.len()..]).map(|(id, it)| (id, it, at)))
}

fn around<'t>(before: &[u8], after: &'t [u8]) -> Option<(u32, Event<'t>)> {
    let (&separator, after) = after.split_first()?;
    let (id, rest) = number(after)?;
    let event = match separator {
        b' ' if before.ends_with(b"Created b") => {
            let text = rest.strip_prefix(b" from ")?;
            let site = site(text);
            Event::Created { site, is_whole: site.len() < text.len() }
        }
        b'(' if before.ends_with(b"Destroying B") && rest.starts_with(b")") => Event::Destroyed,
        b'_' if before.ends_with(b"Block b") => Event::Stored {
            bytes: size(rest.strip_prefix(b" stored as values in memory (estimated size ")?)?,
        },
        // Such a value goes to disk, and this is the least that its size can be.
        b'_' if before.ends_with(b"Not enough space to cache b") => {
            Event::Stored { bytes: size(rest.strip_prefix(b" in memory! (computed ")?)? }
        }
        b'_' if before.ends_with(b"Removed b") && rest.starts_with(b"_piece0") => Event::Removed,
        _ => return None,
    };
    Some((id.try_into().ok()?, event))
}

/// The number that `text` starts with, and what follows it.
fn number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let add = |sum: u64, digit: &u8| sum.checked_mul(10)?.checked_add(u64::from(digit - b'0'));
    Some((digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())?, rest))
}

/// `16.0 MiB`, which Spark 2 writes as `16.0 MB`.
fn size(text: &[u8]) -> Option<u64> {
    let (whole, rest) = number(text)?;
    let (tenth, rest) = match rest {
        [b'.' | b',', digit @ b'0'..=b'9', rest @ ..] => (u64::from(digit - b'0'), rest),
        _ => (0, rest),
    };
    let letter = rest.strip_prefix(b" ")?.first()?;
    let power = b"BKMGT".iter().position(|unit| unit == letter)?;
    Some(whole.checked_mul(10)?.checked_add(tenth)?.checked_mul(1 << (10 * power))? / 10)
}

/// The site ends with its line number, or else with the line or the JSON string.
fn site(text: &[u8]) -> &[u8] {
    let text = &text[..text.len().min(MAX_SITE)];
    let mut at = 0;
    while let Some(byte) = text.get(at) {
        match (byte, text.get(at + 1)) {
            (b'\n' | b'\r' | b'"', _) | (b'\\', Some(b'n' | b'r' | b'"')) => return &text[..at],
            (b':', Some(b'0'..=b'9')) => {
                return &text
                    [..at + 1 + text[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count()];
            }
            _ => at += 1,
        }
    }
    text
}
