//! A set of indices that gives out its lowest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

pub(super) const WORD: usize = u64::BITS as usize;
const NO_WORD: usize = usize::MAX;

#[derive(Clone)]
pub(super) struct Vacancies {
    bits: Vec<u64>,
    /// The first word that is not zero.
    lowest: usize,
    /// The other such words, and some that trimming has emptied since.
    others: BinaryHeap<Reverse<usize>>,
}

impl Default for Vacancies {
    fn default() -> Self {
        Self { bits: Vec::new(), lowest: NO_WORD, others: BinaryHeap::new() }
    }
}

impl Vacancies {
    #[inline(always)]
    pub(super) fn take_lowest(&mut self) -> Option<usize> {
        let bits = self.bits.get_mut(self.lowest)?;
        let index = self.lowest * WORD + bits.trailing_zeros() as usize;
        *bits &= bits.wrapping_sub(1);
        if *bits == 0 {
            self.find_lowest();
        }
        Some(index)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, index: usize) {
        match self.bits.get_mut(index / WORD) {
            Some(bits) if *bits != 0 => *bits |= 1 << (index % WORD),
            _ => self.add_to_empty_word(index),
        }
    }

    /// Adds to an empty set some indices that share a word.
    pub(super) fn add_run(&mut self, run: Range<usize>) {
        self.add(run.start);
        self.bits[run.start / WORD] = u64::MAX >> (WORD - run.len()) << (run.start % WORD);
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
    pub(super) fn truncate(&mut self, end: usize) {
        self.bits.truncate(end / WORD + 1);
        if let Some(last) = self.bits.get_mut(end / WORD) {
            *last &= (1 << (end % WORD)) - 1;
        }
        if self.bits.get(self.lowest).is_none_or(|&bits| bits == 0) {
            self.lowest = NO_WORD;
            self.others.clear();
        }
    }

    pub(super) fn shrink(&mut self) {
        self.others.retain(|&Reverse(word)| word < self.bits.len());
        self.others.shrink_to_fit();
        self.bits.shrink_to_fit();
    }
}
