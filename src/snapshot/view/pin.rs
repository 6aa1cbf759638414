//! A frame's view: one moment of the global state, plus what the frame itself commits.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;

use super::overlay::{View, Write};
use super::{Current, Entered};
use crate::snapshot;
use crate::snapshot::store::{Author, InboxId, OwnWrite, StateCell};

/// What the pins of one subscriber share.
pub(crate) struct Passes {
    inbox: InboxId,
    pub(crate) own_writes: RefCell<Vec<OwnWrite>>,
    /// The allocation of the last pin that closed.
    spare: Cell<Option<Rc<RefCell<Option<View>>>>>,
}

impl Passes {
    pub(crate) fn new(inbox: InboxId) -> Rc<Self> {
        Rc::new(Self {
            inbox,
            own_writes: RefCell::default(),
            spare: Cell::new(None),
        })
    }

    #[inline]
    pub(crate) fn pin(self: &Rc<Self>) -> Pin {
        let view = self.spare.take().unwrap_or_default();
        *view.borrow_mut() = Some(View::now());
        Pin {
            view,
            passes: self.clone(),
        }
    }
}

/// The snapshot that a frame shows. Clones share it, and it closes with the last of them.
#[derive(Clone)]
pub(crate) struct Pin {
    /// `None` only while it is spare.
    view: Rc<RefCell<Option<View>>>,
    passes: Rc<Passes>,
}

/// Leaves a [`Pin`] when dropped. Guards must be dropped in the reverse order of their making.
pub(crate) type PinGuard = Entered;

impl Pin {
    /// Until the guard drops, reads see the pin plus the writes made in it, and those commit at
    /// once.
    #[inline]
    pub(crate) fn enter(&self) -> snapshot::PinGuard {
        Current::Pass(self.clone()).enter()
    }

    #[inline]
    pub(super) fn view(&self) -> Ref<'_, View> {
        Ref::map(self.view.borrow(), |view| {
            view.as_ref().expect("a pin is open")
        })
    }

    /// Whether nobody else has changed `cell` since the pin, so the pass may see its own write.
    pub(super) fn is_up_to_date(&self, cell: &Arc<StateCell>) -> bool {
        self.view().stamp(cell) == cell.latest_stamp()
    }

    /// Shows the pass a write that it has committed.
    pub(super) fn show(&self, write: Write) -> Option<Write> {
        self.view_mut().write(write)
    }

    pub(super) fn fork(&self) -> View {
        self.view_mut().fork()
    }

    fn view_mut(&self) -> RefMut<'_, View> {
        RefMut::map(self.view.borrow_mut(), |view| {
            view.as_mut().expect("a pin is open")
        })
    }

    /// Runs `commit` with the subscriber of `pin`, if any, as its author.
    #[inline]
    pub(crate) fn as_author<R>(pin: Option<&Self>, commit: impl FnOnce(&mut Author<'_>) -> R) -> R {
        let mut own = pin.map(|pin| (pin.passes.inbox, pin.passes.own_writes.borrow_mut()));
        commit(&mut own.as_mut().map(|(inbox, writes)| (*inbox, &mut **writes)))
    }
}

impl Drop for Pin {
    #[inline]
    fn drop(&mut self) {
        if Rc::strong_count(&self.view) == 1 {
            // No other handle exists, so the user's destructors cannot reach the borrowed view.
            *self.view.borrow_mut() = None;
            self.passes.spare.set(Some(self.view.clone()));
        }
    }
}
