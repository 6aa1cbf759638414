//! Giving memory back once most edges have gone.

use foldhash::HashMap;
use slab::Slab;

use super::{Behind, Graph, NONE, Target};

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

    /// Returns whether `index` changed.
    fn follow(&self, index: &mut u32) -> bool {
        self.0.get(index).map(|to| *index = *to).is_some()
    }
}

impl Graph {
    #[inline]
    pub(crate) fn is_sparse(&self) -> bool {
        self.peak >= WORTH_COMPACTING && self.edges.len() < self.peak / 4
    }

    /// Notices name slots, so the cells that moved with one pending need a new notice.
    #[cold]
    pub(crate) fn compact(&mut self) -> Behind {
        self.peak = self.edges.len();
        let last_reader = self.readers.iter().rposition(|reads| reads.first != NONE);
        self.readers
            .truncate(last_reader.map_or(0, |last| last + 1));
        self.readers.shrink_to_fit();
        self.evaluations.shrink_to_fit();
        let (edges, sources) = (
            Moves::compact(&mut self.edges),
            Moves::compact(&mut self.sources),
        );

        for reads in &mut self.readers {
            edges.follow(&mut reads.first);
            edges.follow(&mut reads.cursor);
        }
        for slot in self.evaluations.values_mut() {
            sources.follow(slot);
        }
        for (slot, source) in &mut self.sources {
            edges.follow(&mut source.first);
            edges.follow(&mut source.recent);
            match &mut source.target {
                Target::Cell(cell) => cell.move_watcher(self.inbox, slot as u32),
                Target::Derived(derived) => _ = edges.follow(&mut derived.first_input),
            }
        }
        let mut behind = Behind::new();
        for (_, edge) in &mut self.edges {
            edges.follow(&mut edge.previous_of_source);
            edges.follow(&mut edge.next_of_source);
            edges.follow(&mut edge.next_of_reader);
            if edge.of_derived {
                sources.follow(&mut edge.reader);
            }
            if sources.follow(&mut edge.source)
                && let Target::Cell(cell) = &self.sources[edge.source as usize].target
                && cell.latest_stamp() > edge.seen
            {
                behind.push(cell.clone());
            }
        }
        behind
    }
}
