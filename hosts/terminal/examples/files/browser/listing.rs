//! Reads a folder, and filters and sorts what it holds.

use std::cmp::Reverse;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;
use std::{io, mem};

use super::background::Job;
use super::files::{Entry, Files, Kind, fold, sort_by_name};

/// Progress is reported after this many entries.
const BATCH: usize = 2000;

/// A pointer that compares by identity, since a million entries take too long to compare.
#[derive(Debug)]
pub(super) struct Shared<T>(Arc<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Listing {
    #[default]
    Opening,
    Reading(usize),
    /// Sorted by name. An entry's index here is its *id*.
    Ready(Shared<Vec<Entry>>),
    Failed(String),
}

pub(super) fn load(files: &dyn Files, folder: &Path, job: &Job<Listing>) {
    let read = || {
        let mut entries = Vec::new();
        for entry in files.list(folder)?.take_while(|_| !job.is_cancelled()) {
            entries.push(entry?);
            if entries.len() % BATCH == 0 {
                job.publish(Listing::Reading(entries.len()));
            }
        }
        sort_by_name(&mut entries);
        io::Result::Ok(Listing::Ready(Shared(entries.into())))
    };
    job.publish(read().unwrap_or_else(|error| Listing::Failed(error.to_string())));
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum SortKey {
    #[default]
    Name,
    Size,
    Age,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Order {
    pub(super) key: SortKey,
    pub(super) is_reversed: bool,
}

impl Order {
    pub(super) fn next_key(&mut self) {
        self.key = match mem::take(self).key {
            SortKey::Name => SortKey::Size,
            SortKey::Size => SortKey::Age,
            SortKey::Age => SortKey::Name,
        };
    }

    pub(super) fn label(self) -> &'static str {
        match (self.key, self.is_reversed) {
            (SortKey::Name, false) => "A to Z",
            (SortKey::Name, true) => "Z to A",
            (SortKey::Size, false) => "largest first",
            (SortKey::Size, true) => "smallest first",
            (SortKey::Age, false) => "newest first",
            (SortKey::Age, true) => "oldest first",
        }
    }
}

/// The entries that match a filter, in order.
#[derive(Debug)]
pub(super) struct View {
    pub(super) entries: Shared<Vec<Entry>>,
    /// Folded, like the names.
    pub(super) filter: String,
    /// The id of each row.
    pub(super) ids: Vec<usize>,
    /// The row of each id. One that is filtered out has the first.
    rows: Vec<usize>,
}

impl View {
    pub(super) fn new(entries: Shared<Vec<Entry>>, filter: &str, order: Order) -> Shared<Self> {
        let filter = fold(filter);
        let matches = |&id: &usize| entries[id].folded.contains(&filter);
        let mut ids = Vec::from_iter((0..entries.len()).filter(matches));
        let folder_count = ids.partition_point(|&id| entries[id].is_folder());
        let (folders, others) = ids.split_at_mut(folder_count);
        for group in [folders, others] {
            match order.key {
                SortKey::Name => {}
                SortKey::Size => group.sort_by_cached_key(|&id| match entries[id].kind {
                    Kind::File { size } => Reverse(Some(size)),
                    _ => Reverse(None),
                }),
                SortKey::Age => group.sort_by_cached_key(|&id| Reverse(entries[id].modified)),
            }
            if order.is_reversed {
                group.reverse();
            }
        }
        let mut rows = vec![0; entries.len()];
        for (row, &id) in ids.iter().enumerate() {
            rows[id] = row;
        }
        Shared(Arc::new(Self { entries, filter, ids, rows }))
    }

    /// The row that stands for the selected id, unless there are no rows.
    pub(super) fn row_of(&self, selected: Option<usize>) -> Option<usize> {
        (!self.ids.is_empty()).then(|| selected.map_or(0, |id| self.rows[id]))
    }

    pub(super) fn entry(&self, row: usize) -> &Entry {
        &self.entries[self.ids[row]]
    }
}
