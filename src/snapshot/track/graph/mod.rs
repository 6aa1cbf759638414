//! One subscriber's readers, the sources they read, and the edges between them.
//!
//! An edge is in two lists: its source's, doubly linked so that leaving is O(1), and its reader's,
//! in read order. A run walks the reader's list and confirms the edges that it reads again.

mod compact;
mod derived;
mod edges;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::Reader;
use crate::snapshot::derived::DerivedRead;
use crate::snapshot::info::{Place, StateId};
use crate::snapshot::store::{InboxId, Stamp, StateCell};

const NONE: u32 = u32::MAX;

struct Edge {
    /// The version that the reader saw, or the newest one that it has been told of.
    seen: Stamp,
    source: u32,
    /// A `Reader`, or the slot of a derived source if `of_derived`.
    reader: u32,
    of_derived: bool,
    /// The reader's run that last confirmed this edge.
    run: u16,
    previous_of_source: u32,
    next_of_source: u32,
    next_of_reader: u32,
}

#[derive(Clone, Copy)]
struct Reads {
    first: u32,
    /// The last edge that the current run has confirmed.
    cursor: u32,
    run: u16,
}

struct Source {
    target: Target,
    first: u32,
    /// The edge that was confirmed last, by which a repeated read is recognised.
    recent: u32,
}

pub(crate) enum Target {
    Cell(Arc<StateCell>),
    Derived(Box<DerivedSource>),
}

pub(crate) struct DerivedSource {
    read: DerivedRead,
    first_input: u32,
    /// The last invalidation that came through here, and the write behind it.
    round: u64,
    written_at: Place,
}

/// Sources that lost their last reader. Dropping them can run user code.
pub(crate) type Released = SmallVec<[Target; 2]>;
/// Cells that were subscribed to at an older version than their latest.
pub(crate) type Behind = Vec<Arc<StateCell>>;

/// A reader's edge to a derived result.
pub(crate) struct DerivedEdge {
    edge: u32,
    pub(crate) read: DerivedRead,
    pub(crate) written_at: Place,
}

pub(crate) struct Graph {
    inbox: InboxId,
    readers: Vec<Reads>,
    sources: Slab<Source>,
    edges: Slab<Edge>,
    /// The derived sources, by evaluation, that no invalidation has reached.
    evaluations: HashMap<StateId, u32>,
    round: u64,
    /// The most edges that there have been since the last trim.
    peak: usize,
}

const _: () = assert!(size_of::<Edge>() <= 32 && size_of::<Source>() <= 24);

impl Graph {
    pub(crate) fn new(inbox: InboxId) -> Self {
        let (readers, sources, edges, evaluations) = Default::default();
        Self {
            inbox,
            readers,
            sources,
            edges,
            evaluations,
            round: 0,
            peak: 0,
        }
    }

    #[inline]
    pub(crate) fn begin_run(&mut self, reader: Reader) {
        if let Some(reads) = self.readers.get_mut(reader as usize) {
            reads.cursor = NONE;
            reads.run = reads.run.wrapping_add(1);
        }
    }

    /// Detaches the reader's edges that its run has not confirmed, for `release`.
    #[inline]
    pub(crate) fn end_run(&mut self, reader: Reader) -> Option<u32> {
        self.readers.get(reader as usize)?;
        Some(std::mem::replace(self.unconfirmed(reader), NONE)).filter(|&edge| edge != NONE)
    }

    /// The link to the first edge that the reader's run has not confirmed.
    #[inline]
    fn unconfirmed(&mut self, reader: Reader) -> &mut u32 {
        let reads = &mut self.readers[reader as usize];
        match reads.cursor {
            NONE => &mut reads.first,
            cursor => &mut self.edges[cursor as usize].next_of_reader,
        }
    }

    #[inline]
    pub(crate) fn track_cell(&mut self, reader: Reader, cell: &Arc<StateCell>, seen: Stamp) {
        let expected = self.expected_source(reader);
        let slot = if self.holds(expected, cell) {
            expected
        } else {
            self.cell_slot(cell)
        };
        self.confirm(reader, slot, slot == expected, seen);
    }

