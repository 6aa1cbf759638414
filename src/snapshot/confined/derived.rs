//! The handle to a derived value whose calculation stays on one thread.

use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use super::home::{AtHome, Home, HomeRef, Ticket};
use crate::snapshot::info::{StateId, impl_handle};
use crate::snapshot::{Derived, Policy, StructuralEquality};

/// A [`Derived`] whose calculation or result is not `Send` or `Sync`, for instance because it
/// reads a [`ThreadState`](crate::ThreadState).
///
/// ```
/// use std::rc::Rc;
///
/// use reprise::{ThreadDerived, ThreadState};
///
/// let title = ThreadState::new(Rc::<str>::from("draft"));
/// let length = ThreadDerived::new(move || title.read().len());
/// assert_eq!(length.get(), 5);
/// ```
///
/// # Panics
/// A read panics where that of a [`Derived`] does.
pub struct ThreadDerived<T> {
    shared: Rc<AtHome<Derived<Ticket>>>,
    value: PhantomData<fn() -> T>,
}

impl_handle!(ThreadDerived<T> { shared, value });

impl<T> ThreadDerived<T> {
    /// The identity that observers know this value by.
    pub fn id(&self) -> StateId {
        self.shared.tickets.id()
    }
}

impl<T: 'static> ThreadDerived<T> {
    /// Makes a derived value whose results are compared with `==`.
    #[track_caller]
    pub fn new(calculate: impl Fn() -> T + 'static) -> Self
    where
        T: PartialEq,
    {
        Self::with_policy::<StructuralEquality>(calculate)
    }

    /// Makes a derived value whose results are compared by the [`Policy`] `P`.
    #[track_caller]
    pub fn with_policy<P: Policy<T>>(calculate: impl Fn() -> T + 'static) -> Self {
        let home = HomeRef(Home::current());
        let calculation = home.0.keep::<Box<dyn Fn() -> T>>(Box::new(calculate));
        let calculate = move || {
            let calculate = calculation.get::<Box<dyn Fn() -> T>>();
            let calculate =
                calculate.expect("a `ThreadDerived` cannot be calculated while its thread exits");
            Home::current().keep(calculate())
        };
        let tickets = Derived::with_rules(calculate, Ticket::rules::<T, P>());
        Self { shared: Rc::new(AtHome { tickets, home }), value: PhantomData }
    }

    /// Returns a clone of the result, and subscribes whoever is reading.
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        T::clone(&self.read())
    }

    /// Shares the result, and subscribes whoever is reading.
    pub fn read(&self) -> Rc<T> {
        self.shared.home.0.get(&self.shared.tickets.read())
    }

    /// Shares the result, and subscribes nobody.
    pub fn peek(&self) -> Rc<T> {
        self.shared.home.0.get(&self.shared.tickets.peek())
    }
}

impl<T: fmt::Debug + 'static> fmt::Debug for ThreadDerived<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cached =
            self.shared.tickets.cached().map(|ticket| self.shared.home.0.get::<T>(&ticket));
        f.debug_struct("ThreadDerived").field("cached", &cached).finish()
    }
}
