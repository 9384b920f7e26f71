//! Bounds the work that is spent on the fixes of one function.

use std::cell::Cell;

use crate::source::Span;

/// The fixes of a function may together be this many times its size, so that a report grows no faster than the code.
const TEXT_RATION: usize = 48;

pub struct Ration(Cell<usize>);

impl Ration {
    pub fn for_function(function: Span) -> Self {
        Ration(Cell::new(TEXT_RATION * function.len().max(1 << 10)))
    }

    /// Takes `size` from the ration, if there is that much.
    pub fn take(&self, size: usize) -> Option<()> {
        self.0.get().checked_sub(size).map(|left| self.0.set(left))
    }
}
