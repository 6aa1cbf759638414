//! Naming a state, for observers and errors.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

/// A place in the user's source.
pub(super) type Place = &'static Location<'static>;

/// The identity of a state, collection or derived value. It is unique among those that are alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(usize);

impl StateId {
    #[inline]
    pub(super) fn of<T: ?Sized>(shared: &Arc<T>) -> Self {
        Self(Arc::as_ptr(shared).addr())
    }
}

/// Which state an observer or an error is talking about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StateInfo {
    /// Equal to the `id()` of the state's handles.
    pub id: StateId,
    /// The type of its value.
    pub type_name: &'static str,
    /// Where it was made.
    pub made_at: &'static Location<'static>,
}

impl fmt::Display for StateInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the `{}` made at {}", self.type_name, self.made_at)
    }
}

/// Makes a handle cloneable and comparable by its `id()`, whatever its type parameters are.
macro_rules! impl_handle {
    ($handle:ident<$($param:ident),+> { $field:ident $(, $marker:ident)? }) => {
        impl<$($param),+> Clone for $handle<$($param),+> {
            #[inline]
            fn clone(&self) -> Self {
                Self { $field: self.$field.clone() $(, $marker: self.$marker)? }
            }
        }

        impl<$($param),+> PartialEq for $handle<$($param),+> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.id() == other.id()
            }
        }

        impl<$($param),+> Eq for $handle<$($param),+> {}

        impl<$($param),+> std::hash::Hash for $handle<$($param),+> {
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                self.id().hash(hasher);
            }
        }

        // A write either happens whole or not at all, so a panic leaves nothing half done.
        impl<$($param),+> std::panic::UnwindSafe for $handle<$($param),+> {}
        impl<$($param),+> std::panic::RefUnwindSafe for $handle<$($param),+> {}
    };
}
pub(super) use impl_handle;
