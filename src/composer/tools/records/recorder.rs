//! The part of an inspector that the composer calls: it times runs, and tells the observers.
//!
//! Nothing here is borrowed while user code runs.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::rc::{Rc, Weak};
use std::time::Duration;

use foldhash::HashMap;

use super::journal::{Body, Journal};
use super::{Arguments, Run};
use crate::composer::{Info, Site};
use crate::slot_table::Anchor;
use crate::snapshot::untracked;

pub(crate) type Observer = Rc<RefCell<dyn FnMut(&Run)>>;

/// The `Weak` keeps the composition's address from being used again.
type OwnObserver = (Weak<dyn Any>, Observer);

pub(crate) struct Recorder {
    journal: RefCell<Journal>,
    clock: Box<dyn Fn() -> Duration>,
    /// Innermost last.
    running: RefCell<Vec<Running>>,
    pub(crate) observer: RefCell<Option<Observer>>,
    /// By the address of the composition.
    own_observers: RefCell<HashMap<usize, OwnObserver>>,
}

struct Running {
    body: Body,
    began: Duration,
    in_callees: Duration,
}

impl Recorder {
    pub(crate) fn new(clock: Box<dyn Fn() -> Duration>) -> Self {
        Self {
            journal: RefCell::default(),
            clock,
            running: RefCell::default(),
            observer: RefCell::default(),
            own_observers: RefCell::default(),
        }
    }

    pub(crate) fn journal(&self) -> RefMut<'_, Journal> {
        self.journal.borrow_mut()
    }

    pub(crate) fn set_own_observer(&self, composition: Weak<dyn Any>, observer: Observer) {
        let mut all = self.own_observers.take();
        if all.len() == all.capacity() {
            all.retain(|_, (composition, _)| composition.strong_count() > 0);
            all.reserve(all.len());
        }
        all.insert(composition.as_ptr().addr(), (composition, observer));
        self.own_observers.replace(all);
    }

    /// `compositions` are the addresses of the scope's own and those around it, innermost first.
    pub(crate) fn begin_run(
        &self,
        scope: Anchor,
        info: &'static Info,
        compositions: impl Iterator<Item = usize>,
    ) {
        let (run, body) = self.journal().begin_run(scope, info);
        if let Some(observer) = self.observer_of(compositions) {
            untracked(|| observer.borrow_mut()(&run));
        }
        self.start_timing(body);
    }

    fn observer_of(&self, mut compositions: impl Iterator<Item = usize>) -> Option<Observer> {
        let own = self.own_observers.borrow();
        // Finding a composition's parent takes time in proportion to its depth.
        let nearest = (!own.is_empty()).then(|| compositions.find_map(|address| own.get(&address)));
        let nearest = nearest.flatten().map(|(_, observer)| observer.clone());
        nearest.or_else(|| self.observer.borrow().clone())
    }

    pub(crate) fn begin_inline_call(
        &self,
        scope: Anchor,
        start: usize,
        site: Site,
        info: &'static Info,
    ) {
        let body = self.journal().begin_inline_call(scope, start, site, info);
        self.start_timing(body);
    }

    pub(crate) fn describe_inline_call(&self, describe: impl FnOnce(&mut Arguments)) {
        let Some(body) = self.running.borrow().last().map(|running| running.body) else {
            return;
        };
        let (began, mut arguments) = (self.now(), Arguments::with_values(body.info));
        describe(&mut arguments);
        self.journal().describe(body, arguments.finish());
        self.leave_out(self.now().saturating_sub(began));
    }

    pub(crate) fn end_run(&self) {
        let Some(running) = self.running.borrow_mut().pop() else {
            return;
        };
        let time = self.now().saturating_sub(running.began);
        self.leave_out(time);
        let own_time = time.saturating_sub(running.in_callees);
        (self.journal()).end_run(running.body, own_time, std::thread::panicking());
    }

    fn start_timing(&self, body: Body) {
        let (began, in_callees) = (self.now(), Duration::ZERO);
        self.running.borrow_mut().push(Running { body, began, in_callees });
    }

    /// Takes `time` off the account of the innermost running body.
    fn leave_out(&self, time: Duration) {
        if let Some(running) = self.running.borrow_mut().last_mut() {
            running.in_callees += time;
        }
    }

    fn now(&self) -> Duration {
        untracked(&self.clock)
    }
}
