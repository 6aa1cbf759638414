//! The children that only a layout can run wait in line behind the composition that goes before
//! them. Among the blocked ones, each would be looked at again for every item that is laid out.

use std::mem;

use super::{Survey, Turn};
use crate::composer::core::Core;
use crate::composer::unit::UnitId;

impl Core {
    /// Lines up the blocked children of items, and asks for the layouts that they wait for. Those of
    /// `current`, an item that is being laid out, and of the items around it stay blocked.
    #[inline(never)]
    pub(in crate::composer) fn line_up_blocked(&mut self, current: Option<UnitId>) {
        let survey = &mut Survey::default();
        for ticket in mem::take(&mut self.blocked) {
            let id =
                ticket.unit().filter(|id| self.units[id.index()].ready && !ticket.is_poisoned());
            let ahead = match id.map(|id| self.turn_in(survey, id)) {
                Some(Turn::After(outer)) => Some(outer),
                Some(Turn::InLayoutOf(item)) if !self.is_within(current, item) => {
                    self.schedule(item);
                    self.units[item.index()].ready.then_some(item)
                }
                _ => None,
            };
            match ahead {
                Some(ahead) => self.lined_up.entry(ahead).or_default().push(ticket),
                None => self.blocked.push(ticket),
            }
        }
    }

    fn is_within(&self, inner: Option<UnitId>, outer: UnitId) -> bool {
        inner.is_some_and(|id| id == outer || self.compositions_around(id).any(|id| id == outer))
    }

    /// Ends the line behind a composition that is about to be composed, or has left.
    pub(in crate::composer) fn end_line_behind(&mut self, id: UnitId) {
        self.blocked.extend(self.lined_up.remove(&id).into_iter().flatten());
    }

    /// For when content has changed composition, which may have taken any child out of its item.
    pub(in crate::composer) fn end_all_lines(&mut self) {
        self.blocked.extend(mem::take(&mut self.lined_up).into_values().flatten());
    }
}
