//! Finds the entry that a call made last time, among the children of the open group.
//!
//! Usually it is the one at the cursor. If not, a few scans of the remaining siblings serve a
//! single insertion, removal or swap. Beyond that they are all set aside under one hash index, so
//! any rearrangement costs O(n).

use super::chains::Chains;
use super::core::Core;
use super::layout::{Entry, Table, fingerprint_of};
use crate::capacity;

/// At most this many siblings are set aside without an index.
const UNINDEXED: usize = 8;
/// The scans of one group may cost this many times its length.
const SCANS: usize = 3;

/// Siblings that the cursor has passed over, and that a later call may still claim.
#[derive(Default)]
pub(super) struct Unclaimed {
    entries: Vec<Option<Entry>>,
    siblings: Vec<Sibling>,
    /// Of `siblings`, once there are too many to look through.
    index: Chains,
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
    #[inline]
    fn claim(&mut self, fingerprint: u32, table: &Table, matches: Matcher<'_>) -> Option<usize> {
        let is_match = |sibling: &Sibling| {
            sibling.fingerprint == fingerprint
                && self.entries[sibling.start as usize]
                    .as_ref()
                    .is_some_and(|entry| matches(table, entry))
        };
        let sibling = if self.index.is_empty() {
            self.siblings
                .remove(self.siblings.iter().position(is_match)?)
        } else {
            self.siblings[self
                .index
                .claim(fingerprint, |at| is_match(&self.siblings[at]))?]
        };
        Some(sibling.start as usize)
    }

    fn build_index(&mut self) {
        self.index
            .build(self.siblings.iter().map(|sibling| sibling.fingerprint));
    }
}

impl Core {
    /// Brings the first entry for which `matcher` answers to the cursor, and returns the answer.
    #[inline(always)]
    pub(super) fn seek<T>(
        &mut self,
        fingerprint: impl FnOnce(&Self) -> u32,
        matcher: impl Fn(&Table, &Entry) -> Option<T>,
    ) -> Option<T> {
        if self.unclaimed.is_none() {
            let found = matcher(&self.table, self.cursor.peek(&self.table)?);
            if found.is_some() {
                return found;
            }
        }
        let answer = std::cell::Cell::new(None);
        self.search(fingerprint(self), &|table, entry| {
            matcher(table, entry)
                .map(|found| answer.set(Some(found)))
                .is_some()
        });
        answer.into_inner()
    }

    /// Inserts a new entry at the cursor.
    #[inline]
    pub(super) fn insert(&mut self, entry: Entry) {
        self.restructure();
        self.cursor.insert(&mut self.table, 0, entry);
    }

    /// Ends the open group's matching. What no call has claimed is removed, unless the group was
    /// cut short by a panic and may still want it.
    #[inline]
    pub(super) fn settle_children(&mut self, interrupted: bool) {
        if self.unclaimed.is_some() || !self.cursor.at_end() {
            self.settle_leftovers(interrupted);
        }
    }

    #[inline(never)]
    fn settle_leftovers(&mut self, interrupted: bool) {
        let first_removed = self.changes().removed.len();
        let removed = &mut self.units[self.pass.unit.index()].changes.removed;
        if let Some(mut unclaimed) = self.unclaimed.take() {
            for (offset, entry) in unclaimed.entries.drain(..).flatten().enumerate() {
                if interrupted {
                    self.cursor.insert(&mut self.table, offset, entry);
                } else {
                    removed.push(entry);
                }
            }
            capacity::recycle(&mut unclaimed.entries);
            capacity::recycle(&mut unclaimed.siblings);
            unclaimed.index.recycle();
            self.spare_unclaimed.push(unclaimed);
        }
        if interrupted {
            return;
        }
        let unvisited = self.cursor.end - self.cursor.index;
        if unvisited > 0 {
            removed.reserve(unvisited);
            self.cursor
                .remove(&mut self.table, 0, unvisited, |entry| removed.push(entry));
        }
        for scope in removed[first_removed..].iter().filter_map(Entry::link) {
            self.table[scope].unit = self.pass.unit;
        }
        self.restructure();
    }

    /// `matches` runs user code, so everything is left whole around each call of it.
    #[inline(never)]
    fn search(&mut self, fingerprint: u32, matches: Matcher<'_>) {
        let remaining = self.cursor.end - self.cursor.index;
        let unclaimed = self.unclaimed.get_or_insert_with(|| {
            let mut unclaimed = self.spare_unclaimed.pop().unwrap_or_default();
            unclaimed.scan_budget = remaining * SCANS + 64;
            unclaimed
        });
        if let Some(start) = unclaimed.claim(fingerprint, &self.table, matches) {
            return self.put_back(start);
        }
        if remaining == 0 {
            return;
        }
        if unclaimed.scan_budget == 0 {
            self.set_aside(0, remaining).build_index();
            return self.search(fingerprint, matches);
        }
        let (mut offset, mut passed, mut found) = (0, unclaimed.siblings.len(), None);
        while offset < remaining {
            let Some(entry) = self
                .table
                .entry(self.cursor.segment, self.cursor.index + offset)
            else {
                break;
            };
            if fingerprint_of(entry) == fingerprint && matches(&self.table, entry) {
                found = Some(entry.len());
                break;
            }
            offset += entry.len();
            passed += 1;
        }
        match found {
            _ if offset == 0 => {}
            Some(_) if passed <= UNINDEXED => _ = self.set_aside(0, offset),
            Some(len) => {
                unclaimed.scan_budget = unclaimed.scan_budget.saturating_sub(offset * 2);
                let sibling = self.set_aside(offset, len).siblings.pop();
                sibling
                    .into_iter()
                    .for_each(|sibling| self.put_back(sibling.start as usize));
            }
            None => unclaimed.scan_budget = unclaimed.scan_budget.saturating_sub(offset),
        }
    }

    fn set_aside(&mut self, offset: usize, count: usize) -> &mut Unclaimed {
        self.restructure();
        let unclaimed = self.unclaimed.get_or_insert_default();
        let Unclaimed {
            entries, siblings, ..
        } = &mut **unclaimed;
        let mut next_sibling = entries.len();
        entries.reserve(count);
        self.cursor.remove(&mut self.table, offset, count, |entry| {
            if entries.len() == next_sibling {
                let fingerprint = fingerprint_of(&entry);
                siblings.push(Sibling {
                    start: next_sibling as u32,
                    fingerprint,
                });
                next_sibling += entry.len();
            }
            entries.push(Some(entry));
        });
        unclaimed
    }

    fn put_back(&mut self, start: usize) {
        self.changes().reordered = true;
        let Some(unclaimed) = &mut self.unclaimed else {
            return;
        };
        let len = unclaimed.entries[start].as_ref().map_or(0, Entry::len);
        let entries = unclaimed.entries[start..start + len]
            .iter_mut()
            .filter_map(Option::take);
        for (offset, entry) in entries.enumerate() {
            self.cursor.insert(&mut self.table, offset, entry);
        }
    }
}
