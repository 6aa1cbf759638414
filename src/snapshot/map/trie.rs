//! A persistent hash trie. Entries are shared between versions, so an edit clones no key or value,
//! and two versions are compared by address alone.

use std::slice;
use std::sync::Arc;

/// Each level branches on this many bits of the hash. An edit copies one node a level.
const BITS: u32 = 4;

pub(super) struct Entry<K, V> {
    pub(super) hash: u64,
    pub(super) key: K,
    pub(super) value: V,
}

pub(super) enum Trie<K, V> {
    Entry(Arc<Entry<K, V>>),
    Node(Arc<Node<K, V>>),
}

/// `present` has a bit for each child. Once the hash is used up, the children are just a list.
pub(super) struct Node<K, V> {
    present: u16,
    children: Vec<Trie<K, V>>,
}

impl<K, V> Clone for Trie<K, V> {
    fn clone(&self) -> Self {
        match self {
            Self::Entry(entry) => Self::Entry(entry.clone()),
            Self::Node(node) => Self::Node(node.clone()),
        }
    }
}

impl<K, V> Clone for Node<K, V> {
    fn clone(&self) -> Self {
        Self { present: self.present, children: self.children.clone() }
    }
}

impl<K, V> Default for Node<K, V> {
    fn default() -> Self {
        Self { present: 0, children: Vec::new() }
    }
}

/// The child's bit at a level, or no bit once the hash is used up.
fn bit(hash: u64, level: u32) -> u16 {
    hash.checked_shr(level * BITS).map_or(0, |rest| 1 << (rest % (1 << BITS)))
}

impl<K, V> Node<K, V> {
    /// The child that could hold the entry, or else where such a child belongs.
    fn position(
        &self,
        hash: u64,
        level: u32,
        is_it: &impl Fn(&Entry<K, V>) -> bool,
    ) -> Result<usize, usize> {
        let bit = bit(hash, level);
        if bit == 0 {
            let holds_it = |child: &_| matches!(child, Trie::Entry(entry) if is_it(entry));
            return self.children.iter().position(holds_it).ok_or(self.children.len());
        }
        let index = (self.present & (bit - 1)).count_ones() as usize;
        if self.present & bit == 0 { Err(index) } else { Ok(index) }
    }

    pub(super) fn find(
        &self,
        hash: u64,
        level: u32,
        is_it: &impl Fn(&Entry<K, V>) -> bool,
    ) -> Option<&Arc<Entry<K, V>>> {
        match &self.children[self.position(hash, level, is_it).ok()?] {
            Trie::Entry(entry) => (entry.hash == hash && is_it(entry)).then_some(entry),
            Trie::Node(node) => node.find(hash, level + 1, is_it),
        }
    }

    /// Returns the entry with the same key that it replaces.
    pub(super) fn insert(&mut self, new: Arc<Entry<K, V>>, level: u32) -> Option<Arc<Entry<K, V>>>
    where
        K: Eq,
    {
        let is_it = |entry: &Entry<K, V>| entry.hash == new.hash && entry.key == new.key;
        let child = match self.position(new.hash, level, &is_it) {
            Ok(index) => &mut self.children[index],
            Err(index) => {
                self.present |= bit(new.hash, level);
                self.children.insert(index, Trie::Entry(new));
                return None;
            }
        };
        match child {
            Trie::Node(node) => Arc::make_mut(node).insert(new, level + 1),
            Trie::Entry(old) if is_it(old) => Some(std::mem::replace(old, new)),
            Trie::Entry(other) => {
                let mut node = Self::default();
                node.insert(other.clone(), level + 1);
                node.insert(new, level + 1);
                *child = Trie::Node(Arc::new(node));
                None
            }
        }
    }

    /// Removes an entry that is in the trie.
    pub(super) fn remove(&mut self, old: &Entry<K, V>, level: u32) {
        let index = self.position(old.hash, level, &|entry| std::ptr::eq(entry, old));
        let index = index.expect("the entry was found before");
        let Trie::Node(node) = &mut self.children[index] else {
            self.present &= !bit(old.hash, level);
            return drop(self.children.remove(index));
        };
        Arc::make_mut(node).remove(old, level + 1);
        if let [only @ Trie::Entry(_)] = &node.children[..] {
            self.children[index] = only.clone();
        }
    }

    pub(super) fn entries(&self) -> Entries<'_, K, V> {
        Entries(vec![self.children.iter()])
    }

    /// Visits the entries that `other` does not share, skipping the subtrees that it does.
    pub(super) fn for_each_not_in<'a>(
        &'a self,
        other: &Self,
        level: u32,
        visit: &mut impl FnMut(&'a Arc<Entry<K, V>>),
    ) {
        let mut bits = self.present;
        for child in &self.children {
            let bit = bits & bits.wrapping_neg();
            bits ^= bit;
            let counterpart = (other.present & bit != 0)
                .then(|| &other.children[(other.present & (bit - 1)).count_ones() as usize]);
            let mut visit_if_missing = |entry: &'a Arc<Entry<K, V>>| {
                if other.find(entry.hash, level, &|found| std::ptr::eq(found, &**entry)).is_none() {
                    visit(entry);
                }
            };
            match (child, counterpart) {
                (Trie::Node(mine), Some(Trie::Node(theirs))) if Arc::ptr_eq(mine, theirs) => {}
                (Trie::Entry(mine), Some(Trie::Entry(theirs))) if Arc::ptr_eq(mine, theirs) => {}
                (Trie::Node(mine), Some(Trie::Node(theirs))) => {
                    mine.for_each_not_in(theirs, level + 1, visit)
                }
                (Trie::Node(mine), _) => mine.entries().for_each(visit_if_missing),
                (Trie::Entry(mine), _) => visit_if_missing(mine),
            }
        }
    }
}

/// The entries below a node: what is left of each level on the path to the next one.
pub(super) struct Entries<'a, K, V>(Vec<slice::Iter<'a, Trie<K, V>>>);

impl<'a, K, V> Iterator for Entries<'a, K, V> {
    type Item = &'a Arc<Entry<K, V>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.0.last_mut()?.next() {
                Some(Trie::Entry(entry)) => return Some(entry),
                Some(Trie::Node(node)) => self.0.push(node.children.iter()),
                None => drop(self.0.pop()),
            }
        }
    }
}

impl<K, V> Clone for Entries<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
