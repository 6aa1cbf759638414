//! The handle to a derived value.

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use super::DerivedNode;
use crate::snapshot::info::{StateId, impl_handle};
use crate::snapshot::policy::{Policy, Rules, StructuralEquality};
use crate::snapshot::value::{Ref, Value};

/// A value calculated from state. Its readers run again only when the result differs.
///
/// It is calculated when it is read, and cached until something that it read changes. Each
/// snapshot gets the result for its own inputs.
///
/// ```
/// use reprise::{Derived, State};
///
/// let scroll = State::new(0);
/// let past_top = Derived::new({
///     let scroll = scroll.clone();
///     move || scroll.get() > 0
/// });
/// assert!(!past_top.get());
/// scroll.set(120);
/// assert!(past_top.get());
/// ```
///
/// # Panics
/// A read panics if the calculation writes state, if it depends on itself, or if it needs more
/// than 256 calculations running inside one another. Values that have been calculated before are
/// refreshed one after the other, so a chain that is read as it is built can have any length.
pub struct Derived<T> {
    node: Arc<DerivedNode>,
    value: PhantomData<fn() -> T>,
}

impl_handle!(Derived<T> { node, value });

impl<T> Derived<T> {
    /// The identity that observers know this value by.
    #[inline]
    pub fn id(&self) -> StateId {
        StateId::of(&self.node)
    }
}

impl<T: Send + Sync + 'static> Derived<T> {
    /// Makes a derived value whose results are compared with `==`.
    #[track_caller]
    pub fn new(calculate: impl Fn() -> T + Send + Sync + 'static) -> Self
    where
        T: PartialEq,
    {
        Self::with_policy::<StructuralEquality>(calculate)
    }

    /// Makes a derived value whose results are compared by the [`Policy`] `P`.
    #[track_caller]
    pub fn with_policy<P: Policy<T>>(calculate: impl Fn() -> T + Send + Sync + 'static) -> Self {
        Self::with_rules(calculate, Rules::plain::<T, P>())
    }

    #[track_caller]
    pub(in crate::snapshot) fn with_rules(
        calculate: impl Fn() -> T + Send + Sync + 'static,
        rules: &'static Rules,
    ) -> Self {
        let calculation = Box::new(move || Value::new(calculate()));
        Self { node: DerivedNode::new(calculation, rules, Location::caller()), value: PhantomData }
    }

    /// Returns a clone of the result, and subscribes whoever is reading.
    #[inline]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        T::clone(&self.read())
    }

    /// Borrows the result, and subscribes whoever is reading.
    #[inline]
    pub fn read(&self) -> Ref<T> {
        self.node.read().into_ref()
    }

    /// Borrows the result, and subscribes nobody.
    pub fn peek(&self) -> Ref<T> {
        self.node.peek().result.value.into_ref()
    }

    /// The last result, in whichever snapshot, without calculating anything.
    pub(in crate::snapshot) fn cached(&self) -> Option<Ref<T>> {
        self.node.cached().map(|evaluation| evaluation.last_value().into_ref())
    }
}

impl<T: fmt::Debug + Send + Sync + 'static> fmt::Debug for Derived<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Derived").field("cached", &self.cached()).finish()
    }
}
