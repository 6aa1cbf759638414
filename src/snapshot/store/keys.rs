//! Cells that stand for one key of a map, so that its readers hear of that key alone.
//!
//! They exist only while someone depends on them, and have no history: a key's stamp is that of a
//! version of the map in which the key has its latest value.

use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::{Stamp, StateCell};
use crate::snapshot::info::StateInfo;
use crate::snapshot::policy::{Kind, NeverEqual, Rules};
use crate::snapshot::sync::ShortLock;
use crate::snapshot::value::Value;

/// The key cells of one map, by the key's hash. A collision costs only a needless run.
pub(crate) struct KeyCells(ShortLock<HashMap<u64, Weak<StateCell>>>);

/// The keys in which two versions of a map differ.
pub(crate) struct ChangedKeys {
    pub(crate) cells: Arc<KeyCells>,
    pub(crate) hashes: Vec<u64>,
}

/// The value of a key cell.
struct Key {
    map: Arc<StateCell>,
    cells: Arc<KeyCells>,
    hash: u64,
}

impl KeyCells {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self(ShortLock::new(HashMap::default())))
    }

    pub(crate) fn cell(self: &Arc<Self>, map: &Arc<StateCell>, hash: u64) -> Arc<StateCell> {
        const RULES: Rules = Rules::new::<Key, NeverEqual>(Kind::Key);

        let mut cells = self.0.lock();
        let slot = cells.entry(hash).or_default();
        slot.upgrade().unwrap_or_else(|| {
            // A commit replaces the map before it looks here, so it is in this stamp or finds the cell.
            let stamp = map.stamp_at(Stamp::LATEST);
            let key = Value::new(Key { map: map.clone(), cells: self.clone(), hash });
            let cell = StateCell::stamped(stamp, key, &RULES, map.made_at);
            *slot = Arc::downgrade(&cell);
            cell
        })
    }
}

impl ChangedKeys {
    pub(super) fn live_cells(&self) -> Vec<Arc<StateCell>> {
        let cells = self.cells.0.lock();
        self.hashes.iter().filter_map(|hash| cells.get(hash)?.upgrade()).collect()
    }
}

impl StateCell {
    /// The map of a key cell.
    #[inline(never)]
    pub(crate) fn map(self: &Arc<Self>) -> Arc<Self> {
        let key = self.version_at(Stamp::LATEST).value;
        key.with(|key: &Key| key.map.clone())
    }

    #[cold]
    pub(super) fn map_info(self: &Arc<Self>) -> StateInfo {
        self.map().info()
    }

    /// A key cell's stamp in a view that sees the version `map_stamp` of its map.
    pub(crate) fn key_stamp(&self, map_stamp: Stamp) -> Stamp {
        if map_stamp.is_private() { map_stamp } else { map_stamp.min(self.stamp_at(Stamp::LATEST)) }
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        let mut cells = self.cells.0.lock();
        // A new reader may already have put another cell here.
        if cells.get(&self.hash).is_some_and(|cell| cell.strong_count() == 0) {
            cells.remove(&self.hash);
            if cells.len() < cells.capacity() / 8 {
                cells.shrink_to_fit();
            }
        }
    }
}
