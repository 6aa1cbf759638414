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

/// How much room the tables that a pass fills should have ahead.
///
/// Growing moves a table, which cannot be spread over the slices of a budget, and soon takes longer
/// than one. So during such a pass a table that outgrows a small size reserves a million entries at
/// once. They are only address space until they are used, which targets with 32 bits cannot spare.
#[derive(Clone, Copy)]
pub(crate) enum Headroom {
    /// With the number of scopes that wait to run, each of which may well add an entry.
    Ample {
        waiting: usize,
    },
    Usual,
}

impl Headroom {
    const AMPLE: usize = 1 << 20;

    #[inline]
    pub(crate) fn give_vec<T>(self, table: &mut Vec<T>) {
        if let Some(spare) = self.wanted::<T>(table.len(), table.capacity()) {
            table.shrink_to(table.len() + spare);
            table.reserve_exact(spare);
        }
    }

    #[inline]
    pub(crate) fn give_slab<T>(self, table: &mut Slab<T>) {
        if let Some(spare) = self.wanted::<T>(table.len(), table.capacity()) {
            if matches!(self, Self::Usual) {
                table.shrink_to_fit();
            }
            table.reserve_exact(spare);
        }
    }

    /// The vacant room that a table should get, if that has to change.
    #[inline]
    fn wanted<T>(self, len: usize, capacity: usize) -> Option<usize> {
        let spare = capacity - len;
        match self {
            Self::Ample { waiting } => {
                let is_due =
                    spare < waiting.max(len / 8) && len > KEPT_BYTES / 2 / size_of::<T>().max(1);
                (is_due && cfg!(target_pointer_width = "64"))
                    .then(|| growth(len).max(Self::AMPLE).max(2 * waiting))
            }
            Self::Usual => (capacity > Self::AMPLE && spare > 2 * growth(len)).then(|| growth(len)),
        }
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::Headroom;

    #[test]
    fn a_table_is_not_moved_for_each_entry_while_millions_of_scopes_wait() {
        let (mut table, headroom) = (vec![0_u8; 200_000], Headroom::Ample { waiting: 2_000_000 });
        headroom.give_vec(&mut table);
        let capacity = table.capacity();
        table.push(0);
        headroom.give_vec(&mut table);
        assert_eq!(table.capacity(), capacity);
    }
}
