use std::num::NonZeroU64;

use super::entry::{Entry, SegmentId};
use super::table::SlotTable;

/// A place among the children of one group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    pub(crate) segment: SegmentId,
    pub(crate) index: usize,
    /// The index just past the group's content.
    pub(crate) end: usize,
}

/// The way back out of a group that a cursor has entered.
///
/// It is one word, so that it is passed in a register. The low half is the index of the group's
/// first child. The high half counts the entries of the outer group that follow this one, which
/// edits inside leave true. Each is at most the length of the segment, which fits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exit(NonZeroU64);

impl Exit {
    /// The index of the group's own entry.
    #[inline]
    pub(crate) fn header(self) -> usize {
        self.0.get() as u32 as usize - 1
    }

    #[inline]
    fn following(self) -> usize {
        (self.0.get() >> 32) as usize
    }
}

impl Cursor {
    #[inline]
    pub(crate) fn at_start_of<G, S, D>(table: &SlotTable<G, S, D>, segment: SegmentId) -> Self {
        Self { segment, index: 0, end: table.len_of(segment) }
    }

    #[inline]
    pub(crate) fn at_end(&self) -> bool {
        self.index == self.end
    }

    #[inline]
    pub(crate) fn peek<'t, G, S, D>(
        &self,
        table: &'t SlotTable<G, S, D>,
    ) -> Option<&'t Entry<G, S>> {
        if self.at_end() { None } else { table.entry(self.segment, self.index) }
    }

    #[inline]
    pub(crate) fn peek_mut<'t, G, S, D>(
        &self,
        table: &'t mut SlotTable<G, S, D>,
    ) -> Option<&'t mut Entry<G, S>> {
        if self.at_end() { None } else { table.entry_mut(self.segment, self.index) }
    }

    /// Inserts an entry `offset` entries ahead, without moving on.
    #[inline(always)]
    pub(crate) fn insert<G, S, D>(
        &mut self,
        table: &mut SlotTable<G, S, D>,
        offset: usize,
        entry: Entry<G, S>,
    ) {
        table.insert_at(self.segment, self.index + offset, entry);
        self.end += 1;
    }

    /// Takes out `count` entries, which make up whole siblings, from `offset` entries ahead.
    #[inline]
    pub(crate) fn remove<G, S, D>(
        &mut self,
        table: &mut SlotTable<G, S, D>,
        offset: usize,
        count: usize,
        sink: impl FnMut(Entry<G, S>),
    ) {
        table.remove_at(self.segment, self.index + offset, count, sink);
        self.end -= count;
    }

    /// Steps into the `Group` entry at the cursor, whose length is `len`.
    #[inline]
    pub(crate) fn enter(&mut self, len: usize) -> Exit {
        let end = self.index + len;
        let exit = Exit(
            NonZeroU64::MIN.saturating_add(self.index as u64 | ((self.end - end) as u64) << 32),
        );
        (self.index, self.end) = (self.index + 1, end);
        exit
    }

    /// Steps to just after the group, keeping whatever it has not visited.
    #[inline]
    pub(crate) fn exit<G, S, D>(&mut self, table: &mut SlotTable<G, S, D>, exit: Exit) {
        if let Some(Entry::Group { len, .. }) = table.entry_mut(self.segment, exit.header()) {
            *len = (self.end - exit.header()) as u32;
        }
        self.leave(exit);
    }

    /// Like [`exit`](Self::exit), for a group whose length has not changed.
    #[inline]
    pub(crate) fn leave(&mut self, exit: Exit) {
        self.index = self.end;
        self.end += exit.following();
    }
}
