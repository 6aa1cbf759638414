//! What a composition's handle shares with the runtime.
//!
//! A handle may be used, or dropped, while the runtime is busy. So it only writes down its wishes,
//! and the runtime takes them up between passes.

mod requests;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};

use super::child::Context;
use super::context::Composer;
use super::core::Core;
use super::error::Error;
use super::info::Site;
use super::node::Factory;
use super::runtime::Runtime;
use super::scope::{Body, BoxedBody};
use super::target::Target;
use super::unit::UnitId;
use crate::erased::Erased;
use crate::snapshot::Trigger;
use requests::Request;
pub(super) use requests::Requests;

/// Where a composition's nodes go.
pub(super) enum Mount {
    /// Under this node of the host's, as its only children.
    Root(Box<dyn Any>),
    /// Under a node of its own, which its first commit makes and its last releases.
    Portal(RefCell<Box<dyn Factory>>),
    /// Where its subcomposer is. The trigger asks the host for another layout.
    Item(Rc<Trigger>),
}

/// How a composition's life depends on the anchor in its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    /// It lives as long as its handle.
    Free,
    /// It leaves in the same commit as the anchor.
    Dependant,
    /// A dependant whose anchor was reset, so that it leaves in the parent's next commit.
    Evicted,
}

pub(super) struct Ticket {
    pub(super) site: Site,
    pub(super) runtime: Weak<Runtime>,
    pub(super) target: Rc<Target>,
    pub(super) mount: Mount,
    pub(super) parent: Option<Rc<Context>>,
    unit: Cell<Option<UnitId>>,
    manual: Cell<bool>,
    prefetched: Cell<bool>,
    tie: Cell<Tie>,
    disposed: Cell<bool>,
    queued: Cell<bool>,
    wishes: RefCell<Wishes>,
    error: RefCell<Option<Error>>,
    poisoned: Cell<bool>,
    /// The composition in it, or itself, that last reached the limit of nesting.
    runaway: RefCell<Weak<Ticket>>,
}

#[derive(Default)]
pub(super) struct Wishes {
    content: Option<BoxedBody>,
    /// Forget what is remembered, and keep the nodes.
    reset: bool,
    run: bool,
    pub(super) retry: bool,
}

struct Content<A, F> {
    content: F,
    parent: Option<Rc<Context>>,
    tree: PhantomData<fn(&mut A)>,
}

impl<A: 'static, F: FnMut(&mut Composer<A>) + 'static> Body for Content<A, F> {
    fn run(&mut self, core: &mut Core) {
        if let Some(parent) = &self.parent {
            core.env = parent.read_env();
            core.table[core.cursor.segment].env = core.env.clone();
        }
        (self.content)(Composer::of(core));
    }
}

impl Ticket {
    pub(super) fn new(
        site: Site,
        runtime: Weak<Runtime>,
        target: Rc<Target>,
        mount: Mount,
        parent: Option<Rc<Context>>,
    ) -> Rc<Self> {
        Rc::new(Self {
            site,
            runtime,
            target,
            manual: Cell::new(matches!(mount, Mount::Item(_))),
            mount,
            parent,
            unit: Cell::new(None),
            prefetched: Cell::new(false),
            tie: Cell::new(Tie::Free),
            disposed: Cell::new(false),
            queued: Cell::new(false),
            wishes: RefCell::default(),
            error: RefCell::new(None),
            poisoned: Cell::new(false),
            runaway: RefCell::default(),
        })
    }

    /// `None` before the runtime has taken it up, and after its disposal is committed.
    #[inline]
    pub(super) fn unit(&self) -> Option<UnitId> {
        self.unit.get()
    }

    /// How many compositions were around it when it was started.
    pub(super) fn depth(&self) -> usize {
        self.parent.as_ref().map_or(0, |parent| parent.depth)
    }

    pub(super) fn is_item(&self) -> bool {
        matches!(self.mount, Mount::Item(_))
    }

    /// Whether the host composes it, and frames leave it alone.
    #[inline]
    pub(super) fn is_manual(&self) -> bool {
        self.manual.get()
    }

    pub(super) fn set_manual(&self, manual: bool) {
        self.manual.set(manual);
    }

