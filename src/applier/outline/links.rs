//! The children of a container, as a counted B-tree of linked siblings.

use std::mem;

use smallvec::SmallVec;

use super::{Element, ElementId, Elements, Kind};
use crate::applier::lent::Handle;

pub(super) const MAX_CHILDREN: usize = 32;
/// Chunks are built with room to spare, so that the next insertion does not split one.
const BUILT_CHILDREN: usize = 24;

impl Elements {
    /// The host parent of what `container` holds, and the index there of its first node.
    #[inline]
    pub(super) fn start_of(&self, container: ElementId) -> Option<(Handle, usize)> {
        let (mut id, mut index) = (container, 0);
        loop {
            if let Some(handle) = self[id].handle() {
                return Some((handle, index));
            }
            index += self.weight_before(id);
            id = self[id].parent?;
        }
    }

    /// The number of nodes that the children of its container put before `id`.
    pub(super) fn offset_of(&self, mut id: ElementId) -> usize {
        let mut offset = self.weight_before(id);
        while let Some(chunk) = self[id].parent.filter(|&parent| self[parent].kind == Kind::Chunk) {
            offset += self.weight_before(chunk);
            id = chunk;
        }
        offset
    }

    pub(super) fn container_of(&self, id: ElementId) -> Option<ElementId> {
        std::iter::successors(self[id].parent, |&id| self[id].parent)
            .find(|&id| self[id].kind != Kind::Chunk)
    }

    /// Appends the children of `container` to `out`, looking through its chunks.
    #[inline]
    pub(super) fn list_children(&self, container: ElementId, out: &mut Vec<ElementId>) {
        self.list_below(container, self[container].height, out);
    }

    /// Links `child` in after its sibling `after`, or else first.
    pub(super) fn link(
        &mut self,
        container: ElementId,
        after: Option<ElementId>,
        child: ElementId,
    ) {
        let mut parent = after.and_then(|after| self[after].parent).unwrap_or_else(|| {
            (0..self[container].height).fold(container, |id, _| self[id].first.unwrap_or(id))
        });
        self.link_under(parent, after, child);
        self.add_weight(parent, self[child].weight().cast_signed());
        while usize::from(self[parent].children) > MAX_CHILDREN {
            parent = self.split(parent);
        }
    }

    /// Unlinks `child`. Emptied chunks go with it; thin ones stay, which keeps the height logarithmic
    /// in the number of insertions.
    pub(super) fn unlink(&mut self, child: ElementId) {
        let Some(mut parent) = self[child].parent else {
            return;
        };
        self.add_weight(parent, -self[child].weight().cast_signed());
        self.unlink_from(parent, child);
        while self[parent].first.is_none() {
            let Some(outer) = self[parent].parent.filter(|_| self[parent].kind == Kind::Chunk)
            else {
                self[parent].height = 0;
                return;
            };
            self.unlink_from(outer, parent);
            self.0.remove(parent.index());
            parent = outer;
        }
    }

    /// Makes `children` the children of `container`. Former children keep stale links.
    #[inline(always)]
    pub(super) fn rebuild(&mut self, container: ElementId, children: &[ElementId]) {
        let weight = if children.len() <= MAX_CHILDREN && self[container].height == 0 {
            self.adopt(container, children)
        } else {
            self.rebuild_chunks(container, children)
        };
        if self[container].kind != Kind::Node {
            self.add_weight(
                container,
                weight.cast_signed() - self[container].weight().cast_signed(),
            );
        }
    }

    #[inline(never)]
    fn rebuild_chunks(&mut self, container: ElementId, children: &[ElementId]) -> usize {
        let (mut chunks, mut height) = (Vec::new(), 0);
        for level in 0..self[container].height {
            self.list_below(container, level, &mut chunks);
        }
        for chunk in chunks.drain(..) {
            self.0.remove(chunk.index());
        }
        let mut level = children;
        while level.len() > MAX_CHILDREN {
            chunks = level.chunks(BUILT_CHILDREN).map(|run| self.chunk_of(run)).collect();
            level = &chunks;
            height += 1;
        }
        self[container].height = height;
        self.adopt(container, level)
    }

    fn chunk_of(&mut self, children: &[ElementId]) -> ElementId {
        let chunk = self.add(Kind::Chunk, 0);
        self[chunk].handle_or_weight = self.adopt(chunk, children) as u32;
        chunk
    }

