//! Which keys of a list may be duplicates.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::draft::Draft;

/// How many rows there are for each hash of a key.
#[derive(Default)]
pub(super) struct KeyCounts(HashMap<u64, u32>);

impl KeyCounts {
    #[inline]
    pub(super) fn get(&self, hash: u64) -> u32 {
        self.0.get(&hash).copied().unwrap_or(0)
    }

    /// Counts the rows that `draft` removes and makes, on the way to a list of `len`.
    pub(super) fn update(&mut self, draft: &Draft, len: usize) {
        let counts = &mut self.0;
        if draft.is_whole && draft.made.len() == draft.plan.new.len() {
            counts.clear();
        } else {
            for &hash in draft.unclaimed.iter().flatten() {
                if let Entry::Occupied(mut count) = counts.entry(hash) {
                    *count.get_mut() -= 1;
                    if *count.get() == 0 {
                        count.remove();
                    }
                }
            }
        }
        if !draft.made.is_empty() {
            counts.reserve(len - counts.len().min(len));
        }
        draft.made.iter().for_each(|&hash| *counts.entry(hash).or_default() += 1);
        if len < counts.capacity() / 8 {
            counts.shrink_to(len);
        }
    }
}
