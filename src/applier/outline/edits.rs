//! Turns changes among a container's children into the host's edits: removals, one reorder, then
//! insertions.

use std::ops::Range;

use smallvec::SmallVec;

use super::links::MAX_CHILDREN;
use super::{ElementId, Elements, Splices};
use crate::applier::lent::{Handle, Lent, SINGLY};
use crate::applier::{Permutation, Removals};
use crate::capacity;

/// Where the edits for one parent are put together.
#[derive(Default)]
pub(super) struct HostEdits {
    order: Permutation,
    insertions: Vec<(usize, Handle)>,
}

impl HostEdits {
    #[inline(always)]
    pub(super) fn insert_under(&mut self, parent: Handle, tree: &mut Lent<'_>) {
        tree.insert(parent, &self.insertions);
        capacity::recycle(&mut self.insertions);
    }
}

impl Elements {
    /// Lists the nodes of `id` for insertion at `index`, and returns the index after them.
    #[inline(always)]
    pub(super) fn list_insertions(
        &self,
        id: ElementId,
        mut index: usize,
        edits: &mut HostEdits,
    ) -> usize {
        self.top_nodes(id, |node| {
            edits.insertions.push((index, node));
            index += 1;
        });
        index
    }

    /// Gives children to a container that has none.
    pub(super) fn fill(
        &mut self,
        container: ElementId,
        children: &[ElementId],
        edits: &mut HostEdits,
        tree: &mut Lent<'_>,
    ) {
        if let Some((parent, start)) = self.start_of(container) {
            children.iter().fold(start, |index, &child| self.list_insertions(child, index, edits));
            edits.insert_under(parent, tree);
        }
        self.rebuild(container, children);
    }

    /// Like [`fill`](Self::fill), for a container that has no parent either.
    #[inline(always)]
    pub(super) fn fill_detached(
        &mut self,
        container: ElementId,
        children: &[ElementId],
        edits: &mut HostEdits,
        tree: &mut Lent<'_>,
    ) {
        if children.len() > MAX_CHILDREN {
            return self.fill(container, children, edits, tree);
        }
        let weight = self.adopt(container, children);
        let container = &mut self[container];
        match container.handle() {
            Some(parent) => {
                children.iter().fold(0, |index, &child| self.list_insertions(child, index, edits));
                edits.insert_under(parent, tree);
            }
            None => container.handle_or_weight = weight as u32,
        }
    }

    pub(super) fn empty(
        &mut self,
        container: ElementId,
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) {
        let (first_orphan, mut nodes) = (orphans.len(), 0);
        self.list_children(container, orphans);
        self.rebuild(container, &[]);
        for &child in &orphans[first_orphan..] {
            nodes += self[child].weight();
            self.clear_links(child);
        }
        if let Some((parent, start)) = self.start_of(container) {
            tree.remove(parent, start, nodes);
        }
    }

    pub(super) fn relink(&mut self, container: ElementId, splices: &Splices) {
        splices.old.iter().for_each(|&child| self.unlink(child));
        for splice in &splices.splices {
            let mut after = splice.after;
            for &child in &splices.new[splice.new.clone()] {
                self.link(container, after, child);
                after = Some(child);
            }
        }
    }

    /// Leaves the links as they are, so that a child with a parent is one that was there before.
    pub(super) fn edit_host(
        &mut self,
        container: ElementId,
        splices: &Splices,
        edits: &mut HostEdits,
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) {
        let (mut stays, mut arrives) = (false, false);
        for &child in &splices.new {
            let element = &mut self[child];
            element.marked = element.parent.is_some();
            stays |= element.marked;
            arrives |= !element.marked;
        }
        let host = self.start_of(container);
        let kept = self.remove_from_host(host, splices, tree, orphans);
        let Some((parent, start)) = host else { return };
        if stays {
            self.reorder_in_host((parent, start), splices, &kept, &mut edits.order, tree);
        }
        if arrives {
            self.insert_in_host((parent, start), splices, &kept, edits, tree);
        }
    }

    /// Returns, for each splice, where its surviving nodes then are in the container.
    /// Each survivor's `scratch` says where it then starts.
    fn remove_from_host(
        &mut self,
        host: Option<(Handle, usize)>,
        splices: &Splices,
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) -> Spans {
        let mut runs = SmallVec::<[_; SINGLY]>::new();
        let mut remove = |run: &Range<usize>| {
            if let Some((_, start)) = host.filter(|_| !run.is_empty()) {
                runs.push((start + run.start, run.len()));
            }
        };
        let (mut kept, mut removed, mut run) = (Spans::new(), 0, 0..0);
        for splice in &splices.splices {
            let start = splice.offset - removed;
            let mut offset = start;
            for &child in &splices.old[splice.old.clone()] {
                let element = &mut self[child];
                if std::mem::take(&mut element.marked) {
                    element.scratch = offset as u32;
                    offset += element.weight();
                    continue;
                }
                if run.start != offset {
                    remove(&run);
                    run = offset..offset;
                }
                run.end += element.weight();
                removed += element.weight();
                orphans.push(child);
            }
            kept.push(start..offset);
        }
        remove(&run);
        match host {
            Some((parent, _)) if runs.spilled() => {
                tree.remove_many(parent, &Removals(runs.into_vec()))
            }
            Some((parent, _)) => {
                runs.into_iter().for_each(|(index, count)| tree.remove(parent, index, count))
            }
            None => {}
        }
        kept
    }

    fn reorder_in_host(
        &self,
        (parent, start): (Handle, usize),
        splices: &Splices,
        kept: &Spans,
        order: &mut Permutation,
        tree: &mut Lent<'_>,
    ) {
        let mut unchanged = kept[0].start;
        order.reset(start + unchanged);
        for (splice, span) in splices.splices.iter().zip(kept) {
            order.push(start + unchanged, span.start - unchanged);
            unchanged = span.end;
            for &child in &splices.new[splice.new.clone()] {
                let element = &self[child];
                if element.parent.is_some() {
                    order.push(start + element.scratch as usize, element.weight());
                }
            }
        }
        if !order.is_identity() {
            tree.reorder(parent, order);
        }
        order.recycle();
    }

    fn insert_in_host(
        &self,
        (parent, start): (Handle, usize),
        splices: &Splices,
        kept: &Spans,
        edits: &mut HostEdits,
        tree: &mut Lent<'_>,
    ) {
        let (mut index, mut unchanged) = (start, 0);
        for (splice, span) in splices.splices.iter().zip(kept) {
            index += span.start - unchanged;
            unchanged = span.end;
            for &child in &splices.new[splice.new.clone()] {
                index = match self[child].parent {
                    Some(_) => index + self[child].weight(),
                    None => self.list_insertions(child, index, edits),
                };
            }
        }
        edits.insert_under(parent, tree);
    }
}

type Spans = SmallVec<[Range<usize>; 4]>;
