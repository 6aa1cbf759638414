//! Values under small indices, with the lowest vacant index used first.
//!
//! A slab reuses the index that was freed last, so after some churn what is made together lies
//! scattered. Here it stays together, and what lives gathers at the front, so the rest can be freed.

mod folding;
mod vacancies;

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::{fmt, mem};

use crate::capacity::{self, Headroom};
use crate::prefetch::prefetch;
use folding::{Strays, UNFOLDED};
use vacancies::{Vacancies, WORD};

/// The first cell stays empty, which leaves room for a `None` in the types that hold an index.
#[derive(Clone)]
pub(crate) struct Pool<T> {
    cells: Vec<Option<T>>,
    /// The value with some index is in the cell at `index & mask`.
    mask: usize,
    len: usize,
    vacancies: Vacancies,
    strays: Strays,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        let (cells, vacancies, strays) = Default::default();
        Self { cells, mask: UNFOLDED, len: 0, vacancies, strays }
    }
}

impl<T> Pool<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Returns an index below `u32::MAX`. `build` makes the value in its cell, and must not panic.
    #[inline(always)]
    pub(crate) fn insert_with(&mut self, build: impl FnOnce() -> T) -> NonZeroU32 {
        let index = loop {
            match self.vacancies.take_lowest() {
                Some(index) => break index,
                None => self.add_cells(),
            }
        };
        self.len += 1;
        // The cell is empty, so there is nothing to drop.
        mem::forget(self.cells[index].replace(build()));
        NonZeroU32::new(index as u32).unwrap_or(NonZeroU32::MAX)
    }

    /// Adds a few vacant cells to a pool that has none, and touches no more memory than theirs.
    #[cold]
    fn add_cells(&mut self) {
        self.strays.allow_folding();
        if self.mask != UNFOLDED {
            return self.loosen();
        }
        let start = self.cells.len().max(1);
        if start >= self.cells.capacity() {
            self.cells.reserve_exact(capacity::growth(start));
            assert!(self.cells.capacity() < u32::MAX as usize, "a table holds under 2^32 entries");
        }
        let end = (start + 1).next_multiple_of(WORD).min(self.cells.capacity());
        self.cells.resize_with(end, || None);
        self.vacancies.add_run(start..end);
    }

    /// An index whose value was removed may name any other value, or none.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        self.cells.get(index & self.mask)?.as_ref()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.cells.get_mut(index & self.mask)?.as_mut()
    }

    /// Starts to load a cell, which need not exist.
    #[inline]
    pub(crate) fn prefetch(&self, index: usize) {
        prefetch(&self.cells, index, 1);
    }

    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        self.get(index).is_some() && self.strays.index_in(index & self.mask) == index
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, index: usize) -> Option<T> {
        let index = if self.mask == UNFOLDED { index } else { self.strays.remove(index)? };
        let cell = self.cells.get_mut(index).filter(|cell| cell.is_some())?;
        self.len -= 1;
        self.vacancies.add(index);
        cell.take()
    }

    #[inline]
    pub(crate) fn set_headroom(&mut self, headroom: Headroom) {
        headroom.give_vec(&mut self.cells);
    }

    /// Gives back the memory of a pool that is mostly vacant.
    #[inline]
    pub(crate) fn trim(&mut self) {
        if self.is_wasteful() {
            self.shrink();
        }
    }

    /// Headroom does not count: it is untouched, and a paused pass would only reserve it again.
    #[inline]
    fn is_wasteful(&self) -> bool {
        capacity::is_wasteful::<T>(self.len, self.cells.len())
    }

    #[cold]
    fn shrink(&mut self) {
        if self.mask == UNFOLDED && matches!(self.cells.last(), Some(None)) {
            self.drop_vacant_end();
        }
        if self.is_wasteful() {
            self.fold();
        }
    }

    fn drop_vacant_end(&mut self) {
        let end = self.cells.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.cells.truncate(end);
        self.vacancies.truncate(end);
        if end < self.cells.capacity() / 2 {
            self.free_spare_room();
        }
    }

    fn free_spare_room(&mut self) {
        self.cells = self.cells.drain(..).collect();
        self.vacancies.shrink();
    }
}

impl<T: fmt::Debug> fmt::Debug for Pool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.cells.iter().flatten()).finish()
    }
}

impl<T> Index<usize> for Pool<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        self.get(index).unwrap_or_else(|| vacant())
    }
}

impl<T> IndexMut<usize> for Pool<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.get_mut(index).unwrap_or_else(|| vacant())
    }
}

#[cold]
#[inline(never)]
fn vacant() -> ! {
    unreachable!("an index outlived its value")
}

#[cfg(test)]
mod tests;
