//! One subscriber's readers, the sources they read, and the edges between them.
//!
//! An edge is in two lists: its source's ring, doubly linked so that leaving is O(1), and its
//! reader's list, in read order. A run walks the reader's list and confirms the edges that it reads
//! again.
//!
//! A source lives in the first edge of its ring, whose index is the source's *slot*. Most sources
//! have one reader, so that one entry is all they take. It stays, idle, if its reader leaves before
//! the others.

mod compact;
mod derived;
mod edges;

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use self::derived::DerivedSource;
use super::Reader;
use crate::capacity;
use crate::prefetch::prefetch;
use crate::snapshot::info::{Place, StateId};
use crate::snapshot::store::{InboxId, Stamp, StateCell, Version, Watcher};
use crate::snapshot::value::Shared;

const NONE: u32 = u32::MAX;
/// Set in an edge's `reader` if the rest is the slot of a derived source.
const DERIVED: u32 = 1 << 31;
/// The `seen` of an edge that nothing invalidates: it is idle, or its running reader has yet to
/// read the source.
const UNREAD: Stamp = Stamp::BUSY;

struct Edge {
    source: Source,
    /// The version that the reader saw, or the newest one that it has been told of.
    seen: Stamp,
    /// `NONE` while the edge is idle.
    reader: u32,
    previous: u32,
    next: u32,
    next_of_reader: u32,
}

/// What an edge leads from. `recent` is the edge of the ring that was confirmed last, by which a
/// repeated read is recognised.
pub(crate) enum Source {
    Cell {
        cell: Arc<StateCell>,
        recent: u32,
    },
    /// Its own edge is always idle.
    Derived {
        derived: Box<DerivedSource>,
        recent: u32,
    },
    At {
        slot: u32,
    },
    /// A reader's edge from a derived source, with the result that it saw.
    Result {
        slot: u32,
        result: Box<Version>,
    },
}

#[derive(Clone, Copy)]
struct Reads {
    first: u32,
    /// The last edge that the current run has confirmed.
    cursor: u32,
}

/// What removed edges held. Dropping it can run user code.
#[derive(Default)]
pub(crate) struct Released {
    sources: SmallVec<[Source; 2]>,
    value: Option<Shared>,
}

/// Cells that were subscribed to at an older version than their latest.
pub(crate) type Behind = Vec<Arc<StateCell>>;

/// A version of a cell that its readers are to hear of.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub(crate) slot: u32,
    pub(crate) stamp: Stamp,
    pub(crate) written_at: Place,
}

pub(crate) struct Graph {
    inbox: InboxId,
    readers: Vec<Reads>,
    edges: Slab<Edge>,
    /// The derived source that new readers of an evaluation try first.
    evaluations: HashMap<StateId, u32>,
    /// The number of the current batch of invalidations, and the time of the view it is in.
    round: (u64, Stamp),
    /// The most edges that there have been since the last trim.
    peak: usize,
}

const _: () = assert!(size_of::<Edge>() <= 40);

impl Reads {
    const NOTHING: Self = Self { first: NONE, cursor: NONE };
}

impl Graph {
    pub(crate) fn new(inbox: InboxId) -> Self {
        let (readers, edges, evaluations) = Default::default();
        Self { inbox, readers, edges, evaluations, round: (0, Stamp::INITIAL), peak: 0 }
    }

    #[inline]
    pub(crate) fn begin_run(&mut self, reader: Reader) {
        let Some(reads) = self.readers.get_mut(reader as usize) else {
            return;
        };
        reads.cursor = NONE;
        let mut index = reads.first;
        while let Some(edge) = self.edges.get_mut(index as usize) {
            edge.seen = UNREAD;
            index = edge.next_of_reader;
        }
    }

    /// Detaches the reader's edges that its run has not confirmed, for `release`.
    #[inline]
    pub(crate) fn end_run(&mut self, reader: Reader) -> Option<u32> {
        self.readers.get(reader as usize)?;
        Some(mem::replace(self.unconfirmed(reader), NONE)).filter(|&edge| edge != NONE)
    }

    /// Whether the reader's run has confirmed more than one edge.
    #[inline]
    pub(crate) fn has_read_several(&self, reader: Reader) -> bool {
        let reads = self.readers.get(reader as usize);
        reads.is_some_and(|reads| reads.cursor != NONE && reads.cursor != reads.first)
    }

