//! Taking memory ahead, and giving it back once most edges have gone.

use foldhash::HashMap;
use slab::Slab;

use super::{Behind, DERIVED, Graph, NONE, Source};
use crate::capacity::Headroom;

/// Below this many edges, keeping the room is cheaper than growing it again.
const WORTH_COMPACTING: usize = 2048;

/// Where the entries of a slab went.
struct Moves(HashMap<u32, u32>);

impl Moves {
    fn compact<T>(slab: &mut Slab<T>) -> Self {
        let mut moves = HashMap::default();
        slab.compact(|_, from, to| moves.insert(from as u32, to as u32).is_none());
        Self(moves)
    }

    fn follow(&self, index: &mut u32) {
        *index = *self.0.get(index).unwrap_or(index);
    }
}

impl Graph {
    #[inline]
    pub(crate) fn set_headroom(&mut self, headroom: Headroom) {
        headroom.give_vec(&mut self.readers);
        headroom.give_slab(&mut self.edges);
    }

    #[inline]
    pub(crate) fn is_sparse(&self) -> bool {
        self.peak >= WORTH_COMPACTING && self.edges.len() < self.peak / 4
    }

    /// Notices name slots, so the cells that moved with one pending need a new notice.
    #[cold]
    pub(crate) fn compact(&mut self) -> Behind {
        self.peak = self.edges.len();
        let last_reader = self.readers.iter().rposition(|reads| reads.first != NONE);
        self.readers.truncate(last_reader.map_or(0, |last| last + 1));
        self.readers.shrink_to_fit();
        self.evaluations.shrink_to_fit();
        let moves = Moves::compact(&mut self.edges);

        for reads in &mut self.readers {
            moves.follow(&mut reads.first);
            moves.follow(&mut reads.cursor);
        }
        for slot in self.evaluations.values_mut() {
            moves.follow(slot);
        }
        for (_, edge) in &mut self.edges {
            for index in [&mut edge.previous, &mut edge.next, &mut edge.next_of_reader] {
                moves.follow(index);
            }
            if edge.reader & DERIVED != 0 {
                edge.reader &= !DERIVED;
                moves.follow(&mut edge.reader);
                edge.reader |= DERIVED;
            }
            match &mut edge.source {
                Source::Cell { recent, .. } => moves.follow(recent),
                Source::Derived { derived, recent } => {
                    moves.follow(recent);
                    moves.follow(&mut derived.first_input);
                }
                Source::At { slot } | Source::Result { slot, .. } => moves.follow(slot),
            }
        }
        let mut behind = Behind::new();
        for &slot in moves.0.values() {
            if let Some(cell) = self.cell(slot) {
                cell.move_watcher(self.inbox, slot);
                let latest = cell.latest_stamp();
                if self.ring(slot).any(|edge| edge.seen < latest) {
                    behind.push(cell.clone());
                }
            }
        }
        behind
    }
}
