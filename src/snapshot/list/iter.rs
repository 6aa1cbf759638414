//! The iterators of frozen lists.

use std::iter::FusedIterator;
use std::ops::Range;
use std::{fmt, slice};

use super::FrozenList;
use super::tree::{Item, Tree};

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
    pub(super) fn new(tree: &'a Tree<T>, indices: Range<usize>) -> Self {
        Self { tree, front: [].iter(), middle: indices, back: [].iter() }
    }

    #[inline]
    pub(super) fn next_item(&mut self) -> Option<&'a Item<T>> {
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

/// Owns a [`FrozenList`], and clones its elements one by one, since other copies share them.
#[derive(Clone)]
#[must_use = "an iterator does nothing unless it is consumed"]
pub struct ListIntoIter<T> {
    list: FrozenList<T>,
    indices: Range<usize>,
}

impl<T> ListIntoIter<T> {
    pub(super) fn new(list: FrozenList<T>) -> Self {
        Self { indices: 0..list.len(), list }
    }
}

impl<T: Clone> Iterator for ListIntoIter<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.indices.next().map(|index| self.list[index].clone())
    }

    fn nth(&mut self, count: usize) -> Option<T> {
        self.indices.nth(count).map(|index| self.list[index].clone())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<T: Clone> DoubleEndedIterator for ListIntoIter<T> {
    fn next_back(&mut self) -> Option<T> {
        self.indices.next_back().map(|index| self.list[index].clone())
    }
}

impl<T: Clone> ExactSizeIterator for ListIntoIter<T> {}
impl<T: Clone> FusedIterator for ListIntoIter<T> {}

impl<T> fmt::Debug for ListIntoIter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ListIntoIter").field("len", &self.indices.len()).finish()
    }
}
