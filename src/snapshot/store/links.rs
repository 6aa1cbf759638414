//! What a cell holds besides its latest version: its subscribers and its history.

use std::collections::VecDeque;
use std::{mem, slice};

use smallvec::SmallVec;

use super::inbox::{InboxId, Watcher};
use super::{Stamp, Version};
use crate::snapshot::info::Place;

/// Most cells have one subscriber and no history, which needs no allocation.
pub(super) enum Links {
    One(Watcher),
    /// `None` for no links at all. A variant of its own would make the cell larger.
    Many(Option<Box<Many>>),
}

impl Default for Links {
    fn default() -> Self {
        Self::Many(None)
    }
}

#[derive(Default)]
pub(super) struct Many {
    /// Sorted by inbox.
    watchers: SmallVec<[Watcher; 2]>,
    /// Superseded versions that an open snapshot sees, oldest first.
    history: VecDeque<Version>,
    written_at: Option<Place>,
}

impl Links {
    #[inline]
    pub(super) fn watchers(&mut self) -> &mut [Watcher] {
        match self {
            Self::Many(None) => &mut [],
            Self::One(watcher) => slice::from_mut(watcher),
            Self::Many(Some(many)) => &mut many.watchers,
        }
    }

    #[inline]
    pub(super) fn watcher(&mut self, inbox: InboxId) -> Option<&mut Watcher> {
        let index = self.find(inbox).ok()?;
        Some(&mut self.watchers()[index])
    }

    #[inline]
    pub(super) fn watch(&mut self, watcher: Watcher) -> u32 {
        let Watcher { inbox, slot, .. } = watcher;
        if let Self::Many(None) = self {
            *self = Self::One(watcher);
            return slot;
        }
        match self.find(inbox) {
            Ok(index) => return self.watchers()[index].slot,
            Err(index) => self.expand().watchers.insert(index, watcher),
        }
        slot
    }

    #[inline]
    pub(super) fn unwatch(&mut self, inbox: InboxId) {
        if matches!(self, Self::One(only) if only.inbox == inbox) {
            *self = Self::Many(None);
        } else if let Ok(index) = self.find(inbox) {
            self.expand().watchers.remove(index);
            self.collapse();
        }
    }

    #[inline]
    fn find(&mut self, inbox: InboxId) -> Result<usize, usize> {
        self.watchers().binary_search_by_key(&inbox, |watcher| watcher.inbox)
    }

    /// The place of the last write. It is known whenever a snapshot sees an older version.
    pub(super) fn written_at(&self) -> Option<Place> {
        match self {
            Self::Many(Some(many)) => many.written_at,
            _ => None,
        }
    }

    #[inline]
    pub(super) fn note_write(&mut self, written_at: Place) {
        if let Self::Many(Some(many)) = self {
            many.written_at = Some(written_at);
        }
    }

    pub(super) fn keep(&mut self, superseded: Version) {
        self.expand().history.push_back(superseded);
    }

    /// The superseded version that a lease on `time` sees.
    pub(super) fn kept_at(&self, time: Stamp) -> &Version {
        let Self::Many(Some(many)) = self else { unreachable!("a lease keeps its versions") };
        &many.history[many.history.partition_point(|old| old.stamp <= time) - 1]
    }

    /// Takes a version out of the history, once no snapshot sees it.
    pub(super) fn retire(&mut self, stamp: Stamp) -> Option<Version> {
        let history = &mut self.expand().history;
        let index = history.binary_search_by_key(&stamp, |old| old.stamp);
        let version = index.ok().and_then(|index| history.remove(index));
        if history.is_empty() {
            history.shrink_to_fit();
        }
        self.collapse();
        version
    }

    fn expand(&mut self) -> &mut Many {
        if !matches!(self, Self::Many(Some(_))) {
            let mut many = Box::<Many>::default();
            if let Self::One(only) = mem::take(self) {
                many.watchers.push(only);
            }
            *self = Self::Many(Some(many));
        }
        match self {
            Self::Many(Some(many)) => many,
            _ => unreachable!("it was just expanded"),
        }
    }

    fn collapse(&mut self) {
        if let Self::Many(Some(many)) = self
            && many.history.is_empty()
            && many.watchers.len() <= 1
        {
            *self = many.watchers.pop().map_or(Self::Many(None), Self::One);
        }
    }
}
