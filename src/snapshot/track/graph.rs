//! One subscriber's readers, the sources they read, and the edges between them.
//!
//! An edge is in two lists: its source's, doubly linked so that leaving is O(1), and its reader's,
//! in read order. A run walks the reader's list and confirms the edges that it reads again.
//!
//! A derived source stands for one immutable evaluation, and is itself a reader of what that
//! evaluation read. It therefore never changes its edges, whichever snapshots its readers are in.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::Reader;
use crate::snapshot::derived::{Dependency, DerivedRead};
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

pub(super) enum Target {
    Cell(Arc<StateCell>),
    Derived(Box<DerivedSource>),
}

pub(super) struct DerivedSource {
    read: DerivedRead,
    first_input: u32,
    /// The last invalidation that came through here, and the write behind it.
    round: u64,
    written_at: Place,
}

/// Sources that lost their last reader. Dropping them can run user code.
pub(super) type Released = SmallVec<[Target; 2]>;
/// Cells that were subscribed to at an older version than their latest.
pub(super) type Behind = Vec<Arc<StateCell>>;

/// A reader's edge to a derived result.
pub(super) struct DerivedEdge {
    edge: u32,
    pub(super) read: DerivedRead,
    pub(super) written_at: Place,
}

pub(super) struct Graph {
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
    pub(super) fn new(inbox: InboxId) -> Self {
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
    pub(super) fn begin_run(&mut self, reader: Reader) {
        if let Some(reads) = self.readers.get_mut(reader as usize) {
            reads.cursor = NONE;
            reads.run = reads.run.wrapping_add(1);
        }
    }

    /// Detaches the reader's edges that its run has not confirmed, for `release`.
    #[inline]
    pub(super) fn end_run(&mut self, reader: Reader) -> Option<u32> {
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
    pub(super) fn track_cell(&mut self, reader: Reader, cell: &Arc<StateCell>, seen: Stamp) {
        let expected = self.expected_source(reader);
        let slot = if self.holds(expected, cell) {
            expected
        } else {
            self.cell_slot(cell)
        };
        self.confirm(reader, slot, slot == expected, seen);
    }

    pub(super) fn track_derived(&mut self, reader: Reader, read: &DerivedRead) -> Behind {
        let expected = self.expected_source(reader);
        let (slot, behind) = self.derived_slot(read);
        self.confirm(reader, slot, slot == expected, Stamp::INITIAL);
        behind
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
    pub(super) fn cell(&self, slot: u32) -> Option<&Arc<StateCell>> {
        match &self.sources.get(slot as usize)?.target {
            Target::Cell(cell) => Some(cell),
            Target::Derived(_) => None,
        }
    }

    #[inline]
    pub(super) fn holds(&self, slot: u32, cell: &Arc<StateCell>) -> bool {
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

    /// Finds or adds the source for an evaluation, with everything below it.
    fn derived_slot(&mut self, read: &DerivedRead) -> (u32, Behind) {
        let (mut unlinked, mut behind) = (SmallVec::new(), Behind::new());
        let top = self.find_or_queue(read, &mut unlinked);
        while let Some((slot, DerivedRead { evaluation, .. })) = unlinked.pop() {
            let mut first = NONE;
            for dependency in &evaluation.dependencies {
                let (source, seen) = match dependency {
                    Dependency::Derived(read) => {
                        (self.find_or_queue(read, &mut unlinked), Stamp::INITIAL)
                    }
                    Dependency::Cell(cell, stamp) => {
                        let seen = if stamp.is_private() {
                            evaluation.time
                        } else {
                            *stamp
                        };
                        let source = self.cell_slot(cell);
                        if cell.latest_stamp() > seen {
                            behind.push(cell.clone());
                        }
                        (source, seen)
                    }
                };
                first = self.add_edge(source, slot, true, seen, first);
            }
            self.derived_mut(slot).first_input = first;
        }
        (top, behind)
    }

    fn find_or_queue<'a>(
        &mut self,
        read: &'a DerivedRead,
        unlinked: &mut SmallVec<[(u32, &'a DerivedRead); 4]>,
    ) -> u32 {
        let id = StateId::of(&read.evaluation);
        if let Some(&slot) = self.evaluations.get(&id) {
            return slot;
        }
        let written_at = read.node.info().made_at;
        let source = DerivedSource {
            read: read.clone(),
            first_input: NONE,
            round: 0,
            written_at,
        };
        let slot = self.add_source(Target::Derived(Box::new(source)));
        self.evaluations.insert(id, slot);
        unlinked.push((slot, read));
        slot
    }

    fn derived_mut(&mut self, slot: u32) -> &mut DerivedSource {
        match &mut self.sources[slot as usize].target {
            Target::Derived(derived) => derived,
            Target::Cell(_) => unreachable!("only a derived source reads others"),
        }
    }

    /// Keeps new readers off a derived source.
    fn unlist(&mut self, evaluation: StateId, slot: u32) {
        if self.evaluations.get(&evaluation) == Some(&slot) {
            self.evaluations.remove(&evaluation);
        }
    }

    fn add_source(&mut self, target: Target) -> u32 {
        self.sources.insert(Source {
            target,
            first: NONE,
            recent: NONE,
        }) as u32
    }

    #[inline]
    fn add_edge(
        &mut self,
        source: u32,
        reader: u32,
        of_derived: bool,
        seen: Stamp,
        next: u32,
    ) -> u32 {
        let index = self.edges.insert(Edge {
            seen,
            source,
            reader,
            of_derived,
            run: 0,
            previous_of_source: NONE,
            next_of_source: NONE,
            next_of_reader: next,
        }) as u32;
        self.peak = self.peak.max(self.edges.len());
        self.link(index, source);
        index
    }

    /// Appends an edge to its source's list, whose first edge links back to its last.
    #[inline]
    fn link(&mut self, index: u32, source: u32) {
        let first = &mut self.sources[source as usize].first;
        let last = if *first == NONE {
            *first = index;
            index
        } else {
            let last =
                std::mem::replace(&mut self.edges[*first as usize].previous_of_source, index);
            self.edges[last as usize].next_of_source = index;
            last
        };
        let edge = &mut self.edges[index as usize];
        (edge.source, edge.previous_of_source, edge.next_of_source) = (source, last, NONE);
    }

    /// Takes an edge out of its source's list. Returns whether that is now empty.
    #[inline]
    fn unlink(&mut self, index: u32) -> bool {
        let Edge {
            source,
            previous_of_source: previous,
            next_of_source: next,
            ..
        } = self.edges[index as usize];
        let first = &mut self.sources[source as usize].first;
        if *first == index {
            *first = next;
        } else {
            self.edges[previous as usize].next_of_source = next;
        }
        if *first != NONE {
            self.edges[if next == NONE { *first } else { next } as usize].previous_of_source =
                previous;
        }
        *first == NONE
    }

    /// Removes a detached list of edges, and every source that only they kept.
    pub(super) fn release(&mut self, first: u32, released: &mut Released) {
        let mut lists = SmallVec::<[u32; 4]>::new();
        let mut index = first;
        loop {
            while index != NONE {
                let emptied = self.unlink(index);
                let edge = self.edges.remove(index as usize);
                if emptied {
                    lists.extend(self.remove_source(edge.source, released));
                }
                index = edge.next_of_reader;
            }
            let Some(next) = lists.pop() else { return };
            index = next;
        }
    }

    /// Returns the list of edges that a derived source leaves behind.
    fn remove_source(&mut self, slot: u32, released: &mut Released) -> Option<u32> {
        let target = self.sources.remove(slot as usize).target;
        let inputs = match &target {
            Target::Cell(cell) => {
                cell.unwatch(self.inbox);
                None
            }
            Target::Derived(derived) => {
                self.unlist(StateId::of(&derived.read.evaluation), slot);
                Some(derived.first_input)
            }
        };
        released.push(target);
        inputs
    }

    /// Starts a batch of `invalidate` calls, in which each derived source is passed only once.
    #[inline]
    pub(super) fn next_round(&mut self) {
        self.round += 1;
    }

    /// Lists the readers that have not seen the version `stamp` of the cell in `slot`, each with
    /// whether it read the cell itself rather than something derived from it.
    #[inline]
    pub(super) fn invalidate(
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

    /// The reader's edges to derived results, in read order.
    pub(super) fn derived_edges(&self, reader: Reader) -> SmallVec<[DerivedEdge; 2]> {
        let mut found = SmallVec::new();
        let mut index = self
            .readers
            .get(reader as usize)
            .map_or(NONE, |reads| reads.first);
        while let Some(edge) = self.edges.get(index as usize) {
            if let Target::Derived(derived) = &self.sources[edge.source as usize].target {
                let (read, written_at) = (derived.read.clone(), derived.written_at);
                found.push(DerivedEdge {
                    edge: index,
                    read,
                    written_at,
                });
            }
            index = edge.next_of_reader;
        }
        found
    }

    /// Moves an edge to a later evaluation with an equivalent result.
    pub(super) fn repoint(
        &mut self,
        old: &DerivedEdge,
        read: &DerivedRead,
        released: &mut Released,
    ) -> Behind {
        // The user code that made the new evaluation could have removed the edge.
        let Some(source) = self.edges.get(old.edge as usize).map(|edge| edge.source).filter(|&slot| {
            matches!(&self.sources[slot as usize].target,
                Target::Derived(derived) if Arc::ptr_eq(&derived.read.evaluation, &old.read.evaluation))
        }) else {
            return Behind::new();
        };
        let (slot, behind) = self.derived_slot(read);
        if slot != source {
            let emptied = self.unlink(old.edge);
            self.link(old.edge, slot);
            if emptied && let Some(inputs) = self.remove_source(source, released) {
                self.release(inputs, released);
            }
        }
        behind
    }

    /// Gives memory back if most edges have gone. Returns whether they had.
    #[inline]
    pub(super) fn trim(&mut self) -> bool {
        /// Below this many edges, keeping the room is cheaper than growing it again.
        const WORTH_TRIMMING: usize = 2048;

        let is_sparse = self.peak >= WORTH_TRIMMING && self.edges.len() < self.peak / 4;
        if is_sparse {
            self.shrink();
        }
        is_sparse
    }

    #[cold]
    fn shrink(&mut self) {
        self.peak = self.edges.len();
        let last_reader = self.readers.iter().rposition(|reads| reads.first != NONE);
        self.readers
            .truncate(last_reader.map_or(0, |last| last + 1));
        self.readers.shrink_to_fit();
        self.edges.shrink_to_fit();
        self.sources.shrink_to_fit();
        self.evaluations.shrink_to_fit();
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
