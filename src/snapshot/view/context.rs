//! The view that the current thread is in.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::rc::Rc;
use std::sync::Arc;

use super::branch::Branch;
use super::overlay::View;
use super::{Access, Pin};
use crate::snapshot::info::StateInfo;
use crate::snapshot::store::{self, Stamp, StateCell, Version};
use crate::snapshot::sync::thread_local;

#[derive(Clone)]
pub(crate) enum Current {
    Global,
    Pass(Pin),
    #[expect(clippy::redundant_allocation, reason = "each access clones this, with no atomic")]
    Branch(Rc<Arc<Branch>>),
}

struct Context {
    /// A cell whose latest version is older than this can be read without asking `current`.
    horizon: Cell<Stamp>,
    write_ban: Cell<Option<&'static str>>,
    /// Guards put `Global` back, so no destructor is needed, and state works in other
    /// thread-locals' destructors.
    current: ManuallyDrop<RefCell<Current>>,
}

thread_local! {
    static CONTEXT: Context = const {
        Context {
            horizon: Cell::new(Stamp::LATEST),
            write_ban: Cell::new(None),
            current: ManuallyDrop::new(RefCell::new(Current::Global)),
        }
    };
}

#[inline]
pub(crate) fn horizon() -> Stamp {
    CONTEXT.with(|context| context.horizon.get())
}

#[inline]
pub(super) fn is_global() -> bool {
    horizon() == Stamp::LATEST
}

#[inline]
pub(crate) fn epoch() -> Stamp {
    CONTEXT.with(|context| context.current.borrow().epoch())
}

impl Branch {
    pub(super) fn enter(self: Arc<Self>) -> Entered {
        let horizon = self.horizon();
        Current::Branch(Rc::new(self)).enter(horizon)
    }
}

impl Current {
    #[inline]
    pub(crate) fn get() -> Self {
        CONTEXT.with(|context| context.current.borrow().clone())
    }

    #[inline]
    pub(super) fn enter(self, horizon: Stamp) -> Entered {
        CONTEXT.with(|context| Entered {
            horizon: context.horizon.replace(horizon),
            outer: context.current.replace(self),
        })
    }

    #[inline]
    pub(crate) fn pin(&self) -> Option<&Pin> {
        match self {
            Self::Pass(pin) => Some(pin),
            _ => None,
        }
    }

    /// Enters a read-only snapshot if other threads can write to this view, so that several reads
    /// agree.
    pub(crate) fn hold_still(&self) -> Option<Entered> {
        let can_change = match self {
            Self::Global => true,
            Self::Pass(_) => false,
            Self::Branch(branch) => branch.fixed_epoch.is_none(),
        };
        can_change.then(|| Branch::read_only(self).enter())
    }

    #[inline]
    pub(super) fn with_view<R>(&self, f: impl FnOnce(&View) -> R) -> Option<R> {
        match self {
            Self::Global => None,
            Self::Pass(pin) => Some(f(&pin.view())),
            Self::Branch(branch) => Some(branch.with_view(f)),
        }
    }

    pub(crate) fn version(&self, cell: &Arc<StateCell>) -> Version {
        self.with_view(|view| view.version(cell)).unwrap_or_else(|| cell.version_at(Stamp::LATEST))
    }

    #[inline]
    pub(crate) fn stamp(&self, cell: &Arc<StateCell>) -> Stamp {
        self.with_view(|view| view.stamp(cell)).unwrap_or_else(|| cell.stamp_at(Stamp::LATEST))
    }

    /// The moment of the global state that this view is based on.
    #[inline]
    pub(crate) fn time(&self) -> Stamp {
        self.with_view(View::time).unwrap_or(Stamp::LATEST)
    }

    /// Changes whenever anything that this view sees does.
    #[inline]
    pub(crate) fn epoch(&self) -> Stamp {
        match self {
            Self::Global => store::now(),
            Self::Pass(pin) => pin.view().epoch(),
            Self::Branch(branch) => branch.epoch(),
        }
    }

    /// Whether a snapshot has to hear of each read made here.
    pub(crate) fn records_reads(&self) -> bool {
        matches!(self, Self::Branch(branch) if branch.records_reads())
    }

    pub(crate) fn record_read(&self, cell: &Arc<StateCell>, access: Access) {
        if let Self::Branch(branch) = self {
            branch.record_read(cell, access);
        }
    }

    pub(crate) fn report_read(&self, state: StateInfo) {
        if let Self::Branch(branch) = self {
            branch.report_read(state);
        }
    }
}

/// Puts the thread back into the view that it was in.
pub(crate) struct Entered {
    outer: Current,
    horizon: Stamp,
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        // The view that is left goes into `self`, so it is dropped with nothing borrowed.
        CONTEXT.with(|context| {
            context.horizon.set(self.horizon);
            mem::swap(&mut *context.current.borrow_mut(), &mut self.outer);
        });
    }
}

/// Makes writes on this thread panic while it lives, where they would deadlock or be meaningless.
pub(crate) struct WriteBan(Option<&'static str>, PhantomData<*const ()>);

impl WriteBan {
    #[inline]
    pub(crate) fn new(inside: &'static str) -> Self {
        Self(CONTEXT.with(|context| context.write_ban.replace(Some(inside))), PhantomData)
    }

    /// The ban for a writer's own user code, which runs under writer locks.
    #[inline]
    pub(super) fn while_writing() -> Self {
        Self::new("another state's `update`, comparison or merge")
    }

    #[inline]
    #[track_caller]
    pub(super) fn check(cell: &Arc<StateCell>) {
        if let Some(inside) = CONTEXT.with(|context| context.write_ban.get()) {
            refuse(cell.info(), inside);
        }
    }
}

impl Drop for WriteBan {
    #[inline]
    fn drop(&mut self) {
        CONTEXT.with(|context| context.write_ban.set(self.0));
    }
}

#[cold]
#[track_caller]
fn refuse(state: StateInfo, inside: &str) -> ! {
    panic!(
        "cannot write {state} inside {inside}: make the write afterwards, or use `transact` to \
         change several states together"
    )
}
