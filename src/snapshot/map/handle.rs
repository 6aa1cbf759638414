//! The handle to an observable map.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use super::FrozenMap;
use super::trie::Entry;
use crate::snapshot::info::{StateId, impl_handle};
use crate::snapshot::policy::{Kind, Policy, Rules};
use crate::snapshot::store::{ChangedKeys, KeyCells};
use crate::snapshot::value::Value;
use crate::snapshot::view::{self, Access};
use crate::snapshot::{State, track};

/// An observable hash map, with O(log n) edits and O(1) immutable copies.
///
/// Each method is atomic. `get` and `contains_key` subscribe to their key alone; the other reads
/// subscribe to the whole map. Snapshots that edit different keys merge, and those that edit the
/// same key conflict.
///
/// ```
/// use reprise::{Observer, StateMap};
///
/// let stock = StateMap::from_iter([("apples", 3), ("pears", 5)]);
/// let observer = Observer::new();
/// observer.observe("apple row", || stock.get("apples"));
/// stock.insert("pears", 4);
/// assert!(observer.take_invalid().is_empty());
/// stock.remove("apples");
/// assert_eq!(observer.take_invalid(), ["apple row"]);
/// ```
///
/// # Panics
/// Edits panic where [`State::update`] does. The map is unchanged then.
pub struct StateMap<K, V> {
    state: State<MapVersion<K, V>>,
}

impl_handle! { StateMap<K, V> { state } }

struct MapVersion<K, V> {
    entries: FrozenMap<K, V>,
    /// The same in every version.
    keys: Arc<KeyCells>,
}

impl<K: 'static, V: 'static> MapVersion<K, V> {
    fn with_entries(&self, entries: FrozenMap<K, V>) -> Self {
        Self { entries, keys: self.keys.clone() }
    }

    fn changed_keys(old: &Value, new: &Value) -> ChangedKeys {
        old.with(|old: &Self| ChangedKeys {
            cells: old.keys.clone(),
            hashes: new.with(|new: &Self| new.entries.hashes_changed_since(&old.entries)),
        })
    }
}

struct ByKey;

impl<K: Hash + Eq + 'static, V: 'static> Policy<MapVersion<K, V>> for ByKey {
    fn equivalent(a: &MapVersion<K, V>, b: &MapVersion<K, V>) -> bool {
        a.entries.is_same_version(&b.entries)
    }

    fn merge(
        base: &MapVersion<K, V>,
        current: &MapVersion<K, V>,
        incoming: &MapVersion<K, V>,
    ) -> Option<MapVersion<K, V>> {
        Some(current.with_entries(current.entries.merged(&base.entries, &incoming.entries)?))
    }
}

impl<K, V> StateMap<K, V> {
    /// The identity that observers and errors know this map by.
    pub fn id(&self) -> StateId {
        self.state.id()
    }
}

impl<K: Hash + Eq + Send + Sync + 'static, V: Send + Sync + 'static> StateMap<K, V> {
    const RULES: Rules = Rules {
        type_name: std::any::type_name::<Self>,
        ..Rules::new::<MapVersion<K, V>, ByKey>(Kind::Map(MapVersion::<K, V>::changed_keys))
    };

    /// Makes an empty map.
    #[track_caller]
    pub fn new() -> Self {
        Self::from_iter([])
    }

    /// Takes an immutable copy, and subscribes whoever is reading to the whole map.
    pub fn read(&self) -> FrozenMap<K, V> {
        self.state.read().entries.clone()
    }

    /// Takes an immutable copy, and subscribes nobody.
    pub fn peek(&self) -> FrozenMap<K, V> {
        self.state.peek().entries.clone()
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.state.read().entries.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A clone of the value for `key`.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        self.with_value(key, |value| value.cloned())
    }

