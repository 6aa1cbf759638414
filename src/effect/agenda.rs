//! Things that wait for a frame, in the order of their time and then of their arrival.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::task::{Poll, Waker};
use std::time::Duration;

use super::bell::Bell;

/// The time of what is due in any frame.
pub(super) const ANY_FRAME: Duration = Duration::ZERO;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    time: Duration,
    serial: u64,
}

pub(super) struct Agenda<T> {
    items: RefCell<BTreeMap<Key, T>>,
    /// The first item's time, so that a frame with nothing due does not look at the map.
    earliest: Cell<Option<Duration>>,
    next_serial: Cell<u64>,
    bell: Bell,
}

impl<T> Agenda<T> {
    pub(super) fn new(bell: &Bell) -> Self {
        Self {
            items: RefCell::default(),
            earliest: Cell::new(None),
            next_serial: Cell::new(0),
            bell: bell.clone(),
        }
    }

    #[inline]
    pub(super) fn earliest(&self) -> Option<Duration> {
        self.earliest.get()
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.earliest().is_none()
    }

    pub(super) fn add(&self, time: Duration, item: T) -> Key {
        let serial = self.next_serial.replace(self.next_serial.get() + 1);
        let key = Key { time, serial };
        self.items.borrow_mut().insert(key, item);
        if self.earliest().is_none_or(|earliest| time < earliest) {
            self.earliest.set(Some(time));
            self.bell.ring();
        }
        key
    }

    pub(super) fn remove(&self, key: Key) -> Option<T> {
        let mut items = self.items.borrow_mut();
        let item = items.remove(&key);
        self.earliest.set(items.keys().next().map(|key| key.time));
        item
    }

    /// Takes out the items that are due, one by one. Those added meanwhile stay.
    pub(super) fn take_due(&self, now: Duration) -> impl Iterator<Item = T> {
        let first_newcomer = self.next_serial.get();
        std::iter::from_fn(move || {
            let key = *self.items.borrow().keys().next()?;
            (key.time <= now && key.serial < first_newcomer).then(|| self.remove(key))?
        })
    }

    /// Adds an item that stays only as long as the booking does.
    pub(super) fn book(&self, time: Duration, item: T) -> Booking<'_, T> {
        Booking { agenda: self, key: self.add(time, item) }
    }
}

impl Agenda<Waker> {
    /// Ends when a later frame has taken it out, so a loop around it cannot hold up a frame.
    pub(super) async fn wait_until(&self, time: Duration) {
        let mut booking = None;
        poll_fn(|task| {
            let Some(Booking { key, .. }) = booking else {
                booking = Some(self.book(time, task.waker().clone()));
                return Poll::Pending;
            };
            match self.items.borrow_mut().get_mut(&key) {
                Some(waker) => waker.clone_from(task.waker()),
                None => return Poll::Ready(()),
            }
            Poll::Pending
        })
        .await;
    }
}

pub(super) struct Booking<'a, T> {
    agenda: &'a Agenda<T>,
    key: Key,
}

impl<T> Drop for Booking<'_, T> {
    fn drop(&mut self) {
        self.agenda.remove(self.key);
    }
}
