//! Brings an item up to date together with its popups.

use std::any::Any;
use std::cmp::Reverse;
use std::rc::Rc;

use crate::composer::child::Turn;
use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::manual::Progress;
use crate::composer::runtime::Runtime;
use crate::composer::ticket::Ticket;
use crate::composer::unit::{Unit, UnitId};
use crate::sorting::sort_by_number;

impl Runtime {
    /// Composes and commits an item, and then its children on the same tree. A child's failure is
    /// left for the frame to report.
    pub(super) fn bring_up_to_date(&self, item: &Ticket, tree: &mut dyn Any) -> Result<(), Error> {
        self.update_family(item, item, tree)
    }

    fn update_family(
        &self,
        item: &Ticket,
        member: &Ticket,
        tree: &mut dyn Any,
    ) -> Result<(), Error> {
        if self.compose_now(member, None)? != Progress::Finished {
            return Ok(());
        }
        self.commit_now(member, tree)?;
        let children = self.borrow_core()?.due_children(item, member);
        for child in children {
            // One may dispose the next, or hold it up.
            if self.borrow_core()?.take_due_child(item, member, &child) {
                let failure = self.update_family(item, &child, tree).err();
                self.borrow_core()?.errors.extend(failure);
            }
        }
        Ok(())
    }
}

impl Core {
    /// The compositions that the layout of `item` composes right after `member`, oldest first.
    fn due_children(&mut self, item: &Ticket, member: &Ticket) -> Vec<Rc<Ticket>> {
        self.take_requests();
        if self.first_ready().is_none() && self.blocked.is_empty() {
            return Vec::new();
        }
        let queued = self.ready.iter().map(|&Reverse((_, id))| id);
        let waiting = queued.chain(self.blocked.iter().filter_map(|ticket| ticket.unit()));
        let mut due = Vec::from_iter(waiting.filter(|&id| self.is_due_child(item, member, id)));
        sort_by_number(&mut due, |id| self.units[id.index()].serial);
        due.dedup();
        due.iter().map(|id| self.units[id.index()].ticket.clone()).collect()
    }

    fn is_due_child(&self, item: &Ticket, member: &Ticket, id: UnitId) -> bool {
        let Some(Unit { ticket, ready: true, .. }) = self.units.get(id.index()) else {
            return false;
        };
        let is_member = |outer| Some(outer) == member.unit();
        ticket.depth() > member.depth()
            && !(ticket.is_manual() || ticket.is_disposed())
            && Rc::ptr_eq(&ticket.target, &member.target)
            && match self.turn_of(id) {
                // A frame could compose it too, but it would show a frame late.
                Turn::Now => self.compositions_around(id).next().is_some_and(is_member),
                Turn::InLayoutOf(owner) => {
                    Some(owner) == item.unit() && self.compositions_around(id).any(is_member)
                }
                Turn::Later => false,
            }
    }

    /// Ends the wait of `child` if it is still due, and tells whether it is.
    fn take_due_child(&mut self, item: &Ticket, member: &Ticket, child: &Rc<Ticket>) -> bool {
        let is_due = child.unit().is_some_and(|id| self.is_due_child(item, member, id));
        if is_due {
            self.blocked.retain(|ticket| !Rc::ptr_eq(ticket, child));
        }
        is_due
    }
}
