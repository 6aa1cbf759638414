//! The movements that the reader and the writer share.

use super::cursor::{Cursor, Exit};
use super::entry::{Entry, SegmentId};
use super::error::SlotError;
use super::table::{Anchor, SlotTable};

/// A child of a group, or of the top level.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum SlotItem<'a, G, S> {
    /// A slot, with its value.
    Slot(&'a S),
    /// A group, with its data.
    Group(&'a G),
}

impl<G, S> Clone for SlotItem<'_, G, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, S> Copy for SlotItem<'_, G, S> {}

impl<'a, G, S> SlotItem<'a, G, S> {
    #[inline]
    pub(super) fn of(entry: &'a Entry<G, S>) -> Self {
        match entry {
            Entry::Slot(value) => Self::Slot(value),
            Entry::Group { data, .. } | Entry::Link { data, .. } => Self::Group(data),
        }
    }
}

/// A cursor that knows its way back out.
#[derive(Clone)]
pub(super) struct Walker {
    pub(super) cursor: Cursor,
    /// The innermost open groups. After a jump, those outside its segment are found on the way out.
    pub(super) open: Vec<Open>,
}

#[derive(Clone, Copy)]
pub(super) enum Open {
    Inline(Exit),
    /// With the cursor just past the link.
    Anchored(Cursor),
}

pub(super) enum Step {
    Over,
    Into,
}

impl Walker {
    #[inline]
    pub(super) fn at_start_of<G, S>(table: &SlotTable<G, S>, segment: SegmentId) -> Self {
        Self { cursor: Cursor::at_start_of(table, segment), open: Vec::new() }
    }

    /// A walker at the entry at `index`. The lengths in the segment must be up to date.
    pub(super) fn at<G, S>(table: &SlotTable<G, S>, (segment, index): (SegmentId, usize)) -> Self {
        Self::trace(table, segment, index, |_| {})
    }

    /// Like [`at`](Self::at), and reports each step from the start of the segment.
    pub(super) fn trace<G, S>(
        table: &SlotTable<G, S>,
        segment: SegmentId,
        index: usize,
        mut report: impl FnMut(Step),
    ) -> Self {
        let Self { mut cursor, mut open } = Self::at_start_of(table, segment);
        while cursor.index < index
            && let Some(len) = cursor.peek(table).map(Entry::len)
        {
            if cursor.index + len <= index {
                cursor.index += len;
                report(Step::Over);
            } else {
                open.push(Open::Inline(cursor.enter(len)));
                report(Step::Into);
            }
        }
        Self { cursor, open }
    }

    #[inline]
    pub(super) fn entry<'t, G, S>(
        &self,
        table: &'t SlotTable<G, S>,
    ) -> Result<&'t Entry<G, S>, SlotError> {
        self.cursor.peek(table).ok_or(SlotError::EndOfGroup)
    }

    #[inline]
    pub(super) fn anchor<G, S>(&self, table: &SlotTable<G, S>) -> Option<Anchor> {
        Some(table.anchor_of(self.cursor.peek(table)?.link()?))
    }

    #[inline]
    pub(super) fn skip<G, S>(&mut self, table: &SlotTable<G, S>) -> Result<(), SlotError> {
        self.cursor.index += self.entry(table)?.len();
        Ok(())
    }

    #[inline]
    pub(super) fn slot<'t, G, S>(
        &mut self,
        table: &'t SlotTable<G, S>,
    ) -> Result<&'t S, SlotError> {
        let Entry::Slot(value) = self.entry(table)? else {
            return Err(SlotError::NotASlot);
        };
        self.cursor.index += 1;
        Ok(value)
    }

    #[inline]
    pub(super) fn enter<'t, G, S>(
        &mut self,
        table: &'t SlotTable<G, S>,
    ) -> Result<&'t G, SlotError> {
        match self.entry(table)? {
            Entry::Slot(_) => Err(SlotError::NotAGroup),
            Entry::Group { len, data } => {
                self.enter_inline(*len as usize);
                Ok(data)
            }
            Entry::Link { segment, data } => {
                self.enter_link(table, *segment);
                Ok(data)
            }
        }
    }

    #[inline]
    pub(super) fn enter_inline(&mut self, len: usize) {
        self.open.push(Open::Inline(self.cursor.enter(len)));
    }

    #[inline]
    pub(super) fn enter_link<G, S>(&mut self, table: &SlotTable<G, S>, segment: SegmentId) {
        self.cursor.index += 1;
        self.open.push(Open::Anchored(self.cursor));
        self.cursor = Cursor::at_start_of(table, segment);
    }

    /// The way out of the open group, if that is not anchored.
    #[inline]
    pub(super) fn inline_exit(&self) -> Option<Exit> {
        match self.open.last()? {
            Open::Inline(exit) => Some(*exit),
            Open::Anchored(_) => None,
        }
    }

    /// Steps to just after the open group, without mending its length.
    #[inline]
    pub(super) fn exit<G, S>(&mut self, table: &SlotTable<G, S>) -> Result<(), SlotError> {
        match self.open.pop() {
            Some(Open::Inline(exit)) => self.cursor.leave(exit),
            Some(Open::Anchored(outer)) => self.cursor = outer,
            None => {
                let link = table.place_of(self.cursor.segment);
                *self = Self::at(table, link.ok_or(SlotError::AtTopLevel)?);
                self.cursor.index += 1;
            }
        }
        Ok(())
    }

    /// Goes back to the first child of the open group.
    #[inline]
    pub(super) fn rewind(&mut self) {
        self.cursor.index = self.inline_exit().map_or(0, |exit| exit.header() + 1);
    }
}
