//! Keeps values on their own thread, while the snapshot system handles tickets for them.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::mem;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use slab::Slab;

use crate::snapshot::policy::{Kind, Policy, Rules};
use crate::snapshot::sync::{AtomicBool, ShortLock, thread_local};

/// One thread's values. Handles hold it too, so it outlasts them even while the thread exits.
pub(super) struct Home {
    slots: RefCell<Slab<Rc<dyn Any>>>,
    returns: Arc<Returns>,
}

/// The slots whose tickets were dropped on other threads.
struct Returns {
    any: AtomicBool,
    slots: ShortLock<Vec<usize>>,
}

/// Owns a value from anywhere, but gives access to it only on its thread.
pub(super) struct Ticket {
    slot: usize,
    returns: Arc<Returns>,
}

thread_local! {
    static HOME: Rc<Home> = Home::new();
}

/// Drops this thread's values that other threads were the last to see.
#[inline]
pub(crate) fn drop_returned() {
    // It fails only while the thread exits, when the values go anyway.
    let _ = HOME.try_with(|home| home.drop_returned());
}

impl Home {
    fn new() -> Rc<Self> {
        let returns = Returns { any: AtomicBool::new(false), slots: ShortLock::new(Vec::new()) };
        Rc::new(Self { slots: RefCell::default(), returns: Arc::new(returns) })
    }

    pub(super) fn current() -> Rc<Self> {
        HOME.try_with(Rc::clone).unwrap_or_else(|_| Self::new())
    }

    pub(super) fn keep<T: 'static>(&self, value: T) -> Ticket {
        let slot = self.slots.borrow_mut().insert(Rc::new(value));
        Ticket { slot, returns: self.returns.clone() }
    }

    pub(super) fn get<T: 'static>(&self, ticket: &Ticket) -> Rc<T> {
        let value = self.slots.borrow()[ticket.slot].clone();
        value.downcast().expect("a ticket is redeemed for the type that it was issued for")
    }

    #[inline]
    pub(super) fn drop_returned(&self) {
        let returns = &self.returns;
        if returns.any.load(Acquire) {
            let slots = {
                let mut slots = returns.slots.lock();
                returns.any.store(false, Release);
                mem::take(&mut *slots)
            };
            drop(slots.into_iter().map(|slot| self.remove(slot)).collect::<Vec<_>>());
        }
    }

    fn remove(&self, slot: usize) -> Rc<dyn Any> {
        self.slots.borrow_mut().remove(slot)
    }
}

/// What a thread-bound handle points to.
pub(super) struct AtHome<H> {
    pub(super) tickets: H,
    pub(super) home: HomeRef,
}

/// Dropped after the tickets, whose values could otherwise keep their home alive in a cycle.
pub(super) struct HomeRef(pub(super) Rc<Home>);

impl Drop for HomeRef {
    fn drop(&mut self) {
        self.0.drop_returned();
    }
}

impl Ticket {
    /// `None` on any other thread.
    fn home(&self) -> Option<Rc<Home>> {
        HOME.try_with(Rc::clone).ok().filter(|home| Arc::ptr_eq(&home.returns, &self.returns))
    }

    pub(super) fn get<T: 'static>(&self) -> Option<Rc<T>> {
        Some(self.home()?.get(self))
    }

    /// The rules for tickets that stand for a `T` under the policy `P`.
    pub(super) fn rules<T: 'static, P: Policy<T>>() -> &'static Rules {
        const {
            &Rules {
                type_name: type_name::<T>,
                ..Rules::new::<Self, ByValue<T, P>>(Kind::Confined(|value| {
                    value.with(|ticket: &Self| ticket.home().is_some())
                }))
            }
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        match self.home() {
            Some(home) => drop(home.remove(self.slot)),
            None => {
                self.returns.slots.lock().push(self.slot);
                self.returns.any.store(true, Release);
            }
        }
    }
}

struct ByValue<T, P>(PhantomData<(T, P)>);

impl<T: 'static, P: Policy<T>> Policy<Ticket> for ByValue<T, P> {
    fn equivalent(a: &Ticket, b: &Ticket) -> bool {
        a.get().zip(b.get()).is_some_and(|(a, b)| P::equivalent(&a, &b))
    }

    fn merge(base: &Ticket, current: &Ticket, incoming: &Ticket) -> Option<Ticket> {
        let merged = P::merge(&*base.get()?, &*current.get()?, &*incoming.get()?)?;
        Some(Home::current().keep(merged))
    }
}
