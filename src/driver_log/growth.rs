//! How the bytes that are not destroyed changed over a log, in a bounded number of points.

use super::time::{DAY, Time};

const MAX_POINTS: usize = 4096;

/// One or more changes in a row.
#[derive(Clone, Copy)]
struct Point {
    /// When the last of them happened: in seconds, and as its number among all changes.
    seconds: i64,
    number: i64,
    peak: u64,
    total: u64,
}

#[derive(Default)]
pub struct Growth {
    points: Vec<Point>,
    /// Each point stands for two to the power of this many changes.
    halvings: u32,
    first_time: Option<i64>,
    /// What is added to a time that has no date, after it has passed midnight.
    days_passed: i64,
}

impl Growth {
    pub(super) fn note(&mut self, time: Option<Time>, total: u64) {
        let last = self.points.last().copied();
        let (so_far, number) = last.map_or((0, 0), |last| (last.seconds, last.number + 1));
        let seconds = time.map_or(so_far, |time| {
            let seconds = time.seconds - *self.first_time.get_or_insert(time.seconds);
            if !time.has_date && seconds + self.days_passed * DAY < so_far - DAY / 2 {
                self.days_passed += 1;
            }
            so_far.max(seconds + self.days_passed * DAY)
        });
        let point = Point { seconds, number, peak: total, total };
        match self.points.last_mut() {
            Some(last) if number.trailing_zeros() < self.halvings => *last = merged(*last, point),
            _ => self.points.push(point),
        }
        if self.points.len() > MAX_POINTS {
            self.points = self.points.chunks(2).map(|pair| merged(pair[0], pair[pair.len() - 1])).collect();
            self.halvings += 1;
        }
    }

    /// From the first change to the last. There is none if the log has no times, or they are all the same.
    pub fn seconds(&self) -> Option<u64> {
        self.points.last().map(|last| last.seconds as u64).filter(|&seconds| seconds > 0)
    }

    pub fn last_total(&self) -> u64 {
        self.points.last().map_or(0, |last| last.total)
    }

    /// The highest total in each of `count` equal stretches of time, or without times of the changes.
    pub fn peaks(&self, count: usize) -> Vec<u64> {
        let place = |point: &Point| if self.seconds().is_some() { point.seconds } else { point.number };
        let Some(end) = self.points.last().map(place) else { return Vec::new() };
        let (mut points, mut total) = (self.points.iter().peekable(), 0);
        let stretch = |index: usize| {
            let mut peak = total;
            while let Some(point) = points.next_if(|it| place(it) * (count as i64 - 1) <= end * index as i64)
            {
                (peak, total) = (peak.max(point.peak), point.total);
            }
            peak
        };
        (0..count).map(stretch).collect()
    }
}

fn merged(first: Point, second: Point) -> Point {
    Point { peak: first.peak.max(second.peak), ..second }
}
