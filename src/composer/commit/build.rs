//! Commits one scope's entries: makes new nodes, runs setters, and gives containers their children.

use super::Aftermath;
use crate::applier::{ElementId, Handle, Lent, Notice, Outline, Splices};
use crate::capacity;
use crate::composer::core::Core;
use crate::composer::items::ListEdit;
use crate::composer::layout::{Effect, Entry, Group, NodeMarks, NodeStatus, PropertyStatus, Slot};
use crate::composer::scope::{Flags, Marks, ScopeId};

#[derive(Default)]
pub(in crate::composer) struct Builder {
    open: Vec<Container>,
    /// The children found so far of each open container in turn.
    children: Vec<ElementId>,
    splices: Splices,
    pub(in crate::composer) spare_aftermath: Option<Box<Aftermath>>,
}

/// A node's group or a scope whose entries are being walked.
#[derive(Clone, Copy)]
struct Container {
    scope: ScopeId,
    index: usize,
    end: usize,
    /// `None` for a chunk of a list, whose children are the list's.
    element: Option<ElementId>,
    /// An element from which the outline can find the node that properties here belong to.
    host: ElementId,
    first_child: usize,
}

impl Core {
    #[inline]
    pub(super) fn commit_scope(
        &mut self,
        id: ScopeId,
        tree: &mut Lent<'_>,
        aftermath: &mut Aftermath,
    ) {
        let scope = &mut self.table[id];
        if scope.marks.intersects(Marks::RESTRUCTURED) {
            self.build(id, tree, aftermath);
            return;
        }
        scope.marks.remove(Marks::TOUCHED);
        let mut lacks_node = false;
        for entry in self.table.entries_mut(id) {
            match entry {
                // It was deactivated before its first commit, and only a build can find its node.
                Entry::Slot(Slot::Property {
                    node: Handle::MISSING,
                    status: PropertyStatus::Pending,
                    ..
                }) => {
                    lacks_node = true;
                    break;
                }
                Entry::Slot(Slot::Property {
                    setter,
                    node,
                    status: status @ PropertyStatus::Pending,
                }) => {
                    *status = PropertyStatus::Applied;
                    setter.as_mut().apply(tree, *node);
                }
                Entry::Slot(Slot::Effect(effect)) => {
                    _ = commit_effect(effect, &mut self.outline, aftermath)
                }
                Entry::Group { data: Group::Node { element: Some(element), node, .. }, .. }
                    if node.status != NodeStatus::Settled =>
                {
                    notify_of_reuse(node, *element, &self.outline, tree);
                }
                _ => {}
            }
        }
        if lacks_node {
            self.build(id, tree, aftermath);
        }
    }

    /// Commits the few rows that came, went or moved in a list, without looking at the others.
    #[inline(never)]
    pub(super) fn commit_list_edit(
        &mut self,
        edit: &ListEdit,
        tree: &mut Lent<'_>,
        aftermath: &mut Aftermath,
    ) {
        let Some(list) = self
            .live_scope(edit.list)
            .filter(|&list| !self.table[list].marks.intersects(Marks::RESTRUCTURED))
        else {
            return;
        };
        let (mut old, mut new) =
            (smallvec::SmallVec::<[_; 8]>::new(), smallvec::SmallVec::<[_; 8]>::new());
        for splice in &edit.plan.splices {
            old.extend(
                edit.plan.old[splice.old.clone()].iter().filter_map(|&row| self.table[row].element),
            );
            for &row in &edit.plan.new[splice.new.clone()] {
                new.push(
                    self.table[row].element.unwrap_or_else(|| self.build(row, tree, aftermath)),
                );
            }
            let after = splice.after.and_then(|row| self.table[row].element);
            self.outline.plan_splice(&mut self.builder.splices, after, &old, &new);
            old.clear();
            new.clear();
        }
        if let Some(element) = self.table[list].element {
            let orphans = &mut self.units[self.pass.unit.index()].changes.orphans;
            self.outline.splice(element, &mut self.builder.splices, tree, orphans);
        }
    }

    /// Walks a scope, and the new scopes below it, bottom up: a new subtree is complete before it
    /// joins its parent.
    fn build(
        &mut self,
        root: ScopeId,
        tree: &mut Lent<'_>,
        aftermath: &mut Aftermath,
    ) -> ElementId {
        let Self { table, outline, builder: Builder { open, children, .. }, .. } = self;
        let orphans = &mut self.units[self.pass.unit.index()].changes.orphans;
        table[root].marks.remove(Marks::CHANGED);
        let root_element = *table[root].element.get_or_insert_with(|| outline.add_fragment());
        let (element, end) = (Some(root_element), table.len_of(root));
        let mut top =
            Container { scope: root, index: 0, end, element, host: root_element, first_child: 0 };
        loop {
            let Some(entry) = table.entry_mut(top.scope, top.index).filter(|_| top.index < top.end)
            else {
                if let Some(element) = top.element {
                    outline.set_children(element, &children[top.first_child..], tree, orphans);
                    children.truncate(top.first_child);
                    children.push(element);
                }
                match open.pop() {
                    Some(outer) => top = outer,
                    None => break,
                }
                continue;
            };
            top.index += 1;
            let first_child = children.len();
            match entry {
                Entry::Group { len, data: Group::Node { factory, element, node, .. } } => {
                    let host = *element.get_or_insert_with(|| {
                        if node.status == NodeStatus::ToReuse {
                            node.status = NodeStatus::Settled;
                        }
                        outline.add_node(factory.as_mut().make(tree))
                    });
                    if node.status != NodeStatus::Settled {
                        notify_of_reuse(node, host, outline, tree);
                    }
                    let end = top.index + *len as usize - 1;
                    open.push(Container { index: end, ..top });
                    top = Container { end, element: Some(host), host, first_child, ..top };
                }
                &mut Entry::Link { segment, .. } => {
                    let scope = &mut table[segment];
                    if let Some(element) = scope.element {
                        children.push(element);
                        continue;
                    }
                    scope.marks.remove(Marks::CHANGED);
                    scope.element = (!scope.is(Flags::CHUNK)).then(|| outline.add_fragment());
                    let (element, end) = (scope.element, table.len_of(segment));
                    open.push(top);
                    top = Container {
                        scope: segment,
                        index: 0,
                        end,
                        element,
                        host: top.host,
                        first_child,
                    };
                }
                Entry::Slot(Slot::Property {
                    setter,
                    node,
                    status: status @ PropertyStatus::Pending,
                }) => {
                    if *node == Handle::MISSING {
                        *node = outline.host_of(top.host).unwrap_or(Handle::MISSING);
                    }
                    *status = PropertyStatus::Applied;
                    setter.as_mut().apply(tree, *node);
                }
                Entry::Slot(Slot::Effect(effect)) => {
                    children.push(commit_effect(effect, outline, aftermath))
                }
                Entry::Group { .. } | Entry::Slot(_) => {}
            }
        }
        capacity::recycle(children);
        capacity::recycle(open);
        root_element
    }
}

fn notify_of_reuse(
    node: &mut NodeMarks,
    element: ElementId,
    outline: &Outline,
    tree: &mut Lent<'_>,
) {
    let deactivate =
        std::mem::replace(&mut node.status, NodeStatus::Settled) == NodeStatus::ToDeactivate;
    let was_inactive = std::mem::replace(&mut node.inactive, deactivate);
    match outline.host_of(element) {
        Some(handle) if !deactivate => tree.notify(Notice::Reuse(handle)),
        Some(handle) if !was_inactive => tree.notify(Notice::Deactivate(handle)),
        _ => {}
    }
}

#[inline]
fn commit_effect(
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
