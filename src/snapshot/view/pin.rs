//! A frame's view: one moment of the global state, plus what the frame itself commits.

use std::cell::{Cell, Ref, RefCell};
use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use super::overlay::{View, Write};
use super::{Current, Entered};
use crate::snapshot;
use crate::snapshot::store::{Author, InboxId, Lease, OwnWrite, Stamp, StateCell};

/// Makes the pins of one subscriber.
pub(crate) struct Passes {
    /// Used for every pin that does not overlap with another, so that a frame allocates nothing.
    reused: Rc<Pass>,
    /// That of every pass, one load nearer.
    own_writes: Rc<RefCell<Vec<OwnWrite>>>,
}

struct Pass {
    view: RefCell<View>,
    /// How many `Pin`s point here. With none, the view is closed.
    pins: Cell<usize>,
    inbox: InboxId,
    /// Shared by all the passes of a subscriber.
    own_writes: Rc<RefCell<Vec<OwnWrite>>>,
}

impl Pass {
    #[cold]
    fn closed(inbox: InboxId, own_writes: Rc<RefCell<Vec<OwnWrite>>>) -> Rc<Self> {
        Rc::new(Self {
            view: RefCell::new(View::new(Lease::ENDED)),
            pins: Cell::new(0),
            inbox,
            own_writes,
        })
    }

    /// User destructors run here, with nothing borrowed.
    #[inline(never)]
    fn close(&self) {
        if self.view.borrow().has_writes() {
            self.discard_view();
        } else {
            let _lease = mem::replace(&mut self.view.borrow_mut().lease, Lease::ENDED);
        }
    }

    #[cold]
    fn discard_view(&self) {
        self.view.replace(View::new(Lease::ENDED));
    }
}

impl Passes {
    pub(crate) fn new(inbox: InboxId) -> Self {
        let reused = Pass::closed(inbox, Rc::default());
        Self { own_writes: reused.own_writes.clone(), reused }
    }

    #[inline]
    pub(crate) fn own_writes(&self) -> &RefCell<Vec<OwnWrite>> {
        &self.own_writes
    }

    #[inline]
    pub(crate) fn pin(&self, lease: Lease) -> Pin {
        let pass = match &self.reused {
            free if free.pins.get() == 0 => free.clone(),
            busy => Pass::closed(busy.inbox, busy.own_writes.clone()),
        };
        pass.view.borrow_mut().reopen(lease);
        pass.pins.set(1);
        Pin(pass)
    }
}

/// The snapshot that a frame shows. Clones share it, and it closes with the last of them.
pub(crate) struct Pin(Rc<Pass>);

/// Leaves a [`Pin`] when dropped. Guards must be dropped in the reverse order of their making.
pub(crate) type PinGuard = Entered;

impl Pin {
    /// Until the guard drops, reads see the pin plus the writes made in it, and those commit at
    /// once.
    #[inline]
    pub(crate) fn enter(&self) -> snapshot::PinGuard {
        // What a pass wrote is newer than its pin, so such cells take the slow path anyway.
        Current::Pass(self.clone()).enter(self.time().next())
    }

    #[inline]
    pub(super) fn view(&self) -> Ref<'_, View> {
        self.0.view.borrow()
    }

    #[inline]
    pub(in crate::snapshot) fn time(&self) -> Stamp {
        self.view().time()
    }

    pub(in crate::snapshot) fn stamp(&self, cell: &Arc<StateCell>) -> Stamp {
        self.view().stamp(cell)
    }

    /// Whether nobody else has changed `cell` since the pin, so the pass may see its own write.
    pub(super) fn is_up_to_date(&self, cell: &Arc<StateCell>) -> bool {
        self.stamp(cell) == cell.latest_stamp()
    }

    /// Shows the pass a write that it has committed.
    pub(super) fn show(&self, write: Write) -> Option<Write> {
        self.0.view.borrow_mut().write(write)
    }

    pub(super) fn fork(&self) -> View {
        self.0.view.borrow_mut().fork()
    }

    /// Runs `commit` with the subscriber of `pin`, if any, as its author.
    #[inline]
    pub(crate) fn as_author<R>(pin: Option<&Self>, commit: impl FnOnce(&mut Author<'_>) -> R) -> R {
        let mut own = pin.map(|Self(pass)| (pass.inbox, pass.own_writes.borrow_mut()));
        commit(&mut own.as_mut().map(|(inbox, writes)| (*inbox, &mut **writes)))
    }
}

impl Clone for Pin {
    #[inline]
    fn clone(&self) -> Self {
        self.0.pins.update(|pins| pins + 1);
        Self(self.0.clone())
    }
}

impl Drop for Pin {
    #[inline]
    fn drop(&mut self) {
        self.0.pins.update(|pins| pins - 1);
        if self.0.pins.get() == 0 {
            self.0.close();
        }
    }
}
