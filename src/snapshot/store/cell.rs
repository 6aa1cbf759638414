//! One state's committed versions and subscribers.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use smallvec::SmallVec;

use super::inbox::{InboxId, Watcher};
use super::{Stamp, timeline};
use crate::snapshot::info::{Place, StateId, StateInfo};
use crate::snapshot::policy::{Kind, Rules};
use crate::snapshot::sync::{AtomicU32, AtomicU64, Mutex, ShortGuard, ShortLock};
use crate::snapshot::value::Value;

#[derive(Clone)]
pub(crate) struct Version {
    pub(crate) stamp: Stamp,
    pub(crate) value: Value,
}

/// What a `State` handle points to.
pub(crate) struct StateCell {
    /// The latest version's stamp and, for a primitive, its bits: a sequence lock.
    stamp: AtomicU64,
    bits: AtomicU64,
    is_primitive: bool,
    pub(crate) rules: &'static Rules,
    pub(crate) made_at: Place,
    /// Where some subscriber last filed this cell. A guess that saves it taking `core`.
    pub(crate) slot_hint: AtomicU32,
    /// Keeps other writers out while user code works on the latest value. Readers never take it.
    pub(crate) writer: Mutex<()>,
    core: ShortLock<Core>,
}

pub(super) struct Core {
    pub(super) latest: Version,
    /// Superseded versions that an open snapshot sees, oldest first.
    #[expect(clippy::box_collection, reason = "most states have none, so one word")]
    history: Option<Box<VecDeque<Version>>>,
    /// Sorted by inbox.
    pub(super) watchers: SmallVec<[Watcher; 1]>,
    pub(super) written_at: Place,
}

impl StateCell {
    pub(crate) fn new(value: Value, rules: &'static Rules, made_at: Place) -> Arc<Self> {
        Self::stamped(Stamp::INITIAL, value, rules, made_at)
    }

    #[inline]
    pub(super) fn stamped(
        stamp: Stamp,
        value: Value,
        rules: &'static Rules,
        made_at: Place,
    ) -> Arc<Self> {
        Arc::new(Self {
            stamp: AtomicU64::new(stamp.0),
            bits: AtomicU64::new(if let Value::Bits(bits) = value {
                bits
            } else {
                0
            }),
            is_primitive: matches!(value, Value::Bits(_)),
            rules,
            made_at,
            slot_hint: AtomicU32::new(u32::MAX),
            writer: Mutex::new(()),
            core: ShortLock::new(Core {
                latest: Version { stamp, value },
                history: None,
                watchers: SmallVec::new(),
                written_at: made_at,
            }),
        })
    }

    pub(crate) fn info(self: &Arc<Self>) -> StateInfo {
        if matches!(self.rules.kind, Kind::Key) {
            return self.map().info();
        }
        StateInfo {
            id: StateId::of(self),
            type_name: (self.rules.type_name)(),
            made_at: self.made_at,
        }
    }

    /// The latest version's stamp, or `BUSY` while it is being replaced.
    #[inline]
    pub(crate) fn latest_stamp(&self) -> Stamp {
        Stamp(self.stamp.load(Acquire))
    }

    /// A primitive's latest version, if it is older than `horizon`.
    #[inline]
    pub(crate) fn bits_before(&self, horizon: Stamp) -> Option<(Stamp, u64)> {
        let stamp = self.latest_stamp();
        let bits = self.bits.load(Acquire);
        (stamp < horizon && stamp == self.latest_stamp()).then_some((stamp, bits))
    }

    /// The latest version, if it is older than `horizon`.
    #[inline]
    pub(crate) fn version_before(&self, horizon: Stamp) -> Option<Version> {
        let core = self.core.lock();
        (self.latest_stamp() < horizon).then(|| core.latest.clone())
    }

