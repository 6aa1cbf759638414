//! The queue in which tickets wait for the runtime, and how it grants their wishes.

use std::any::Any;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::{Ticket, Wishes};
use crate::composer::child::Turn;
use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::info::Info;
use crate::composer::layout::{Entry, Slot};
use crate::composer::params::Staged;
use crate::composer::reuse::Reset;
use crate::composer::runtime::Parent;
use crate::composer::scope::{Flags, Role, Scope};
use crate::composer::tools::Why;
use crate::composer::unit::{Changes, Phase, Unit, UnitId};
use crate::erased::Erased;
use crate::snapshot::Trigger;

static CONTENT: Info = Info::built_in("content");

/// The tickets with wishes.
pub(in crate::composer) struct Requests {
    queue: RefCell<Vec<Request>>,
    pub(in crate::composer) parent: Rc<dyn Parent>,
    /// The children that were started lately, the next to be composed last. Some have been since.
    newcomers: RefCell<Vec<Weak<Ticket>>>,
    /// Read by the scopes from which a layout has hidden a pending value.
    pub(in crate::composer) laggards: Rc<Trigger>,
}

pub(super) enum Request {
    Wishes(Rc<Ticket>),
    Report(Error),
    /// What was hidden from the laggards is committed.
    CatchUp,
}

impl Requests {
    pub(in crate::composer) fn new(parent: Rc<dyn Parent>) -> Self {
        Self {
            queue: RefCell::default(),
            parent,
            newcomers: RefCell::default(),
            laggards: Rc::default(),
        }
    }

    #[inline]
    pub(in crate::composer) fn is_empty(&self) -> bool {
        self.queue.borrow().is_empty()
    }

    pub(super) fn push(&self, request: Request) {
        self.queue.borrow_mut().push(request);
    }
}

/// Staged behind the values that a layout may have hidden.
impl Staged for Requests {
    fn commit(&self) {
        self.push(Request::CatchUp);
    }
}

impl Core {
    /// Takes up the wishes of handles. No scope is running.
    #[inline]
    pub(in crate::composer) fn take_requests(&mut self) {
        while !self.requests.is_empty() {
            self.take_queued_requests();
        }
    }

    #[inline(never)]
    fn take_queued_requests(&mut self) {
        let mut requests = self.requests.queue.take();
        self.note_newcomers(&requests);
        for request in requests.drain(..) {
            match request {
                Request::Wishes(ticket) => self.take_request(ticket),
                Request::Report(error) => self.errors.push(error),
                Request::CatchUp => self.invalidate_laggards(),
            }
        }
        if self.requests.is_empty() {
            crate::capacity::recycle(&mut requests);
            self.requests.queue.replace(requests);
        }
    }

    fn note_newcomers(&self, requests: &[Request]) {
        let mut newcomers = self.requests.newcomers.borrow_mut();
        if self.ready.is_empty() {
            crate::capacity::recycle(&mut newcomers);
        }
        for request in requests.iter().rev() {
            if let Request::Wishes(ticket) = request
                && ticket.unit().is_none()
                && ticket.depth() > 1
                && !ticket.is_manual()
            {
                newcomers.push(Rc::downgrade(ticket));
            }
        }
    }

    /// The composition to compose when `oldest` has its turn. New children go depth first: level by
    /// level, a recursion that branches would run out of memory before it reached its limit.
    #[inline]
    pub(in crate::composer) fn depth_first(&self, oldest: UnitId) -> UnitId {
        self.is_new(oldest).then(|| self.next_newcomer()).flatten().unwrap_or(oldest)
    }

    #[inline(never)]
    fn next_newcomer(&self) -> Option<UnitId> {
        std::iter::from_fn(|| self.requests.newcomers.borrow_mut().pop())
            .filter_map(|ticket| ticket.upgrade().filter(|ticket| !ticket.is_disposed())?.unit())
            .find(|&id| {
                self.units[id.index()].ready && self.is_new(id) && self.turn_of(id) == Turn::Now
            })
    }

    /// A commit comes after its frame's snapshot, so the layout of that frame would not hear of it.
    /// A write under a snapshot of the runtime's own reaches its readers at once.
    #[cold]
    fn invalidate_laggards(&mut self) {
        let pin = self.subscriber.pin();
        let _snapshot = pin.enter();
        self.requests.laggards.notify();
        self.take_own_writes();
    }

    fn take_request(&mut self, ticket: Rc<Ticket>) {
        if ticket.is_disposed() {
            return self.doomed.push(ticket);
        }
        let id = ticket.unit().unwrap_or_else(|| self.add_unit(&ticket));
        let unit = &self.units[id.index()];
        if unit.phase == Phase::Composing {
            return;
        }
        let root = unit.root;
        ticket.queued.set(false);
        let Wishes { content, reset, run, retry } = ticket.wishes.take();
        self.pass.unit = id;
        if reset {
            self.reset_scope(root, if run { Reset::ToReuse } else { Reset::ToDeactivate });
            self.schedule(id);
        }
        if let Some(former) = content.and_then(|content| self.table[root].body.replace(content)) {
            // Dropped with the rest of what has left, where a panic is caught.
            let value: Erased<dyn Any, _> = Erased::new(former);
            self.changes()
                .discard(Entry::Slot(Slot::Value { site: ticket.site, value: Some(value) }));
        }
        if run {
            self.force(root, Why::Content);
        }
        if retry {
            self.retry(id);
        }
    }

    /// Wakes the failed scopes of a composition.
    fn retry(&mut self, id: UnitId) {
        for anchor in self.units[id.index()].failed.clone() {
            if let Some(scope) =
                self.live_scope(anchor).filter(|&scope| self.table[scope].is(Flags::FAILED))
            {
                self.force(scope, Why::Retry);
            }
        }
    }

    fn add_unit(&mut self, ticket: &Rc<Ticket>) -> UnitId {
        let vacancy = self.units.vacant_entry();
        let id = UnitId(vacancy.key() as u32);
        let mut scope = Scope::new(&CONTENT, self.env.clone(), None, Role::Root);
        (scope.unit, scope.element) = (id, Some(self.outline.add_fragment()));
        let root = self.table.create(0, scope);
        self.units_made += 1;
        vacancy.insert(Unit {
            ticket: ticket.clone(),
            serial: self.units_made,
            root,
            mount: None,
            changes: Changes { touched: vec![self.table.anchor_of(root)], ..Changes::default() },
            phase: Phase::Idle,
            ready: false,
            stopped: false,
            committing: false,
            paused_at: None,
            round: None,
            postponed: Vec::new(),
            failed: Vec::new(),
        });
        ticket.unit.set(Some(id));
        id
    }
}
