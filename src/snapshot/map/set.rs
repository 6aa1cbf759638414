//! An observable set: a map with no values.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;

use super::{FrozenMap, SetIter, StateMap};
use crate::snapshot::info::{StateId, impl_handle};

/// An observable hash set, with O(log n) edits and O(1) immutable copies.
///
/// It works as a [`StateMap`] does: `contains` subscribes to its value alone, and snapshots that
/// add or remove different values merge.
///
/// ```
/// let selected = reprise::StateSet::new();
/// assert!(selected.insert(7));
/// assert!(selected.contains(&7));
/// ```
///
/// # Panics
/// Edits panic where [`State::update`](crate::State::update) does. The set is unchanged then.
pub struct StateSet<T> {
    map: StateMap<T, ()>,
}

impl_handle!(StateSet<T> { map });

impl<T> StateSet<T> {
    /// The identity that observers and errors know this set by.
    pub fn id(&self) -> StateId {
        self.map.id()
    }
}

impl<T: Hash + Eq + Send + Sync + 'static> StateSet<T> {
    /// Makes an empty set.
    #[track_caller]
    pub fn new() -> Self {
        Self::from_iter([])
    }

    /// Takes an immutable copy, and subscribes whoever is reading to the whole set.
    pub fn read(&self) -> FrozenSet<T> {
        FrozenSet(self.map.read())
    }

    /// Takes an immutable copy, and subscribes nobody.
    pub fn peek(&self) -> FrozenSet<T> {
        FrozenSet(self.map.peek())
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.map.len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    /// Whether `value` is in the set.
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, value: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.map.contains_key(value)
    }

    /// Adds a value, and returns whether it is new.
    #[track_caller]
    pub fn insert(&self, value: T) -> bool {
        self.map.insert(value, ()).is_none()
    }

    /// Adds values, in one change.
    #[track_caller]
    pub fn extend(&self, values: impl IntoIterator<Item = T>) {
        self.map.extend(values.into_iter().map(|value| (value, ())));
    }

    /// Removes a value, and returns whether it was there.
    #[track_caller]
    pub fn remove<Q: Hash + Eq + ?Sized>(&self, value: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.map.remove(value).is_some()
    }

    /// Keeps the values that `keep` accepts.
    #[track_caller]
    pub fn retain(&self, mut keep: impl FnMut(&T) -> bool) {
        self.map.retain(|value, ()| keep(value));
    }

    /// Removes every value.
    #[track_caller]
    pub fn clear(&self) {
        self.map.clear();
    }
}

impl<T: Hash + Eq + Send + Sync + 'static> Default for StateSet<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Hash + Eq + Send + Sync + 'static> FromIterator<T> for StateSet<T> {
    #[track_caller]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self { map: StateMap::from_iter(values.into_iter().map(|value| (value, ()))) }
    }
}

impl<T: fmt::Debug + Send + Sync + 'static> fmt::Debug for StateSet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StateSet").field(&FrozenSet(self.map.inspect())).finish()
    }
}

/// The contents of a [`StateSet`] at one moment. Taking or cloning one is O(1), and reading it
/// subscribes nobody. Its order is arbitrary, as a `HashSet`'s is.
pub struct FrozenSet<T>(FrozenMap<T, ()>);

impl<T> FrozenSet<T> {
    /// The number of values.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The values.
    pub fn iter(&self) -> SetIter<'_, T> {
        SetIter(self.0.iter())
    }

    /// Whether `value` is in the set, in O(log n).
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, value: &Q) -> bool
    where
        T: Hash + Eq + Borrow<Q>,
    {
        self.0.contains_key(value)
    }
}

impl<'a, T> IntoIterator for &'a FrozenSet<T> {
    type Item = &'a T;
    type IntoIter = SetIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T> Default for FrozenSet<T> {
    fn default() -> Self {
        Self(FrozenMap::default())
    }
}

impl<T: Hash + Eq> FromIterator<T> for FrozenSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().map(|value| (value, ())).collect())
    }
}

impl<T> Clone for FrozenSet<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Hash + Eq> PartialEq for FrozenSet<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: Hash + Eq> Eq for FrozenSet<T> {}

impl<T: fmt::Debug> fmt::Debug for FrozenSet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
