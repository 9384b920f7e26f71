//! The time of a log line.

#[derive(Clone, Copy)]
pub struct Time {
    /// Since a fixed day long ago, or without a date since midnight. Only differences matter.
    pub seconds: i64,
    pub has_date: bool,
}

pub const DAY: i64 = 24 * 60 * 60;

/// The first `HH:mm:ss` in `line`, with the `yy/MM/dd` or `yyyy-MM-dd` before it.
pub fn first_in(line: &[u8]) -> Option<Time> {
    memchr::memchr_iter(b':', line).find_map(|colon| {
        let start = colon.checked_sub(2)?;
        if line[..start].last().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        let [hour, minute, second] = three_pairs(line.get(start..start + 8)?, b":")?;
        let date = start.checked_sub(9).and_then(|at| three_pairs(&line[at..at + 8], b"/-"));
        let days = date.map_or(0, |[year, month, day]| days_to(2000 + year, month, day));
        Some(Time { seconds: days * DAY + hour * 3600 + minute * 60 + second, has_date: date.is_some() })
    })
}

/// Three numbers of two digits, with one of `separators` between them.
fn three_pairs(text: &[u8], separators: &[u8]) -> Option<[i64; 3]> {
    let digit = |at: usize| char::from(text[at]).to_digit(10).map(i64::from);
    let pair = |at: usize| Some(digit(at)? * 10 + digit(at + 1)?);
    (separators.contains(&text[2]) && text[5] == text[2]).then_some([pair(0)?, pair(3)?, pair(6)?])
}

/// The year is taken to start in March, which puts a leap day last.
fn days_to(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    year * 365 + year / 4 + (month * 153 + 2) / 5 + day
}
