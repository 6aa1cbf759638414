//! Adding edges to their two lists, and removing them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Edge, Graph, NONE, Released, Source, UNREAD};
use crate::capacity;
use crate::snapshot::store::{Stamp, StateCell};

impl Graph {
    /// Adds an edge that has no reader, in a ring of its own.
    #[inline]
    pub(super) fn add_idle(&mut self, source: Source) -> u32 {
        let index = self.edges.vacant_key() as u32;
        let edge = Edge {
            source,
            seen: UNREAD,
            reader: NONE,
            previous: index,
            next: index,
            next_of_reader: NONE,
        };
        capacity::insert(&mut self.edges, edge);
        self.peak = self.peak.max(self.edges.len());
        index
    }

    /// Gives the source in `slot` a reader: in a cell's own edge if that is idle, or else in a new
    /// one that holds `source`.
    #[inline]
    pub(super) fn add_edge(
        &mut self,
        slot: u32,
        source: Source,
        reader: u32,
        seen: Stamp,
        next_of_reader: u32,
    ) -> u32 {
        let first = &self.edges[slot as usize];
        let index = if first.reader == NONE && matches!(first.source, Source::Cell { .. }) {
            slot
        } else {
            let index = self.add_idle(source);
            self.link(index, slot);
            index
        };
        let edge = &mut self.edges[index as usize];
        (edge.reader, edge.seen, edge.next_of_reader) = (reader, seen, next_of_reader);
        index
    }

    /// The edges of the source in `slot`.
    pub(super) fn ring(&self, slot: u32) -> impl Iterator<Item = &Edge> {
        let next = move |edge: &&Edge| (edge.next != slot).then(|| &self.edges[edge.next as usize]);
        std::iter::successors(Some(&self.edges[slot as usize]), next)
    }

    /// Puts an edge at the end of a source's ring.
    #[inline]
    pub(super) fn link(&mut self, index: u32, slot: u32) {
        let last = std::mem::replace(&mut self.edges[slot as usize].previous, index);
        self.edges[last as usize].next = index;
        let edge = &mut self.edges[index as usize];
        (edge.previous, edge.next) = (last, slot);
    }

    #[inline]
    pub(super) fn unlink(&mut self, index: u32) {
        let Edge { previous, next, .. } = self.edges[index as usize];
        self.edges[previous as usize].next = next;
        self.edges[next as usize].previous = previous;
    }

    /// Removes a detached list that is all that keeps one cell, as most are, and returns the cell.
    #[inline]
    pub(crate) fn release_lone_cell(&mut self, first: u32) -> Option<Arc<StateCell>> {
        let edge = &self.edges[first as usize];
        if edge.next != first || edge.next_of_reader != NONE {
            return None;
        }
        // An edge that is alone in its ring holds its source, and a derived source's is idle.
        let Source::Cell { cell, .. } = self.edges.remove(first as usize).source else {
            unreachable!("only a cell's own edge has a reader")
        };
        cell.unwatch(self.inbox);
        Some(cell)
    }

    /// Removes a detached list of edges, and every source that only they kept.
    pub(crate) fn release(&mut self, first: u32, released: &mut Released) {
        let mut lists = SmallVec::<[u32; 4]>::new();
        let mut index = first;
        loop {
            while index != NONE {
                let slot = self.slot_of(index);
                let edge = &mut self.edges[index as usize];
                (edge.reader, edge.seen) = (NONE, UNREAD);
                let next = edge.next_of_reader;
                if index != slot {
                    self.unlink(index);
                    if let result @ Source::Result { .. } = self.edges.remove(index as usize).source
                    {
                        released.sources.push(result);
                    }
                }
                if let Some(inputs) = self.remove_if_unread(slot, released) {
                    lists.push(inputs);
                }
                index = next;
            }
            let Some(next) = lists.pop() else { return };
            index = next;
        }
    }

    /// Removes a source that has no reader. Returns the list of edges that a derived one leaves.
    #[inline]
    pub(super) fn remove_if_unread(&mut self, slot: u32, released: &mut Released) -> Option<u32> {
        let first = &self.edges[slot as usize];
        if first.reader != NONE || first.next != slot {
            return None;
        }
        let source = self.edges.remove(slot as usize).source;
        let inputs = match &source {
            Source::Cell { cell, .. } => {
                cell.unwatch(self.inbox);
                None
            }
            Source::Derived { derived, .. } => {
                self.unlist(derived, slot);
                Some(derived.first_input)
            }
            _ => unreachable!("a slot holds a source"),
        };
        released.sources.push(source);
        inputs
    }
}
