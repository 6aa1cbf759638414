//! Version numbers.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use crate::snapshot::sync::{AtomicU64, global, thread_local};

/// Names one version of a state, or one moment of a view.
///
/// A committed stamp is the time of its commit. A private one, for a write that only a snapshot
/// sees, is merely unique, and greater than any committed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stamp(pub(crate) u64);

impl Stamp {
    /// The stamp of an initial value, which every snapshot sees.
    pub(crate) const INITIAL: Self = Self(0);
    /// The time of a view that follows every commit.
    pub(crate) const LATEST: Self = Self(u64::MAX >> 1);
    /// Shown by a cell while a commit replaces its value.
    pub(crate) const BUSY: Self = Self(u64::MAX);

    #[inline]
    pub(crate) fn private() -> Self {
        /// Threads draw stamps in blocks, so that most need no atomic operation.
        const BLOCK: u64 = 1 << 16;
        global! { static NEXT_BLOCK: AtomicU64 = AtomicU64::new(Stamp::LATEST.next().0); }
        thread_local! { static NEXT: Cell<u64> = const { Cell::new(0) }; }

        NEXT.with(|next| {
            let stamp = match next.get() {
                spent if spent.is_multiple_of(BLOCK) => NEXT_BLOCK.fetch_add(BLOCK, Relaxed),
                stamp => stamp,
            };
            next.set(stamp + 1);
            Self(stamp)
        })
    }

    #[inline]
    pub(crate) fn is_private(self) -> bool {
        self > Self::LATEST
    }

    #[inline]
    pub(crate) const fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
