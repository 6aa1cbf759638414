//! Subscribing to derived results.
//!
//! A derived source stands for one evaluation, and is itself a reader of that evaluation's inputs.
//! It therefore never changes its edges, whichever snapshots its readers are in.

use std::mem;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Behind, Change, DERIVED, Graph, NONE, Reader, Released, Source, UNREAD};
use crate::snapshot::derived::{DerivedNode, DerivedRead, Evaluation, Input, Link};
use crate::snapshot::info::{Place, StateId};
use crate::snapshot::store::{Stamp, StateCell, Version, now};
use crate::snapshot::view::Current;

pub(crate) struct DerivedSource {
    link: Link,
    pub(super) first_input: u32,
    /// No edge below has seen a later version, so a reader whose view is this new can join.
    newest: Stamp,
    /// So can one in the view that it was made in, until it is invalidated.
    made_in: Option<Stamp>,
    /// The last invalidation that came through here, and the write behind it.
    round: u64,
    written_at: Place,
}

/// A reader's edge to a derived result.
pub(crate) struct DerivedEdge {
    edge: u32,
    pub(crate) node: Arc<DerivedNode>,
    pub(crate) result: Version,
    pub(crate) written_at: Place,
}

/// The view that a result was read in.
#[derive(Clone, Copy)]
struct Moment {
    epoch: Stamp,
    time: Stamp,
}

impl Moment {
    fn of(&DerivedRead { epoch, .. }: &DerivedRead) -> Self {
        // The global state may have moved on, but an epoch with no private write is its own time.
        let time = if epoch.is_private() { Current::get().time() } else { epoch };
        Self { epoch, time }
    }

    /// Up to which stamp the reader knows the commits to `cell`.
    fn seen(self, cell: &Arc<StateCell>) -> Stamp {
        if cell.latest_stamp() <= self.time {
            return self.time;
        }
        match Current::get() {
            Current::Global => self.time,
            view => match view.stamp(cell) {
                private if private.is_private() => self.time,
                own => own.max(self.time),
            },
        }
    }
}

type Unlinked<'a> = SmallVec<[(u32, &'a Evaluation); 4]>;

impl Graph {
    pub(crate) fn track_derived(
        &mut self,
        reader: Reader,
        node: &Arc<DerivedNode>,
        read: &DerivedRead,
        released: &mut Released,
    ) -> Behind {
        let mut index = self.expected(reader);
        let (slot, behind) = self.derived_slot(node, read);
        if self.slot_of(index) == slot {
            if let Source::Result { result, .. } = &mut self.edges[index as usize].source {
                let earlier = mem::replace(&mut **result, read.result.clone());
                released.value = earlier.value.into_shared();
            }
        } else {
            if let Some(edge) = self.already_read(reader, slot)
                && matches!(&edge.source, Source::Result { result, .. } if result.stamp == read.result.stamp)
            {
                return behind;
            }
            let result = Box::new(read.result.clone());
            index = self.add_edge(slot, Source::Result { slot, result }, reader, UNREAD, index);
            *self.unconfirmed(reader) = index;
        }
        self.confirm(reader, slot, index, Stamp::INITIAL);
        behind
    }

    /// Finds or adds the source for a result's evaluation, with everything below it.
    fn derived_slot(&mut self, node: &Arc<DerivedNode>, read: &DerivedRead) -> (u32, Behind) {
        let (moment, mut unlinked, mut behind) = (Moment::of(read), Unlinked::new(), Behind::new());
        let top = self.find_or_queue(node, &read.evaluation, moment, &mut unlinked);
        while let Some((above, evaluation)) = unlinked.pop() {
            let mut first = NONE;
            for input in &evaluation.inputs {
                let (slot, seen) = match input {
                    Input::Derived(Link { node, evaluation }) => {
                        let slot = self.find_or_queue(node, evaluation, moment, &mut unlinked);
                        (slot, Stamp::INITIAL)
                    }
                    Input::Cell(cell) => {
                        let (slot, seen) = (self.cell_slot(cell, NONE), moment.seen(cell));
                        if cell.latest_stamp() > seen {
                            behind.push(cell.clone());
                        }
                        (slot, seen)
                    }
                };
                first = self.add_edge(slot, Source::At { slot }, above | DERIVED, seen, first);
            }
            self.derived_mut(above).first_input = first;
        }
        (top, behind)
    }

