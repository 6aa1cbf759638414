//! Making writes visible to everyone, at one moment.

use std::collections::VecDeque;
use std::sync::Arc;

use super::cell::Locked;
use super::inbox::{InboxId, Wakers};
use super::listeners::Listeners;
use super::timeline::{self, Timeline, Unseen};
use super::{ChangedKeys, Lease, Stamp, StateCell, Version};
use crate::snapshot::info::{Place, StateInfo};
use crate::snapshot::policy::Kind;
use crate::snapshot::sync::ShortGuard;
use crate::snapshot::value::{Shared, Value};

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
pub(crate) struct Commit(Option<Extras>);

/// What most commits have none of, and so neither set up nor drop.
#[derive(Default)]
struct Extras {
    wakers: Wakers,
    listeners: Option<Listeners>,
    /// For each map that is written, in the order of installing.
    maps: VecDeque<ChangedKeys>,
    /// What must not be dropped under a lock.
    key_cells: Vec<Arc<StateCell>>,
    unseen: Option<Unseen>,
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
    #[inline(never)]
    fn extras(&mut self) -> &mut Extras {
        self.0.get_or_insert_default()
    }

    /// Does the slow part of installing `value` ahead of the commit lock. Call it for each write,
    /// in order.
    #[inline(always)]
    pub(crate) fn prepare(&mut self, cell: &Arc<StateCell>, value: &Value) {
        if let (Value::Shared(map), Kind::Map(changed_keys)) = (value, cell.rules.kind) {
            // Passing `value` itself on would force every primitive through memory.
            let new = Value::Shared(map.clone());
            let changed = changed_keys(&cell.version_at(Stamp::LATEST).value, &new);
            self.extras().maps.push_back(changed);
        }
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self) -> Installer<'_> {
        let mut timeline = timeline::lock();
        if timeline.listeners.is_some() {
            self.extras().listeners.clone_from(&timeline.listeners);
        }
        Installer { stamp: timeline.tick(), timeline, commit: self }
    }

    /// Runs the user code that a commit owes. Call it with no lock held.
    #[inline(always)]
    pub(crate) fn announce(self, changed: impl Iterator<Item = StateInfo>) {
        if let Some(extras) = self.0 {
            extras.announce(changed);
        }
    }
}

impl Extras {
    #[inline(never)]
    fn announce(self, changed: impl Iterator<Item = StateInfo>) {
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
        if let Some(unseen) = lease.end(&mut self.timeline) {
            self.commit.extras().unseen = Some(unseen);
        }
    }

    /// Installs `value`. Unless a snapshot sees the old one, that is returned, to be dropped with
    /// no lock held.
    #[inline(always)]
    #[must_use]
    pub(crate) fn install(
        &mut self,
        mut locked: Locked<'_>,
        value: Value,
        written_at: Place,
        author: &mut Author<'_>,
    ) -> Option<Shared> {
        let (cell, stamp) = (locked.cell, locked.stamp);
        let is_map = matches!((&value, cell.rules.kind), (Value::Shared(_), Kind::Map(_)));
        let value = locked.replace(self.stamp, value);
        let unseen = if self.timeline.claim(cell, stamp) {
            locked.core.links.keep(Version { stamp, value });
            None
        } else {
            value.into_shared()
        };
        self.notify(locked, written_at, author);
        if is_map {
            self.touch_keys(written_at, author);
        }
        unseen
    }

    /// Gives a new stamp to a cell that has no history, and so never another value.
    pub(crate) fn touch(
        &mut self,
        cell: &Arc<StateCell>,
        written_at: Place,
        author: &mut Author<'_>,
    ) {
        let locked = cell.lock();
        locked.restamp(self.stamp);
        self.notify(locked, written_at, author);
    }

    #[inline(always)]
    fn notify(&mut self, mut locked: Locked<'_>, written_at: Place, author: &mut Author<'_>) {
        locked.core.links.note_write(written_at);
        for watcher in locked.core.links.watchers() {
            match author {
                Some((inbox, own)) if *inbox == watcher.inbox => own.push(OwnWrite {
                    cell: locked.cell.clone(),
                    slot: watcher.slot,
                    stamp: self.stamp,
                    written_at,
                }),
                _ => {
                    let queue = &mut self.timeline.inboxes[watcher.inbox.index()];
                    if let Some(waker) = queue.post(watcher, written_at) {
                        self.commit.extras().wakers.push(waker);
                    }
                }
            }
        }
    }

    #[inline(never)]
    fn touch_keys(&mut self, written_at: Place, author: &mut Author<'_>) {
        let changed = self.commit.extras().maps.pop_front();
        for cell in changed.expect("each write was prepared").live_cells() {
            self.touch(&cell, written_at, author);
            self.commit.extras().key_cells.push(cell);
        }
    }
}
