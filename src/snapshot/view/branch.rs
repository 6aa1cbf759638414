//! What a `Snapshot` or `MutableSnapshot` points to.

use std::iter;
use std::panic::Location;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::overlay::{View, Write};
use super::{Access, Current, WriteBan};
use crate::snapshot::info::{StateId, StateInfo};
use crate::snapshot::store::{Stamp, StateCell, Version};
use crate::snapshot::sync::{Mutex, ShortLock};
use crate::snapshot::track;
use crate::snapshot::value::Value;

/// Look-ups and reports walk the chain of parents, so its length is bounded.
const MAX_NESTING: u32 = 256;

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
    /// Held from reading a value here until its successor is written, and while applying.
    pub(super) writer: Mutex<()>,
    pub(super) contents: ShortLock<Contents>,
    pub(super) on_read: OnceLock<Callback>,
    pub(super) on_write: OnceLock<Callback>,
}

pub(super) struct Contents {
    pub(super) view: View,
    pub(super) reads: HashMap<StateId, Arc<StateCell>>,
    /// Applied or disposed, so that children have nothing to apply to.
    pub(super) closed: bool,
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
        assert!(
            depth <= MAX_NESTING,
            "snapshots are nested more than {MAX_NESTING} deep: apply or drop the outer ones first"
        );
        let view = from.with_view(View::fork).unwrap_or_else(View::now);
        Arc::new(Self {
            mode,
            parent,
            depth,
            writer: Mutex::new(()),
            contents: ShortLock::new(Contents {
                view,
                reads: HashMap::default(),
                closed: false,
            }),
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
        if self.records_reads() {
            Stamp::INITIAL
        } else {
            self.with_view(View::time).next()
        }
    }

    pub(super) fn with_view<R>(&self, f: impl FnOnce(&View) -> R) -> R {
        f(&self.contents.lock().view)
    }

    pub(super) fn record_read(self: &Arc<Self>, cell: &Arc<StateCell>, access: Access) {
        for branch in self.lineage() {
            if branch.records(access) {
                let reads = &mut branch.contents.lock().reads;
                reads
                    .entry(StateId::of(cell))
                    .or_insert_with(|| cell.clone());
            }
        }
        if access == Access::Tracked {
            self.report_read(cell.info());
        }
    }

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

    #[track_caller]
    pub(super) fn modify(
        self: &Arc<Self>,
        cell: &Arc<StateCell>,
        access: Access,
        change: impl FnOnce(&Value) -> Option<Value>,
    ) {
        assert!(
            self.mode != Mode::ReadOnly,
            "cannot write {} in a read-only snapshot: use a `MutableSnapshot`, or step out with \
             `global`",
            cell.info()
        );
        self.record_read(cell, access);
        // Declared before the writer lock, so that they are dropped after it.
        let (old, _replaced);
        let writer = self.writer.lock();
        old = self.with_view(|view| view.version(cell)).value;
        let ban = WriteBan::while_writing();
        let Some(value) = change(&old) else { return };
        let version = Version {
            stamp: Stamp::private(),
            value,
        };
        let write = Write {
            cell: cell.clone(),
            version,
            written_at: Location::caller(),
        };
        _replaced = self.contents.lock().view.write(write);
        drop((ban, writer));
        for on_write in self.lineage().filter_map(|branch| branch.on_write.get()) {
            on_write(cell.info());
        }
    }
}
