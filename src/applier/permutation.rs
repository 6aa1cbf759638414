//! A rearrangement of siblings, stored as runs.

use std::{error::Error, fmt, mem, ops::Range};

use smallvec::SmallVec;

use super::moves::{Move, fewest_moves};
use crate::capacity;

/// This many children are rearranged without allocating.
const FEW: usize = 8;

/// Neighbours that are still neighbours afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    /// The old index of the first one.
    pub(super) from: usize,
    pub(super) len: usize,
}

impl Run {
    fn sources(self) -> Range<usize> {
        self.from..self.from + self.len
    }
}

/// A rearrangement of a span of children, as handed to [`Applier::reorder`](super::Applier::reorder).
///
/// It is stored as runs of neighbours, so a swap across a million children takes three entries.
///
/// ```
/// use reprise::{Move, Permutation};
///
/// let order = Permutation::from_sources(&[3, 1, 2])?;
/// assert_eq!(order.range(), 1..4);
///
/// let mut children = ['a', 'b', 'c', 'd', 'e'];
/// order.apply(&mut children);
/// assert_eq!(children, ['a', 'd', 'b', 'c', 'e']);
///
/// assert!(order.moves().eq([Move { from: 3, to: 1, count: 1 }]));
/// # Ok::<(), reprise::NotAPermutation>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Permutation {
    range: Range<usize>,
    /// In their new order. None is empty or continues the one before it.
    runs: Vec<Run>,
}

impl Permutation {
    /// Makes the permutation that puts the children with these old indices in this order.
    ///
    /// # Errors
    ///
    /// The indices must be consecutive numbers in any order, each once.
    pub fn from_sources(sources: &[usize]) -> Result<Self, NotAPermutation> {
        let start = sources.iter().copied().min().unwrap_or(0);
        let mut seen = vec![false; sources.len()];
        let mut order = Self::default();
        order.reset(start);
        for &index in sources {
            let is_new = seen.get_mut(index - start).is_some_and(|seen| !mem::replace(seen, true));
            // No child has the index `usize::MAX`, and no range could hold it.
            if !is_new || index == usize::MAX {
                return Err(NotAPermutation { index });
            }
            order.push(index, 1);
        }
        Ok(order)
    }

    /// The indices that take part. Children outside it stay where they are.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The old index of the child that ends up at each position of [`range`](Self::range).
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().flat_map(|run| run.sources())
    }

    /// Whether every child stays where it is.
    pub(crate) fn is_identity(&self) -> bool {
        self.runs.len() <= 1
    }

    /// The steps that carry this out, one after the other, moving the fewest nodes.
    ///
    /// Neighbours that stay neighbours travel in one step. Takes O(r log r) for r runs.
    pub fn moves(&self) -> impl Iterator<Item = Move> + use<> {
        fewest_moves(self.range.start, &self.runs).into_iter()
    }

    /// Rearranges a parent's whole list of children, in time linear in those that change place.
    ///
    /// # Panics
    ///
    /// If `children` ends before [`range`](Self::range) does.
    #[track_caller]
    pub fn apply<T: Clone>(&self, children: &mut [T]) {
        assert!(
            self.range.end <= children.len(),
            "cannot reorder children {:?} in a list of {}: pass the parent's whole list",
            self.range,
            children.len(),
        );
        let displaced: usize = self.displaced().map(|(_, run)| run.len).sum();
        if displaced > FEW && displaced > self.range.len() / 2 {
            let span = &mut children[self.range()];
            let mut arranged = Vec::with_capacity(span.len());
            self.sources().for_each(|at| arranged.push(span[at - self.range.start].clone()));
            return span.swap_with_slice(&mut arranged);
        }
        let mut lifted = SmallVec::<[T; FEW]>::with_capacity(displaced);
        for (_, run) in self.displaced() {
            lifted.extend(children[run.sources()].iter().cloned());
        }
        let mut lifted = lifted.into_iter();
        for (to, run) in self.displaced() {
            for (place, child) in children[to..to + run.len].iter_mut().zip(&mut lifted) {
                *place = child;
            }
        }
    }

    /// The runs that change place, each with its new index.
    fn displaced(&self) -> impl Iterator<Item = (usize, Run)> {
        let mut next = self.range.start;
        self.runs.iter().filter_map(move |&run| {
            let to = next;
            next += run.len;
            (to != run.from).then_some((to, run))
        })
    }

    /// Starts over with an empty span at `start`, keeping the allocation.
    pub(crate) fn reset(&mut self, start: usize) {
        self.range = start..start;
        self.runs.clear();
    }

    /// Lets go of the room that a large permutation took.
    pub(crate) fn recycle(&mut self) {
        capacity::recycle(&mut self.runs);
    }

    /// Says that the `len` children at the old index `from` come next.
    ///
    /// In the end the runs must cover the span exactly.
    #[inline]
    pub(crate) fn push(&mut self, from: usize, len: usize) {
        if len == 0 {
            return;
        }
        self.range.end += len;
        match self.runs.last_mut() {
            Some(last) if last.from + last.len == from => last.len += len,
            _ => self.runs.push(Run { from, len }),
        }
    }
}

/// The error of [`Permutation::from_sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotAPermutation {
    index: usize,
}

impl fmt::Display for NotAPermutation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "index {} is repeated or out of range: a permutation lists consecutive indices, each once",
            self.index
        )
    }
}

impl Error for NotAPermutation {}
