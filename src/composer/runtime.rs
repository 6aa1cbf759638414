//! The steps that a recomposer, or a host between frames, takes the compositions through.

use std::any::Any;
use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use super::core::Core;
use super::error::{Error, ErrorKind};
use super::pass::{Composing, ShouldPause};
use super::target::{InHand, Target};
use super::ticket::{Mount, Requests, Ticket};
use super::tools::Monitor;
use super::unit::UnitId;
use super::warning::Warning;
use crate::applier::Applier;
use crate::snapshot::Subscriber;

/// What schedules the compositions of a runtime.
pub(crate) trait Parent: Any {
    /// A frame is needed.
    fn wake(&self);

    /// Services for the layers that stand on the composer.
    fn services(&self) -> &dyn Any;
}

pub(crate) struct Runtime {
    pub(super) core: RefCell<Core>,
    pub(super) requests: Rc<Requests>,
    /// The tree that the host lends.
    pub(super) target: Rc<Target>,
    pub(crate) subscriber: Subscriber,
    /// Whether the host is running under the snapshot of the last frame.
    pub(super) presenting: Cell<bool>,
}

/// What the host runs under a frame's snapshot. It is told whether the tree changed.
pub(crate) type Present<'a> = Option<&'a mut dyn FnMut(&mut dyn Any, bool)>;

/// What the compositions are waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Demand {
    Nothing,
    /// What a pass invalidated behind itself, or left when it paused.
    FollowUp,
    Change,
}

impl Runtime {
    pub(crate) fn new<A: Applier>(parent: Rc<dyn Parent>) -> Rc<Self> {
        let (subscriber, requests) = (Subscriber::new(), Rc::new(Requests::new(parent)));
        Rc::new_cyclic(|runtime| Self {
            core: RefCell::new(Core::new(runtime.clone(), subscriber.clone(), requests.clone())),
            requests,
            target: Target::new::<A>(None),
            subscriber,
            presenting: Cell::new(false),
        })
    }

    #[inline]
    pub(crate) fn demand(&self) -> Demand {
        let Ok(core) = self.core.try_borrow() else {
            return Demand::Change;
        };
        if core.is_paused() {
            Demand::FollowUp
        } else if self.subscriber.has_notices()
            || self.subscriber.has_own_writes()
            || !(core.ready.is_empty() && self.requests.is_empty() && core.doomed.is_empty())
            || !(core.errors.is_empty() && core.awaiting_layout.is_empty())
        {
            Demand::Change
        } else if core.postponed.is_empty() {
            Demand::Nothing
        } else {
            Demand::FollowUp
        }
    }

    /// Whether a frame has run out of budget, and the next one goes on with its work.
    pub(crate) fn is_paused(&self) -> bool {
        self.core.try_borrow().is_ok_and(|core| core.is_paused())
    }

    /// Pins a snapshot, composes, commits and runs the effects. Then, unless it paused, it calls
    /// `present` under that snapshot. Returns whether the host has to lay out again.
    #[inline]
    pub(crate) fn frame(
        &self,
        tree: &mut dyn Any,
        should_pause: ShouldPause<'_, '_>,
        present: Present<'_>,
    ) -> Result<bool, Error> {
        if present.is_none() && self.demand() == Demand::Nothing {
            crate::snapshot::drop_returned();
            return Ok(false);
        }
        let mut core = self.borrow_core_to_compose()?;
        let mut round = core.frame.take().unwrap_or_default();
        if round.pin.is_none() {
            round.is_frame = true;
            core.take_invalidations(Some(round.pin.insert(self.subscriber.pin())));
        }
        if let Some(newest) = round.newest {
            core.take_requests();
            if core.units_made > newest {
                round.late.push(newest + 1..core.units_made + 1);
            }
        }
        if !core.advance(&mut round, should_pause) {
            core.take_requests();
            round.newest = Some(core.units_made);
            core.frame = Some(round);
            return core.take_errors(0).map(|()| false);
        }
        if round.newest.take().is_some() {
            round.late.clear();
            core.unblock(false);
        }
        let pin = round.pin.take().filter(|_| present.is_some());
        core.close_round(&round);
        core.select(&mut round.units, &self.target);
        let mut changed =
            self.commit(core, &mut round.units, Some(InHand { target: &self.target, tree }));
        changed |= self.request_layout();
        if let (Some(present), Some(pin)) = (present, pin) {
            let _snapshot = pin.enter();
            let _presenting = Presenting::begin(&self.presenting);
            present(tree, changed);
        }
        let mut core = self.core.borrow_mut();
        core.frame = Some(round);
        core.take_errors(0).map(|()| changed)
    }