    /// Whether it is an item that no layout has asked for, so that no boundary may show its failure.
    pub(super) fn is_prefetched(&self) -> bool {
        self.prefetched.get()
    }

    pub(super) fn set_prefetched(&self, prefetched: bool) {
        self.prefetched.set(prefetched);
    }

    pub(super) fn tie(&self) -> Tie {
        self.tie.get()
    }

    pub(super) fn set_tie(&self, tie: Tie) {
        self.tie.set(tie);
    }

    #[inline]
    pub(super) fn is_disposed(&self) -> bool {
        self.disposed.get()
    }

    pub(super) fn mark_disposed(&self) {
        self.disposed.set(true);
    }

    pub(super) fn forget_unit(&self) {
        self.unit.set(None);
    }

    pub(super) fn error(&self) -> Option<Error> {
        self.error.borrow().clone()
    }

    pub(super) fn set_error(&self, error: Option<Error>) {
        self.error.replace(error);
    }

    #[inline]
    pub(super) fn is_poisoned(&self) -> bool {
        self.poisoned.get()
    }

    pub(super) fn set_poisoned(&self, cause: Error) {
        self.poisoned.set(true);
        self.set_error(Some(cause));
    }

    #[inline]
    pub(super) fn poison(&self) -> Option<Error> {
        self.is_poisoned().then(|| self.error()).flatten().map(Error::poisoned_by)
    }

    pub(super) fn set_runaway(&self, runaway: &Rc<Self>) {
        self.runaway.replace(Rc::downgrade(runaway));
    }

    /// The composition in it, or itself, that has failed at the limit of nesting and not recovered.
    pub(super) fn runaway(&self) -> Option<Rc<Self>> {
        let runaway = self.runaway.borrow().upgrade()?;
        (!runaway.is_disposed() && runaway.error().is_some()).then_some(runaway)
    }

    /// The runtime, if this composition can still take orders.
    pub(super) fn usable(&self) -> Result<Rc<Runtime>, Error> {
        if let Some(poison) = self.poison() {
            return Err(poison);
        }
        self.runtime.upgrade().filter(|_| !self.is_disposed()).ok_or_else(|| {
            Error::misuse(
                "this composition was disposed together with its recomposer or its parent",
            )
        })
    }

    pub(super) fn set_content<A: 'static>(
        self: &Rc<Self>,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) {
        let content = Content { content, parent: self.parent.clone(), tree: PhantomData };
        let mut content: Option<BoxedBody> = Some(Erased::new(content));
        self.wish(|wishes| {
            mem::swap(&mut wishes.content, &mut content);
            wishes.run = true;
        });
    }

    pub(super) fn deactivate(self: &Rc<Self>) {
        self.wish(|wishes| (wishes.reset, wishes.run) = (true, false));
    }

    pub(super) fn retry(self: &Rc<Self>) {
        self.wish(|wishes| wishes.retry = true);
    }

    pub(super) fn dispose(self: &Rc<Self>) {
        if !self.disposed.replace(true) {
            self.queued.set(false);
            self.enqueue();
        }
    }

    pub(super) fn wish(self: &Rc<Self>, wish: impl FnOnce(&mut Wishes)) {
        wish(&mut self.wishes.borrow_mut());
        self.enqueue();
    }

    fn enqueue(self: &Rc<Self>) {
        if let Some(runtime) = self.runtime.upgrade()
            && !self.queued.replace(true)
        {
            runtime.requests.push(Request::Wishes(self.clone()));
            if self.is_disposed() || !self.is_manual() {
                runtime.requests.parent.wake();
            }
        }
    }

    /// Asks again for wishes that had to wait for the end of a round.
    #[inline]
    pub(super) fn requeue(self: &Rc<Self>) {
        if self.queued.replace(false) {
            self.enqueue();
        }
    }
}

/// Any of the runtime's lists may be the last to hold a ticket, and with it content that never ran
/// and the locals of a parent that is gone. Their destructors must not unwind into the runtime.
impl Drop for Ticket {
    fn drop(&mut self) {
        let held = (self.wishes.take(), self.parent.take());
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| drop(held)))
            && let Some(runtime) = self.runtime.upgrade()
        {
            let report = Request::Report(Error::from_panic(payload));
            runtime.requests.push(report);
            runtime.requests.parent.wake();
        }
    }
}