    /// Detaches all the reader's edges, for `release`.
    #[inline]
    pub(crate) fn detach(&mut self, reader: Reader) -> Option<u32> {
        let reads = mem::replace(self.readers.get_mut(reader as usize)?, Reads::NOTHING);
        Some(reads.first).filter(|&edge| edge != NONE)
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

    /// The edge for what the reader's last run read at this point.
    #[inline]
    fn expected(&mut self, reader: Reader) -> u32 {
        if reader as usize >= self.readers.len() {
            self.add_readers(reader as usize + 1);
        }
        *self.unconfirmed(reader)
    }

    #[cold]
    fn add_readers(&mut self, needed: usize) {
        /// So that this is seldom called, and never for long.
        const AHEAD: usize = 256;

        if needed > self.readers.capacity() {
            self.readers.reserve_exact(needed + capacity::growth(needed) - self.readers.len());
        }
        self.readers.resize((needed + AHEAD).min(self.readers.capacity()), Reads::NOTHING);
    }

    #[inline]
    pub(crate) fn track_cell(&mut self, reader: Reader, cell: &Arc<StateCell>, seen: Stamp) {
        let expected = self.expected(reader);
        // Most cells have one reader, whose edge holds the cell itself.
        if let Some(edge) = self.edges.get_mut(expected as usize)
            && let Source::Cell { cell: held, recent } = &mut edge.source
            && Arc::ptr_eq(held, cell)
        {
            (*recent, edge.seen) = (expected, seen);
            self.readers[reader as usize].cursor = expected;
            return;
        }
        let slot = self.slot_of(expected);
        if self.holds(slot, cell) {
            self.confirm(reader, slot, expected, seen);
        } else {
            self.track_other_cell(reader, cell, seen, expected);
        }
    }

    #[inline(never)]
    fn track_other_cell(&mut self, reader: Reader, cell: &Arc<StateCell>, seen: Stamp, next: u32) {
        let slot = self.cell_slot(cell, reader);
        if let Some(edge) = self.already_read(reader, slot) {
            edge.seen = edge.seen.min(seen);
            return;
        }
        let index = self.add_edge(slot, Source::At { slot }, reader, seen, next);
        *self.unconfirmed(reader) = index;
        self.confirm(reader, slot, index, seen);
    }

    #[inline]
    fn confirm(&mut self, reader: Reader, slot: u32, index: u32, seen: Stamp) {
        self.edges[index as usize].seen = seen;
        self.readers[reader as usize].cursor = index;
        *self.recent(slot) = index;
    }

    #[inline]
    fn already_read(&mut self, reader: Reader, slot: u32) -> Option<&mut Edge> {
        let index = *self.recent(slot);
        if self.slot_of(index) != slot {
            return None;
        }
        let edge = &mut self.edges[index as usize];
        (edge.reader == reader && edge.seen != UNREAD).then_some(edge)
    }

    #[inline]
    fn recent(&mut self, slot: u32) -> &mut u32 {
        match &mut self.edges[slot as usize].source {
            Source::Cell { recent, .. } | Source::Derived { recent, .. } => recent,
            _ => unreachable!("a slot holds a source"),
        }
    }

    /// The slot of an edge's source, or `NONE` if there is no such edge.
    #[inline]
    fn slot_of(&self, index: u32) -> u32 {
        match self.edges.get(index as usize).map(|edge| &edge.source) {
            Some(Source::At { slot } | Source::Result { slot, .. }) => *slot,
            Some(_) => index,
            None => NONE,
        }
    }

    #[inline]
    pub(crate) fn cell(&self, slot: u32) -> Option<&Arc<StateCell>> {
        match &self.edges.get(slot as usize)?.source {
            Source::Cell { cell, .. } => Some(cell),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn holds(&self, slot: u32, cell: &Arc<StateCell>) -> bool {
        self.cell(slot).is_some_and(|held| Arc::ptr_eq(held, cell))
    }

    #[inline]
    fn cell_slot(&mut self, cell: &Arc<StateCell>, reader: u32) -> u32 {
        let hint = cell.slot_hint.load(Relaxed);
        if self.holds(hint, cell) {
            return hint;
        }
        let vacant = self.edges.vacant_key() as u32;
        let slot = cell.watch(Watcher::new(self.inbox, vacant, reader));
        if slot == vacant {
            let (cell, recent) = (cell.clone(), NONE);
            self.add_idle(Source::Cell { cell, recent });
        }
        slot
    }

    /// Starts to load what a reader's run will need.
    #[inline]
    pub(crate) fn prefetch(&self, reader: Reader) {
        prefetch(&self.readers, reader as usize, 1);
    }

    /// Starts a batch of `invalidate` calls, in which each derived source is passed only once.
    #[inline]
    pub(crate) fn next_round(&mut self, time: Stamp) {
        self.round = (self.round.0 + 1, time);
    }

    /// Reports the readers that have not seen a change, each with whether it read the cell itself
    /// rather than something derived from it.
    #[inline]
    pub(crate) fn invalidate(&mut self, change: Change, mut report: impl FnMut(Reader, bool)) {
        let mut reached = Vec::new();
        let mut index = change.slot;
        loop {
            let edge = &mut self.edges[index as usize];
            index = edge.next;
            if edge.seen < change.stamp {
                edge.seen = change.stamp;
                if edge.reader & DERIVED == 0 {
                    report(edge.reader, true);
                } else {
                    let slot = edge.reader & !DERIVED;
                    self.invalidate_derived(slot, change, &mut reached);
                }
            }
            if index == change.slot {
                break;
            }
        }
        reached.iter().for_each(|&reader| report(reader, false));
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        for (_, edge) in &self.edges {
            if let Source::Cell { cell, .. } = &edge.source {
                cell.unwatch(self.inbox);
            }
        }
    }
}
