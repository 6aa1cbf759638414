use smallvec::SmallVec;

use super::{ElementId, Outline};
use crate::sorting::sort_by_number;

impl Outline {
    /// Sorts by document order, in time linear in the elements and their ancestors. Separate trees
    /// go in order of first mention.
    #[inline]
    pub(crate) fn sort<T>(&mut self, items: &mut [(ElementId, T)]) {
        if items.len() > 1 {
            self.sort_several(items);
        }
    }

    #[inline(never)]
    fn sort_several<T>(&mut self, items: &mut [(ElementId, T)]) {
        if items.is_sorted_by(|&(first, _), &(second, _)| self.are_neighbours(first, second)) {
            return;
        }
        let roots: SmallVec<[_; 2]> =
            items.iter().filter_map(|&(id, _)| self.mark_path(id)).collect();
        self.rank_marked(&roots);
        sort_by_number(items, |&(id, _)| self.elements[id].scratch.into());
    }

    /// Whether two elements are equally deep, on branches of which the second directly follows the
    /// first. The effects of a list's rows are, and then need no ranks.
    #[inline]
    fn are_neighbours(&self, first: ElementId, second: ElementId) -> bool {
        let mut levels = self.ancestry(first).zip(self.ancestry(second));
        levels.any(|(first, second)| self.elements[first].next == Some(second))
    }

    /// Marks `id` and its ancestors. Returns the root if it was not yet marked.
    fn mark_path(&mut self, mut id: ElementId) -> Option<ElementId> {
        while !std::mem::replace(&mut self.elements[id].marked, true) {
            match self.elements[id].parent {
                Some(parent) => id = parent,
                None => return Some(id),
            }
        }
        None
    }

    fn rank_marked(&mut self, roots: &[ElementId]) {
        let mut rank = 0;
        for &root in roots {
            let mut current = Some(root);
            while let Some(id) = current {
                let element = &mut self.elements[id];
                let mut below = None;
                if std::mem::take(&mut element.marked) {
                    element.scratch = rank;
                    rank += 1;
                    below = element.first;
                }
                current = below.or_else(|| self.elements.after(id, root));
            }
        }
    }
}
