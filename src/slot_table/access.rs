//! The public ways into a table.

use super::entry::{Entry, SegmentId};
use super::error::SlotError;
use super::reader::SlotReader;
use super::table::{Anchor, SlotTable};
use super::walker::{Step, Walker};
use super::writer::SlotWriter;
use crate::invariant::BrokenInvariant;

/// The segment that holds the top level: the first that a table makes.
pub(super) fn top_level() -> SegmentId {
    SegmentId::FIRST
}

impl<G, S> SlotTable<G, S> {
    /// An empty table.
    pub fn new() -> Self {
        let mut table = Self::empty();
        table.create(0, ());
        table
    }

    /// Whether it has neither groups nor slots.
    pub fn is_empty(&self) -> bool {
        self.len_of(top_level()) == 0
    }

    /// A reader at the start of the top level.
    pub fn reader(&self) -> SlotReader<'_, G, S> {
        SlotReader::new(self)
    }

    /// A writer at the start of the top level. It excludes every reader:
    ///
    /// ```compile_fail,E0502
    /// let mut table = reprise::SlotTable::<(), u8>::new();
    /// let reader = table.reader();
    /// table.writer().insert_slot(1);
    /// reader.peek();
    /// ```
    pub fn writer(&mut self) -> SlotWriter<'_, G, S> {
        SlotWriter::new(self)
    }

    /// Whether the anchor's group is in this table.
    pub fn contains(&self, anchor: Anchor) -> bool {
        self.segment_of(anchor).is_ok()
    }

    /// The data of an anchor's group, in constant time.
    ///
    /// # Errors
    /// If the group is gone, or the anchor is from another table.
    pub fn group(&self, anchor: Anchor) -> Result<&G, SlotError> {
        let (parent, index) = self.link_of(anchor)?;
        match self.entry(parent, index) {
            Some(Entry::Link { data, .. }) => Ok(data),
            _ => unreachable!("a segment leads back to its link"),
        }
    }

    /// Where an anchor's group is: the index among its siblings, slots included, of each group from
    /// the top level down to it. It costs in proportion to the sum of them.
    ///
    /// # Errors
    /// If the group is gone, or the anchor is from another table.
    pub fn path(&self, anchor: Anchor) -> Result<Vec<usize>, SlotError> {
        let innermost = self.link_of(anchor)?;
        let links: Vec<_> =
            std::iter::successors(Some(innermost), |&(parent, _)| self.place_of(parent)).collect();
        let mut path = Vec::new();
        for &(segment, index) in links.iter().rev() {
            let mut passed = 0;
            Walker::trace(self, segment, index, |step| match step {
                Step::Over => passed += 1,
                Step::Into => path.push(std::mem::take(&mut passed)),
            });
            path.push(passed);
        }
        Ok(path)
    }

    /// Checks that groups nest, that every anchor leads to its group and that nothing has leaked.
    ///
    /// # Errors
    /// With the first fault found. Short of a fault in this crate, it takes a leaked writer.
    pub fn check(&self) -> Result<(), BrokenInvariant> {
        self.check_forest([top_level()]).map(drop)
    }

    #[inline]
    pub(super) fn segment_of(&self, anchor: Anchor) -> Result<SegmentId, SlotError> {
        if anchor.table != self.id {
            return Err(SlotError::ForeignAnchor);
        }
        self.resolve(anchor).ok_or(SlotError::AnchorGone)
    }

    /// The segment that links to an anchor's group, and the index of the link.
    #[inline]
    pub(super) fn link_of(&self, anchor: Anchor) -> Result<(SegmentId, usize), SlotError> {
        self.place_of(self.segment_of(anchor)?).ok_or(SlotError::AnchorGone)
    }
}

impl<G, S> Default for SlotTable<G, S> {
    fn default() -> Self {
        Self::new()
    }
}
