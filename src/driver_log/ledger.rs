//! Follows each broadcast of a log by its id, and sums them by site.

use rustc_hash::FxHashMap;

use super::event::{self, Event};
use super::{Growth, Maker, Site, time};

/// Ids are consecutive, so they are kept in pages of so many.
const PAGE: usize = 32;
/// A size is logged just before its broadcast is created, so only so many need to wait at once.
const WAITING: usize = 4096;
/// A line's time is sought so far around its message.
const MAX_PREFIX: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub made: u64,
    pub destroyed: u64,
    /// The log shows a copy of these being dropped: by the cleaner, by `unpersist` or by `destroy`.
    pub removed: u64,
    pub bytes: u64,
    pub bytes_not_destroyed: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, more: Counts) {
        self.made += more.made;
        self.destroyed += more.destroyed;
        self.removed += more.removed;
        self.bytes = self.bytes.saturating_add(more.bytes);
        self.bytes_not_destroyed = self.bytes_not_destroyed.saturating_add(more.bytes_not_destroyed);
    }
}

/// All that the logs show.
#[derive(Default)]
pub struct Observed {
    /// In the order of their first lines.
    pub sites: Vec<(Site, Counts)>,
    /// It leaves out Spark's own, which are never destroyed, and would give every log a slope.
    pub growth: Growth,
    pub without_size: u64,
}

/// The latest broadcast with one id.
#[derive(Clone, Copy, Default)]
struct Slot {
    bytes: u64,
    site: u32,
    is_made: bool,
    is_destroyed: bool,
    is_removed: bool,
}

#[derive(Default)]
pub struct Ledger {
    observed: Observed,
    /// From the text of a site to its place in `observed.sites`.
    numbers: FxHashMap<Box<[u8]>, u32>,
    pages: FxHashMap<usize, Box<[Slot; PAGE]>>,
    /// The last size that was logged for an id, under the id modulo [`WAITING`]. An executor's line changes only this.
    sizes: FxHashMap<usize, (u32, u64)>,
    total: u64,
}

impl Ledger {
    pub fn take(&mut self, text: &[u8]) {
        for (id, event, at) in event::all_in(text) {
            let before = self.total;
            match event {
                Event::Stored { bytes } => _ = self.sizes.insert(id as usize % WAITING, (id, bytes)),
                Event::Created { site, is_whole } if is_whole || !self.may_be_cut(site) => {
                    self.create(id, site)
                }
                Event::Created { .. } => {}
                Event::Destroyed | Event::Removed => self.release(id, &event),
            }
            if self.total != before {
                self.observed.growth.note(time::first_in(line_around(text, at)), self.total);
            }
        }
    }

    /// `Job.scala:1` may be what is left of `Job.scala:12`.
    fn may_be_cut(&self, site: &[u8]) -> bool {
        !site.last().is_some_and(u8::is_ascii_digit)
            || self.numbers.keys().any(|known| known.len() > site.len() && known.starts_with(site))
    }

    /// Ids start again with each context, so this may take the place of an earlier broadcast.
    fn create(&mut self, id: u32, text: &[u8]) {
        let sites = &mut self.observed.sites;
        let site = self.numbers.get(text).copied().unwrap_or_else(|| {
            sites.push((Site::of(text), Counts::default()));
            *self.numbers.entry(text.into()).or_insert(sites.len() as u32 - 1)
        });
        let size = self.sizes.remove(&(id as usize % WAITING)).filter(|&(sized, _)| sized == id);
        let bytes = size.map_or(0, |(_, bytes)| bytes);
        self.observed.without_size += u64::from(size.is_none());

        let (named, counts) = &mut sites[site as usize];
        *counts += Counts { made: 1, bytes, bytes_not_destroyed: bytes, ..Counts::default() };
        if named.maker != Maker::Spark {
            self.total = self.total.saturating_add(bytes);
        }
        let page = self.pages.entry(id as usize / PAGE).or_default();
        page[id as usize % PAGE] = Slot { bytes, site, is_made: true, ..Slot::default() };
    }

    /// A broadcast that was made before the log begins has no site, and is passed over.
    fn release(&mut self, id: u32, event: &Event) {
        let page = self.pages.get_mut(&(id as usize / PAGE));
        let Some(slot) = page.map(|page| &mut page[id as usize % PAGE]).filter(|slot| slot.is_made) else {
            return;
        };
        let (site, counts) = &mut self.observed.sites[slot.site as usize];
        if *event == Event::Removed {
            counts.removed += u64::from(!std::mem::replace(&mut slot.is_removed, true));
        } else if !std::mem::replace(&mut slot.is_destroyed, true) {
            counts.destroyed += 1;
            counts.bytes_not_destroyed = counts.bytes_not_destroyed.saturating_sub(slot.bytes);
            if site.maker != Maker::Spark {
                self.total = self.total.saturating_sub(slot.bytes);
            }
        }
    }

    pub fn has_sizes(&self) -> bool {
        !self.sizes.is_empty()
    }

    pub fn close(self) -> Observed {
        self.observed
    }
}

fn line_around(text: &[u8], at: usize) -> &[u8] {
    let from = at.saturating_sub(MAX_PREFIX);
    let start = memchr::memrchr(b'\n', &text[from..at]).map_or(from, |end| from + end + 1);
    let rest = &text[at..text.len().min(at + MAX_PREFIX)];
    &text[start..at + memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
}
