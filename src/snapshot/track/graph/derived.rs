//! Subscribing to derived results.
//!
//! A derived source stands for one immutable evaluation, and is itself a reader of what that
//! evaluation read. It therefore never changes its edges, whichever snapshots its readers are in.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Behind, DerivedEdge, DerivedSource, Graph, NONE, Reader, Released, Target};
use crate::snapshot::derived::{Dependency, DerivedRead};
use crate::snapshot::info::StateId;
use crate::snapshot::store::Stamp;

impl Graph {
    pub(crate) fn track_derived(&mut self, reader: Reader, read: &DerivedRead) -> Behind {
        let expected = self.expected_source(reader);
        let (slot, behind) = self.derived_slot(read);
        self.confirm(reader, slot, slot == expected, Stamp::INITIAL);
        behind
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

    pub(super) fn derived_mut(&mut self, slot: u32) -> &mut DerivedSource {
        match &mut self.sources[slot as usize].target {
            Target::Derived(derived) => derived,
            Target::Cell(_) => unreachable!("only a derived source reads others"),
        }
    }

    /// Keeps new readers off a derived source.
    pub(super) fn unlist(&mut self, evaluation: StateId, slot: u32) {
        if self.evaluations.get(&evaluation) == Some(&slot) {
            self.evaluations.remove(&evaluation);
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
    pub(crate) fn repoint(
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
}
