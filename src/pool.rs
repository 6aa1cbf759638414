//! Values under small indices, with the lowest vacant index used first.
//!
//! A slab reuses the index that was freed last, so after some churn what is made together lies
//! scattered. Here it stays together, and what lives gathers at the front, so the rest can be freed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;
use std::ops::{Index, IndexMut};

use crate::capacity::{self, Headroom};
use crate::prefetch::prefetch;

const WORD: usize = u64::BITS as usize;
const NO_WORD: usize = usize::MAX;

pub(crate) struct Pool<T> {
    cells: Vec<Option<T>>,
    len: usize,
    vacancies: Vacancies,
}

/// A set of indices.
struct Vacancies {
    bits: Vec<u64>,
    /// The first word that is not zero.
    lowest: usize,
    /// The other such words, and some that trimming has emptied since.
    others: BinaryHeap<Reverse<usize>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        let vacancies = Vacancies { bits: Vec::new(), lowest: NO_WORD, others: BinaryHeap::new() };
        Self { cells: Vec::new(), len: 0, vacancies }
    }
}

impl<T> Pool<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Returns an index below `u32::MAX`. `build` makes the value in its cell, and must not panic.
    #[inline(always)]
    pub(crate) fn insert_with(&mut self, build: impl FnOnce() -> T) -> u32 {
        let index = loop {
            match self.vacancies.take_lowest() {
                Some(index) => break index,
                None => self.add_cells(),
            }
        };
        self.len += 1;
        // The cell is empty, so there is nothing to drop.
        mem::forget(self.cells[index].replace(build()));
        index as u32
    }

    /// Adds a few vacant cells to a pool that has none, and touches no more memory than theirs.
    #[cold]
    fn add_cells(&mut self) {
        let start = self.cells.len();
        if start == self.cells.capacity() {
            self.cells.reserve_exact(capacity::growth(start));
            assert!(self.cells.capacity() < u32::MAX as usize, "a table holds under 2^32 entries");
        }
        let end = (start + 1).next_multiple_of(WORD).min(self.cells.capacity());
        self.cells.resize_with(end, || None);
        self.vacancies.add(start);
        self.vacancies.bits[start / WORD] = u64::MAX >> (WORD - (end - start)) << (start % WORD);
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        self.cells.get(index)?.as_ref()
    }

    /// Starts to load a cell, which need not exist.
    #[inline]
    pub(crate) fn prefetch(&self, index: usize) {
        prefetch(&self.cells, index, 1);
    }

    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        self.get(index).is_some()
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, index: usize) -> Option<T> {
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
        if capacity::is_wasteful::<T>(self.len, self.cells.capacity()) {
            self.shrink();
        }
    }

    #[cold]
    fn shrink(&mut self) {
        let end = self.cells.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.cells.truncate(end);
        self.vacancies.truncate(end);
        if end < self.cells.capacity() / 2 {
            self.cells = self.cells.drain(..).collect();
            self.vacancies.shrink();
        }
    }
}

impl Vacancies {
    #[inline(always)]
    fn take_lowest(&mut self) -> Option<usize> {
        let bits = self.bits.get_mut(self.lowest)?;
        let index = self.lowest * WORD + bits.trailing_zeros() as usize;
        *bits &= bits.wrapping_sub(1);
        if *bits == 0 {
            self.find_lowest();
        }
        Some(index)
    }

    #[inline(always)]
    fn add(&mut self, index: usize) {
        match self.bits.get_mut(index / WORD) {
            Some(bits) if *bits != 0 => *bits |= 1 << (index % WORD),
            _ => self.add_to_empty_word(index),
        }
    }

    #[inline(never)]
    fn add_to_empty_word(&mut self, index: usize) {
        let word = index / WORD;
        if word >= self.bits.len() {
            self.bits.resize(word + 1, 0);
        }
        self.bits[word] = 1 << (index % WORD);
        let higher = word.max(self.lowest);
        self.lowest = word.min(self.lowest);
        if higher != NO_WORD {
            self.others.push(Reverse(higher));
        }
    }

    #[inline(never)]
    fn find_lowest(&mut self) {
        let mut words = std::iter::from_fn(|| self.others.pop()).map(|Reverse(word)| word);
        let is_in_use = |&word: &usize| self.bits.get(word).is_some_and(|&bits| bits != 0);
        self.lowest = words.find(is_in_use).unwrap_or(NO_WORD);
    }

    /// Forgets the indices from `end` on.
    fn truncate(&mut self, end: usize) {
        self.bits.truncate(end / WORD + 1);
        if let Some(last) = self.bits.get_mut(end / WORD) {
            *last &= (1 << (end % WORD)) - 1;
        }
        if self.bits.get(self.lowest).is_none_or(|&bits| bits == 0) {
            self.lowest = NO_WORD;
            self.others.clear();
        }
    }

    fn shrink(&mut self) {
        self.others.retain(|&Reverse(word)| word < self.bits.len());
        self.others.shrink_to_fit();
        self.bits.shrink_to_fit();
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
        self.cells.get_mut(index).and_then(Option::as_mut).unwrap_or_else(|| vacant())
    }
}

#[cold]
#[inline(never)]
fn vacant() -> ! {
    unreachable!("an index outlived its value")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::Pool;

    /// Big enough for a few hundred of them to be worth trimming.
    type Value = [u32; 256];

    #[test]
    fn the_lowest_vacant_index_is_used_through_churn_and_trimming() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut pool, mut model) = (Pool::<Value>::default(), BTreeMap::new());
        for round in 0..200 {
            for _ in 0..random.usize(..400) {
                let lowest = (0..).zip(model.keys()).find(|(at, key)| at != *key);
                let lowest = lowest.map_or(model.len(), |(at, _)| at);
                assert_eq!(pool.insert_with(|| [round; 256]) as usize, lowest);
                model.insert(lowest, round);
            }
            let (from, share) = (random.usize(..=model.len()), random.u8(1..=4));
            let leaving = model.keys().skip(from / 4).filter(|_| random.u8(..4) < share);
            let mut leaving: Vec<_> = leaving.copied().collect();
            random.shuffle(&mut leaving);
            for index in leaving {
                assert_eq!(pool.remove(index).map(|value| value[0]), model.remove(&index));
                assert!(pool.remove(index).is_none());
                pool.trim();
            }
            assert_eq!(pool.len(), model.len());
            assert!(model.iter().all(|(&index, &round)| pool[index][0] == round));
        }
    }

    #[test]
    fn trimming_frees_all_above_what_lives() {
        let mut pool = Pool::<Value>::default();
        (0..2000).for_each(|_| _ = pool.insert_with(|| [0; 256]));
        (10..2000).for_each(|index| _ = pool.remove(index));
        pool.trim();
        assert_eq!(pool.cells.capacity(), 10);
    }
}
