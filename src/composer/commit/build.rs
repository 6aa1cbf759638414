//! Commits a scope whose entries came, went or moved: makes its new nodes, bottom up, and gives
//! each container its children.

use super::Aftermath;
use super::update::{apply_property, commit_binding, commit_effect, notify_of_reuse};
use crate::applier::{ElementId, Handle, Lent, Outline, Splices};
use crate::capacity;
use crate::composer::core::Core;
use crate::composer::items::ListEdit;
use crate::composer::layout::{Entry, Group, NodeStatus, PropertyStatus, Slot, Table};
use crate::composer::scope::{Marks, Role, ScopeId};

#[derive(Default)]
pub(in crate::composer) struct Builder {
    /// The containers around the innermost one.
    outer: Vec<Container>,
    /// The children found so far of each open container in turn.
    children: Vec<ElementId>,
    splices: Splices,
    pub(in crate::composer) spare_aftermath: Option<Box<Aftermath>>,
}

/// A node's group or a scope whose entries are being walked.
#[derive(Clone, Copy)]
struct Container {
    scope: ScopeId,
    index: u32,
    end: u32,
    /// `None` for a chunk of a list, whose children are the list's.
    element: Option<ElementId>,
    is_new: bool,
    /// The node that the properties here belong to.
    node: Handle,
    first_child: u32,
}

/// Everything that a build changes besides the table.
struct Build<'a, 'tree> {
    outer: &'a mut Vec<Container>,
    children: &'a mut Vec<ElementId>,
    outline: &'a mut Outline,
    tree: &'a mut Lent<'tree>,
    orphans: &'a mut Vec<ElementId>,
    aftermath: &'a mut Aftermath,
}

impl Core {
    #[inline(never)]
    pub(super) fn commit_list_edits(&mut self, tree: &mut Lent<'_>, aftermath: &mut Aftermath) {
        while let Some(edit) = self.changes().lists.pop() {
            self.commit_list_edit(&edit, tree, aftermath);
        }
    }

    /// Commits the few rows that came, went or moved in a list, without looking at the others.
    fn commit_list_edit(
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

    /// Walks a scope and the new scopes below it. A new subtree is complete before it joins its
    /// parent.
    #[inline]
    pub(super) fn build(
        &mut self,
        root: ScopeId,
        tree: &mut Lent<'_>,
        aftermath: &mut Aftermath,
    ) -> ElementId {
        let Self { table, outline, builder: Builder { outer, children, .. }, .. } = self;
        let orphans = &mut self.units[self.pass.unit.index()].changes.orphans;
        Build { outer, children, outline, tree, orphans, aftermath }.run(table, root)
    }
}

impl Build<'_, '_> {
    #[inline(never)]
    fn run(mut self, table: &mut Table, root: ScopeId) -> ElementId {
        let mut top = self.open_scope(table, root);
        loop {
            while top.index == top.end {
                self.close(top);
                let Some(outer) = self.outer.pop() else {
                    let root = self.children.pop();
                    capacity::recycle(self.children);
                    capacity::recycle(self.outer);
                    return root.expect("a build starts at a scope that has an element");
                };
                top = outer;
            }
            let entries = table.run_from(top.scope, top.index as usize);
            if let Some(callee) = self.go_through(entries, &mut top) {
                self.follow_link(table, callee, &mut top);
            }
        }
    }

    /// Commits entries until a container ends, or up to a link that does not know its element,
    /// whose scope it returns.
    #[inline(always)]
    fn go_through(
        &mut self,
        entries: &mut [Option<Entry>],
        top: &mut Container,
    ) -> Option<ScopeId> {
        for entry in entries.iter_mut().flatten() {
            top.index += 1;
            match entry {
                Entry::Link { data: Group::Scope { element: Some(element), .. }, .. } => {
                    self.children.push(*element);
                }
                Entry::Link { segment, .. } => return Some(*segment),
                Entry::Group { len, data: Group::Node { factory, element, node, .. } } => {
                    let is_new = element.is_none();
                    let (element, handle) = match *element {
                        Some(element) => (element, self.outline.handle_of(element)),
                        None => {
                            if node.status == NodeStatus::ToReuse {
                                node.status = NodeStatus::Settled;
                            }
                            let handle = factory.as_mut().make(self.tree);
                            (*element.insert(self.outline.add_node(handle)), handle)
                        }
                    };
                    if node.status != NodeStatus::Settled {
                        notify_of_reuse(node, handle, self.tree);
                    }
                    if is_new && *len == 1 {
                        self.children.push(element);
                    } else {
                        let end = top.index + *len - 1;
                        self.outer.push(Container { index: end, ..*top });
                        let (element, first_child) = (Some(element), self.children.len() as u32);
                        *top =
                            Container { end, element, is_new, node: handle, first_child, ..*top };
                    }
                }
                Entry::Slot(Slot::Property {
                    setter,
                    node,
                    status: status @ PropertyStatus::Pending,
                }) => {
                    *node = top.node;
                    apply_property(setter, status, *node, self.tree);
                }
                Entry::Slot(Slot::Effect(effect)) => {
                    self.children.push(commit_effect(effect, self.outline, self.aftermath));
                }
                Entry::Group { .. } | Entry::Slot(_) => {}
            }
            if top.index == top.end {
                break;
            }
        }
        None
    }

    /// Deals with the link just before `top.index`.
    #[inline(always)]
    fn follow_link(&mut self, table: &mut Table, id: ScopeId, top: &mut Container) {
        let (scope, caller) = (&mut table[id], *top);
        let element = if scope.role == Role::Binding {
            if scope.node == Handle::MISSING {
                scope.node = top.node;
                commit_binding(scope, self.tree);
            }
            return;
        } else if let Some(element) = scope.element {
            self.children.push(element);
            Some(element)
        } else {
            self.outer.push(caller);
            *top = self.open_scope(table, id);
            top.element
        };
        if let Some(Entry::Link { data: Group::Scope { element: known, .. }, .. }) =
            table.entry_mut(caller.scope, caller.index as usize - 1)
        {
            *known = element;
        }
    }

    #[inline(always)]
    fn open_scope(&mut self, table: &mut Table, id: ScopeId) -> Container {
        let (end, scope) = (table.len_of(id) as u32, &mut table[id]);
        scope.marks.remove(Marks::CHANGED);
        let is_new = scope.element.is_none();
        if is_new && scope.role != Role::Chunk {
            scope.element = Some(self.outline.add_fragment());
        }
        let (element, first_child) = (scope.element, self.children.len() as u32);
        Container { scope: id, index: 0, end, element, is_new, node: Handle::MISSING, first_child }
    }

    /// Gives a container its children, and puts it in their place.
    #[inline(always)]
    fn close(&mut self, container: Container) {
        let Some(element) = container.element else { return };
        let children = &self.children[container.first_child as usize..];
        if !container.is_new {
            self.outline.set_children(element, children, self.tree, self.orphans);
        } else if !children.is_empty() {
            self.outline.fill(element, children, self.tree);
        }
        self.children.truncate(container.first_child as usize);
        self.children.push(element);
    }
}
