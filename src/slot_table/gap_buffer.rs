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
        Self {
            cells: Vec::with_capacity(capacity),
            gap_start: 0,
            gap_len: 0,
        }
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
        if index < self.gap_start as usize {
            index
        } else {
            index + self.gap_len as usize
        }
    }

    #[inline]
    pub(super) fn index_at(&self, position: usize) -> usize {
        if position < self.gap_start as usize {
            position
        } else {
            position - self.gap_len as usize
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

    /// Whether an insertion at `index` leaves every other value where it is.
    #[inline]
    pub(super) fn has_room_at(&self, index: usize) -> bool {
        if self.gap_len == 0 {
            index == self.cells.len()
        } else {
            index == self.gap_start as usize
        }
    }

    pub(super) fn make_room_at(&mut self, index: usize, mut moved: impl FnMut(&T, usize)) {
        if self.gap_len == 0 {
            let len = self.cells.len();
            let extra = len / 8 + 4;
            self.cells.reserve_exact(extra);
            self.cells.resize_with(len + extra, || None);
            (self.gap_start, self.gap_len) = (narrow(len), narrow(extra));
        }
        self.move_gap(index, &mut moved);
    }

    /// Inserts where [`has_room_at`](Self::has_room_at) holds. The value's position is `index`.
    #[inline]
    pub(super) fn fill(&mut self, index: usize, value: T) {
        debug_assert!(self.has_room_at(index));
        if self.gap_len == 0 {
            self.cells.push(Some(value));
        } else {
            self.cells[index] = Some(value);
            self.gap_start += 1;
            self.gap_len -= 1;
        }
    }

    /// Takes out the `count` values that follow the gap.
    #[inline]
    pub(super) fn drain_after_gap(&mut self, count: usize) -> impl Iterator<Item = T> {
        let start = self.gap_start as usize + self.gap_len as usize;
        self.gap_len += narrow(count);
        self.cells[start..start + count]
            .iter_mut()
            .filter_map(Option::take)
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
    pub(super) fn move_gap(&mut self, index: usize, mut moved: impl FnMut(&T, usize)) {
        let (start, gap) = (self.gap_start as usize, self.gap_len as usize);
        self.gap_start = narrow(index);
        if gap == 0 {
            return;
        }
        let mut shift = |from: usize, to: usize| {
            if let Some(value) = self.cells[from].take() {
                moved(self.cells[to].insert(value), to);
            }
        };
        (index..start)
            .rev()
            .for_each(|from| shift(from, from + gap));
        (start..index).for_each(|to| shift(to + gap, to));
    }
}

#[inline]
pub(super) fn narrow(count: usize) -> u32 {
    u32::try_from(count).expect("a slot table holds fewer than 2^32 entries")
}
