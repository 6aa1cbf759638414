//! The handle to one observable value.

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use super::info::{StateId, impl_handle};
use super::policy::{Policy, Rules, StructuralEquality};
use super::store::StateCell;
use super::value::{Ref, Value};
use super::view::{self, Access, Current};

/// An observable value. Whoever reads it is told when it changes, on whichever thread.
///
/// Clones are handles to the same value, and compare by identity. A read never panics and never
/// waits for user code.
///
/// ```
/// use reprise::State;
///
/// let count = State::new(1);
/// let handle = count.clone();
/// std::thread::spawn(move || handle.update(|n| *n += 1)).join().unwrap();
/// assert_eq!(count.get(), 2);
/// ```
pub struct State<T> {
    pub(super) cell: Arc<StateCell>,
    value: PhantomData<fn(T) -> T>,
}

impl_handle!(State<T> { cell, value });

impl<T> State<T> {
    /// The identity that observers and errors know this state by.
    #[inline]
    pub fn id(&self) -> StateId {
        StateId::of(&self.cell)
    }
}

impl<T: Send + Sync + 'static> State<T> {
    /// Makes a state for which writing an equal value is no change.
    #[inline]
    #[track_caller]
    pub fn new(value: T) -> Self
    where
        T: PartialEq,
    {
        Self::with_policy::<StructuralEquality>(value)
    }

    /// Makes a state that compares and merges its values by the [`Policy`] `P`.
    #[inline]
    #[track_caller]
    pub fn with_policy<P: Policy<T>>(value: T) -> Self {
        Self::with_rules(value, Rules::plain::<T, P>())
    }

    #[inline]
    #[track_caller]
    pub(super) fn with_rules(value: T, rules: &'static Rules) -> Self {
        let cell = StateCell::new(Value::new(value), rules, Location::caller());
        Self { cell, value: PhantomData }
    }

    /// Returns a clone of the value, and subscribes whoever is reading.
    #[inline]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        T::clone(&self.read())
    }

    /// Borrows the value, and subscribes whoever is reading.
    #[inline]
    pub fn read(&self) -> Ref<T> {
        view::read(&self.cell, Access::Tracked)
    }

    /// Borrows the value, and subscribes nobody.
    #[inline]
    pub fn peek(&self) -> Ref<T> {
        view::read(&self.cell, Access::Peek)
    }

    /// Replaces the value, unless the new one is equivalent.
    ///
    /// # Panics
    /// In a read-only snapshot, a derived value's calculation, or an `update`, comparison or merge.
    #[inline]
    #[track_caller]
    pub fn set(&self, value: T) {
        view::set(&self.cell, Value::new(value));
    }

    /// Edits a clone of the value and writes it back, atomically: no other thread's write comes
    /// between. It subscribes nobody. If `edit` panics, the state keeps its value.
    ///
    /// # Panics
    /// Where [`set`](Self::set) does, so also if `edit` writes any state.
    #[inline]
    #[track_caller]
    pub fn update<R>(&self, edit: impl FnOnce(&mut T) -> R) -> R
    where
        T: Clone,
    {
        self.replace_with(|old| {
            let mut value = old.clone();
            let result = edit(&mut value);
            (value, result)
        })
    }

    /// Atomically writes the value that `next` makes from the current one.
    #[inline]
    #[track_caller]
    pub(super) fn replace_with<R>(&self, next: impl FnOnce(&T) -> (T, R)) -> R {
        let mut result = None;
        view::modify(&self.cell, Access::Update, |old| {
            let (value, output) = old.with(next);
            result = Some(output);
            Value::new(value)
        });
        result.expect("a write runs its closure or panics")
    }

    /// The value in the current view, with no trace in any observer or transaction.
    pub(super) fn inspect(&self) -> Ref<T> {
        Current::get().version(&self.cell).value.into_ref()
    }
}

impl<T: Default + PartialEq + Send + Sync + 'static> Default for State<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: fmt::Debug + Send + Sync + 'static> fmt::Debug for State<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("State").field(&self.inspect()).finish()
    }
}
