//! Hints that let a cache miss overlap with other work.

use prefetch_index::prefetch_index;

const CACHE_LINE: usize = 64;

/// Starts to load every cache line of `count` items from `index` on, which need not exist.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize, count: usize) {
    // An index into no bytes at all can name any address, and so the middle of an item too.
    let nothing: &[u8] = &[];
    let first = items.as_ptr().wrapping_add(index).addr();
    let first = first.wrapping_sub(nothing.as_ptr().addr());
    let last = count * size_of::<T>() - 1;
    for line in 0..=last.div_ceil(CACHE_LINE) {
        prefetch_index(nothing, first.wrapping_add(last.min(line * CACHE_LINE)));
    }
}
