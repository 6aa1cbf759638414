use std::{fmt, mem};

use super::access::top_level;
use super::entry::{Entry, SegmentId};
use super::error::SlotError;
use super::table::{Anchor, SlotTable};
use super::walker::{SlotItem, Walker};

/// A cursor that edits a [`SlotTable`]. It moves as a [`SlotReader`](crate::SlotReader) does.
///
/// Dropping it closes the groups that it has open. If it is leaked instead, their lengths are
/// wrong, and later calls may panic or misplace children.
///
/// ```
/// let mut table = reprise::SlotTable::<char, u32>::new();
/// let mut writer = table.writer();
/// for name in ['a', 'b', 'c'] {
///     writer.insert_group(name);
///     writer.insert_slot(0);
///     writer.exit()?;
/// }
/// writer.rewind();
/// writer.move_sibling(2)?; // c a b
/// writer.skip()?;
/// assert_eq!(writer.remove_group()?, 'a');
/// assert_eq!(*writer.enter()?, 'b');
/// assert_eq!(writer.set_slot(5)?, 0);
/// # Ok::<(), reprise::SlotError>(())
/// ```
pub struct SlotWriter<'t, G, S> {
    table: &'t mut SlotTable<G, S>,
    walker: Walker,
}

/// Moving about.
impl<'t, G, S> SlotWriter<'t, G, S> {
    pub(super) fn new(table: &'t mut SlotTable<G, S>) -> Self {
        let walker = Walker::at_start_of(table, top_level());
        Self { table, walker }
    }

    /// The child at the cursor, or `None` at the end of the open group.
    pub fn peek(&self) -> Option<SlotItem<'_, G, S>> {
        self.walker.cursor.peek(self.table).map(SlotItem::of)
    }

    /// Whether the anchor's group is in the table.
    pub fn contains(&self, anchor: Anchor) -> bool {
        self.table.contains(anchor)
    }

    /// Reads the slot at the cursor, and steps past it.
    ///
    /// # Errors
    /// If there is no slot at the cursor.
    pub fn slot(&mut self) -> Result<&S, SlotError> {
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
    pub fn enter(&mut self) -> Result<&G, SlotError> {
        self.walker.enter(self.table)
    }

    /// Steps to just after the open group, and keeps the children that it has not visited.
    ///
    /// # Errors
    /// At the top level.
    pub fn exit(&mut self) -> Result<(), SlotError> {
        let Some(exit) = self.walker.inline_exit() else {
            return self.walker.exit(self.table);
        };
        self.walker.open.pop();
        self.walker.cursor.exit(self.table, exit);
        Ok(())
    }

    /// Goes back to the first child of the open group.
    pub fn rewind(&mut self) {
        self.walker.rewind();
    }

    /// Jumps to just before an anchor's group, as [`SlotReader::seek`](crate::SlotReader::seek) does.
    ///
    /// # Errors
    /// If the group is gone, or the anchor is from another table.
    pub fn seek(&mut self, anchor: Anchor) -> Result<(), SlotError> {
        let link = self.table.link_of(anchor)?;
        self.close_groups();
        self.walker = Walker::at(self.table, link);
        Ok(())
    }

    /// Jumps to the first child of an anchor's group, as
    /// [`SlotReader::enter_anchor`](crate::SlotReader::enter_anchor) does.
    ///
    /// # Errors
    /// If the group is gone, or the anchor is from another table.
    pub fn enter_anchor(&mut self, anchor: Anchor) -> Result<(), SlotError> {
        let segment = self.table.segment_of(anchor)?;
        self.close_groups();
        self.walker = Walker::at_start_of(self.table, segment);
        Ok(())
    }

    /// Brings every length up to date.
    fn close_groups(&mut self) {
        while !self.walker.open.is_empty() && self.exit().is_ok() {}
    }
}

