//! One state's committed versions and subscribers.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Stamp;
use super::inbox::{InboxId, Watcher};
use super::links::Links;
use crate::snapshot::info::{Place, StateId, StateInfo};
use crate::snapshot::policy::{Kind, Rules};
use crate::snapshot::sync::{AtomicBool, AtomicU32, AtomicU64, Mutex, ShortGuard, ShortLock};
use crate::snapshot::value::{Shared, Value};

#[derive(Clone)]
pub(crate) struct Version {
    pub(crate) stamp: Stamp,
    pub(crate) value: Value,
}

impl Version {
    /// Returns the old value if dropping it can run user code. A primitive is copied as one word:
    /// moving a whole `Value` that was just written stalls the processor.
    #[inline(always)]
    pub(crate) fn assign(&mut self, stamp: Stamp, value: &Value) -> Option<Shared> {
        self.stamp = stamp;
        if let (Value::Bits(old), Value::Bits(new)) = (&mut self.value, value) {
            *old = *new;
            return None;
        }
        mem::replace(&mut self.value, value.clone()).into_shared()
    }
}

/// What a `State` handle points to.
///
/// It spans two cache lines. A write starts with `stamp` and `rules`, so with those at its ends the
/// two misses overlap.
#[repr(C)]
pub(crate) struct StateCell {
    /// The latest version's stamp and, for a primitive, its bits: a sequence lock. Both change
    /// only while `core` is locked.
    stamp: AtomicU64,
    bits: AtomicU64,
    /// Where some subscriber last filed this cell. A guess that saves it taking `core`.
    pub(crate) slot_hint: AtomicU32,
    /// The slow form of the writer lock. Readers never take it.
    pub(super) writer: Mutex<()>,
    /// Its quick form, which is used only while `core` is locked.
    pub(super) is_updating: AtomicBool,
    is_primitive: bool,
    core: ShortLock<Core>,
    pub(crate) made_at: Place,
    pub(crate) rules: &'static Rules,
}

pub(super) struct Core {
    /// The latest value, unless it is a primitive.
    shared: Option<Shared>,
    pub(super) links: Links,
}

// The shuttle build has bigger locks.
#[cfg(not(test))]
const _: () = assert!(size_of::<StateCell>() <= 80);

/// A cell whose versions cannot change meanwhile.
pub(crate) struct Locked<'a> {
    pub(super) cell: &'a Arc<StateCell>,
    pub(super) core: ShortGuard<'a, Core>,
    /// Of the latest version.
    pub(super) stamp: Stamp,
}

impl StateCell {
    #[inline]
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
        let (bits, shared) = match value {
            Value::Bits(bits) => (bits, None),
            Value::Shared(shared) => (0, Some(shared)),
        };
        Arc::new(Self {
            stamp: AtomicU64::new(stamp.0),
            bits: AtomicU64::new(bits),
            is_primitive: shared.is_none(),
            rules,
            made_at,
            slot_hint: AtomicU32::new(u32::MAX),
            writer: Mutex::new(()),
            is_updating: AtomicBool::new(false),
            core: ShortLock::new(Core { shared, links: Links::default() }),
        })
    }

    #[inline]
    pub(crate) fn info(self: &Arc<Self>) -> StateInfo {
        if matches!(self.rules.kind, Kind::Key) {
            return self.map_info();
        }
        StateInfo {
            id: StateId::of(self),
            type_name: (self.rules.type_name)(),
            made_at: self.made_at,
        }
    }

    /// The rules of the state that users know this cell as.
    #[inline]
    pub(crate) fn shown_rules(self: &Arc<Self>) -> &'static Rules {
        if matches!(self.rules.kind, Kind::Key) { self.map().rules } else { self.rules }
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
    pub(crate) fn version_before(self: &Arc<Self>, horizon: Stamp) -> Option<Version> {
        if self.latest_stamp() >= horizon {
            return None;
        }
        let mut locked = self.lock();
        (locked.stamp < horizon).then(|| locked.latest())
    }

    /// The version that was the latest at `time`, which is `LATEST` or held by a lease.
    #[inline]
    pub(crate) fn version_at(self: &Arc<Self>, time: Stamp) -> Version {
        if self.is_primitive
            && let Some((stamp, bits)) = self.bits_before(time.next())
        {
            let value = Value::Bits(bits);
            return Version { stamp, value };
        }
        self.locked_version_at(time)
    }

    fn locked_version_at(self: &Arc<Self>, time: Stamp) -> Version {
        match self.lock() {
            mut locked if locked.stamp <= time => locked.latest(),
            locked => locked.core.links.kept_at(time).clone(),
        }
    }

    #[inline]
    pub(crate) fn stamp_at(&self, time: Stamp) -> Stamp {
        match self.latest_stamp() {
            stamp if stamp <= time => stamp,
            _ => self.locked_stamp_at(time),
        }
    }

    fn locked_stamp_at(&self, time: Stamp) -> Stamp {
        let core = self.core.lock();
        match self.latest_stamp() {
            stamp if stamp <= time => stamp,
            _ => core.links.kept_at(time).stamp,
        }
    }

    /// Adds `watcher` unless its inbox watches this cell already. Returns the slot that it has.
    #[inline]
    pub(crate) fn watch(&self, watcher: Watcher) -> u32 {
        let slot = self.core.lock().links.watch(watcher);
        self.slot_hint.store(slot, Relaxed);
        slot
    }

    pub(crate) fn move_watcher(&self, inbox: InboxId, slot: u32) {
        if let Some(watcher) = self.core.lock().links.watcher(inbox) {
            watcher.slot = slot;
            self.slot_hint.store(slot, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn unwatch(&self, inbox: InboxId) {
        self.core.lock().links.unwatch(inbox);
    }

    /// Only a commit may lock a second cell meanwhile.
    #[inline]
    pub(crate) fn lock<'a>(self: &'a Arc<Self>) -> Locked<'a> {
        Locked { cell: self, core: self.core.lock(), stamp: self.latest_stamp() }
    }
}

impl Locked<'_> {
    #[inline]
    pub(crate) fn latest(&mut self) -> Version {
        let value = match &mut self.core.shared {
            Some(shared) => Value::Shared(shared.split()),
            None => Value::Bits(self.cell.bits.load(Relaxed)),
        };
        let stamp = self.stamp;
        Version { stamp, value }
    }

    /// Whether the version `stamp` may be replaced without the writer lock.
    #[inline]
    pub(crate) fn is_free_at(&self, stamp: Stamp) -> bool {
        self.stamp == stamp && self.has_no_writer()
    }

    /// Sends readers to wait for the lock, until the version is replaced. A transaction does this
    /// to all its cells before it replaces any, so that nobody sees one write and misses another.
    #[inline]
    pub(crate) fn mark_busy(&self) {
        self.cell.stamp.store(Stamp::BUSY.0, Relaxed);
    }

    /// Makes `value` the latest, and returns the one before it.
    #[inline(always)]
    pub(super) fn replace(&mut self, stamp: Stamp, value: Value) -> Value {
        let old = match value {
            Value::Bits(bits) => {
                let old = self.cell.bits.load(Relaxed);
                self.mark_busy();
                self.cell.bits.store(bits, Release);
                Value::Bits(old)
            }
            Value::Shared(shared) => {
                let old = self.core.shared.replace(shared);
                Value::Shared(old.expect("a cell's values are all of one type"))
            }
        };
        self.restamp(stamp);
        old
    }

    #[inline]
    pub(super) fn restamp(&self, stamp: Stamp) {
        self.cell.stamp.store(stamp.0, Release);
    }
}
