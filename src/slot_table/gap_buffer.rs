use std::ops::Range;

use crate::prefetch::prefetch;

/// A sequence with a movable hole, so that edits near the last edit are cheap.
///
/// An *index* counts values; a *position* counts cells, the gap included. Methods that shift
/// values tell `moved` of each new position.
pub(super) struct GapBuffer<T> {
    cells: Vec<Option<T>>,
    gap_start: u32,
    gap_len: u32,
}

impl<T> Default for GapBuffer<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<T> GapBuffer<T> {
    #[inline]
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { cells: Vec::with_capacity(capacity), gap_start: 0, gap_len: 0 }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.cells.len() - self.gap_len as usize
    }

    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.cells.capacity()
    }

    #[inline]
    pub(super) fn position(&self, index: usize) -> usize {
        if index < self.gap_start as usize { index } else { index + self.gap_len as usize }
    }

    #[inline]
    pub(super) fn index_at(&self, position: usize) -> usize {
        if position < self.gap_start as usize {
            position
        } else {
            position.saturating_sub(self.gap_len as usize)
        }
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Option<&T> {
        self.cells.get(self.position(index))?.as_ref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        let position = self.position(index);
        self.cells.get_mut(position)?.as_mut()
    }

    #[inline]
    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.cells.iter().flatten()
    }

    #[inline]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.cells.iter_mut().flatten()
    }

    /// The cells of the values at `indices`: those before the gap, and those after it.
    #[inline]
    pub(super) fn runs(&self, indices: Range<usize>) -> [&[Option<T>]; 2] {
        let (split, gap) = (self.gap_start as usize, self.gap_len as usize);
        let split = split.clamp(indices.start, indices.end);
        [&self.cells[indices.start..split], &self.cells[split + gap..indices.end + gap]]
    }

    #[inline]
    pub(super) fn run_from(&mut self, index: usize) -> &mut [Option<T>] {
        if self.gap_len > 0 && index < self.gap_start as usize {
            &mut self.cells[index..self.gap_start as usize]
        } else {
            &mut self.cells[index + self.gap_len as usize..]
        }
    }

    #[inline]
    pub(super) fn prefetch(&self) {
        if !self.cells.is_empty() {
            prefetch(&self.cells, 0, 5);
        }
    }

    /// Whether `count` insertions at `index` leave every other value where it is.
    #[inline]
    pub(super) fn has_room(&self, index: usize, count: usize) -> bool {
        if self.gap_len == 0 {
            index == self.cells.len()
        } else {
            index == self.gap_start as usize && count <= self.gap_len as usize
        }
    }

    pub(super) fn make_room(
        &mut self,
        index: usize,
        count: usize,
        mut moved: impl FnMut(&T, usize),
    ) {
        let len = self.len();
        if (self.gap_len as usize) < count {
            self.move_gap(len, &mut moved);
            let gap = count + len / 8 + 4;
            self.cells.reserve_exact(len + gap - self.cells.len());
            self.cells.resize_with(len + gap, || None);
            narrow(self.cells.capacity());
            (self.gap_start, self.gap_len) = (narrow(len), narrow(len + gap) - narrow(len));
        }
        self.move_gap(index, moved);
    }

    /// Adds one empty cell, if `index` is the end, and that needs no allocation.
    #[inline(always)]
    pub(super) fn append_at(&mut self, index: usize) -> Option<&mut Option<T>> {
        // With a gap, no index is as high as the number of cells.
        let fits = index == self.cells.len() && index != self.cells.capacity();
        fits.then(|| self.cells.push_mut(None))
    }

    /// Exchanges the `count` values at `first` with those at `second`, which come after them.
    pub(super) fn exchange(
        &mut self,
        first: usize,
        second: usize,
        count: usize,
        mut moved: impl FnMut(&T, usize),
    ) {
        for offset in 0..count {
            let positions = [first, second].map(|index| self.position(index + offset));
            self.cells.swap(positions[0], positions[1]);
            positions
                .into_iter()
                .for_each(|position| self.report(position..position + 1, &mut moved));
        }
    }

    /// Whether the gap is at `index`, or can be without a move.
    #[inline]
    pub(super) fn has_gap_at(&self, index: usize) -> bool {
        self.gap_len == 0 || index == self.gap_start as usize
    }

    /// Widens the gap, which [is at](Self::has_gap_at) `index`, over `count` values. The caller
    /// takes them out of these cells.
    #[inline]
    pub(super) fn widen_gap(&mut self, index: usize, count: usize) -> &mut [Option<T>] {
        let start = index + self.gap_len as usize;
        (self.gap_start, self.gap_len) = (index as u32, self.gap_len + count as u32);
        &mut self.cells[start..start + count]
    }

    /// Adds empty cells where [`has_room`](Self::has_room) holds, for the caller to fill at once.
    /// Their positions start at `index`.
    #[inline]
    pub(super) fn add_cells(&mut self, index: usize, count: usize) -> &mut [Option<T>] {
        debug_assert!(self.has_room(index, count));
        if self.gap_len == 0 {
            self.cells.resize_with(index + count, || None);
            narrow(self.cells.capacity());
        } else {
            self.gap_start += count as u32;
            self.gap_len -= count as u32;
        }
        &mut self.cells[index..index + count]
    }

    #[inline]
    pub(super) fn drop_each(&mut self) {
        (self.gap_start, self.gap_len) = (0, 0);
        while let Some(last) = self.cells.len().checked_sub(1) {
            self.cells.truncate(last);
        }
    }

    /// Closes the gap and frees all but `spare` unused cells.
    pub(super) fn shrink(&mut self, spare: usize, moved: impl FnMut(&T, usize)) {
        let len = self.len();
        self.move_gap(len, moved);
        self.cells.truncate(len);
        self.cells.shrink_to(len + spare);
        self.gap_len = 0;
    }

    #[inline]
    pub(super) fn move_gap(&mut self, index: usize, moved: impl FnMut(&T, usize)) {
        let start = std::mem::replace(&mut self.gap_start, narrow(index)) as usize;
        if self.gap_len > 0 && index != start {
            self.shift(start, index, moved);
        }
    }

    /// Moves the values between the gap's old and new start across it.
    fn shift(&mut self, from: usize, to: usize, moved: impl FnMut(&T, usize)) {
        let (gap, count) = (self.gap_len as usize, from.abs_diff(to));
        let span = &mut self.cells[from.min(to)..from.max(to) + gap];
        if count <= gap {
            let (near, far) = span.split_at_mut(gap);
            near[..count].swap_with_slice(far);
        } else if to < from {
            span.rotate_right(gap);
        } else {
            span.rotate_left(gap);
        }
        self.report(if to < from { to + gap..from + gap } else { from..to }, moved);
    }

    fn report(&self, positions: Range<usize>, mut moved: impl FnMut(&T, usize)) {
        for (position, cell) in positions.clone().zip(&self.cells[positions]) {
            cell.iter().for_each(|value| moved(value, position));
        }
    }
}

#[inline]
pub(super) fn narrow(count: usize) -> u32 {
    u32::try_from(count).expect("a slot table holds fewer than 2^32 entries")
}
