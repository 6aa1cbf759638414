//! Commits what is pending in entries that have stayed in place: setters, effects and reuse.

use super::Aftermath;
use crate::applier::{ElementId, Handle, Lent, Notice, Outline};
use crate::composer::core::Core;
use crate::composer::layout::{Effect, Entry, Group, NodeMarks, NodeStatus, PropertyStatus, Slot};
use crate::composer::property::BoxedSetter;
use crate::composer::scope::{Marks, Role, Scope, ScopeId};

impl Core {
    #[inline(always)]
    pub(super) fn commit_scope(
        &mut self,
        id: ScopeId,
        tree: &mut Lent<'_>,
        aftermath: &mut Aftermath,
    ) {
        let scope = &mut self.table[id];
        if scope.role == Role::Binding {
            // One that has lost its node to a reset is left to its parent, which may have come first.
            if scope.node != Handle::MISSING && scope.marks.contains(Marks::TOUCHED) {
                commit_binding(scope, tree);
            }
            return;
        }
        if scope.marks.intersects(Marks::RESTRUCTURED) {
            self.build(id, tree, aftermath);
            return;
        }
        scope.marks.remove(Marks::TOUCHED);
        let mut last_node = None;
        for entry in self.table.entries_mut(id) {
            match entry {
                Entry::Group { data: Group::Node { element: Some(element), node, .. }, .. } => {
                    last_node = Some(*element);
                    if node.status != NodeStatus::Settled {
                        notify_of_reuse(node, self.outline.handle_of(*element), tree);
                    }
                }
                Entry::Slot(Slot::Property {
                    setter,
                    node,
                    status: status @ PropertyStatus::Pending,
                }) => {
                    // It was deactivated before its first commit. It comes before its node's children.
                    if let (Handle::MISSING, Some(element)) = (*node, last_node) {
                        *node = self.outline.handle_of(element);
                    }
                    apply_property(setter, status, *node, tree);
                }
                Entry::Slot(Slot::Effect(effect)) => {
                    commit_effect(effect, &mut self.outline, aftermath);
                }
                _ => {}
            }
        }
    }
}

#[inline(always)]
pub(super) fn apply_property(
    setter: &mut BoxedSetter,
    status: &mut PropertyStatus,
    node: Handle,
    tree: &mut Lent<'_>,
) {
    *status = PropertyStatus::Applied;
    setter.as_mut().apply(tree, node);
}

#[inline(always)]
pub(super) fn commit_binding(binding: &mut Scope, tree: &mut Lent<'_>) {
    binding.marks.remove(Marks::CHANGED);
    if let Some(body) = &mut binding.body {
        body.as_mut().commit(tree, binding.node);
    }
}

#[inline(always)]
pub(super) fn notify_of_reuse(node: &mut NodeMarks, handle: Handle, tree: &mut Lent<'_>) {
    let deactivate =
        std::mem::replace(&mut node.status, NodeStatus::Settled) == NodeStatus::ToDeactivate;
    let was_inactive = std::mem::replace(&mut node.inactive, deactivate);
    if !deactivate {
        tree.notify(Notice::Reuse(handle));
    } else if !was_inactive {
        tree.notify(Notice::Deactivate(handle));
    }
}

#[inline]
pub(super) fn commit_effect(
    effect: &mut Effect,
    outline: &mut Outline,
    aftermath: &mut Aftermath,
) -> ElementId {
    let marker = *effect.element.get_or_insert_with(|| outline.add_fragment());
    if std::mem::take(&mut effect.pending)
        && let Some(hook) = &effect.hook
    {
        aftermath.start(marker, hook.clone());
    }
    marker
}
