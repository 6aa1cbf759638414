//! The handle to a state whose values stay on one thread.

use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use super::home::{AtHome, Home, HomeRef, Ticket};
use crate::snapshot::info::{StateId, impl_handle};
use crate::snapshot::{Policy, State, StructuralEquality};

/// A [`State`] for a value that is not `Send` or `Sync`, such as an `Rc` or a DOM handle.
///
/// The handle stays on its thread, and so do the values: one that another thread's snapshot was
/// the last to see is dropped here, at the next frame or write. Applying a write to it on another
/// thread fails with [`ApplyError::WrongThread`](crate::ApplyError::WrongThread).
///
/// ```
/// use std::rc::Rc;
///
/// let title = reprise::ThreadState::new(Rc::<str>::from("draft"));
/// title.set("final".into());
/// assert_eq!(&*title.get(), "final");
/// ```
pub struct ThreadState<T> {
    shared: Rc<AtHome<State<Ticket>>>,
    value: PhantomData<fn(T) -> T>,
}

impl_handle!(ThreadState<T> { shared, value });

impl<T> ThreadState<T> {
    /// The identity that observers and errors know this state by.
    pub fn id(&self) -> StateId {
        self.shared.tickets.id()
    }

    fn home(&self) -> &Home {
        &self.shared.home.0
    }
}

impl<T: 'static> ThreadState<T> {
    /// Makes a state for which writing an equal value is no change.
    #[track_caller]
    pub fn new(value: T) -> Self
    where
        T: PartialEq,
    {
        Self::with_policy::<StructuralEquality>(value)
    }

    /// Makes a state that compares and merges its values by the [`Policy`] `P`.
    #[track_caller]
    pub fn with_policy<P: Policy<T>>(value: T) -> Self {
        let home = HomeRef(Home::current());
        let tickets = State::with_rules(home.0.keep(value), Ticket::rules::<T, P>());
        Self { shared: Rc::new(AtHome { tickets, home }), value: PhantomData }
    }

    /// Returns a clone of the value, and subscribes whoever is reading.
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        T::clone(&self.read())
    }

    /// Shares the value, and subscribes whoever is reading.
    pub fn read(&self) -> Rc<T> {
        self.home().get(&self.shared.tickets.read())
    }

    /// Shares the value, and subscribes nobody.
    pub fn peek(&self) -> Rc<T> {
        self.home().get(&self.shared.tickets.peek())
    }

    /// Replaces the value, as [`State::set`] does.
    ///
    /// # Panics
    /// Where that does.
    #[track_caller]
    pub fn set(&self, value: T) {
        self.shared.tickets.set(self.home().keep(value));
        self.home().drop_returned();
    }

    /// Edits a clone of the value and writes it back, as [`State::update`] does.
    ///
    /// # Panics
    /// Where that does.
    #[track_caller]
    pub fn update<R>(&self, edit: impl FnOnce(&mut T) -> R) -> R
    where
        T: Clone,
    {
        let result = self.shared.tickets.replace_with(|old| {
            let mut value = T::clone(&self.home().get(old));
            let result = edit(&mut value);
            (self.home().keep(value), result)
        });
        self.home().drop_returned();
        result
    }
}

impl<T: Default + PartialEq + 'static> Default for ThreadState<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: fmt::Debug + 'static> fmt::Debug for ThreadState<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.home().get::<T>(&self.shared.tickets.inspect());
        f.debug_tuple("ThreadState").field(&value).finish()
    }
}
