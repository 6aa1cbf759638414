//! Making writes visible to everyone, at one moment.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;

use super::cell::Core;
use super::inbox::{InboxId, Wakers};
use super::listeners::Listeners;
use super::timeline::{self, Timeline};
use super::{ChangedKeys, Lease, Stamp, StateCell, Version};
use crate::snapshot::info::{Place, StateInfo};
use crate::snapshot::policy::Kind;
use crate::snapshot::sync::ShortGuard;
use crate::snapshot::value::Value;

/// A write that a pass made to something its own subscriber watches.
pub(crate) struct OwnWrite {
    pub(crate) cell: Arc<StateCell>,
    pub(crate) slot: u32,
    pub(crate) stamp: Stamp,
    pub(crate) written_at: Place,
}

/// One commit, from before the commit lock is taken until its wakers have been called. Drop
/// it with no lock held.
#[derive(Default)]
pub(crate) struct Commit {
    wakers: Wakers,
    listeners: Option<Listeners>,
    /// For each map that is written, in the order of installing.
    #[expect(clippy::box_collection, reason = "most commits have none, so one word")]
    maps: Option<Box<VecDeque<ChangedKeys>>>,
    /// What must not be dropped under a lock.
    unseen: SmallVec<[Arc<dyn Any + Send + Sync>; 1]>,
}

/// The part of a commit that holds the commit lock.
pub(crate) struct Installer<'a> {
    commit: &'a mut Commit,
    timeline: ShortGuard<'static, Timeline>,
    pub(crate) stamp: Stamp,
}

/// The subscriber that takes this commit's notices directly instead of through its inbox.
pub(crate) type Author<'a> = Option<(InboxId, &'a mut Vec<OwnWrite>)>;

impl Commit {
    /// Does the slow part of installing `value` ahead of the commit lock. Call it for each write,
    /// in order.
    #[inline]
    pub(crate) fn prepare(&mut self, cell: &StateCell, value: &Value) {
        if let Kind::Map(changed_keys) = cell.rules.kind {
            let changed = changed_keys(&cell.version_at(Stamp::LATEST).value, value);
            self.maps.get_or_insert_default().push_back(changed);
        }
    }

    #[inline]
    pub(crate) fn begin(&mut self) -> Installer<'_> {
        let mut timeline = timeline::lock();
        if timeline.listeners.is_some() {
            self.listeners.clone_from(&timeline.listeners);
        }
        Installer {
            stamp: timeline.tick(),
            timeline,
            commit: self,
        }
    }

    /// Runs the user code that a commit owes. Call it with no lock held.
    #[inline]
    pub(crate) fn announce(&self, changed: impl Iterator<Item = StateInfo>) {
        self.wakers.iter().for_each(|waker| waker.wake_by_ref());
        if let Some(listeners) = &self.listeners {
            let changed: Vec<_> = changed.collect();
            if !changed.is_empty() {
                listeners.iter().for_each(|listener| listener(&changed));
            }
        }
    }
}

impl Installer<'_> {
    /// Ends the lease of the snapshot that is being applied, which no longer needs old versions.
    pub(crate) fn end(&mut self, lease: &mut Lease) {
        lease.end(&mut self.timeline);
    }

    /// Call this for each cell of a transaction before installing any, so that a reader outside
    /// any snapshot sees all of it or none.
    pub(crate) fn reserve(&mut self, cell: &StateCell) {
        cell.mark_busy();
    }

    /// Installs `value`. The old one is dropped with the commit, unless a snapshot sees it.
    #[inline(always)]
    pub(crate) fn install(
        &mut self,
        cell: &Arc<StateCell>,
        value: Value,
        written_at: Place,
        author: &mut Author<'_>,
    ) {
        let mut core = cell.lock();
        let old = cell.replace(
            &mut core,
            Version {
                stamp: self.stamp,
                value,
            },
        );
        core.written_at = written_at;
        if !core.watchers.is_empty() {
            self.notify(cell, &mut core, author);
        }
        if !matches!(cell.rules.kind, Kind::Trigger | Kind::Key)
            && self.timeline.claim(cell, old.stamp)
        {
            core.keep(old);
        } else if let Value::Shared(unseen) = old.value {
            self.commit.unseen.push(unseen);
        }
        drop(core);
        if matches!(cell.rules.kind, Kind::Map(_)) {
            self.touch_keys(written_at, author);
        }
    }

    fn notify(&mut self, cell: &Arc<StateCell>, core: &mut Core, author: &mut Author<'_>) {
        let (stamp, written_at) = (self.stamp, core.written_at);
        for watcher in &mut core.watchers {
            match author {
                Some((inbox, own)) if *inbox == watcher.inbox => {
                    own.push(OwnWrite {
                        cell: cell.clone(),
                        slot: watcher.slot,
                        stamp,
                        written_at,
                    });
                }
                _ => {
                    let queue = &mut self.timeline.inboxes[watcher.inbox as usize];
                    queue.post(watcher, written_at, &mut self.commit.wakers);
                }
            }
        }
    }

    #[inline(never)]
    fn touch_keys(&mut self, written_at: Place, author: &mut Author<'_>) {
        let changed = self.commit.maps.as_mut().and_then(|maps| maps.pop_front());
        for cell in changed.expect("each write was prepared").live_cells() {
            let key = cell.lock().latest.value.clone();
            self.install(&cell, key, written_at, author);
            self.commit.unseen.push(cell);
        }
    }
}
