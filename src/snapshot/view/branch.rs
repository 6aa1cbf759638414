//! What a `Snapshot` or `MutableSnapshot` points to.

use std::iter;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::access::Claim;
use super::overlay::{View, Write};
use super::{Access, Current};
use crate::snapshot::info::{Place, StateId, StateInfo};
use crate::snapshot::store::{Lease, Stamp, StateCell, Version};
use crate::snapshot::sync::{Mutex, ShortLock};
use crate::snapshot::track;
use crate::snapshot::value::Value;

/// Look-ups and reports walk the chain of parents, so its length is bounded.
const MAX_NESTING: u32 = 256;

const OPEN: &str = "a snapshot is open while a thread is inside it";

pub(super) type Callback = Box<dyn Fn(StateInfo) + Send + Sync>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    ReadOnly,
    Mutable,
    /// Mutable, and its apply also fails if anything that it read has changed.
    Serializable,
}

pub(crate) struct Branch {
    pub(super) mode: Mode,
    /// The nearest ancestor that records reads. For a mutable branch that is its parent.
    pub(super) parent: Option<Arc<Branch>>,
    depth: u32,
    /// The epoch of a read-only branch, which takes no lock.
    pub(super) fixed_epoch: Option<Stamp>,
    /// Keeps other writers out while user code works on a value from here.
    pub(super) writer: Mutex<()>,
    pub(super) contents: ShortLock<Contents>,
    pub(super) on_read: OnceLock<Callback>,
    pub(super) on_write: OnceLock<Callback>,
}

pub(super) struct Contents {
    /// `None` once it is applied or disposed, when nobody can be inside it any more.
    pub(super) view: Option<View>,
    pub(super) reads: HashMap<StateId, Arc<StateCell>>,
}

impl Branch {
    #[track_caller]
    pub(super) fn new(from: &Current, mode: Mode) -> Arc<Self> {
        let parent = match from {
            Current::Branch(branch) => {
                assert!(
                    mode == Mode::ReadOnly || branch.mode != Mode::ReadOnly,
                    "cannot take a mutable snapshot inside a read-only one: take it outside, or \
                     step out with `global`"
                );
                branch.lineage().find(|branch| branch.listens()).cloned()
            }
            _ => None,
        };
        let depth = parent.as_ref().map_or(1, |parent| parent.depth + 1);
        // The innermost snapshot needs one more, for `hold_still`.
        assert!(
            depth <= MAX_NESTING + u32::from(mode == Mode::ReadOnly),
            "snapshots are nested more than {MAX_NESTING} deep: apply or drop the outer ones first"
        );
        let view = match from {
            Current::Global => View::new(Lease::now()),
            Current::Pass(pin) => pin.fork(),
            Current::Branch(branch) => branch.contents.lock().view.as_mut().expect(OPEN).fork(),
        };
        Arc::new(Self {
            mode,
            parent,
            depth,
            fixed_epoch: (mode == Mode::ReadOnly).then(|| view.epoch()),
            writer: Mutex::new(()),
            contents: ShortLock::new(Contents { view: Some(view), reads: HashMap::default() }),
            on_read: OnceLock::new(),
            on_write: OnceLock::new(),
        })
    }

    #[track_caller]
    pub(super) fn read_only(from: &Current) -> Arc<Self> {
        Self::new(from, Mode::ReadOnly)
    }

    fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        iter::successors(Some(self), |branch| branch.parent.as_ref())
    }

    fn listens(&self) -> bool {
        self.mode != Mode::ReadOnly || self.on_read.get().is_some()
    }

    pub(super) fn records_reads(&self) -> bool {
        self.listens() || self.parent.is_some()
    }

    /// Only a plain view of committed versions can let reads pass it by.
    pub(super) fn horizon(&self) -> Stamp {
        if self.records_reads() { Stamp::INITIAL } else { self.with_view(View::time).next() }
    }

    #[inline]
    pub(super) fn epoch(&self) -> Stamp {
        self.fixed_epoch.unwrap_or_else(|| self.with_view(View::epoch))
    }

    #[inline]
    pub(super) fn with_view<R>(&self, f: impl FnOnce(&View) -> R) -> R {
        f(self.contents.lock().view.as_ref().expect(OPEN))
    }

    #[inline]
    pub(super) fn record_read(self: &Arc<Self>, cell: &Arc<StateCell>, access: Access) {
        for branch in self.lineage() {
            if branch.records(access) {
                let reads = &mut branch.contents.lock().reads;
                reads.entry(StateId::of(cell)).or_insert_with(|| cell.clone());
            }
        }
        if access == Access::Tracked {
            self.report_read(cell.info());
        }
    }

    #[inline]
    fn records(&self, access: Access) -> bool {
        match self.mode {
            Mode::ReadOnly => false,
            Mode::Mutable => access != Access::Peek,
            Mode::Serializable => true,
        }
    }

    pub(super) fn report_read(self: &Arc<Self>, state: StateInfo) {
        for on_read in self.lineage().filter_map(|branch| branch.on_read.get()) {
            if !track::is_muted() {
                track::untracked(|| on_read(state));
            }
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn admit_write(self: &Arc<Self>, cell: &Arc<StateCell>, access: Access) {
        assert!(
            self.mode != Mode::ReadOnly,
            "cannot write {} in a read-only snapshot: use a `MutableSnapshot`, or step out with \
             `global`",
            cell.info()
        );
        // Even a blind write looks at the old value, to see whether it is a change.
        if self.records(access) || self.parent.is_some() {
            self.record_read(cell, access);
        }
    }

    #[inline(always)]
    pub(super) fn write(
        self: &Arc<Self>,
        cell: &Arc<StateCell>,
        value: Value,
        written_at: Place,
        claim: Claim<'_>,
    ) -> Result<(), Value> {
        let mut contents = self.contents.lock();
        let view = contents.view.as_mut().expect(OPEN);
        if matches!(claim, Claim::Over(stamp) if self.writer.is_locked() || view.stamp(cell) != stamp)
        {
            return Err(value);
        }
        let version = Version { stamp: Stamp::private(), value };
        let _replaced = view.write(Write { cell: cell.clone(), version, written_at });
        drop((contents, claim));
        for on_write in self.lineage().filter_map(|branch| branch.on_write.get()) {
            on_write(cell.info());
        }
        Ok(())
    }
}
