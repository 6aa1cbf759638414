//! Reuse and deactivation: the nodes stay, and everything remembered goes.

use std::hash::Hash;
use std::panic::Location;

use super::context::Composer;
use super::core::Core;
use super::input::Input;
use super::layout::{Entry, Group, NodeStatus, PropertyStatus, Reuse, Slot};
use super::scope::{Flags, Marks, Role, ScopeId, reader};
use super::unit::Changes;
use crate::capacity;

/// What content is reset for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reset {
    ToDeactivate,
    /// It runs before the commit, and may let go of movable content. So that is reset only when its
    /// place is called again.
    ToReuse,
}

impl<A> Composer<A> {
    /// Runs `content` as if it were new whenever `key` differs, but keeps its nodes: remembered
    /// values are made again, effects restart, and every `set` runs. This is cheaper than
    /// [`key`](Self::key), which makes new nodes too.
    ///
    /// See [`NodeBuilder::reusable`](crate::NodeBuilder::reusable) for which nodes are kept.
    /// [Movable](crate::Movable) content is reset too, unless it moves elsewhere in that frame.
    #[track_caller]
    pub fn reusable<K: Input + Hash, R>(
        &mut self,
        key: K,
        content: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let site = Location::caller();
        let mut changed = false;
        let is_current = |kept: &K::Kept| {
            changed = !key.matches(kept);
            !changed
        };
        self.core.slot(site, is_current).or_insert_with(|| key.keep());
        let cx = &mut *self.__branch(site, 0);
        if changed {
            cx.core.reset_open_group(Reset::ToReuse);
        }
        cx.under_key(site, cx.core.label(&key), content)
    }

    /// Runs `content` while `active`. Otherwise its nodes stay in the tree, deactivated, while its
    /// remembered values and effects are gone and it reads no state. They are reused when it is
    /// active again.
    #[track_caller]
    pub fn active(&mut self, active: bool, content: impl FnOnce(&mut Self)) {
        let site = Location::caller();
        // If the slot itself was reset, the movable content in here has yet to be.
        let was_active = std::mem::replace(self.core.remembered(site, || true), active);
        let cx = &mut *self.__branch(site, 0);
        if active {
            return content(cx);
        }
        if was_active {
            cx.core.reset_open_group(Reset::ToDeactivate);
        }
        cx.core.cursor.index = cx.core.cursor.end;
    }
}

impl Core {
    fn reset_open_group(&mut self, reset: Reset) {
        let id = self.scope();
        self.mark_changed(id, Marks::TOUCHED);
        let changes = &mut self.units[self.pass.unit.index()].changes;
        for index in self.cursor.index..self.cursor.end {
            if let Some(entry) = self.table.entry_mut(id, index) {
                reset_entry(entry, changes, &mut self.to_reset);
            }
        }
        self.reset_listed(reset);
    }

    /// Resets a scope and all below it. They sleep until they are called again.
    pub(super) fn reset_scope(&mut self, id: ScopeId, reset: Reset) {
        self.to_reset.push(id);
        self.reset_listed(reset);
    }

    /// Keeps a scope from running until it is called, and from being skipped then.
    #[inline]
    pub(super) fn make_dormant(&mut self, id: ScopeId) {
        let scope = &mut self.table[id];
        scope.flags = (scope.flags - Flags::WORK - Flags::FAILED) | Flags::STALE | Flags::DORMANT;
        if let value @ Some(_) = &mut scope.body.as_mut().and_then(|body| body.as_mut().reset()) {
            self.changes().discard_value(Location::caller(), value);
        }
    }

    fn reset_listed(&mut self, reset: Reset) {
        let mut listed = 0;
        loop {
            // The list is worked off from its end, and the host should hear of nodes in document order.
            self.to_reset[listed..].reverse();
            let Some(id) = self.to_reset.pop() else { break };
            listed = self.to_reset.len();
            self.make_dormant(id);
            match self.table[id].role {
                Role::Context => self.evict_dependants(id),
                Role::Binding => self.unbind_if_listed(id),
                _ => {}
            }
            self.subscriber.forget(reader(id));
            if !(reset == Reset::ToReuse && self.is_place(id)) {
                self.mark_changed(id, Marks::TOUCHED);
                let changes = &mut self.units[self.pass.unit.index()].changes;
                for entry in self.table.entries_mut(id) {
                    reset_entry(entry, changes, &mut self.to_reset);
                }
            }
        }
        capacity::recycle(&mut self.to_reset);
    }
}

#[inline(always)]
fn reset_entry(entry: &mut Entry, changes: &mut Changes, scopes: &mut Vec<ScopeId>) {
    match entry {
        Entry::Link { segment, .. } => scopes.push(*segment),
        Entry::Group { data: Group::Node { node, .. }, .. } => {
            node.status = NodeStatus::ToDeactivate;
            if node.reuse == Reuse::Forbidden {
                node.reuse = Reuse::Retired;
            }
        }
        Entry::Group { .. } => {}
        Entry::Slot(Slot::Property { status, .. }) => *status = PropertyStatus::Unknown,
        Entry::Slot(Slot::Value { site, value }) => changes.discard_value(site, value),
        Entry::Slot(Slot::Effect(effect)) => {
            if let Some(hook) = effect.hook.take() {
                changes.retired.push((effect.element, hook));
            }
        }
    }
}