    fn find_or_queue<'a>(
        &mut self,
        node: &Arc<DerivedNode>,
        evaluation: &'a Arc<Evaluation>,
        Moment { epoch, time }: Moment,
        unlinked: &mut Unlinked<'a>,
    ) -> u32 {
        let id = StateId::of(evaluation);
        if let Some(&slot) = self.evaluations.get(&id)
            && let Some(derived) = self.derived(slot)
            && (derived.newest <= time || derived.made_in == Some(epoch))
        {
            return slot;
        }
        let derived = Box::new(DerivedSource {
            link: Link { node: node.clone(), evaluation: evaluation.clone() },
            first_input: NONE,
            newest: if epoch.is_private() { now() } else { time },
            made_in: Some(epoch),
            round: 0,
            written_at: node.info().made_at,
        });
        let slot = self.add_idle(Source::Derived { derived, recent: NONE });
        self.evaluations.insert(id, slot);
        unlinked.push((slot, evaluation));
        slot
    }

    fn derived(&self, slot: u32) -> Option<&DerivedSource> {
        match &self.edges.get(slot as usize)?.source {
            Source::Derived { derived, .. } => Some(derived),
            _ => None,
        }
    }

    fn derived_mut(&mut self, slot: u32) -> &mut DerivedSource {
        match &mut self.edges[slot as usize].source {
            Source::Derived { derived, .. } => derived,
            _ => unreachable!("only a derived source reads others"),
        }
    }

    /// Keeps new readers off a derived source.
    pub(super) fn unlist(&mut self, derived: &DerivedSource, slot: u32) {
        let evaluation = StateId::of(&derived.link.evaluation);
        if self.evaluations.get(&evaluation) == Some(&slot) {
            self.evaluations.remove(&evaluation);
        }
    }

    /// Lists the readers above a derived source, one of whose inputs has changed.
    pub(super) fn invalidate_derived(
        &mut self,
        slot: u32,
        change: Change,
        stale: &mut Vec<Reader>,
    ) {
        let (mut reached, (round, time)) = (SmallVec::<[u32; 8]>::from_elem(slot, 1), self.round);
        // Rounded up, so that the round's other changes need not come through again.
        let newest = if change.stamp <= time { time } else { now() };
        while let Some(slot) = reached.pop() {
            let derived = self.derived_mut(slot);
            if derived.round == round && derived.newest >= change.stamp {
                continue;
            }
            (derived.round, derived.written_at) = (round, change.written_at);
            (derived.newest, derived.made_in) = (derived.newest.max(newest), None);
            let mut index = self.edges[slot as usize].next;
            while index != slot {
                let edge = &self.edges[index as usize];
                if edge.reader & DERIVED != 0 {
                    reached.push(edge.reader & !DERIVED);
                } else if edge.seen != UNREAD {
                    stale.push(edge.reader);
                }
                index = edge.next;
            }
        }
    }

    /// The reader's edges to derived results, in read order.
    pub(crate) fn derived_edges(&self, reader: Reader) -> SmallVec<[DerivedEdge; 2]> {
        let mut found = SmallVec::new();
        let mut index = self.readers.get(reader as usize).map_or(NONE, |reads| reads.first);
        while let Some(edge) = self.edges.get(index as usize) {
            if let Source::Result { slot, result } = &edge.source
                && let Some(derived) = self.derived(*slot)
            {
                found.push(DerivedEdge {
                    edge: index,
                    node: derived.link.node.clone(),
                    result: Version::clone(result),
                    written_at: derived.written_at,
                });
            }
            index = edge.next_of_reader;
        }
        found
    }

    /// Moves an edge to the evaluation of a later, equivalent result.
    pub(crate) fn repoint(
        &mut self,
        old: &DerivedEdge,
        read: &DerivedRead,
        released: &mut Released,
    ) -> Behind {
        // The user code that made the new evaluation could have removed the edge.
        let from = match self.edges.get(old.edge as usize).map(|edge| &edge.source) {
            Some(Source::Result { slot, result }) if result.stamp == old.result.stamp => *slot,
            _ => return Behind::new(),
        };
        let (to, behind) = self.derived_slot(&old.node, read);
        if let Source::Result { slot, .. } = &mut self.edges[old.edge as usize].source
            && from != to
        {
            *slot = to;
            self.unlink(old.edge);
            self.link(old.edge, to);
            if let Some(inputs) = self.remove_if_unread(from, released) {
                self.release(inputs, released);
            }
        }
        behind
    }
}
