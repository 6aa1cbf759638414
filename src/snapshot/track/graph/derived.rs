//! Subscribing to derived results.
//!
//! A derived source stands for one immutable evaluation, and is itself a reader of what that
//! evaluation read. It therefore never changes its edges, whichever snapshots its readers are in.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Behind, Change, DERIVED, Graph, NONE, Reader, Released, Source, UNREAD};
use crate::snapshot::derived::{Dependency, DerivedRead};
use crate::snapshot::info::{Place, StateId};
use crate::snapshot::store::Stamp;

pub(crate) struct DerivedSource {
    read: DerivedRead,
    pub(super) first_input: u32,
    /// The last invalidation that came through here, and the write behind it.
    round: u64,
    written_at: Place,
}

/// A reader's edge to a derived result.
pub(crate) struct DerivedEdge {
    edge: u32,
    pub(crate) read: DerivedRead,
    pub(crate) written_at: Place,
}

impl Graph {
    pub(crate) fn track_derived(&mut self, reader: Reader, read: &DerivedRead) -> Behind {
        let mut index = self.expected(reader);
        let (slot, behind) = self.derived_slot(read);
        if self.slot_of(index) != slot {
            if self.already_read(reader, slot).is_some() {
                return behind;
            }
            let result = Box::new(read.evaluation.carry_over());
            index = self.add_edge(slot, Source::Result { slot, result }, reader, UNREAD, index);
            *self.unconfirmed(reader) = index;
        }
        self.confirm(reader, slot, index, Stamp::INITIAL);
        behind
    }

    /// Finds or adds the source for an evaluation, with everything below it.
    fn derived_slot(&mut self, read: &DerivedRead) -> (u32, Behind) {
        let (mut unlinked, mut behind) = (SmallVec::new(), Behind::new());
        let top = self.find_or_queue(read, &mut unlinked);
        while let Some((above, DerivedRead { evaluation, .. })) = unlinked.pop() {
            let mut first = NONE;
            for dependency in &evaluation.dependencies {
                let (slot, seen) = match dependency {
                    Dependency::Derived(read) => {
                        (self.find_or_queue(read, &mut unlinked), Stamp::INITIAL)
                    }
                    Dependency::Cell(cell, stamp) => {
                        let seen = if stamp.is_private() {
                            evaluation.time
                        } else {
                            *stamp
                        };
                        let slot = self.cell_slot(cell);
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
        read: &'a DerivedRead,
        unlinked: &mut SmallVec<[(u32, &'a DerivedRead); 4]>,
    ) -> u32 {
        let id = StateId::of(&read.evaluation);
        if let Some(&slot) = self.evaluations.get(&id) {
            return slot;
        }
        let derived = Box::new(DerivedSource {
            read: read.clone(),
            first_input: NONE,
            round: 0,
            written_at: read.node.info().made_at,
        });
        let slot = self.add_idle(Source::Derived {
            derived,
            recent: NONE,
        });
        self.evaluations.insert(id, slot);
        unlinked.push((slot, read));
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
        let evaluation = StateId::of(&derived.read.evaluation);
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
        let (mut reached, round) = (SmallVec::<[u32; 8]>::from_elem(slot, 1), self.round);
        while let Some(slot) = reached.pop() {
            let derived = self.derived_mut(slot);
            if derived.round == round {
                continue;
            }
            (derived.round, derived.written_at) = (round, change.written_at);
            let evaluation = StateId::of(&derived.read.evaluation);
            self.evaluations.remove(&evaluation);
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
        let mut index = self
            .readers
            .get(reader as usize)
            .map_or(NONE, |reads| reads.first);
        while let Some(edge) = self.edges.get(index as usize) {
            if let Some(derived) = self.derived(self.slot_of(index)) {
                found.push(DerivedEdge {
                    edge: index,
                    read: derived.read.clone(),
                    written_at: derived.written_at,
                });
            }
            index = edge.next_of_reader;
        }
        found
    }

    /// Moves an edge to a later evaluation with an equivalent result.
    pub(crate) fn repoint(
        &mut self,
        old: &DerivedEdge,
        read: &DerivedRead,
        released: &mut Released,
    ) -> Behind {
        // The user code that made the new evaluation could have removed the edge.
        let from = self.slot_of(old.edge);
        if !self
            .derived(from)
            .is_some_and(|derived| Arc::ptr_eq(&derived.read.evaluation, &old.read.evaluation))
        {
            return Behind::new();
        }
        let (to, behind) = self.derived_slot(read);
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
