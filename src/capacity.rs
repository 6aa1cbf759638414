//! How much spare memory long-lived collections may keep.

use slab::Slab;

/// Below this size a buffer is cheaper to keep than to allocate again.
const KEPT_BYTES: usize = 256 * 1024;

/// Inserts, growing by a quarter: doubling would waste up to half of the runtime's memory.
#[inline]
pub(crate) fn insert<T>(slab: &mut Slab<T>, value: T) -> usize {
    if slab.len() == slab.capacity() {
        slab.reserve_exact(slab.len() / 4 + 16);
    }
    slab.insert(value)
}

/// Gives back the memory of a slab that is mostly vacant.
#[inline]
pub(crate) fn trim<T>(slab: &mut Slab<T>) {
    if slab.capacity() * size_of::<T>() > KEPT_BYTES && slab.len() < slab.capacity() / 4 {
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