/// Editing.
impl<G, S> SlotWriter<'_, G, S> {
    /// Inserts a slot, and steps past it.
    pub fn insert_slot(&mut self, value: S) {
        self.walker.cursor.insert(self.table, 0, Entry::Slot(value));
        self.walker.cursor.index += 1;
    }

    /// Replaces the value of the slot at the cursor, steps past it, and returns the old value.
    ///
    /// # Errors
    /// If there is no slot at the cursor.
    pub fn set_slot(&mut self, value: S) -> Result<S, SlotError> {
        let old = mem::replace(self.slot_mut()?, value);
        self.walker.cursor.index += 1;
        Ok(old)
    }

    /// Removes the slot at the cursor, and returns its value.
    ///
    /// # Errors
    /// If there is no slot at the cursor.
    pub fn remove_slot(&mut self) -> Result<S, SlotError> {
        self.slot_mut()?;
        match self.take(0, 1, drop) {
            Entry::Slot(value) => Ok(value),
            Entry::Group { .. } | Entry::Link { .. } => Err(SlotError::NotASlot),
        }
    }

    /// Inserts an empty group, and opens it.
    pub fn insert_group(&mut self, data: G) {
        let group = Entry::empty_group(data);
        self.walker.cursor.insert(self.table, 0, group);
        self.walker.enter_inline(1);
    }

    /// Inserts an empty group with an anchor, and opens it.
    pub fn insert_anchored_group(&mut self, data: G) -> Anchor {
        let segment = self.table.create(0, ());
        let link = Entry::Link { segment, data };
        self.walker.cursor.insert(self.table, 0, link);
        self.walker.enter_link(self.table, segment);
        self.table.anchor_of(segment)
    }

    /// The data of the group at the cursor, which stays where it is.
    ///
    /// # Errors
    /// If there is no group at the cursor.
    pub fn group_mut(&mut self) -> Result<&mut G, SlotError> {
        match self.entry_mut()? {
            Entry::Group { data, .. } | Entry::Link { data, .. } => Ok(data),
            Entry::Slot(_) => Err(SlotError::NotAGroup),
        }
    }

    /// The anchor of the group at the cursor. If it has none it gets one, which moves its content
    /// to a buffer of its own.
    ///
    /// # Errors
    /// If there is no group at the cursor.
    pub fn anchor(&mut self) -> Result<Anchor, SlotError> {
        if let Some(anchor) = self.walker.anchor(self.table) {
            return Ok(anchor);
        }
        let (data, _, content) = self.take_group()?;
        let segment = self.table.create(content.len(), ());
        for (index, entry) in content.into_iter().enumerate() {
            self.table.insert_at(segment, index, entry);
        }
        let link = Entry::Link { segment, data };
        self.walker.cursor.insert(self.table, 0, link);
        Ok(self.table.anchor_of(segment))
    }

    /// Removes the group at the cursor with all that it holds, and returns its data. The anchors of
    /// all these groups are then gone.
    ///
    /// # Errors
    /// If there is no group at the cursor.
    pub fn remove_group(&mut self) -> Result<G, SlotError> {
        let (data, segment, mut content) = self.take_group()?;
        // Values drop only once the table is whole, since a destructor may panic.
        let mut doomed: Vec<_> = content.iter().filter_map(Entry::link).chain(segment).collect();
        while let Some(segment) = doomed.pop() {
            let len = self.table.len_of(segment);
            self.table.remove_at(segment, 0, len, |entry| {
                doomed.extend(entry.link());
                content.push(entry);
            });
            self.table.free(segment);
        }
        self.table.trim();
        Ok(data)
    }

    /// Moves the group or slot that is `ahead` siblings past the cursor to the cursor, which then
    /// stands before it.
    ///
    /// # Errors
    /// If the open group ends before that sibling.
    pub fn move_sibling(&mut self, ahead: usize) -> Result<(), SlotError> {
        let mut scout = Walker { cursor: self.walker.cursor, open: Vec::new() };
        (0..ahead).try_for_each(|_| scout.skip(self.table))?;
        let len = scout.entry(self.table)?.len();
        let offset = scout.cursor.index - self.walker.cursor.index;
        let mut content = Vec::with_capacity(len - 1);
        let first = self.take(offset, len, |entry| content.push(entry));
        for (offset, entry) in std::iter::once(first).chain(content).enumerate() {
            self.walker.cursor.insert(self.table, offset, entry);
        }
        Ok(())
    }

    /// Moves an anchor's group from anywhere in the table to the cursor, which then stands before
    /// it. It costs about a [`seek`](Self::seek) to each place, whatever the group holds.
    ///
    /// # Errors
    /// If the cursor is inside that group, the group is gone, or the anchor is from another table.
    pub fn move_here(&mut self, anchor: Anchor) -> Result<(), SlotError> {
        let (source, source_index) = self.table.link_of(anchor)?;
        let (segment, index) = (self.walker.cursor.segment, self.walker.cursor.index);
        if std::iter::successors(Some(segment), |&id| self.table.parent_of(id))
            .any(|id| id == anchor.segment)
        {
            return Err(SlotError::MoveIntoItself);
        }
        let header = self.walker.inline_exit().map(|exit| exit.header());
        self.seek(anchor)?;
        let link = self.take(0, 1, drop);
        self.close_groups();

        let shifted = |index| index - usize::from(source == segment && source_index < index);
        self.walker = Walker::at(self.table, (segment, header.map_or(0, shifted)));
        if header.is_some() {
            self.enter()?;
        }
        self.walker.cursor.index = shifted(index);
        self.walker.cursor.insert(self.table, 0, link);
        Ok(())
    }

    fn entry_mut(&mut self) -> Result<&mut Entry<G, S>, SlotError> {
        let entry = self.walker.cursor.peek_mut(self.table);
        entry.ok_or(SlotError::EndOfGroup)
    }

    fn slot_mut(&mut self) -> Result<&mut S, SlotError> {
        match self.entry_mut()? {
            Entry::Slot(value) => Ok(value),
            Entry::Group { .. } | Entry::Link { .. } => Err(SlotError::NotASlot),
        }
    }

    /// Takes out the group at the cursor: its data, and its segment or else its content.
    fn take_group(&mut self) -> Result<TakenGroup<G, S>, SlotError> {
        self.group_mut()?;
        let len = self.walker.entry(self.table)?.len();
        let mut content = Vec::with_capacity(len - 1);
        match self.take(0, len, |entry| content.push(entry)) {
            Entry::Group { data, .. } => Ok((data, None, content)),
            Entry::Link { data, segment } => Ok((data, Some(segment), content)),
            Entry::Slot(_) => Err(SlotError::NotAGroup),
        }
    }

    /// Takes out the sibling of length `len` at `offset`. Returns its first entry and hands the
    /// others to `rest`.
    fn take(
        &mut self,
        offset: usize,
        len: usize,
        mut rest: impl FnMut(Entry<G, S>),
    ) -> Entry<G, S> {
        let mut first = None;
        let cursor = &mut self.walker.cursor;
        cursor.remove(self.table, offset, len, |entry| match first {
            None => first = Some(entry),
            Some(_) => rest(entry),
        });
        let tolerated = self.table.len_of(cursor.segment) * 2 + 16;
        self.table.shrink(cursor.segment, tolerated);
        first.expect("a sibling is at least one entry long")
    }
}

type TakenGroup<G, S> = (G, Option<SegmentId>, Vec<Entry<G, S>>);

impl<G, S> Drop for SlotWriter<'_, G, S> {
    fn drop(&mut self) {
        self.close_groups();
    }
}

impl<G: fmt::Debug, S: fmt::Debug> fmt::Debug for SlotWriter<'_, G, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SlotWriter").field("at", &self.peek()).finish_non_exhaustive()
    }
}
