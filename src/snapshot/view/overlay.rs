//! A moment of the global state with some writes laid over it.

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

/// The writes of one snapshot or pass. Nested snapshots share it, so it is copied on write.
#[derive(Clone)]
struct Layer {
    writes: HashMap<StateId, Write>,
    below: Option<Arc<Layer>>,
}

#[derive(Clone)]
pub(super) struct View {
    lease: Lease,
    /// What the view was taken with, and what it wrote since. `own` lies on `inherited`.
    inherited: Option<Arc<Layer>>,
    own: Option<Arc<Layer>>,
    /// Two views with one epoch see the same versions.
    epoch: Stamp,
}

impl View {
    #[inline]
    pub(super) fn now() -> Self {
        let lease = Lease::now();
        Self {
            epoch: lease.time(),
            lease,
            inherited: None,
            own: None,
        }
    }

    /// A view that goes on seeing what this one sees now.
    pub(super) fn fork(&self) -> Self {
        let inherited = self.top().cloned();
        Self {
            lease: self.lease.clone(),
            inherited,
            own: None,
            epoch: self.epoch,
        }
    }

    #[inline]
    pub(super) fn time(&self) -> Stamp {
        self.lease.time()
    }

    pub(super) fn epoch(&self) -> Stamp {
        self.epoch
    }

    #[inline]
    fn top(&self) -> Option<&Arc<Layer>> {
        self.own.as_ref().or(self.inherited.as_ref())
    }

    pub(super) fn version(&self, cell: &Arc<StateCell>) -> Version {
        self.version_from(self.top(), cell)
    }

    #[inline]
    pub(super) fn stamp(&self, cell: &Arc<StateCell>) -> Stamp {
        self.stamp_from(self.top(), cell)
    }

    /// The version that the view saw when it was taken.
    pub(super) fn base_version(&self, cell: &Arc<StateCell>) -> Version {
        self.version_from(self.inherited.as_ref(), cell)
    }

    pub(super) fn base_stamp(&self, cell: &Arc<StateCell>) -> Stamp {
        self.stamp_from(self.inherited.as_ref(), cell)
    }

    fn version_from(&self, layer: Option<&Arc<Layer>>, cell: &Arc<StateCell>) -> Version {
        find(layer, cell)
            .cloned()
            .unwrap_or_else(|| cell.version_at(self.time()))
    }

    #[inline]
    fn stamp_from(&self, layer: Option<&Arc<Layer>>, cell: &Arc<StateCell>) -> Stamp {
        match cell.rules.kind {
            Kind::Trigger => cell.stamp_at(Stamp::LATEST),
            Kind::Key => cell.key_stamp(self.stamp_from(layer, &cell.map())),
            _ => find(layer, cell).map_or_else(|| cell.stamp_at(self.time()), |found| found.stamp),
        }
    }

    /// Lays `write` over the view. Returns the one it replaces, to be dropped after unlocking.
    pub(super) fn write(&mut self, write: Write) -> Option<Write> {
        /// Room for a typical transaction, so that its table never grows.
        const FIRST_CAPACITY: usize = 14;

        let stamp = write.version.stamp;
        self.epoch = if stamp.is_private() {
            stamp
        } else {
            Stamp::private()
        };
        let own = self.own.get_or_insert_with(|| {
            let writes = HashMap::with_capacity_and_hasher(FIRST_CAPACITY, Default::default());
            Arc::new(Layer {
                writes,
                below: self.inherited.clone(),
            })
        });
        Arc::make_mut(own)
            .writes
            .insert(StateId::of(&write.cell), write)
    }

    pub(super) fn take_writes(&mut self) -> Vec<Write> {
        let own = self.own.take().map(Arc::unwrap_or_clone);
        own.map_or_else(Vec::new, |layer| layer.writes.into_values().collect())
    }
}

#[inline]
fn find<'a>(mut layer: Option<&'a Arc<Layer>>, cell: &Arc<StateCell>) -> Option<&'a Version> {
    while let Some(this) = layer {
        if let Some(write) = this.writes.get(&StateId::of(cell)) {
            return Some(&write.version);
        }
        layer = this.below.as_ref();
    }
    None
}
