//! How the bytes that are not destroyed changed over a log, in a bounded number of points.

use super::time::{DAY, Time};

const MAX_POINTS: usize = 4096;
/// Threads may write their lines so many seconds out of order.
const JITTER: i64 = 60;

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
    last_time: Option<Time>,
}

impl Growth {
    pub(super) fn note(&mut self, time: Option<Time>, total: u64) {
        let last = self.points.last().copied();
        let (so_far, number) = last.map_or((0, 0), |last| (last.seconds, last.number + 1));
        let seconds = so_far + time.map_or(0, |time| self.advance_to(time));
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

    /// How many seconds have passed. None do where the log jumps back, or changes the form of its times.
    fn advance_to(&mut self, time: Time) -> i64 {
        let last = self.last_time.filter(|last| last.has_date == time.has_date).unwrap_or(time);
        let mut step = time.seconds - last.seconds;
        if !time.has_date && step < -DAY / 2 {
            step += DAY;
        }
        if !(-JITTER..0).contains(&step) {
            self.last_time = Some(time);
        }
        step.max(0)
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
