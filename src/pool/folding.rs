//! Shrinks a pool whose few values lie far apart, as a footer's do once the list before it is gone.
//!
//! Indices cannot change, since they are held all over. So the pool is *folded*: it keeps a power
//! of two of cells, at which no two live indices end in the same bits.

use std::{iter, mem};

use super::Pool;
use super::vacancies::{Vacancies, WORD};

/// The mask of a pool in which every index is that of its cell.
pub(super) const UNFOLDED: usize = usize::MAX;

/// The values whose indices are beyond the cells of a folded pool.
#[derive(Clone, Default)]
pub(super) struct Strays {
    /// For each cell, the index of its stray, or zero.
    indices: Vec<u32>,
    /// How many values there were when no fold was found. Trying again waits for half to leave.
    failed_with: Option<usize>,
}

impl Strays {
    fn of(indices: &[usize], size: usize) -> Self {
        let mut strays = Self::default();
        for &index in indices.iter().filter(|&&index| index >= size) {
            strays.indices.resize(size, 0);
            strays.indices[index % size] = index as u32;
        }
        strays
    }

    pub(super) fn index_in(&self, cell: usize) -> usize {
        self.indices.get(cell).filter(|&&index| index > 0).map_or(cell, |&index| index as usize)
    }

    /// Returns the cell of `index` in a folded pool, unless a value with another index is there.
    #[inline(never)]
    pub(super) fn remove(&mut self, index: usize) -> Option<usize> {
        let cell = index & (self.indices.len() - 1);
        (self.index_in(cell) == index).then(|| {
            self.indices[cell] = 0;
            cell
        })
    }

    pub(super) fn allow_folding(&mut self) {
        self.failed_with = None;
    }
}

impl<T> Pool<T> {
    pub(super) fn fold(&mut self) {
        if self.strays.failed_with.is_some_and(|len| self.len > len / 2) {
            return;
        }
        let indices = self.indices();
        match size_to_fold(&indices, self.cells.len() / 2) {
            Some(size) => {
                self.lay_out(&indices, size);
                self.free_spare_room();
            }
            None => self.strays.failed_with = Some(self.len),
        }
    }

    /// Gives more cells to a folded pool that is full, or unfolds it if fewer are enough for that.
    pub(super) fn loosen(&mut self) {
        let (indices, size) = (self.indices(), self.cells.len());
        let unfolded = indices.iter().fold(size, |end, index| end.max(index + 1));
        self.lay_out(&indices, unfolded.min(size * 4));
    }

    /// In the order of the cells.
    fn indices(&self) -> Vec<usize> {
        let used = (0..self.cells.len()).filter(|&cell| self.cells[cell].is_some());
        used.map(|cell| self.strays.index_in(cell)).collect()
    }

    /// Works in place, so that a pool keeps its headroom. No value moves to a cell that one leaves.
    fn lay_out(&mut self, indices: &[usize], size: usize) {
        self.cells.reserve_exact(size.saturating_sub(self.cells.len()));
        self.cells.resize_with(size.max(self.cells.len()), || None);
        for index in indices {
            self.cells.swap(index & self.mask, index % size);
        }
        self.cells.truncate(size);
        self.strays = Strays::of(indices, size);
        self.mask = if self.strays.indices.is_empty() { UNFOLDED } else { size - 1 };
        self.vacancies = Vacancies::default();
        for cell in (1..size).filter(|&cell| self.cells[cell].is_none()) {
            self.vacancies.add(cell);
        }
    }
}

/// The fewest cells, up to `most`, that hold `indices` apart and leave as many vacant.
fn size_to_fold(indices: &[usize], most: usize) -> Option<usize> {
    let fewest = (2 * indices.len()).next_power_of_two().max(WORD);
    let sizes = iter::successors(Some(fewest), |size| Some(size * 2));
    sizes.take_while(|&size| size <= most).find(|&size| {
        let mut is_taken = vec![false; size];
        is_taken[0] = true;
        indices.iter().all(|index| !mem::replace(&mut is_taken[index % size], true))
    })
}
