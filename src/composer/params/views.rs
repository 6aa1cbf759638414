//! Who sees the pending value of a cell, and who sees the committed one.
//!
//! Composition sees the pending value, and everything else the committed one. What a layout
//! composes is between the two: it sees its own pending values, but not those of a parent that is
//! paused or has failed, because it commits without that parent.

use std::cell::{Cell, RefCell};
use std::num::NonZeroU32;
use std::rc::Rc;

use crate::composer::is_composing;
use crate::composer::unit::UnitId;
use crate::snapshot::{Subject, Trigger};

/// The composition that a layout is composing, if one is.
type Isolated = Option<NonZeroU32>;

thread_local! {
    static ISOLATED: Cell<Isolated> = const { Cell::new(None) };
    static LAGGARDS: RefCell<Option<Rc<Trigger>>> = const { RefCell::new(None) };
}

/// While it lives, composition sees only the pending values of one composition.
pub(in crate::composer) struct Isolation {
    outer: (Isolated, Option<Rc<Trigger>>),
}

impl Isolation {
    /// Whoever has a pending value hidden from it subscribes to `laggards`.
    pub(in crate::composer) fn begin(unit: UnitId, laggards: Rc<Trigger>) -> Self {
        let isolated = NonZeroU32::MIN.checked_add(unit.0);
        Self { outer: (ISOLATED.replace(isolated), LAGGARDS.replace(Some(laggards))) }
    }
}

impl Drop for Isolation {
    fn drop(&mut self) {
        ISOLATED.set(self.outer.0);
        LAGGARDS.set(self.outer.1.take());
    }
}

/// Which of a cell's places hold the pending and the committed value, and who has read them.
pub(super) struct Views {
    pending: Cell<u32>,
    committed: Cell<u32>,
    /// Who gave the pending value.
    author: Cell<Isolated>,
    pending_readers: Trigger,
    committed_readers: Trigger,
}

impl Views {
    pub(super) const fn new() -> Self {
        Self {
            pending: Cell::new(0),
            committed: Cell::new(0),
            author: Cell::new(None),
            pending_readers: Trigger::new(),
            committed_readers: Trigger::new(),
        }
    }

    /// The place for a tracked read.
    #[inline]
    pub(super) fn read(&self, subject: &'static Subject) -> usize {
        let is_pending = is_composing() && (ISOLATED.get().is_none() || !self.hides(subject));
        let (place, readers) = match is_pending {
            true => (&self.pending, &self.pending_readers),
            false => (&self.committed, &self.committed_readers),
        };
        readers.track_as(subject);
        place.get() as usize
    }

    /// Whether the isolated composition must not see the pending value.
    #[cold]
    fn hides(&self, subject: &'static Subject) -> bool {
        let hides = self.is_staged() && self.author.get() != ISOLATED.get();
        if hides {
            LAGGARDS.with_borrow(|all| all.iter().for_each(|all| all.track_as(subject)));
        }
        hides
    }

    #[inline]
    pub(super) fn pending(&self) -> usize {
        self.pending.get() as usize
    }

    #[inline]
    pub(super) fn is_staged(&self) -> bool {
        self.pending != self.committed
    }

    /// Offers places to `try_store` until it takes one, which becomes the pending one.
    #[inline]
    #[cfg_attr(feature = "inspect", track_caller)]
    pub(super) fn replace(&self, mut try_store: impl FnMut(usize) -> bool) {
        let mut index = u32::from(self.committed.get() == 0);
        while !try_store(index as usize) {
            std::hint::cold_path();
            index += 1;
            index += u32::from(index == self.committed.get());
        }
        self.pending.set(index);
        self.author.set(ISOLATED.get());
        self.pending_readers.notify();
    }

    /// Makes the pending place the committed one, and gives it.
    #[inline]
    pub(super) fn commit(&self) -> usize {
        self.committed.set(self.pending.get());
        self.committed_readers.notify();
        self.committed.get() as usize
    }
}
