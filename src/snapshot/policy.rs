//! When a write counts as a change, and how concurrent writes combine.

use std::any::type_name;
use std::rc::Rc;
use std::sync::Arc;

use super::store::ChangedKeys;
use super::value::Value;

/// Decides when two values of a state are the same, and how concurrent writes to it merge.
///
/// ```
/// use reprise::{MutableSnapshot, Policy, State};
///
/// struct Counter;
///
/// impl Policy<i32> for Counter {
///     fn equivalent(a: &i32, b: &i32) -> bool {
///         a == b
///     }
///     fn merge(base: &i32, current: &i32, incoming: &i32) -> Option<i32> {
///         Some(current + (incoming - base))
///     }
/// }
///
/// let clicks = State::with_policy::<Counter>(0);
/// let draft = MutableSnapshot::take();
/// draft.enter(|| clicks.update(|n| *n += 1));
/// clicks.update(|n| *n += 1);
/// draft.apply()?;
/// assert_eq!(clicks.get(), 2);
/// # Ok::<(), reprise::ApplyError>(())
/// ```
pub trait Policy<T>: 'static {
    /// Whether replacing `a` with `b` is no change.
    fn equivalent(a: &T, b: &T) -> bool;

    /// Combines a snapshot's `incoming` value with the `current` one, both of which started from
    /// `base`. `None`, the default, makes the apply fail with a conflict.
    fn merge(base: &T, current: &T, incoming: &T) -> Option<T> {
        let _ = (base, current, incoming);
        None
    }
}

/// The default [`Policy`]: values are the same when `==` says so.
#[derive(Clone, Copy, Debug)]
pub struct StructuralEquality;

impl<T: PartialEq> Policy<T> for StructuralEquality {
    #[inline]
    fn equivalent(a: &T, b: &T) -> bool {
        a == b
    }
}

/// A [`Policy`] for `Arc` and `Rc`: values are the same when they point to one allocation.
#[derive(Clone, Copy, Debug)]
pub struct PointerIdentity;

impl<T: ?Sized> Policy<Arc<T>> for PointerIdentity {
    fn equivalent(a: &Arc<T>, b: &Arc<T>) -> bool {
        Arc::ptr_eq(a, b)
    }
}

impl<T: ?Sized> Policy<Rc<T>> for PointerIdentity {
    fn equivalent(a: &Rc<T>, b: &Rc<T>) -> bool {
        Rc::ptr_eq(a, b)
    }
}

/// A [`Policy`] for any type: every write is a change.
#[derive(Clone, Copy, Debug)]
pub struct NeverEqual;

impl<T> Policy<T> for NeverEqual {
    fn equivalent(_: &T, _: &T) -> bool {
        false
    }
}

/// A policy and a type, over erased values.
pub(crate) struct Rules {
    pub(super) kind: Kind,
    pub(super) type_name: fn() -> &'static str,
    pub(super) equivalent: fn(&Value, &Value) -> bool,
    pub(super) merge: fn(&Value, &Value, &Value) -> Option<Value>,
}

/// What sets a cell apart from a plain state.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Plain,
    /// Has no history: every view sees its latest change.
    Trigger,
    /// Has key cells, and this says which of them a write changes.
    Map(fn(&Value, &Value) -> ChangedKeys),
    /// Stands for one key of a map, and has no history of its own.
    Key,
    /// Its values stay on one thread, and this says whether that is the current one.
    Confined(fn(&Value) -> bool),
}

impl Rules {
    pub(super) const fn new<T: Send + Sync + 'static, P: Policy<T>>(kind: Kind) -> Self {
        Self {
            kind,
            type_name: type_name::<T>,
            equivalent: |a, b| a.with(|a| b.with(|b| P::equivalent(a, b))),
            merge: |base, current, incoming| {
                base.with(|a| current.with(|b| incoming.with(|c| P::merge(a, b, c))))
                    .map(Value::new)
            },
        }
    }

    /// Whether the current thread can compare `value`, or calculate another like it.
    pub(super) fn is_at_home(&self, value: &Value) -> bool {
        !matches!(self.kind, Kind::Confined(is_at_home) if !is_at_home(value))
    }

    pub(super) fn plain<T: Send + Sync + 'static, P: Policy<T>>() -> &'static Self {
        const { &Self::new::<T, P>(Kind::Plain) }
    }
}
