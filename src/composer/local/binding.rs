//! What a provider binds a local to.

use std::any::{Any, TypeId};
use std::rc::Rc;

use super::Locals;
use crate::composer::env::Binding;
use crate::composer::params::Staged;
use crate::composer::params::latest::LatestCell;

pub(super) enum Source<T> {
    Value(T),
    Computed {
        compute: Rc<dyn Fn(&Locals) -> T>,
        /// The closure's type, if that tells all there is to know about it.
        pure: Option<TypeId>,
    },
}

impl<T: PartialEq> PartialEq for Source<T> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(ours), Self::Value(theirs)) => ours == theirs,
            (
                Self::Computed { pure: Some(ours), .. },
                Self::Computed { pure: Some(theirs), .. },
            ) => ours == theirs,
            _ => false,
        }
    }
}

pub(super) enum Provided<T> {
    /// Replaced by another binding when the value changes.
    Static(Source<T>),
    Dynamic(LatestCell<Source<T>>),
}

impl<T: PartialEq + 'static> Provided<T> {
    pub(super) fn of(binding: &dyn Binding) -> Option<&Self> {
        (binding as &dyn Any).downcast_ref()
    }
}

impl<T: PartialEq + 'static> Binding for Provided<T> {
    fn is_equivalent(&self, other: &dyn Binding) -> bool {
        matches!((self, Self::of(other)), (Self::Static(ours), Some(Self::Static(theirs))) if ours == theirs)
    }
}

impl<T> Staged for Provided<T> {
    fn commit(&self) {
        if let Self::Dynamic(cell) = self {
            cell.commit();
        }
    }
}
