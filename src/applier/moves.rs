//! Turns a permutation into the steps that move the fewest nodes.
//!
//! The runs that stay are the heaviest subsequence that is already in order. Every other run
//! moves once, to just behind the run that precedes it in the new order.

use std::iter::successors;

use super::permutation::Run;
use crate::sorting::sort_by_number;

/// The arguments of one [`Applier::move_range`](super::Applier::move_range) call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// The index of the first moved child before the move.
    pub from: usize,
    /// The index of the first moved child after the move.
    pub to: usize,
    /// How many children move.
    pub count: usize,
}

impl Move {
    /// Makes this move in a parent's whole list of children.
    ///
    /// ```
    /// let mut children = ['a', 'b', 'c', 'd'];
    /// reprise::Move { from: 0, to: 1, count: 2 }.apply(&mut children);
    /// assert_eq!(children, ['c', 'a', 'b', 'd']);
    /// ```
    ///
    /// # Panics
    ///
    /// If the moved children lie outside the list, before or after the move.
    #[track_caller]
    pub fn apply<T>(self, children: &mut [T]) {
        let Self { from, to, count } = self;
        if from < to {
            children[from..to + count].rotate_left(count);
        } else {
            children[to..from + count].rotate_right(count);
        }
    }
}

/// The moves that put `runs`, which cover a span beginning at `start`, in their listed order.
pub(super) fn fewest_moves(start: usize, runs: &[Run]) -> Vec<Move> {
    let places = old_places(runs);
    let stays = heaviest_ordered_subsequence(runs, &places);

    // The number of children now at each place. A moved run joins the place of the last staying
    // run before it, or place 0, the front, if there is none.
    let mut sizes = Prefixes::<usize>::new(runs.len() + 1);
    for (run, &place) in runs.iter().zip(&places) {
        sizes.covering(place, |size| *size += run.len);
    }

    let mut moves = Vec::new();
    let mut behind = 0;
    for ((run, &place), stays) in runs.iter().zip(&places).zip(stays) {
        if stays {
            behind = place;
            continue;
        }
        let count = run.len;
        let from = start + sizes.before(place).sum::<usize>();
        sizes.covering(place, |size| *size -= count);
        let to = start + sizes.before(behind + 1).sum::<usize>();
        sizes.covering(behind, |size| *size += count);
        moves.push(Move { from, to, count });
    }
    moves
}

/// Each run's rank in the old order, counting from 1.
fn old_places(runs: &[Run]) -> Vec<usize> {
    let mut in_old_order: Vec<usize> = (0..runs.len()).collect();
    sort_by_number(&mut in_old_order, |&run| runs[run].from as u64);
    let mut places = vec![0; runs.len()];
    for (place, run) in (1..).zip(in_old_order) {
        places[run] = place;
    }
    places
}

/// Marks the runs of the subsequence with ascending places that holds the most nodes.
fn heaviest_ordered_subsequence(runs: &[Run], places: &[usize]) -> Vec<bool> {
    #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
    struct Chain {
        nodes: usize,
        last_run: Option<usize>,
    }

    let mut chains = Prefixes::<Chain>::new(runs.len() + 1);
    let mut previous = Vec::with_capacity(runs.len());
    let mut heaviest = Chain::default();
    for (index, (run, &place)) in runs.iter().zip(places).enumerate() {
        let extended = chains.before(place).max().unwrap_or_default();
        let chain = Chain { nodes: extended.nodes + run.len, last_run: Some(index) };
        previous.push(extended.last_run);
        chains.covering(place, |best| *best = chain.max(*best));
        heaviest = heaviest.max(chain);
    }

    let mut stays = vec![false; runs.len()];
    for run in successors(heaviest.last_run, |&run| previous[run]) {
        stays[run] = true;
    }
    stays
}

/// A Fenwick tree: summaries of spans of places, O(log n) of which make up any prefix.
struct Prefixes<T>(Vec<T>);

impl<T: Copy + Default> Prefixes<T> {
    fn new(places: usize) -> Self {
        Self(vec![T::default(); places])
    }

    /// Updates every summary that includes `place`.
    fn covering(&mut self, mut place: usize, update: impl Fn(&mut T)) {
        while let Some(summary) = self.0.get_mut(place) {
            update(summary);
            place |= place + 1;
        }
    }

    /// The summaries that together cover the places below `end`.
    fn before(&self, end: usize) -> impl Iterator<Item = T> {
        successors(end.checked_sub(1), |&last| (last & (last + 1)).checked_sub(1))
            .map(|last| self.0[last])
    }
}
