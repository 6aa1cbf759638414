//! Brings an item up to date together with its popups.

use std::any::Any;
use std::cmp::Reverse;
use std::mem;
use std::rc::Rc;

use crate::composer::child::{Survey, Turn};
use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::manual::Progress;
use crate::composer::runtime::Runtime;
use crate::composer::ticket::Ticket;
use crate::composer::unit::Unit;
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
        let children = self.borrow_core()?.take_due_children(item, member);
        for child in children {
            // One may dispose the next, or hold it up.
            if self.borrow_core()?.is_due_child(item, member, &child) {
                let failure = self.update_family(item, &child, tree).err();
                self.borrow_core()?.errors.extend(failure);
            }
            self.borrow_core()?.block_if_ready(child);
        }
        Ok(())
    }
}

impl Core {
    /// The compositions that the layout of `item` composes right after `member`, oldest first.
    fn take_due_children(&mut self, item: &Ticket, member: &Ticket) -> Vec<Rc<Ticket>> {
        self.take_requests();
        if self.first_ready().is_none() && self.blocked.is_empty() {
            return Vec::new();
        }
        self.block_ready_children(item, member);
        let blocked = mem::take(&mut self.blocked).into_iter();
        let (mut due, others): (Vec<_>, _) =
            blocked.partition(|child| self.is_due_child(item, member, child));
        self.blocked = others;
        self.line_up_blocked(item.unit());
        sort_by_number(&mut due, |child| {
            child.unit().map_or(0, |id| self.units[id.index()].serial)
        });
        due.dedup_by_key(|child| child.unit());
        due
    }

    /// Takes from the frames' queue the children that are due, and those that no frame would run.
    fn block_ready_children(&mut self, item: &Ticket, member: &Ticket) {
        let (mut ready, survey) = (mem::take(&mut self.ready), &mut Survey::default());
        ready.retain(|&Reverse((serial, id))| {
            let unit =
                self.units.get(id.index()).filter(|unit| unit.serial == serial && unit.ready);
            let Some(Unit { ticket, .. }) = unit else { return false };
            let leaves = matches!(self.turn_in(survey, id), Turn::InLayoutOf(_) | Turn::After(_))
                || self.is_due_child(item, member, ticket);
            self.blocked.extend(leaves.then(|| ticket.clone()));
            !leaves
        });
        self.ready = ready;
    }

    fn is_due_child(&self, item: &Ticket, member: &Ticket, child: &Ticket) -> bool {
        let Some(id) = child.unit().filter(|id| self.units[id.index()].ready) else {
            return false;
        };
        let is_member = |outer| Some(outer) == member.unit();
        child.depth() > member.depth()
            && !(child.is_manual() || child.is_disposed() || child.is_poisoned())
            && Rc::ptr_eq(&child.target, &member.target)
            && match self.turn_of(id) {
                // A frame could compose it too, but it would show a frame late.
                Turn::Now => self.compositions_around(id).next().is_some_and(is_member),
                Turn::InLayoutOf(owner) => {
                    Some(owner) == item.unit() && self.compositions_around(id).any(is_member)
                }
                Turn::After(_) | Turn::Later => false,
            }
    }

    /// Puts back a child that did not get its turn after all.
    fn block_if_ready(&mut self, child: Rc<Ticket>) {
        if child.unit().is_some_and(|id| self.units[id.index()].ready) {
            self.blocked.push(child);
            self.unblock(false);
        }
    }
}
