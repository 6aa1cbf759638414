//! Conversions between what is remembered and what is saved.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::fmt;
use std::hash::Hash;
use std::rc::Rc;

use crate::{State, StateList, StateMap, StateSet};

/// Turns a remembered `T` into plain data `S`, and back. For
/// [`Composer::saveable_by`](crate::Composer::saveable_by).
#[must_use = "a saver does nothing until it is given to `saveable_by`"]
pub struct Saver<T, S> {
    pub(super) save: Rc<dyn Fn(&T) -> S>,
    pub(super) restore: Rc<dyn Fn(S) -> Result<T, String>>,
}

impl<T: 'static, S: 'static> Saver<T, S> {
    /// An error from `restore` is reported as a [`SaveProblem`](crate::SaveProblem), and the value starts
    /// afresh. `save` must not write state.
    pub fn new<E: fmt::Display>(
        save: impl Fn(&T) -> S + 'static,
        restore: impl Fn(S) -> Result<T, E> + 'static,
    ) -> Self {
        Self {
            save: Rc::new(save),
            restore: Rc::new(move |saved| restore(saved).map_err(|error| error.to_string())),
        }
    }

    /// A saver that can restore any `S`.
    pub fn infallible(
        save: impl Fn(&T) -> S + 'static,
        restore: impl Fn(S) -> T + 'static,
    ) -> Self {
        Self::new(save, move |saved| Ok::<_, Infallible>(restore(saved)))
    }
}

impl<T: Clone + PartialEq + Send + Sync + 'static> Saver<State<T>, T> {
    /// Saves a state as its value.
    pub(super) fn state() -> Self {
        Self::infallible(State::get, State::new)
    }
}

impl<T: Clone + Send + Sync + 'static> Saver<StateList<T>, Vec<T>> {
    /// Saves a list as a sequence.
    pub fn list() -> Self {
        Self::infallible(StateList::to_vec, StateList::from)
    }
}

impl<T: Clone + Hash + Eq + Send + Sync + 'static> Saver<StateSet<T>, HashSet<T>> {
    /// Saves a set as a sequence.
    pub fn set() -> Self {
        Self::infallible(|set| set.read().iter().cloned().collect(), StateSet::from_iter)
    }
}

impl<K, V> Saver<StateMap<K, V>, HashMap<K, V>>
where
    K: Clone + Hash + Eq + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    /// Saves a map as a map. Its keys need not be strings.
    pub fn map() -> Self {
        let copy = |(key, value): (&K, &V)| (key.clone(), value.clone());
        Self::infallible(move |map| map.read().iter().map(copy).collect(), StateMap::from_iter)
    }
}

impl<T, S> Clone for Saver<T, S> {
    fn clone(&self) -> Self {
        Self { save: self.save.clone(), restore: self.restore.clone() }
    }
}

impl<T, S> fmt::Debug for Saver<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saver").finish_non_exhaustive()
    }
}