    /// What the reader's last run read at this point.
    #[inline]
    fn expected_source(&mut self, reader: Reader) -> u32 {
        if reader as usize >= self.readers.len() {
            self.readers.resize(
                reader as usize + 1,
                Reads {
                    first: NONE,
                    cursor: NONE,
                    run: 0,
                },
            );
        }
        let edge = *self.unconfirmed(reader);
        self.edges
            .get(edge as usize)
            .map_or(NONE, |edge| edge.source)
    }

    #[inline]
    fn confirm(&mut self, reader: Reader, slot: u32, as_expected: bool, seen: Stamp) {
        let run = self.readers[reader as usize].run;
        let mut index = *self.unconfirmed(reader);
        if !as_expected {
            if let Some(edge) = self
                .edges
                .get_mut(self.sources[slot as usize].recent as usize)
                && (edge.source, edge.reader, edge.of_derived, edge.run)
                    == (slot, reader, false, run)
            {
                edge.seen = edge.seen.min(seen);
                return;
            }
            index = self.add_edge(slot, reader, false, seen, index);
            *self.unconfirmed(reader) = index;
        }
        let edge = &mut self.edges[index as usize];
        (edge.seen, edge.run) = (seen, run);
        self.readers[reader as usize].cursor = index;
        self.sources[slot as usize].recent = index;
    }

    #[inline]
    pub(crate) fn cell(&self, slot: u32) -> Option<&Arc<StateCell>> {
        match &self.sources.get(slot as usize)?.target {
            Target::Cell(cell) => Some(cell),
            Target::Derived(_) => None,
        }
    }

    #[inline]
    pub(crate) fn holds(&self, slot: u32, cell: &Arc<StateCell>) -> bool {
        self.cell(slot).is_some_and(|held| Arc::ptr_eq(held, cell))
    }

    fn cell_slot(&mut self, cell: &Arc<StateCell>) -> u32 {
        let hint = cell.slot_hint.load(Relaxed);
        if self.holds(hint, cell) {
            return hint;
        }
        let vacant = self.sources.vacant_key() as u32;
        let slot = cell.watch(self.inbox, vacant);
        if slot == vacant {
            self.add_source(Target::Cell(cell.clone()));
        }
        slot
    }

    fn add_source(&mut self, target: Target) -> u32 {
        self.sources.insert(Source {
            target,
            first: NONE,
            recent: NONE,
        }) as u32
    }

    /// Starts a batch of `invalidate` calls, in which each derived source is passed only once.
    #[inline]
    pub(crate) fn next_round(&mut self) {
        self.round += 1;
    }

    /// Lists the readers that have not seen the version `stamp` of the cell in `slot`, each with
    /// whether it read the cell itself rather than something derived from it.
    #[inline]
    pub(crate) fn invalidate(
        &mut self,
        slot: u32,
        stamp: Stamp,
        written_at: Place,
        stale: &mut Vec<(Reader, bool)>,
    ) {
        let mut reached = SmallVec::<[u32; 8]>::new();
        let (mut index, mut direct) = (self.sources[slot as usize].first, true);
        loop {
            while let Some(edge) = self.edges.get_mut(index as usize) {
                index = edge.next_of_source;
                if direct && edge.seen >= stamp {
                    continue;
                }
                edge.seen = stamp;
                let reader = edge.reader;
                if edge.of_derived {
                    let round = self.round;
                    let derived = self.derived_mut(reader);
                    if derived.round != round {
                        (derived.round, derived.written_at) = (round, written_at);
                        let evaluation = StateId::of(&derived.read.evaluation);
                        self.unlist(evaluation, reader);
                        reached.push(reader);
                    }
                } else if edge.run == self.readers[reader as usize].run {
                    // An unconfirmed edge is of a running reader that has yet to read the source.
                    stale.push((reader, direct));
                }
            }
            let Some(derived) = reached.pop() else { return };
            (index, direct) = (self.sources[derived as usize].first, false);
        }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        for (_, source) in &self.sources {
            if let Target::Cell(cell) = &source.target {
                cell.unwatch(self.inbox);
            }
        }
    }
}
