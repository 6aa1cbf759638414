//! Adding edges to their two lists, and removing them.

use smallvec::SmallVec;

use super::{Edge, Graph, NONE, Released, Target};
use crate::snapshot::info::StateId;
use crate::snapshot::store::Stamp;

impl Graph {
    #[inline]
    pub(super) fn add_edge(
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
    pub(super) fn link(&mut self, index: u32, source: u32) {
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
    pub(super) fn unlink(&mut self, index: u32) -> bool {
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
    pub(crate) fn release(&mut self, first: u32, released: &mut Released) {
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
    pub(super) fn remove_source(&mut self, slot: u32, released: &mut Released) -> Option<u32> {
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
}
