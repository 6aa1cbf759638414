//! Puts a list's planned rows in place. No user code runs here.

use std::ops::Range;

use smallvec::SmallVec;

use super::draft::Draft;
use super::tree::Rows;
use crate::composer::scope::{Flags, Marks, ScopeId};
use crate::slot_table::Anchor;

/// Most edits concern a row or two.
pub(super) type Few<T> = SmallVec<[T; 2]>;

/// The rows that came, went or moved in a list since its last commit.
pub(in crate::composer) struct ListEdit {
    pub(in crate::composer) list: Anchor,
    pub(in crate::composer) plan: Plan,
}

#[derive(Default)]
pub(in crate::composer) struct Plan {
    pub(in crate::composer) splices: Few<RowSplice>,
    pub(in crate::composer) old: Few<ScopeId>,
    pub(in crate::composer) new: Few<ScopeId>,
}

/// The rows at `old` in the plan, which follow `after`, give way to those at `new`.
pub(in crate::composer) struct RowSplice {
    pub(in crate::composer) after: Option<ScopeId>,
    pub(in crate::composer) old: Range<usize>,
    pub(in crate::composer) new: Range<usize>,
}

impl Plan {
    /// Takes in a later plan that only adds rows after the last that this one brings, as each step
    /// of a long append does. Returns whether it has.
    fn absorb(&mut self, later: &Self) -> bool {
        let (Some(last), [only]) = (self.splices.last_mut(), &later.splices[..]) else {
            return false;
        };
        let last_row = self.new[last.new.clone()].last().copied();
        let continues = later.old.is_empty() && last_row.is_some() && only.after == last_row;
        if continues {
            self.new.extend_from_slice(&later.new);
            last.new.end = self.new.len();
        }
        continues
    }
}

impl Rows<'_> {
    /// Carries out a draft, and leaves the stale rows to the walk.
    pub(super) fn carry_out(&mut self, draft: Draft) {
        let Draft { plan, is_whole, unclaimed, stale, .. } = draft;
        let mut due = Vec::new();
        self.unlink_due(self.list, &mut due);
        let rearranges =
            plan.splices.iter().any(|at| plan.old[at.old.clone()] != plan.new[at.new.clone()]);
        if rearranges {
            if is_whole {
                self.rebuild(&plan.new)
            } else {
                self.splice(&plan)
            }
            let leaving = plan.old.iter().zip(&unclaimed).filter(|(_, hash)| hash.is_some());
            leaving.for_each(|(&row, _)| self.discard(row));
        }
        due.retain(|&row| {
            let scope = &self.core.table[row];
            (scope.is(Flags::STALE) || scope.has_work()) && self.core.table.parent_of(row).is_some()
        });
        due.iter().chain(&stale).for_each(|&row| self.core.defer(row));
        if !rearranges {
            return;
        }
        if is_whole { self.core.restructure() } else { self.list_edit(plan) }
    }

    /// Tells the commit which rows to look at. A list has one edit at most, or else it is rebuilt.
    fn list_edit(&mut self, plan: Plan) {
        let (list, marks) =
            (self.core.table.anchor_of(self.list), self.core.table[self.list].marks);
        let edits = &mut self.core.changes().lists;
        if !marks.contains(Marks::TOUCHED) {
            edits.push(ListEdit { list, plan });
            self.core.touch();
        } else if !marks.contains(Marks::RESTRUCTURED) {
            let earlier = edits.iter_mut().rfind(|edit| edit.list == list);
            if !earlier.is_some_and(|earlier| earlier.plan.absorb(&plan)) {
                self.core.restructure();
            }
        }
    }

    /// Removes the rows that were made for a draft which a panic has cut short.
    pub(super) fn abandon(&mut self, draft: &Draft) {
        for &row in &draft.plan.new {
            if self.core.table.parent_of(row).is_none() {
                self.discard(row);
            }
        }
    }

    #[inline]
    fn discard(&mut self, row: ScopeId) {
        self.core.table.orphan(row);
        self.core.table[row].unit = self.core.pass.unit;
        let link = self.link_to(row);
        self.core.changes().discard(link);
    }

    fn splice(&mut self, plan: &Plan) {
        plan.old.iter().for_each(|&row| self.remove(row));
        for splice in &plan.splices {
            let mut after = splice.after;
            for &row in &plan.new[splice.new.clone()] {
                self.insert(after, row);
                after = Some(row);
            }
        }
    }
}
