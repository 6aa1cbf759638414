//! An immutable copy of a list.

use std::iter::FusedIterator;
use std::ops::{Index, Range, RangeBounds};
use std::{fmt, slice};

use super::diff::{Splice, diff};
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
        ListIter { tree: &self.0, front: [].iter(), back: [].iter(), middle: self.bounds(range) }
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

/// Iterates over a [`FrozenList`].
#[must_use = "an iterator does nothing unless it is consumed"]
pub struct ListIter<'a, T> {
    tree: &'a Tree<T>,
    /// What is left of the leaves at the two ends, and the indices between them.
    front: slice::Iter<'a, Item<T>>,
    middle: Range<usize>,
    back: slice::Iter<'a, Item<T>>,
}

impl<'a, T> ListIter<'a, T> {
    #[inline]
    fn next_item(&mut self) -> Option<&'a Item<T>> {
        if self.front.len() == 0 && !self.middle.is_empty() {
            let (leaf, start) = self.tree.leaf_at(self.middle.start);
            self.front = leaf[start..leaf.len().min(start + self.middle.len())].iter();
            self.middle.start += self.front.len();
        }
        self.front.next().or_else(|| self.back.next())
    }
}

impl<'a, T> Iterator for ListIter<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        self.next_item().map(|item| &item.value)
    }

    #[inline]
    fn nth(&mut self, count: usize) -> Option<&'a T> {
        let in_front = count.min(self.front.len());
        let in_middle = (count - in_front).min(self.middle.len());
        self.front = self.front.as_slice()[in_front..].iter();
        self.middle.start += in_middle;
        match count - in_front - in_middle {
            0 => self.next(),
            in_back => self.back.nth(in_back).map(|item| &item.value),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.front.len() + self.middle.len() + self.back.len();
        (len, Some(len))
    }
}

impl<'a, T> DoubleEndedIterator for ListIter<'a, T> {
    fn next_back(&mut self) -> Option<&'a T> {
        if self.back.len() == 0 && !self.middle.is_empty() {
            let (leaf, last) = self.tree.leaf_at(self.middle.end - 1);
            self.back = leaf[(last + 1).saturating_sub(self.middle.len())..=last].iter();
            self.middle.end -= self.back.len();
        }
        self.back.next_back().or_else(|| self.front.next_back()).map(|item| &item.value)
    }
}

impl<T> Clone for ListIter<'_, T> {
    fn clone(&self) -> Self {
        Self {
            tree: self.tree,
            front: self.front.clone(),
            back: self.back.clone(),
            middle: self.middle.clone(),
        }
    }
}

impl<T> ExactSizeIterator for ListIter<'_, T> {}
impl<T> FusedIterator for ListIter<'_, T> {}

impl<T> fmt::Debug for ListIter<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ListIter").field("len", &self.len()).finish()
    }
}
