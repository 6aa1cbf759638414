//! An immutable copy of a map.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::Arc;

use super::MapIter;
use super::trie::{Entry, Node};

/// The contents of a [`StateMap`](crate::StateMap) at one moment. Taking or cloning one is O(1),
/// and reading it subscribes nobody. Its order is arbitrary, as a `HashMap`'s is.
pub struct FrozenMap<K, V> {
    root: Arc<Node<K, V>>,
    len: usize,
    /// The same in every version of one map.
    hasher: RandomState,
}

impl<K, V> FrozenMap<K, V> {
    /// The number of entries.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The entries.
    pub fn iter(&self) -> MapIter<'_, K, V> {
        MapIter { entries: self.root.entries(), remaining: self.len }
    }

    /// The keys.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    pub(super) fn is_same_version(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.root, &other.root) || (self.is_empty() && other.is_empty())
    }

    pub(super) fn clear(&mut self) {
        (self.root, self.len) = Default::default();
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        let before = self.root.clone();
        before
            .entries()
            .filter(|entry| !keep(&entry.key, &entry.value))
            .for_each(|entry| self.remove_entry(entry));
    }

    pub(super) fn remove_entry(&mut self, entry: &Entry<K, V>) {
        Arc::make_mut(&mut self.root).remove(entry, 0);
        self.len -= 1;
    }

    /// The entries that are not in `other`, another version of this map.
    fn entries_not_in(&self, other: &Self) -> Vec<&Arc<Entry<K, V>>> {
        let mut entries = Vec::new();
        self.root.for_each_not_in(&other.root, 0, &mut |entry| entries.push(entry));
        entries
    }

    pub(super) fn hashes_changed_since(&self, older: &Self) -> Vec<u64> {
        let changed = self.entries_not_in(older).into_iter().chain(older.entries_not_in(self));
        changed.map(|entry| entry.hash).collect()
    }
}

impl<K: Hash + Eq, V> FrozenMap<K, V> {
    /// The value for `key`, in O(log n).
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.entry(self.hash(key), key).map(|entry| &entry.value)
    }

    /// Whether there is a value for `key`.
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    pub(super) fn hash(&self, key: &(impl Hash + ?Sized)) -> u64 {
        self.hasher.hash_one(key)
    }

    pub(super) fn entry<Q: Eq + ?Sized>(&self, hash: u64, key: &Q) -> Option<&Arc<Entry<K, V>>>
    where
        K: Borrow<Q>,
    {
        self.root.find(hash, 0, &|entry| entry.key.borrow() == key)
    }

    pub(super) fn new_entry(&self, key: K, value: V) -> Arc<Entry<K, V>> {
        Arc::new(Entry { hash: self.hash(&key), key, value })
    }

    pub(super) fn insert_entry(&mut self, entry: Arc<Entry<K, V>>) {
        let replaced = Arc::make_mut(&mut self.root).insert(entry, 0);
        self.len += usize::from(replaced.is_none());
    }

    /// Repeats here the edits that lead from `base` to `edited`, unless one is to a key that has
    /// been edited here too.
    pub(super) fn merged(&self, base: &Self, edited: &Self) -> Option<Self> {
        let mut merged = self.clone();
        for old in base.entries_not_in(edited) {
            self.entry(old.hash, &old.key).filter(|current| Arc::ptr_eq(current, old))?;
            merged.remove_entry(old);
        }
        for new in edited.entries_not_in(base) {
            if merged.entry(new.hash, &new.key).is_some() {
                return None;
            }
            merged.insert_entry(new.clone());
        }
        Some(merged)
    }
}

impl<'a, K, V> IntoIterator for &'a FrozenMap<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = MapIter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<K, V> Default for FrozenMap<K, V> {
    fn default() -> Self {
        Self { root: Arc::default(), len: 0, hasher: RandomState::new() }
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for FrozenMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut map = Self::default();
        for (key, value) in pairs {
            map.insert_entry(map.new_entry(key, value));
        }
        map
    }
}

impl<K, V> Clone for FrozenMap<K, V> {
    fn clone(&self) -> Self {
        Self { root: self.root.clone(), len: self.len, hasher: self.hasher.clone() }
    }
}

impl<K: Hash + Eq, V: PartialEq> PartialEq for FrozenMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl<K: Hash + Eq, V: Eq> Eq for FrozenMap<K, V> {}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for FrozenMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
