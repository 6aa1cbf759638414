//! The rows of a list, as a counted B-tree of segments.
//!
//! Its inner nodes are scopes without a body, so a pass, a commit and a teardown go through them
//! as through any others.

use super::edit::Few;
use crate::composer::core::Core;
use crate::composer::info::{Info, Site};
use crate::composer::layout::{Entry, Group};
use crate::composer::params::closure::ClosureTypes;
use crate::composer::scope::{Flags, Marks, Role, Scope, ScopeId};

static CHUNK: Info = Info::built_in("items");

const MAX_CHILDREN: usize = 32;
const BUILT_CHILDREN: usize = 24;

/// The running list's rows.
pub(super) struct Rows<'a> {
    pub(super) core: &'a mut Core,
    pub(super) list: ScopeId,
    pub(super) site: Site,
}

pub(in crate::composer) fn rows_in(entry: &Entry) -> usize {
    match entry {
        Entry::Link { data: Group::Chunk { rows }, .. } => *rows,
        _ => 1,
    }
}

fn chunk_in(entry: &Entry) -> Option<ScopeId> {
    entry.link().filter(|_| matches!(entry, Entry::Link { data: Group::Chunk { .. }, .. }))
}

impl Rows<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.core.table.len_of(self.list) == 0
    }

    /// Appends to `out` at most `count` rows, from index `start` on.
    pub(super) fn collect(&self, start: usize, count: usize, out: &mut Few<ScopeId>) {
        let end = out.len().saturating_add(count);
        self.collect_below(self.list, start, end, out);
    }

    fn collect_below(&self, segment: ScopeId, mut skip: usize, end: usize, out: &mut Few<ScopeId>) {
        let table = &self.core.table;
        if let Some(Entry::Link { data: Group::Scope { .. }, .. }) = table.entry(segment, 0) {
            let len = table.len_of(segment);
            let rows = table.siblings(segment, skip.min(len)..len).take(end - out.len());
            return rows.filter_map(|(_, row)| row.link()).for_each(|row| out.push(row));
        }
        for chunk in table.entries(segment) {
            match (skip.checked_sub(rows_in(chunk)), chunk.link()) {
                (Some(rest), _) => skip = rest,
                (None, Some(chunk)) if out.len() < end => {
                    self.collect_below(chunk, std::mem::take(&mut skip), end, out);
                }
                _ => return,
            }
        }
    }

    #[inline]
    pub(super) fn link_to(&self, row: ScopeId) -> Entry {
        let (site, closures, element) =
            (self.site, ClosureTypes::NONE, self.core.table[row].element);
        Entry::Link { segment: row, data: Group::Scope { site, closures, element } }
    }

    /// Puts in a row after another, or else first.
    pub(super) fn insert(&mut self, after: Option<ScopeId>, row: ScopeId) {
        let (mut segment, index) = match after.and_then(|after| self.core.table.place_of(after)) {
            Some((segment, index)) => (segment, index + 1),
            None => (self.first_leaf(), 0),
        };
        self.core.table.insert_at(segment, index, self.link_to(row));
        self.add_rows(segment, 1);
        while self.core.table.len_of(segment) > MAX_CHILDREN {
            segment = self.split(segment);
        }
    }

    /// Takes out a row, and any chunk that it leaves empty.
    pub(super) fn remove(&mut self, row: ScopeId) {
        let mut leaving = row;
        while let Some((segment, index)) = self.core.table.place_of(leaving) {
            self.core.table.remove_at(segment, index, 1, drop);
            if leaving == row {
                self.add_rows(segment, -1);
            } else {
                self.core.table.free(leaving);
            }
            if segment == self.list || self.core.table.len_of(segment) > 0 {
                break;
            }
            leaving = segment;
        }
    }

    /// Makes `rows` the rows. The former ones that are left out keep a parent that is gone.
    pub(super) fn rebuild(&mut self, rows: &[ScopeId]) {
        let mut former = Vec::new();
        self.core.table.remove_at(self.list, 0, self.core.table.len_of(self.list), |entry| {
            former.extend(chunk_in(&entry));
        });
        while let Some(chunk) = former.pop() {
            former.extend(self.core.table.entries(chunk).map_while(chunk_in));
            self.core.table.free(chunk);
        }
        let mut level: Vec<_> = match rows.len() {
            ..=MAX_CHILDREN => rows.iter().map(|&row| self.link_to(row)).collect(),
            _ => rows.chunks(BUILT_CHILDREN).map(|rows| self.leaf_of(rows)).collect(),
        };
        while level.len() > MAX_CHILDREN {
            level = self.chunks_of(level.into_iter());
        }
        for (index, entry) in level.into_iter().enumerate() {
            self.core.table.insert_at(self.list, index, entry);
        }
    }

    /// Empties the lists of due children all through the tree, since rows are about to change chunks.
    pub(super) fn unlink_due(&mut self, segment: ScopeId, due: &mut Vec<ScopeId>) {
        let mut next = self.core.table[segment].first_due.take();
        while let Some(child) = next {
            let scope = &mut self.core.table[child];
            scope.flags.remove(Flags::LINKED);
            next = scope.next_due;
            if scope.role == Role::Chunk { self.unlink_due(child, due) } else { due.push(child) }
        }
    }

    fn leaf_of(&mut self, rows: &[ScopeId]) -> Entry {
        let segment = self.create_chunk(rows.len());
        for (index, &row) in rows.iter().enumerate() {
            let link = self.link_to(row);
            self.core.table.insert_at(segment, index, link);
        }
        Entry::Link { segment, data: Group::Chunk { rows: rows.len() } }
    }

    fn create_chunk(&mut self, capacity: usize) -> ScopeId {
        let mut scope = Scope::new(&CHUNK, self.core.bare_env.clone(), None, Role::Chunk);
        scope.marks |= Marks::BRANCHING;
        self.core.table.create(capacity, scope)
    }

    fn chunks_of(&mut self, mut entries: impl ExactSizeIterator<Item = Entry>) -> Vec<Entry> {
        (0..entries.len().div_ceil(BUILT_CHILDREN))
            .map(|_| self.chunk_of(entries.by_ref().take(BUILT_CHILDREN)))
            .collect()
    }

    fn chunk_of(&mut self, entries: impl ExactSizeIterator<Item = Entry>) -> Entry {
        let segment = self.create_chunk(entries.len());
        let mut rows = 0;
        for (index, entry) in entries.enumerate() {
            rows += rows_in(&entry);
            self.core.table.insert_at(segment, index, entry);
        }
        Entry::Link { segment, data: Group::Chunk { rows } }
    }

    /// Moves the entries from `index` on into a new chunk.
    fn split_off(&mut self, segment: ScopeId, index: usize) -> Entry {
        let count = self.core.table.len_of(segment) - index;
        let mut entries = Vec::with_capacity(count);
        self.core.table.remove_at(segment, index, count, |entry| entries.push(entry));
        self.chunk_of(entries.into_iter())
    }

    /// Splits an overfull segment, and returns the one that gained an entry by it.
    fn split(&mut self, full: ScopeId) -> ScopeId {
        let right = self.split_off(full, MAX_CHILDREN / 2);
        let (parent, index) = match self.core.table.place_of(full).filter(|_| full != self.list) {
            Some((parent, index)) => {
                self.count_in_link(full, -rows_in(&right).cast_signed());
                (parent, index)
            }
            None => {
                let left = self.split_off(full, 0);
                self.core.table.insert_at(full, 0, left);
                (full, 0)
            }
        };
        self.core.table.insert_at(parent, index + 1, right);
        parent
    }

    fn first_leaf(&self) -> ScopeId {
        let mut segment = self.list;
        while let Some(below) = self.core.table.entry(segment, 0).and_then(chunk_in) {
            segment = below;
        }
        segment
    }

    fn add_rows(&mut self, mut segment: ScopeId, delta: isize) {
        while let Some(parent) = self.count_in_link(segment, delta) {
            segment = parent;
        }
    }

    /// Adds to the count in a chunk's link, and returns the chunk's parent.
    fn count_in_link(&mut self, chunk: ScopeId, delta: isize) -> Option<ScopeId> {
        let (parent, index) = self.core.table.place_of(chunk)?;
        let Entry::Link { data: Group::Chunk { rows }, .. } =
            self.core.table.entry_mut(parent, index)?
        else {
            return None;
        };
        *rows = rows.wrapping_add_signed(delta);
        Some(parent)
    }
}
