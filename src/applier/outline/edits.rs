//! Turns changes among a container's children into the host's edits: removals, one reorder, then
//! insertions.

use std::ops::Range;

use smallvec::SmallVec;

use super::{ElementId, Elements, Splices};
use crate::applier::lent::{Handle, Lent};
use crate::applier::{Permutation, Removals};

impl Elements {
    /// Inserts the nodes of `id`.
    #[inline]
    pub(super) fn insert_nodes(&self, id: ElementId, inserter: &mut Inserter<'_, '_>) {
        match self[id].handle() {
            Some(node) => inserter.insert(node),
            None => self.top_nodes(id, |node| inserter.insert(node)),
        }
    }

    #[inline]
    pub(super) fn fill(
        &mut self,
        container: ElementId,
        children: &[ElementId],
        tree: &mut Lent<'_>,
    ) {
        if let Some((parent, index)) = self.start_of(container) {
            let mut inserter = Inserter::new(tree, parent, index);
            children.iter().for_each(|&child| self.insert_nodes(child, &mut inserter));
            inserter.finish();
        }
        self.rebuild(container, children);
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
        order: &mut Permutation,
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
            self.reorder_in_host((parent, start), splices, &kept, order, tree);
        }
        if arrives {
            self.insert_in_host((parent, start), splices, &kept, tree);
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
    }

    fn insert_in_host(
        &self,
        (parent, start): (Handle, usize),
        splices: &Splices,
        kept: &Spans,
        tree: &mut Lent<'_>,
    ) {
        let (mut inserter, mut unchanged) = (Inserter::new(tree, parent, start), 0);
        for (splice, span) in splices.splices.iter().zip(kept) {
            inserter.index += span.start - unchanged;
            unchanged = span.end;
            for &child in &splices.new[splice.new.clone()] {
                match self[child].parent {
                    Some(_) => inserter.index += self[child].weight(),
                    None => self.insert_nodes(child, &mut inserter),
                }
            }
        }
        inserter.finish();
    }
}

type Spans = SmallVec<[Range<usize>; 4]>;

/// This many insertions or removals under one parent are made one by one, without allocating.
const SINGLY: usize = 8;

/// Inserts nodes from first to last.
pub(super) struct Inserter<'a, 'tree> {
    tree: &'a mut Lent<'tree>,
    parent: Handle,
    index: usize,
    made_singly: usize,
    batch: Vec<(usize, Handle)>,
}

impl<'a, 'tree> Inserter<'a, 'tree> {
    #[inline]
    pub(super) fn new(tree: &'a mut Lent<'tree>, parent: Handle, index: usize) -> Self {
        Self { tree, parent, index, made_singly: 0, batch: Vec::new() }
    }

    #[inline]
    fn insert(&mut self, node: Handle) {
        if self.made_singly < SINGLY {
            self.made_singly += 1;
            self.tree.insert(self.parent, self.index, node);
        } else {
            self.batch.push((self.index, node));
        }
        self.index += 1;
    }

    #[inline]
    pub(super) fn finish(self) {
        if !self.batch.is_empty() {
            self.tree.insert_many(self.parent, &self.batch);
        }
    }
}