    /// Whether there is a value for `key`.
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.with_value(key, |value| value.is_some())
    }

    fn with_value<Q: Hash + Eq + ?Sized, R>(&self, key: &Q, f: impl FnOnce(Option<&V>) -> R) -> R
    where
        K: Borrow<Q>,
    {
        let cell = &self.state.cell;
        let version = view::version(cell, Access::Tracked);
        version.value.with(|map: &MapVersion<K, V>| {
            let hash = map.entries.hash(key);
            if track::is_tracking() {
                let key_cell = map.keys.cell(cell, hash);
                track::cell_read(&key_cell, key_cell.key_stamp(version.stamp));
            }
            f(map.entries.entry(hash, key).map(|entry| &entry.value))
        })
    }

    /// Sets the value for `key`, and returns the one before. Storing an equal value is no change.
    #[track_caller]
    pub fn insert(&self, key: K, value: V) -> Option<V>
    where
        V: Clone + PartialEq,
    {
        let new = self.state.inspect().entries.new_entry(key, value);
        self.edit(|entries| put(entries, &new)).map(|old| old.value.clone())
    }

    /// Inserts entries, as [`insert`](Self::insert) does, in one change.
    #[track_caller]
    pub fn extend(&self, entries: impl IntoIterator<Item = (K, V)>)
    where
        V: PartialEq,
    {
        let map = self.state.inspect();
        let new: Vec<_> =
            entries.into_iter().map(|(key, value)| map.entries.new_entry(key, value)).collect();
        self.edit(|entries| new.iter().for_each(|new| drop(put(entries, new))));
    }

    /// Atomically edits the value for `key`, which is `None` if there is none or is to be none.
    ///
    /// ```
    /// let visits = reprise::StateMap::new();
    /// visits.update("home", |count| *count.get_or_insert(0) += 1);
    /// assert_eq!(visits.get("home"), Some(1));
    /// ```
    #[track_caller]
    pub fn update<R>(&self, key: K, edit: impl FnOnce(&mut Option<V>) -> R) -> R
    where
        V: Clone + PartialEq,
    {
        let mut new = None;
        self.edit(|entries| {
            let old = entries.entry(entries.hash(&key), &key).cloned();
            let mut value = old.as_ref().map(|old| old.value.clone());
            let result = edit(&mut value);
            match (value, old) {
                (Some(value), _) => drop(put(entries, new.insert(entries.new_entry(key, value)))),
                (None, Some(old)) => entries.remove_entry(&old),
                (None, None) => {}
            }
            result
        })
    }

    /// Removes the value for `key`, and returns it.
    #[track_caller]
    pub fn remove<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        let removed = self.edit(|entries| {
            let old = entries.entry(entries.hash(key), key)?.clone();
            entries.remove_entry(&old);
            Some(old)
        });
        removed.map(|old| old.value.clone())
    }

    /// Keeps the entries that `keep` accepts.
    #[track_caller]
    pub fn retain(&self, keep: impl FnMut(&K, &V) -> bool) {
        self.edit(|entries| entries.retain(keep));
    }

    /// Removes every entry.
    #[track_caller]
    pub fn clear(&self) {
        self.edit(FrozenMap::clear);
    }

    #[track_caller]
    fn edit<R>(&self, edit: impl FnOnce(&mut FrozenMap<K, V>) -> R) -> R {
        self.state.replace_with(|old| {
            let mut entries = old.entries.clone();
            let result = edit(&mut entries);
            (old.with_entries(entries), result)
        })
    }
}

impl<K: Send + Sync + 'static, V: Send + Sync + 'static> StateMap<K, V> {
    pub(super) fn inspect(&self) -> FrozenMap<K, V> {
        self.state.inspect().entries.clone()
    }
}

/// Inserts `new` unless its value is there already, and returns the entry that was there.
fn put<K: Hash + Eq, V: PartialEq>(
    entries: &mut FrozenMap<K, V>,
    new: &Arc<Entry<K, V>>,
) -> Option<Arc<Entry<K, V>>> {
    let old = entries.entry(new.hash, &new.key).cloned();
    if old.as_ref().is_none_or(|old| old.value != new.value) {
        entries.insert_entry(new.clone());
    }
    old
}

impl<K: Hash + Eq + Send + Sync + 'static, V: Send + Sync + 'static> Default for StateMap<K, V> {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Hash + Eq + Send + Sync + 'static, V: Send + Sync + 'static> FromIterator<(K, V)>
    for StateMap<K, V>
{
    #[track_caller]
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let entries = FrozenMap::from_iter(pairs);
        Self {
            state: State::with_rules(
                MapVersion { entries, keys: KeyCells::new() },
                const { &Self::RULES },
            ),
        }
    }
}

impl<K, V> fmt::Debug for StateMap<K, V>
where
    K: fmt::Debug + Send + Sync + 'static,
    V: fmt::Debug + Send + Sync + 'static,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StateMap").field(&self.inspect()).finish()
    }
}
