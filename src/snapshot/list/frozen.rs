//! An immutable copy of a list.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Index, Range, RangeBounds};

use super::diff::{Splice, diff};
use super::iter::{ListIntoIter, ListIter};
use super::tree::{Item, Tree};

/// The contents of a [`StateList`](crate::StateList) at one moment. Taking or cloning one is O(1),
/// and reading it subscribes nobody.
pub struct FrozenList<T>(pub(super) Tree<T>);

impl<T> FrozenList<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `index`, in O(log n).
    pub fn get(&self, index: usize) -> Option<&T> {
        let (leaf, index) = self.0.leaf_at(index);
        leaf.get(index).map(|item| &item.value)
    }

    /// The elements in order.
    pub fn iter(&self) -> ListIter<'_, T> {
        self.range(..)
    }

    /// The elements at the indices in `range`.
    ///
    /// # Panics
    /// If the range is out of bounds.
    #[track_caller]
    pub fn range(&self, range: impl RangeBounds<usize>) -> ListIter<'_, T> {
        ListIter::new(&self.0, self.bounds(range))
    }

    /// How this copy differs from `older`, as sorted splices that do not touch one another.
    ///
    /// For two copies of one list, from any snapshots, it takes time in proportion to the edits
    /// between them. It compares no elements: one that was replaced or moved counts as changed.
    ///
    /// ```
    /// use reprise::{Splice, StateList};
    ///
    /// let letters = StateList::from_iter(['a', 'b', 'c']);
    /// let before = letters.read();
    /// letters.remove(1);
    /// assert_eq!(letters.read().changes_since(&before), [Splice { old: 1..2, new: 1..1 }]);
    /// ```
    pub fn changes_since(&self, older: &Self) -> Vec<Splice> {
        diff(&older.0, &self.0)
    }

    /// Clones the elements into a `Vec`.
    pub fn to_vec(&self) -> Vec<T>
    where
        T: Clone,
    {
        let mut values = Vec::with_capacity(self.len());
        values.extend(self.iter().cloned());
        values
    }

    pub(super) fn items(&self) -> impl Iterator<Item = &Item<T>> {
        let mut iter = self.iter();
        std::iter::from_fn(move || iter.next_item())
    }

    #[track_caller]
    pub(super) fn bounds(&self, range: impl RangeBounds<usize>) -> Range<usize> {
        use std::ops::Bound::{Excluded, Included, Unbounded};

        let len = self.len();
        let start = match range.start_bound() {
            Included(&start) => start,
            Excluded(&start) => start.saturating_add(1),
            Unbounded => 0,
        };
        let end = match range.end_bound() {
            Included(&end) => end.saturating_add(1),
            Excluded(&end) => end,
            Unbounded => len,
        };
        assert!(start <= end && end <= len, "{start}..{end} is out of range for a list of {len}");
        start..end
    }
}

impl<T> Clone for FrozenList<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for FrozenList<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T> FromIterator<T> for FrozenList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(Tree::from_items(Item::fresh(values)))
    }
}

impl<T> Index<usize> for FrozenList<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, index: usize) -> &T {
        let Some(value) = self.get(index) else {
            panic!("index {index} is out of range for a list of {}", self.len())
        };
        value
    }
}

impl<T: PartialEq> PartialEq for FrozenList<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().eq(other)
    }
}

impl<T: Eq> Eq for FrozenList<T> {}

impl<T: Hash> Hash for FrozenList<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
        self.iter().for_each(|value| value.hash(state));
    }
}

impl<T: fmt::Debug> fmt::Debug for FrozenList<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<'a, T> IntoIterator for &'a FrozenList<T> {
    type Item = &'a T;
    type IntoIter = ListIter<'a, T>;

    fn into_iter(self) -> ListIter<'a, T> {
        self.iter()
    }
}

impl<T: Clone> IntoIterator for FrozenList<T> {
    type Item = T;
    type IntoIter = ListIntoIter<T>;

    fn into_iter(self) -> ListIntoIter<T> {
        ListIntoIter::new(self)
    }
}
