//! The handle to an observable list.

use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;

use super::tree::{Item, Tree};
use super::{FrozenList, ListIntoIter};
use crate::snapshot::info::{StateId, impl_handle};
use crate::snapshot::{Policy, State};

/// An observable list, with O(log n) edits and O(1) immutable copies.
///
/// Each method is atomic. Any change tells every reader, who can find out what it was with
/// [`FrozenList::changes_since`]. Two snapshots that both change one list conflict.
///
/// ```
/// use reprise::StateList;
///
/// let tasks = StateList::from_iter(["wash", "cook"]);
/// let before = tasks.read();
/// tasks.push("rest");
/// tasks.sort();
/// assert_eq!(tasks.to_vec(), ["cook", "rest", "wash"]);
/// assert_eq!(before.to_vec(), ["wash", "cook"]);
/// ```
///
/// # Panics
/// Edits panic where [`State::update`] does, and where `Vec`'s do. The list is unchanged then.
pub struct StateList<T> {
    state: State<FrozenList<T>>,
}

impl_handle!(StateList<T> { state });

/// An edit that changes nothing leaves the root in place.
struct SameRoot;

impl<T> Policy<FrozenList<T>> for SameRoot {
    fn equivalent(a: &FrozenList<T>, b: &FrozenList<T>) -> bool {
        Arc::ptr_eq(&a.0.node, &b.0.node) || (a.is_empty() && b.is_empty())
    }
}

impl<T> StateList<T> {
    /// The identity that observers and errors know this list by.
    pub fn id(&self) -> StateId {
        self.state.id()
    }
}

