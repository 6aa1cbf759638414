use std::fmt;

use super::access::top_level;
use super::error::SlotError;
use super::table::{Anchor, SlotTable};
use super::walker::{SlotItem, Walker};

/// A cursor that reads a [`SlotTable`]. It stands before a child of the open group, or at its end.
///
/// ```
/// # let mut table = reprise::SlotTable::new();
/// # let mut writer = table.writer();
/// # writer.insert_group("point");
/// # writer.insert_slot(3);
/// # writer.insert_slot(4);
/// # drop(writer);
/// let mut reader = table.reader();
/// assert_eq!(*reader.enter()?, "point");
/// assert_eq!(reader.slot()? + reader.slot()?, 7);
/// reader.exit()?;
/// assert_eq!(reader.peek(), None);
/// # Ok::<(), reprise::SlotError>(())
/// ```
pub struct SlotReader<'t, G, S> {
    table: &'t SlotTable<G, S>,
    walker: Walker,
}

impl<'t, G, S> SlotReader<'t, G, S> {
    pub(super) fn new(table: &'t SlotTable<G, S>) -> Self {
        Self { table, walker: Walker::at_start_of(table, top_level()) }
    }

    /// The child at the cursor, or `None` at the end of the open group.
    pub fn peek(&self) -> Option<SlotItem<'t, G, S>> {
        self.walker.cursor.peek(self.table).map(SlotItem::of)
    }

    /// The anchor of the group at the cursor, if it has one.
    pub fn anchor(&self) -> Option<Anchor> {
        self.walker.anchor(self.table)
    }

    /// Reads the slot at the cursor, and steps past it.
    ///
    /// # Errors
    /// If there is no slot at the cursor.
    pub fn slot(&mut self) -> Result<&'t S, SlotError> {
        self.walker.slot(self.table)
    }

    /// Steps past the child at the cursor, in constant time whatever it holds.
    ///
    /// # Errors
    /// At the end of the open group.
    pub fn skip(&mut self) -> Result<(), SlotError> {
        self.walker.skip(self.table)
    }

    /// Opens the group at the cursor, and returns its data.
    ///
    /// # Errors
    /// If there is no group at the cursor.
    pub fn enter(&mut self) -> Result<&'t G, SlotError> {
        self.walker.enter(self.table)
    }

    /// Steps to just after the open group.
    ///
    /// # Errors
    /// At the top level.
    pub fn exit(&mut self) -> Result<(), SlotError> {
        self.walker.exit(self.table)
    }

    /// Goes back to the first child of the open group.
    pub fn rewind(&mut self) {
        self.walker.rewind();
    }

    /// Jumps to just before an anchor's group. It costs a [`skip`](Self::skip) for each sibling
    /// before that group and before its ancestors, up to the nearest anchored one.
    ///
    /// # Errors
    /// If the group is gone, or the anchor is from another table.
    pub fn seek(&mut self, anchor: Anchor) -> Result<(), SlotError> {
        self.walker = Walker::at(self.table, self.table.link_of(anchor)?);
        Ok(())
    }

    /// Jumps to the first child of an anchor's group, in constant time. An [`exit`](Self::exit)
    /// from that group then costs as much as a [`seek`](Self::seek).
    ///
    /// # Errors
    /// If the group is gone, or the anchor is from another table.
    pub fn enter_anchor(&mut self, anchor: Anchor) -> Result<(), SlotError> {
        self.walker = Walker::at_start_of(self.table, self.table.segment_of(anchor)?);
        Ok(())
    }
}

impl<G, S> Clone for SlotReader<'_, G, S> {
    fn clone(&self) -> Self {
        Self { table: self.table, walker: self.walker.clone() }
    }
}

impl<G: fmt::Debug, S: fmt::Debug> fmt::Debug for SlotReader<'_, G, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SlotReader").field("at", &self.peek()).finish_non_exhaustive()
    }
}