    /// Links at most `MAX_CHILDREN` elements directly under `parent`, and sums their weights.
    #[inline(always)]
    pub(super) fn adopt(&mut self, parent: ElementId, children: &[ElementId]) -> usize {
        let (mut first, mut weight) = (None, 0);
        for &child in children.iter().rev() {
            let element = &mut self[child];
            (element.parent, element.next) = (Some(parent), first.replace(child));
            weight += element.weight();
        }
        let parent = &mut self[parent];
        (parent.first, parent.children) = (first, children.len() as u8);
        weight
    }

    /// Halves an overfull element, and returns the one that gained a child by it.
    fn split(&mut self, full: ElementId) -> ElementId {
        let mut children = Vec::with_capacity(MAX_CHILDREN + 1);
        self.list_below(full, 0, &mut children);
        let (left, right) = children.split_at(children.len() / 2);
        let right = self.chunk_of(right);
        if let Some(parent) = self[full].parent.filter(|_| self[full].kind == Kind::Chunk) {
            self[full].handle_or_weight = self.adopt(full, left) as u32;
            self.link_under(parent, Some(full), right);
            parent
        } else {
            let left = self.chunk_of(left);
            self.adopt(full, &[left, right]);
            self[full].height += 1;
            full
        }
    }

    /// Appends the elements that have `levels` of chunks between them and `parent`.
    #[inline]
    fn list_below(&self, parent: ElementId, levels: u8, out: &mut Vec<ElementId>) {
        match levels {
            0 => out.extend(std::iter::successors(self[parent].first, |&id| self[id].next)),
            _ => self.list_through_chunks(parent, levels, out),
        }
    }

    fn list_through_chunks(&self, parent: ElementId, levels: u8, out: &mut Vec<ElementId>) {
        let chunks = std::iter::successors(self[parent].first, |&id| self[id].next);
        if levels > 1 {
            return chunks.for_each(|chunk| self.list_through_chunks(chunk, levels - 1, out));
        }
        // Each link waits for a load, so the chunks are followed side by side.
        let mut heads = SmallVec::<[_; MAX_CHILDREN]>::new();
        for chunk in chunks {
            heads.push((out.len(), self[chunk].first));
            out.resize(out.len() + usize::from(self[chunk].children), chunk);
        }
        let mut is_unfinished = true;
        while mem::take(&mut is_unfinished) {
            for (place, head) in &mut heads {
                if let Some(id) = *head {
                    (out[*place], *head) = (id, self[id].next);
                    *place += 1;
                    is_unfinished = true;
                }
            }
        }
    }

    #[inline]
    fn link_under(&mut self, parent: ElementId, previous: Option<ElementId>, child: ElementId) {
        let next = match previous {
            Some(previous) => self[previous].next.replace(child),
            None => self[parent].first.replace(child),
        };
        self[parent].children += 1;
        let child = &mut self[child];
        (child.parent, child.next) = (Some(parent), next);
    }

    #[inline]
    fn unlink_from(&mut self, parent: ElementId, child: ElementId) {
        let next = self[child].next;
        match self.siblings_before(child).last() {
            Some((previous, _)) => self[previous].next = next,
            None => self[parent].first = next,
        }
        self[parent].children -= 1;
        self.clear_links(child);
    }

    #[inline]
    pub(super) fn clear_links(&mut self, id: ElementId) {
        let element = &mut self[id];
        (element.parent, element.next) = (None, None);
    }

    #[inline]
    fn weight_before(&self, id: ElementId) -> usize {
        self.siblings_before(id).map(|(_, sibling)| sibling.weight()).sum()
    }

    #[inline]
    fn siblings_before(&self, id: ElementId) -> impl Iterator<Item = (ElementId, &Element)> {
        let mut next = self[id].parent.and_then(|parent| self[parent].first);
        std::iter::from_fn(move || {
            let sibling = next.filter(|&sibling| sibling != id)?;
            next = self[sibling].next;
            Some((sibling, &self[sibling]))
        })
    }

    /// Adds to the weight of `id` and of each element above it, up to the nearest node.
    #[inline]
    fn add_weight(&mut self, id: ElementId, delta: isize) {
        let mut current = Some(id).filter(|_| delta != 0);
        while let Some(id) = current {
            let element = &mut self[id];
            if element.kind == Kind::Node {
                return;
            }
            element.handle_or_weight = element.handle_or_weight.wrapping_add_signed(delta as i32);
            current = element.parent;
        }
    }
}
