//! Finds the entry that a call made last time, among the children of the open group.
//!
//! Usually it is the one at the cursor. If not, a few scans of the remaining siblings serve a
//! single insertion, removal or swap. Beyond that they are all set aside under one hash index, so
//! any rearrangement costs O(n).

use std::cell::Cell;

use super::chains::Chains;
use super::core::Core;
use super::layout::{Entry, Table, fingerprint_of};
use crate::capacity;
use crate::slot_table::Cursor;

/// At most this many siblings are set aside without an index.
const UNINDEXED: usize = 8;
/// The scans of one group may cost this many times its length.
const SCANS: usize = 2;

/// Siblings that the cursor has passed over, and that a later call may still claim.
#[derive(Default)]
pub(super) struct Unclaimed {
    entries: Vec<Option<Entry>>,
    siblings: Vec<Sibling>,
    /// Of `siblings`, once there are too many to look through.
    index: Chains,
    /// One bit for the fingerprint of each sibling, so that most calls need not look here at all.
    filter: u64,
    scan_budget: usize,
}

#[derive(Clone, Copy)]
struct Sibling {
    start: u32,
    fingerprint: u32,
}

type Matcher<'a> = &'a dyn Fn(&Table, &Entry) -> bool;

impl Unclaimed {
    /// Unlists the first match, and returns where its entries start.
    #[inline(always)]
    fn claim(&mut self, fingerprint: u32, table: &Table, matches: Matcher<'_>) -> Option<usize> {
        let is_match = |sibling: &Sibling| {
            sibling.fingerprint == fingerprint
                && self.entries[sibling.start as usize]
                    .as_ref()
                    .is_some_and(|entry| matches(table, entry))
        };
        let sibling = if self.index.is_empty() {
            self.siblings.remove(self.siblings.iter().position(is_match)?)
        } else {
            self.siblings[self.index.claim(fingerprint, |at| is_match(&self.siblings[at]))?]
        };
        Some(sibling.start as usize)
    }

    #[inline]
    fn may_hold(&self, entry: &Entry) -> bool {
        self.filter & filter_bit(fingerprint_of(entry)) != 0
    }

    fn recycle(&mut self) {
        capacity::recycle(&mut self.entries);
        capacity::recycle(&mut self.siblings);
        self.index.recycle();
        self.filter = 0;
    }

    fn build_index(&mut self) {
        self.index.build(self.siblings.iter().map(|sibling| sibling.fingerprint));
    }
}

#[inline]
fn filter_bit(fingerprint: u32) -> u64 {
    1 << ((fingerprint ^ (fingerprint >> 10)) % u64::BITS)
}

impl Core {
    /// Brings the first entry for which `matcher` answers to the cursor, and returns the answer.
    #[inline(always)]
    pub(super) fn seek<T>(
        &mut self,
        fingerprint: impl FnOnce(&Self) -> u32,
        matcher: impl Fn(&Table, &Entry) -> Option<T>,
    ) -> Option<T> {
        match (self.cursor.peek(&self.table), &self.unclaimed) {
            (None, None) => return None,
            (Some(entry), unclaimed)
                if !unclaimed.as_ref().is_some_and(|earlier| earlier.may_hold(entry)) =>
            {
                if let Some(found) = matcher(&self.table, entry) {
                    return Some(found);
                }
            }
            _ => {}
        }
        std::hint::cold_path();
        self.seek_further(fingerprint, matcher)
    }

    #[inline(never)]
    fn seek_further<T>(
        &mut self,
        fingerprint: impl FnOnce(&Self) -> u32,
        matcher: impl Fn(&Table, &Entry) -> Option<T>,
    ) -> Option<T> {
        let answer = Cell::new(None);
        self.search(fingerprint(self), &|table, entry| {
            matcher(table, entry).map(|found| answer.set(Some(found))).is_some()
        });
        answer.into_inner()
    }

    /// Whether every call in the open group from here on is a new one.
    #[inline(always)]
    pub(super) fn has_no_candidates(&self) -> bool {
        self.cursor.at_end() && self.unclaimed.is_none()
    }

    /// Inserts a new entry at the cursor.
    #[inline(always)]
    pub(super) fn insert(&mut self, build: impl FnOnce() -> Entry) {
        self.restructure();
        self.table.insert_with(self.cursor.segment, self.cursor.index, build);
        self.cursor.end += 1;
    }

    /// Ends the open group's matching. What no call has claimed is removed, unless the group was
    /// cut short by a panic and may still want it.
    #[inline]
    pub(super) fn settle_children(&mut self, interrupted: bool) {
        if !self.has_no_candidates() {
            self.settle_leftovers(interrupted);
        }
    }

