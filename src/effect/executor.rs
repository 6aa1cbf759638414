//! Keeps the tasks of one recomposer, and polls those that are awake.
//!
//! `async-task` supplies each task's waker, which queues it once however often it is woken. What it
//! runs is an empty stand-in, and the real future stays here: `async-task` would drop a cancelled
//! future later, possibly on a waker's thread, and would abort if its destructor panicked.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::future::pending;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::{fmt, mem};

use crossbeam_channel::{Receiver, Sender};
use slab::Slab;

use super::bell::Bell;
use crate::capacity;
use crate::composer::{Error, Reporter};

pub(super) type Work = Pin<Box<dyn Future<Output = Result<(), Error>>>>;

/// A task's claim to be polled.
pub(super) type Turn = async_task::Runnable<Tag>;

/// The unfinished tasks of one task scope, oldest first.
pub(super) type Members = Rc<RefCell<BTreeSet<TaskId>>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TaskId {
    serial: u64,
    key: usize,
}

/// What a waker on any thread knows of its task.
pub(super) struct Tag {
    id: TaskId,
    is_over: AtomicBool,
}

struct Entry {
    /// `None` while it is being polled.
    work: Option<Work>,
    stand_in: async_task::Task<(), Tag>,
    /// The round in which it was spawned or last polled.
    round: u64,
    reporter: Reporter,
    scope: Option<Members>,
}

pub(super) struct Executor {
    entries: RefCell<Slab<Entry>>,
    awake: Receiver<Turn>,
    wake: Sender<Turn>,
    round: Cell<u64>,
    next_serial: Cell<u64>,
    /// The most entries since the last attempt to shrink.
    peak: Cell<usize>,
    bell: Bell,
}

impl Executor {
    pub(super) fn new(bell: &Bell) -> Rc<Self> {
        let (wake, awake) = crossbeam_channel::unbounded();
        Rc::new(Self {
            entries: RefCell::default(),
            awake,
            wake,
            round: Cell::new(0),
            next_serial: Cell::new(0),
            peak: Cell::new(0),
            bell: bell.clone(),
        })
    }

    /// Adds a task, which starts once its turn is scheduled.
    pub(super) fn add(
        self: &Rc<Self>,
        work: Work,
        reporter: Reporter,
        scope: Option<Members>,
    ) -> (Task, Turn) {
        let mut entries = self.entries.borrow_mut();
        let id = TaskId {
            serial: self.next_serial.replace(self.next_serial.get() + 1),
            key: entries.vacant_key(),
        };
        let (wake, bell) = (self.wake.clone(), self.bell.clone());
        let schedule = move |turn: Turn| {
            if !turn.metadata().is_over.load(Relaxed) && wake.send(turn).is_ok() {
                bell.ring();
            }
        };
        let is_over = AtomicBool::new(false);
        let (turn, stand_in) =
            async_task::Builder::new().metadata(Tag { id, is_over }).spawn(|_| pending(), schedule);
        if let Some(scope) = &scope {
            scope.borrow_mut().insert(id);
        }
        entries.insert(Entry {
            work: Some(work),
            stand_in,
            round: self.round.get(),
            reporter,
            scope,
        });
        self.peak.set(self.peak.get().max(entries.len()));
        (Task(Some((Rc::downgrade(self), id))), turn)
    }

    #[inline]
    pub(super) fn has_awake(&self) -> bool {
        !self.awake.is_empty()
    }

    /// Polls the tasks that are awake, and those that they wake. None is polled twice, and none
    /// that is spawned meanwhile, so it comes to an end.
    pub(super) fn run_round(&self) {
        let round = self.round.get() + 1;
        self.round.set(round);
        let mut next_round = Vec::new();
        for turn in self.awake.try_iter() {
            let id = turn.metadata().id;
            match self.with_entry(id, |entry| mem::replace(&mut entry.round, round)) {
                Some(last) if last == round => next_round.push(turn),
                Some(_) => self.poll(id, turn),
                None => {}
            }
        }
        next_round.into_iter().for_each(Turn::schedule);
    }

    fn poll(&self, id: TaskId, turn: Turn) {
        let taken = self.with_entry(id, |entry| (entry.work.take(), entry.reporter.clone()));
        let Some((Some(mut work), reporter)) = taken else {
            return;
        };
        let _span = crate::trace::task();
        let waker = turn.waker();
        // From here on, a wake-up queues the task again.
        turn.run();
        let context = &mut Context::from_waker(&waker);
        let outcome = match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context))) {
            Ok(Poll::Ready(outcome)) => outcome,
            Err(payload) => Err(Error::from_panic(payload)),
            Ok(Poll::Pending) if self.is_alive(id) => {
                self.with_entry(id, |entry| entry.work = Some(work));
                return;
            }
            // It has cancelled itself.
            Ok(Poll::Pending) => Ok(()),
        };
        self.cancel(id);
        let dropped = catch_unwind(AssertUnwindSafe(|| drop(work))).map_err(Error::from_panic);
        for error in [outcome, dropped].into_iter().filter_map(Result::err) {
            reporter.report(error);
        }
    }

    /// Drops the task's future: at once, or when it returns if it is being polled.
    pub(super) fn cancel(&self, id: TaskId) {
        if !self.is_alive(id) {
            return;
        }
        let entry = self.entries.borrow_mut().remove(id.key);
        self.trim();
        entry.stand_in.metadata().is_over.store(true, Relaxed);
        if let Some(scope) = &entry.scope {
            scope.borrow_mut().remove(&id);
        }
    }

    /// Shrinking walks the slab, so it is tried only each time that the count has halved.
    fn trim(&self) {
        let mut entries = self.entries.borrow_mut();
        let count = entries.len();
        if count <= self.peak.get() / 2 {
            self.peak.set(count);
            capacity::trim(&mut entries);
        }
    }

    fn is_alive(&self, id: TaskId) -> bool {
        self.with_entry(id, |_| ()).is_some()
    }

    fn with_entry<R>(&self, id: TaskId, use_it: impl FnOnce(&mut Entry) -> R) -> Option<R> {
        let mut entries = self.entries.borrow_mut();
        let entry = entries.get_mut(id.key)?;
        (entry.stand_in.metadata().id == id).then(|| use_it(entry))
    }
}

/// A task from [`Tasks::spawn`](crate::Tasks::spawn). Dropping this does not cancel it.
#[derive(Clone)]
pub struct Task(Option<(Weak<Executor>, TaskId)>);

impl Task {
    pub(super) const NEVER_STARTED: Self = Self(None);

    /// Drops the task's future at once. A task that cancels itself runs on to its next `await`.
    pub fn cancel(&self) {
        if let Some((executor, id)) = self.locate() {
            executor.cancel(id);
        }
    }

    /// Whether it has returned, panicked or been cancelled.
    pub fn is_finished(&self) -> bool {
        self.locate().is_none_or(|(executor, id)| !executor.is_alive(id))
    }

    fn locate(&self) -> Option<(Rc<Executor>, TaskId)> {
        let (executor, id) = self.0.as_ref()?;
        Some((executor.upgrade()?, *id))
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("is_finished", &self.is_finished()).finish()
    }
}
