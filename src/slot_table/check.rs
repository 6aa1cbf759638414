//! The table's invariants, executable.

use super::entry::SegmentId;
use super::table::SlotTable;
use crate::invariant::{BrokenInvariant, ensure};

impl<G, S, D> SlotTable<G, S, D> {
    /// Checks that the table is exactly the trees under `roots`, and lists its segments, parents
    /// first. No cursor may be inside a group.
    pub(crate) fn check_forest(
        &self,
        roots: impl IntoIterator<Item = SegmentId>,
    ) -> Result<Vec<SegmentId>, BrokenInvariant> {
        let mut found: Vec<_> = roots.into_iter().collect();
        for &root in &found {
            ensure!(self.segments.contains(root.index()), "root {root:?} is freed");
            ensure!(self.parent_of(root).is_none(), "root {root:?} has a parent");
        }
        let mut seen = foldhash::HashSet::default();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            next += 1;
            ensure!(seen.insert(id), "{id:?} is named twice");
            self.check_segment(id, &mut found)?;
        }
        let leaked = self.segments.len() - found.len();
        ensure!(leaked == 0, "nothing leads to {leaked} of the segments");
        Ok(found)
    }

    fn check_segment(
        &self,
        id: SegmentId,
        children: &mut Vec<SegmentId>,
    ) -> Result<(), BrokenInvariant> {
        let len = self.len_of(id);
        ensure!(self.entries(id).count() == len, "{id:?} miscounts its entries");
        let mut ends = Vec::new();
        for index in 0..len {
            let entry = self.entry(id, index);
            let entry =
                entry.ok_or_else(|| BrokenInvariant(format!("{id:?} has a hole at {index}")))?;
            while ends.pop_if(|end| *end == index).is_some() {}
            let end = index + entry.len();
            ensure!(
                index < end && end <= *ends.last().unwrap_or(&len),
                "the group at {index} of {id:?} does not fit its parent"
            );
            ends.push(end);
            if let Some(child) = entry.link() {
                ensure!(
                    self.segments.contains(child.index()),
                    "{id:?} links to the freed {child:?}"
                );
                let buffer = &self.segment(id).entries;
                ensure!(
                    self.parent_of(child) == Some(id)
                        && self.segment(child).position as usize == buffer.position(index),
                    "{child:?} does not lead back to its link at {index} of {id:?}"
                );
                children.push(child);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Entry, SegmentId, SlotTable};

    /// What the checker says of a small table after `damage`, which is given an anchored group.
    fn complaint(damage: impl FnOnce(&mut SlotTable<u8, u8>, SegmentId)) -> String {
        let mut table = SlotTable::new();
        let mut writer = table.writer();
        writer.insert_group(0);
        let inner = writer.insert_anchored_group(1).segment;
        drop(writer);
        assert_eq!(table.check(), Ok(()));
        damage(&mut table, inner);
        table.check().unwrap_err().to_string()
    }

    #[test]
    fn each_kind_of_damage_is_found() {
        let too_long = Entry::Group { len: 2, data: 0 };
        assert!(complaint(|table, id| table.insert_at(id, 0, too_long)).contains("does not fit"));
        assert!(complaint(|table, id| table.free(id)).contains("freed"));
        assert!(complaint(|table, _| _ = table.create(0, ())).contains("nothing leads"));
        assert!(complaint(|table, id| table.segment_mut(id).position = 0).contains("lead back"));
    }
}