    #[inline(never)]
    fn settle_leftovers(&mut self, interrupted: bool) {
        let (table, cursor, unit) = (&mut self.table, &mut self.cursor, self.pass.unit);
        let removed = &mut self.units[unit.index()].changes.removed;
        let first_removed = removed.len();
        if let Some(mut unclaimed) = self.unclaimed.take() {
            unclaimed.entries.retain(Option::is_some);
            if interrupted {
                table.lower(cursor.segment, cursor.index, &mut unclaimed.entries);
                cursor.end += unclaimed.entries.len();
            } else {
                removed.append(&mut unclaimed.entries);
            }
            unclaimed.recycle();
            self.spare_unclaimed.push(unclaimed);
        }
        if !interrupted && !cursor.at_end() {
            table.lift(cursor.segment, cursor.index, cursor.end - cursor.index, removed);
            cursor.end = cursor.index;
        }
        for scope in removed[first_removed..].iter().flatten().filter_map(Entry::link) {
            table.orphan(scope);
            table[scope].unit = unit;
        }
        if removed.len() > first_removed {
            self.restructure();
        }
    }

    /// `matches` runs user code, so everything is left whole around each call of it.
    fn search(&mut self, fingerprint: u32, matches: Matcher<'_>) {
        let claimed = self.unclaimed.as_mut();
        match claimed.and_then(|unclaimed| unclaimed.claim(fingerprint, &self.table, matches)) {
            Some(start) => self.put_back(start),
            None if self.cursor.at_end() => {}
            None => self.scan(fingerprint, matches),
        }
    }

    /// Looks through the siblings that are still ahead.
    #[inline(never)]
    fn scan(&mut self, fingerprint: u32, matches: Matcher<'_>) {
        let Cursor { segment, index, end } = self.cursor;
        let unclaimed = self.unclaimed.get_or_insert_with(|| {
            let mut unclaimed = self.spare_unclaimed.pop().unwrap_or_default();
            unclaimed.scan_budget = (end - index) * SCANS + 64;
            unclaimed
        });
        let mut siblings = self.table.siblings(segment, index..end);
        let Some((_, next)) = siblings.next() else {
            return;
        };
        let (next_fingerprint, next_len) = (fingerprint_of(next), next.len());
        if next_fingerprint == fingerprint && matches(&self.table, next) {
            return;
        }
        if unclaimed.scan_budget < end - index {
            drop(siblings);
            self.set_aside(0, end - index).build_index();
            return self.search(fingerprint, matches);
        }
        let (mut passed, mut next_has_twin) = (unclaimed.siblings.len(), false);
        let found = siblings.find(|(_, entry)| {
            let own = fingerprint_of(entry);
            passed += 1;
            next_has_twin |= own == next_fingerprint;
            own == fingerprint && matches(&self.table, entry)
        });
        let (offset, len) = found.map_or((end - index, 0), |(at, entry)| (at - index, entry.len()));
        drop(siblings);
        if len > 0 && passed <= UNINDEXED {
            self.set_aside(0, offset);
            return;
        }
        unclaimed.scan_budget = unclaimed.scan_budget.saturating_sub(offset);
        // An exchange shifts nothing, but must not carry a sibling past one that it could be taken for.
        if len == next_len && !next_has_twin {
            self.table.exchange(segment, index, index + offset, len);
            self.changes().reordered = true;
            self.restructure();
        } else if len > 0
            && let Some(sibling) = self.set_aside(offset, len).siblings.pop()
        {
            self.put_back(sibling.start as usize);
        }
    }

    fn set_aside(&mut self, offset: usize, count: usize) -> &mut Unclaimed {
        self.restructure();
        let unclaimed = self.unclaimed.get_or_insert_default();
        let mut start = unclaimed.entries.len();
        self.table.lift(
            self.cursor.segment,
            self.cursor.index + offset,
            count,
            &mut unclaimed.entries,
        );
        self.cursor.end -= count;
        while let Some(Some(entry)) = unclaimed.entries.get(start) {
            let fingerprint = fingerprint_of(entry);
            unclaimed.filter |= filter_bit(fingerprint);
            unclaimed.siblings.push(Sibling { start: start as u32, fingerprint });
            start += entry.len();
        }
        unclaimed
    }

    #[inline(always)]
    fn put_back(&mut self, start: usize) {
        self.changes().reordered = true;
        let Some(unclaimed) = &mut self.unclaimed else {
            return;
        };
        let len = unclaimed.entries[start].as_ref().map_or(0, Entry::len);
        self.table.lower(
            self.cursor.segment,
            self.cursor.index,
            &mut unclaimed.entries[start..start + len],
        );
        self.cursor.end += len;
    }
}