    /// Commits `batch`, and then the disposal of any composition that its effects let go of.
    #[inline]
    pub(super) fn commit<'a>(
        &'a self,
        mut core: RefMut<'a, Core>,
        batch: &mut Vec<UnitId>,
        mut in_hand: Option<InHand<'_>>,
    ) -> bool {
        let held = in_hand.as_ref().map(|in_hand| in_hand.target);
        let is_reachable = |target: &Rc<Target>| {
            held.is_none_or(|held| Rc::ptr_eq(held, target))
                || target.owned.as_ref().is_some_and(|tree| tree.try_borrow_mut().is_ok())
        };
        let mut changed = false;
        core.select_doomed(batch, is_reachable);
        while !batch.is_empty() {
            let edited;
            (core, edited) = self.commit_batch(core, batch, in_hand.as_mut().map(InHand::reborrow));
            changed |= edited;
            core.take_requests();
            core.select_doomed(batch, is_reachable);
        }
        changed
    }

    /// Commits `batch`, and lets go of the core while its effects run.
    #[inline]
    pub(super) fn commit_batch<'a>(
        &'a self,
        mut core: RefMut<'a, Core>,
        batch: &mut Vec<UnitId>,
        in_hand: Option<InHand<'_>>,
    ) -> (RefMut<'a, Core>, bool) {
        let _span = crate::trace::commit(batch.len());
        let _composing = Composing::set(false);
        let mut aftermath = core.builder.spare_aftermath.take().unwrap_or_default();
        let changed = core.commit(batch, in_hand, &mut aftermath);
        drop(core);
        aftermath.run(&self.core);
        let mut core = self.core.borrow_mut();
        core.builder.spare_aftermath = Some(aftermath);
        (core, changed)
    }

    /// Tells the layouts whose subcomposed items are out of date. Returns whether there are any.
    #[inline]
    pub(super) fn request_layout(&self) -> bool {
        let mut core = self.core.borrow_mut();
        let mut any = false;
        while let Some(ticket) = core.awaiting_layout.pop() {
            if let Mount::Item(layout) = &ticket.mount
                && ticket.unit().is_some_and(|id| core.units[id.index()].ready)
            {
                layout.notify();
                any = true;
            }
        }
        any
    }

    /// Disposes a composition at once.
    pub(super) fn dispose(&self, ticket: &Rc<Ticket>, tree: &mut dyn Any) -> Result<(), Error> {
        ticket.dispose();
        let mut core = self.borrow_core()?;
        let earlier_errors = core.errors.len();
        core.take_requests();
        self.commit(core, &mut Vec::new(), Some(InHand { target: &ticket.target, tree }));
        self.core.borrow_mut().take_errors(earlier_errors)
    }

    /// Runs every cleanup, and leaves the nodes to their owner.
    pub(crate) fn shut_down(&self) {
        // A cleanup may start another composition.
        let mut seen = 0;
        while let Ok(mut core) = self.core.try_borrow_mut() {
            core.take_requests();
            if std::mem::replace(&mut seen, core.units_made) == core.units_made {
                break;
            }
            let tickets: Vec<_> = core.units.iter().map(|(_, unit)| unit.ticket.clone()).collect();
            tickets.iter().for_each(|ticket| ticket.mark_disposed());
            core.doomed.extend(tickets);
            self.commit(core, &mut Vec::new(), None);
        }
    }

    /// Wakes the failed scopes of every composition.
    pub(crate) fn retry_all(&self) {
        if let Ok(core) = self.core.try_borrow() {
            for (_, unit) in core.units.iter().filter(|(_, unit)| !unit.failed.is_empty()) {
                unit.ticket.wish(|wishes| wishes.retry = true);
            }
        }
    }

    pub(crate) fn take_warnings(&self) -> Vec<Warning> {
        self.core.try_borrow_mut().map(|mut core| core.warnings.take()).unwrap_or_default()
    }

    pub(crate) fn set_monitor(&self, monitor: Option<Rc<dyn Monitor>>) {
        self.core.borrow_mut().tools.monitor = monitor;
    }

    /// Guards tell a panic from a return by `thread::panicking`. On a thread that is unwinding
    /// already they could not, and a panic would discard the state that it had not yet visited.
    #[inline]
    pub(super) fn borrow_core_to_compose(&self) -> Result<RefMut<'_, Core>, Error> {
        if std::thread::panicking() {
            return Err(Error::misuse(
                "nothing can be composed while the thread unwinds from a panic. In a destructor, \
                 call `dispose` or drop the recomposer",
            ));
        }
        self.borrow_core()
    }

    #[inline]
    pub(super) fn borrow_core(&self) -> Result<RefMut<'_, Core>, Error> {
        self.core.try_borrow_mut().map_err(|_| {
            Error::new(
                ErrorKind::Misuse,
                "the recomposer is in the middle of a pass or a commit, and cannot start another. \
                 Make this call from an effect, from layout or between frames",
            )
        })
    }
}

impl Core {
    #[inline]
    fn is_paused(&self) -> bool {
        self.frame.as_ref().is_some_and(|round| round.pin.is_some())
    }

    /// The errors after the first `earlier`, as one.
    #[inline]
    pub(super) fn take_errors(&mut self, earlier: usize) -> Result<(), Error> {
        if self.errors.len() <= earlier {
            return Ok(());
        }
        Error::join(self.errors.drain(earlier..)).map_or(Ok(()), Err)
    }

    /// The tree of the composition that is being composed, unless it is the lent one.
    pub(crate) fn owned_tree(&self) -> Option<&Rc<RefCell<dyn Any>>> {
        let ticket = &self.units[self.pass.unit.index()].ticket;
        ticket.target.owned.as_ref()
    }

    /// The services of the recomposer.
    pub(crate) fn services(&self) -> &dyn Any {
        self.requests.parent.services()
    }
}

struct Presenting<'a>(&'a Cell<bool>);

impl<'a> Presenting<'a> {
    fn begin(flag: &'a Cell<bool>) -> Self {
        flag.set(true);
        Self(flag)
    }
}

impl Drop for Presenting<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}
