//! A moment of the global state with some writes laid over it.

use std::mem;
use std::sync::Arc;

use foldhash::HashMap;

use crate::snapshot::info::{Place, StateId};
use crate::snapshot::policy::Kind;
use crate::snapshot::store::{Lease, Stamp, StateCell, Version};

#[derive(Clone)]
pub(super) struct Write {
    pub(super) cell: Arc<StateCell>,
    pub(super) version: Version,
    pub(super) written_at: Place,
}

/// The last write to each state, in the order of the first.
#[derive(Clone, Default)]
struct Writes {
    list: Vec<Write>,
    /// Has the `bit` of each written cell, so that most others need no search.
    filter: u64,
    /// Positions in `list` past the first `SCANNED`.
    index: Option<Box<HashMap<StateId, usize>>>,
}

/// Up to this many writes, a scan is quicker than hashing.
const SCANNED: usize = 16;

#[inline]
fn bit(cell: &Arc<StateCell>) -> u64 {
    // The lowest bits of an address are the same for every allocation.
    1 << (Arc::as_ptr(cell).addr() / 16 % 64)
}

impl Writes {
    #[inline(always)]
    fn position(&self, cell: &Arc<StateCell>) -> Option<usize> {
        if self.filter & bit(cell) == 0 {
            return None;
        }
        self.search(cell)
    }

    fn search(&self, cell: &Arc<StateCell>) -> Option<usize> {
        let scanned = self.list[..self.list.len().min(SCANNED)]
            .iter()
            .position(|write| Arc::ptr_eq(&write.cell, cell));
        scanned.or_else(|| self.index.as_ref()?.get(&StateId::of(cell)).copied())
    }

    #[inline]
    fn get(&self, cell: &Arc<StateCell>) -> Option<&Version> {
        self.position(cell).map(|position| &self.list[position].version)
    }

    #[inline(always)]
    fn insert(&mut self, write: Write) -> Option<Write> {
        if let Some(position) = self.position(&write.cell) {
            return Some(mem::replace(&mut self.list[position], write));
        }
        match self.list.len() {
            0 => self.list.reserve(SCANNED),
            1..SCANNED => {}
            len => _ = self.index.get_or_insert_default().insert(StateId::of(&write.cell), len),
        }
        self.filter |= bit(&write.cell);
        self.list.push(write);
        None
    }
}

/// Writes that nested snapshots see too.
#[derive(Clone)]
struct Layer {
    writes: Writes,
    below: Option<Arc<Layer>>,
}

pub(super) struct View {
    pub(super) lease: Lease,
    /// The view's own writes are in `own`, or in `shared` from a fork until the next write.
    own: Writes,
    shared: Option<Arc<Layer>>,
    /// The writes that it was taken with.
    inherited: Option<Arc<Layer>>,
    /// Two views with one epoch see the same versions.
    epoch: Stamp,
}

impl View {
    #[inline]
    pub(super) fn new(lease: Lease) -> Self {
        Self { epoch: lease.time(), lease, own: Writes::default(), shared: None, inherited: None }
    }

    /// Moves a view that has no writes, and whose lease has ended, to another moment.
    #[inline]
    pub(super) fn reopen(&mut self, lease: Lease) {
        self.epoch = lease.time();
        // Dropping it would do nothing, but takes a test and keeps registers busy.
        mem::forget(mem::replace(&mut self.lease, lease));
    }

    #[inline]
    pub(super) fn has_writes(&self) -> bool {
        self.epoch.is_private()
    }

    /// A view that goes on seeing what this one sees now.
    pub(super) fn fork(&mut self) -> Self {
        if !self.own.list.is_empty() {
            let (writes, below) = (mem::take(&mut self.own), self.inherited.clone());
            self.shared = Some(Arc::new(Layer { writes, below }));
        }
        let (lease, inherited) = (self.lease.clone(), self.layers().cloned());
        Self { lease, own: Writes::default(), shared: None, inherited, epoch: self.epoch }
    }

    #[inline(always)]
    fn own_mut(&mut self) -> &mut Writes {
        if self.shared.is_some() {
            self.unshare();
        }
        &mut self.own
    }

    /// Takes the shared writes back, which copies them only if a nested snapshot is still open.
    #[inline(never)]
    fn unshare(&mut self) {
        if let Some(shared) = self.shared.take() {
            self.own = Arc::unwrap_or_clone(shared).writes;
        }
    }

    #[inline]
    fn layers(&self) -> Option<&Arc<Layer>> {
        self.shared.as_ref().or(self.inherited.as_ref())
    }

    #[inline]
    pub(super) fn time(&self) -> Stamp {
        self.lease.time()
    }

    #[inline]
    pub(super) fn epoch(&self) -> Stamp {
        self.epoch
    }

    #[inline(always)]
    fn written(&self, cell: &Arc<StateCell>) -> Option<&Version> {
        match self.own.get(cell) {
            None if self.layers().is_some() => self.written_in_layers(cell),
            own => own,
        }
    }

    #[inline(never)]
    fn written_in_layers(&self, cell: &Arc<StateCell>) -> Option<&Version> {
        std::iter::successors(self.layers(), |layer| layer.below.as_ref())
            .find_map(|layer| layer.writes.get(cell))
    }

    #[inline(always)]
    pub(super) fn version(&self, cell: &Arc<StateCell>) -> Version {
        self.written(cell).cloned().unwrap_or_else(|| cell.version_at(self.time()))
    }

    #[inline(always)]
    pub(super) fn stamp(&self, cell: &Arc<StateCell>) -> Stamp {
        match cell.rules.kind {
            Kind::Trigger => cell.stamp_at(Stamp::LATEST),
            Kind::Key => self.key_stamp(cell),
            _ => self.state_stamp(cell),
        }
    }

    #[inline(never)]
    fn key_stamp(&self, cell: &Arc<StateCell>) -> Stamp {
        cell.key_stamp(self.state_stamp(&cell.map()))
    }

    #[inline(always)]
    fn state_stamp(&self, cell: &Arc<StateCell>) -> Stamp {
        self.written(cell).map_or_else(|| cell.stamp_at(self.time()), |version| version.stamp)
    }

    /// Lays `write` over the view. Returns the one it replaces, to be dropped after unlocking.
    #[inline(always)]
    pub(super) fn write(&mut self, write: Write) -> Option<Write> {
        let stamp = write.version.stamp;
        self.epoch = if stamp.is_private() { stamp } else { Stamp::private() };
        self.own_mut().insert(write)
    }

    /// Afterwards the view shows what it was taken with.
    pub(super) fn take_writes(&mut self) -> Vec<Write> {
        mem::take(self.own_mut()).list
    }

    /// Lets go of the parent's writes, which spares the parent a copy of them when it next writes.
    pub(super) fn forget_inherited(&mut self) {
        self.inherited = None;
    }
}