impl<T: Clone + Send + Sync + 'static> StateList<T> {
    /// Makes an empty list.
    #[track_caller]
    pub fn new() -> Self {
        Self::from_iter([])
    }

    /// Takes an immutable copy, and subscribes whoever is reading.
    pub fn read(&self) -> FrozenList<T> {
        self.state.get()
    }

    /// Takes an immutable copy, and subscribes nobody.
    pub fn peek(&self) -> FrozenList<T> {
        self.state.peek().clone()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.state.read().len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A clone of the element at `index`.
    pub fn get(&self, index: usize) -> Option<T> {
        self.state.read().get(index).cloned()
    }

    /// A clone of the first element.
    pub fn first(&self) -> Option<T> {
        self.get(0)
    }

    /// A clone of the last element.
    pub fn last(&self) -> Option<T> {
        self.state.read().iter().next_back().cloned()
    }

    /// Whether some element equals `value`.
    pub fn contains(&self, value: &T) -> bool
    where
        T: PartialEq,
    {
        self.state.read().iter().any(|element| element == value)
    }

    /// Clones the elements one by one, as they are now. To borrow them, iterate over
    /// [`read`](Self::read), which is also faster.
    pub fn iter(&self) -> ListIntoIter<T> {
        self.read().into_iter()
    }

    /// Clones the elements into a `Vec`.
    pub fn to_vec(&self) -> Vec<T> {
        self.state.read().to_vec()
    }

    /// Appends an element.
    #[track_caller]
    pub fn push(&self, value: T) {
        self.extend([value]);
    }

    /// Removes the last element.
    #[track_caller]
    pub fn pop(&self) -> Option<T> {
        self.state.update(|list| {
            let last = list.iter().next_back()?.clone();
            list.0.splice(list.len() - 1..list.len(), Vec::new());
            Some(last)
        })
    }

    /// Inserts an element at `index`.
    #[track_caller]
    pub fn insert(&self, index: usize, value: T) {
        self.splice(index..index, [value]);
    }

    /// Removes the element at `index`.
    #[track_caller]
    pub fn remove(&self, index: usize) -> T {
        self.drain(index..=index).swap_remove(0)
    }

    /// Replaces the element at `index`, unless the new one is equal.
    #[track_caller]
    pub fn set(&self, index: usize, value: T)
    where
        T: PartialEq,
    {
        let mut new = Item::fresh([value]);
        self.state.update(|list| {
            if list[index] != new[0].value {
                list.0.replace(index, new.swap_remove(0));
            }
        });
    }

    /// Exchanges two elements.
    #[track_caller]
    pub fn swap(&self, a: usize, b: usize) {
        self.state.update(|list| {
            let swapped = Item::fresh([list[b].clone(), list[a].clone()]);
            for (index, item) in [a, b].into_iter().zip(swapped).filter(|_| a != b) {
                list.0.replace(index, item);
            }
        });
    }

    /// Appends elements.
    #[track_caller]
    pub fn extend(&self, values: impl IntoIterator<Item = T>) {
        let items = Item::fresh(values);
        self.state.update(|list| list.0.splice(list.len()..list.len(), items));
    }

    /// Replaces the elements in `range` with `values`, and returns the old ones.
    #[track_caller]
    pub fn splice(
        &self,
        range: impl RangeBounds<usize>,
        values: impl IntoIterator<Item = T>,
    ) -> Vec<T> {
        let items = Item::fresh(values);
        self.state.update(|list| {
            let range = list.bounds(range);
            let removed = list.range(range.clone()).cloned().collect();
            list.0.splice(range, items);
            removed
        })
    }

    /// Removes the elements in `range`, and returns them.
    #[track_caller]
    pub fn drain(&self, range: impl RangeBounds<usize>) -> Vec<T> {
        self.splice(range, [])
    }

    /// Keeps at most the first `len` elements.
    #[track_caller]
    pub fn truncate(&self, len: usize) {
        self.state.update(|list| list.0.splice(len.min(list.len())..list.len(), Vec::new()));
    }

    /// Removes every element.
    #[track_caller]
    pub fn clear(&self) {
        self.replace_all([]);
    }

    /// Replaces every element.
    #[track_caller]
    pub fn replace_all(&self, values: impl IntoIterator<Item = T>) {
        self.state.set(values.into_iter().collect());
    }

    /// Keeps the elements that `keep` accepts.
    #[track_caller]
    pub fn retain(&self, mut keep: impl FnMut(&T) -> bool) {
        /// Up to one removal in this many, cutting them out beats building the list anew.
        const SPARSE: usize = 32;

        self.state.update(|list| {
            let unwanted: Vec<_> = (0..)
                .zip(&*list)
                .filter(|(_, value)| !keep(value))
                .map(|(index, _)| index)
                .collect();
            if unwanted.len() <= list.len() / SPARSE {
                unwanted
                    .iter()
                    .rev()
                    .for_each(|&index| list.0.splice(index..index + 1, Vec::new()));
            } else {
                let mut unwanted = unwanted.into_iter().peekable();
                let kept = (0..)
                    .zip(list.items())
                    .filter(|(index, _)| unwanted.next_if_eq(index).is_none());
                list.0 = Tree::from_items(kept.map(|(_, item)| item.clone()).collect());
            }
        });
    }

    /// Reverses the order.
    #[track_caller]
    pub fn reverse(&self) {
        self.state.update(|list| {
            if list.len() > 1 {
                *list = list.iter().rev().cloned().collect();
            }
        });
    }

    /// Sorts the list stably. Sorting a sorted list is no change.
    #[track_caller]
    pub fn sort(&self)
    where
        T: Ord,
    {
        self.sort_by(T::cmp);
    }

    /// Sorts the list stably by a key.
    #[track_caller]
    pub fn sort_by_key<K: Ord>(&self, mut key: impl FnMut(&T) -> K) {
        self.sort_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Sorts the list stably by a comparison.
    #[track_caller]
    pub fn sort_by(&self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        self.state.update(|list| {
            if !list.iter().is_sorted_by(|a, b| compare(a, b).is_le()) {
                let mut values = list.to_vec();
                values.sort_by(compare);
                *list = values.into_iter().collect();
            }
        });
    }

    /// Edits the elements as a `Vec`, in O(n), for what the other methods do not cover. All of
    /// them count as changed.
    #[track_caller]
    pub fn update<R>(&self, edit: impl FnOnce(&mut Vec<T>) -> R) -> R {
        self.state.update(|list| {
            let mut values = list.to_vec();
            let result = edit(&mut values);
            *list = values.into_iter().collect();
            result
        })
    }
}

impl<T: Clone + Send + Sync + 'static> Default for StateList<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone + Send + Sync + 'static> FromIterator<T> for StateList<T> {
    #[track_caller]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self { state: State::with_policy::<SameRoot>(values.into_iter().collect()) }
    }
}

impl<T: Clone + Send + Sync + 'static> From<Vec<T>> for StateList<T> {
    #[track_caller]
    fn from(values: Vec<T>) -> Self {
        Self::from_iter(values)
    }
}

impl<T: Clone + Send + Sync + 'static> IntoIterator for &StateList<T> {
    type Item = T;
    type IntoIter = ListIntoIter<T>;

    fn into_iter(self) -> ListIntoIter<T> {
        self.iter()
    }
}

impl<T: fmt::Debug + Send + Sync + 'static> fmt::Debug for StateList<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StateList").field(&self.state.inspect()).finish()
    }
}
