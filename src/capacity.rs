//! How much spare memory long-lived collections may keep.

use slab::Slab;

/// Below this size a buffer is cheaper to keep than to allocate again.
const KEPT_BYTES: usize = 256 * 1024;

/// By how much a full table grows. Doubling would waste up to half of the runtime's memory.
#[inline]
pub(crate) fn growth(len: usize) -> usize {
    len / 4 + 16
}

/// Whether a table of `T`s has enough vacant room to give some back.
#[inline]
pub(crate) fn is_wasteful<T>(len: usize, capacity: usize) -> bool {
    capacity > KEPT_BYTES / size_of::<T>().max(1) && len < capacity / 4
}

#[inline]
pub(crate) fn insert<T>(slab: &mut Slab<T>, value: T) -> usize {
    if slab.len() == slab.capacity() {
        slab.reserve_exact(growth(slab.len()));
    }
    slab.insert(value)
}

/// Gives back the memory of a slab that is mostly vacant.
#[inline]
pub(crate) fn trim<T>(slab: &mut Slab<T>) {
    if is_wasteful::<T>(slab.len(), slab.capacity()) {
        slab.shrink_to_fit();
    }
}

/// Empties a scratch buffer, which must not keep its peak capacity.
#[inline]
pub(crate) fn recycle<T>(scratch: &mut Vec<T>) {
    scratch.clear();
    if scratch.capacity() * size_of::<T>() > KEPT_BYTES {
        *scratch = Vec::new();
    }
}
