//! Bounds the work that is spent on the fixes of one function.

use std::cell::Cell;

use crate::source::Span;

/// The fixes of a function may together be this many times its size, so that a report grows no faster than the code.
const TEXT_BUDGET: usize = 48;

pub struct Budget(Cell<usize>);

impl Budget {
    pub fn for_function(function: Span) -> Self {
        Budget(Cell::new(TEXT_BUDGET * function.len().max(1 << 10)))
    }

    /// Takes `size` from the budget, if there is that much.
    pub fn take(&self, size: usize) -> Option<()> {
        self.0.get().checked_sub(size).map(|left| self.0.set(left))
    }
}