    /// The version that was the latest at `time`, which is `LATEST` or held by a lease.
    #[inline]
    pub(crate) fn version_at(&self, time: Stamp) -> Version {
        match self
            .is_primitive
            .then(|| self.bits_before(time.next()))
            .flatten()
        {
            Some((stamp, bits)) => Version {
                stamp,
                value: Value::Bits(bits),
            },
            None => self.locked_version_at(time),
        }
    }

    fn locked_version_at(&self, time: Stamp) -> Version {
        // Whoever saw one write of a transaction must not go on to miss another.
        let _commit =
            (time == Stamp::LATEST && self.latest_stamp() == Stamp::BUSY).then(timeline::lock);
        self.core.lock().at(time).clone()
    }

    #[inline]
    pub(crate) fn stamp_at(&self, time: Stamp) -> Stamp {
        match self.latest_stamp() {
            stamp if stamp <= time => stamp,
            _ => self.core.lock().at(time).stamp,
        }
    }

    /// Whether, under the commit lock, the version `stamp` may be replaced without the writer lock.
    #[inline]
    pub(crate) fn is_free_at(&self, stamp: Stamp) -> bool {
        self.latest_stamp() == stamp && !self.writer.is_locked()
    }

    /// The slot under which `inbox` watches this cell, which becomes `slot` if it did not yet.
    pub(crate) fn watch(&self, inbox: InboxId, slot: u32) -> u32 {
        let mut core = self.core.lock();
        let slot = match core.find(inbox) {
            Ok(index) => core.watchers[index].slot,
            Err(index) => {
                core.watchers.insert(index, Watcher::new(inbox, slot));
                slot
            }
        };
        self.slot_hint.store(slot, Relaxed);
        slot
    }

    pub(crate) fn move_watcher(&self, inbox: InboxId, slot: u32) {
        let mut core = self.core.lock();
        if let Ok(index) = core.find(inbox) {
            core.watchers[index].slot = slot;
            self.slot_hint.store(slot, Relaxed);
        }
    }

    pub(crate) fn unwatch(&self, inbox: InboxId) {
        let mut core = self.core.lock();
        if let Ok(index) = core.find(inbox) {
            core.watchers.remove(index);
        }
    }

    #[inline]
    pub(super) fn lock(&self) -> ShortGuard<'_, Core> {
        self.core.lock()
    }

    /// Sends readers of the latest version to wait for the commit that is under way.
    #[inline]
    pub(super) fn mark_busy(&self) {
        self.stamp.store(Stamp::BUSY.0, Relaxed);
    }

    /// Makes `version` the latest and returns the one before it.
    #[inline(always)]
    pub(super) fn replace(&self, core: &mut Core, version: Version) -> Version {
        if let Value::Bits(bits) = version.value {
            self.mark_busy();
            self.bits.store(bits, Release);
        }
        self.stamp.store(version.stamp.0, Release);
        mem::replace(&mut core.latest, version)
    }

    /// Takes a version out of the history, once no snapshot sees it.
    pub(super) fn retire(&self, stamp: Stamp) -> Option<Version> {
        let mut core = self.core.lock();
        let history = core.history.as_mut()?;
        let index = history.binary_search_by_key(&stamp, |old| old.stamp).ok()?;
        let version = history.remove(index);
        if history.is_empty() {
            core.history = None;
        }
        version
    }
}

impl Core {
    fn at(&self, time: Stamp) -> &Version {
        if self.latest.stamp <= time {
            return &self.latest;
        }
        let history = self.history.as_ref().expect("a lease keeps its versions");
        &history[history.partition_point(|old| old.stamp <= time) - 1]
    }

    pub(super) fn keep(&mut self, superseded: Version) {
        self.history.get_or_insert_default().push_back(superseded);
    }

    #[inline]
    pub(super) fn find(&self, inbox: InboxId) -> Result<usize, usize> {
        self.watchers
            .binary_search_by_key(&inbox, |watcher| watcher.inbox)
    }
}
