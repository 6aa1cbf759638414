//! Version numbers.

use std::sync::atomic::Ordering::Relaxed;

use crate::snapshot::sync::{AtomicU64, global};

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

    pub(crate) fn private() -> Self {
        global! { static NEXT: AtomicU64 = AtomicU64::new(Stamp::LATEST.next().0); }
        Self(NEXT.fetch_add(1, Relaxed))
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
