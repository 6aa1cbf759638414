//! One layout: composes the items that it is asked for, orders their nodes, and retires the rest.

use std::any::Any;
use std::fmt;
use std::hash::Hash;
use std::rc::Rc;

use super::Shared;
use super::items::{Claim, Item, Items};
use crate::applier::{Applier, ElementId, Lent};
use crate::composer::context::Composer;
use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::manual::held_back;
use crate::composer::runtime::Runtime;
use crate::composer::ticket::Ticket;

/// One layout of a [`Subcomposer`](crate::Subcomposer).
pub struct Sublayout<'a, A, K> {
    shared: &'a Shared<A, K>,
    runtime: &'a Runtime,
    items: &'a mut Items<A, K>,
    tree: &'a mut A,
    placed: Vec<Rc<Ticket>>,
}

impl<'a, A: Applier, K: Hash + Eq + 'static> Sublayout<'a, A, K> {
    /// Composes and commits the item of `key`, and returns its top-level nodes.
    ///
    /// A new key reuses a deactivated item that had the same closure type, if there is one.
    ///
    /// # Errors
    /// If the item fails and no boundary catches that, if it is nested too deep, or if this layout
    /// already has the key.
    pub fn compose<F: FnMut(&mut Composer<A>) + 'static>(
        &mut self,
        key: K,
        content: F,
    ) -> Result<Vec<A::Node>, Error> {
        let Claim { ticket, was_prefetched, content } =
            self.items.claim(key, content, self.shared)?;
        let previous = self.placed.last().cloned();
        self.placed.push(ticket.clone());
        // A failure on the prefetch's old snapshot counts only if it recurs in the present.
        if was_prefetched {
            _ = self.runtime.finish_own_round(&ticket);
            ticket.set_prefetched(false);
            ticket.retry();
        }
        if let Some(content) = content {
            ticket.set_content(content);
        }
        self.runtime.bring_up_to_date(&ticket, self.tree)?;
        // A boundary may have taken the error, but it is the host that has to stop recursing.
        if ticket.runaway().is_some_and(|runaway| Rc::ptr_eq(&runaway, &ticket)) {
            return Err(held_back(&ticket));
        }
        self.attach(&ticket, previous.as_deref())
    }

    /// The tree, to measure the nodes that [`compose`](Self::compose) has returned.
    pub fn tree(&mut self) -> &mut A {
        self.tree
    }

    pub(super) fn begin(
        shared: &'a Shared<A, K>,
        runtime: &'a Runtime,
        items: &'a mut Items<A, K>,
        tree: &'a mut A,
    ) -> Self {
        items.layout += 1;
        Self { shared, runtime, items, tree, placed: Vec::new() }
    }

    /// Leaves exactly the placed items in the tree. An error does not stop it.
    pub(super) fn finish(mut self) -> Result<(), Error> {
        let (unwanted, pool_size) = (self.items.take_unwanted(), self.shared.pool_size.get());
        let mut errors = Vec::from_iter(self.put_in_order(&unwanted).err());
        let mut room = pool_size;
        for item in unwanted {
            let ticket = item.ticket();
            let retired = if room > 0 && item.is_reusable() {
                room -= 1;
                self.items.pool.push_back(item);
                ticket.deactivate();
                self.runtime.bring_up_to_date(&ticket, self.tree)
            } else {
                self.runtime.dispose_alone(&ticket, self.tree)
            };
            errors.extend(retired.err());
        }
        let excess = self.items.pool.len().saturating_sub(pool_size);
        for item in self.items.pool.drain(..excess) {
            errors.extend(self.runtime.dispose_alone(&item.ticket(), self.tree).err());
        }
        Error::join(errors.into_iter()).map_or(Ok(()), Err)
    }

    /// Puts an item in the tree if it is not there, so that it can be measured. Returns its nodes.
    fn attach(
        &mut self,
        ticket: &Ticket,
        previous: Option<&Ticket>,
    ) -> Result<Vec<A::Node>, Error> {
        let mut core = self.runtime.borrow_core()?;
        let (container, mut nodes) = (self.shared.container(&core)?, Vec::new());
        let Some(element) = core.element_of(ticket) else {
            return Ok(nodes);
        };
        if !core.outline.is_attached(element) {
            let after = previous
                .and_then(|previous| core.element_of(previous))
                .filter(|&after| core.outline.is_attached(after));
            core.rearrange(ticket, self.tree, |core, tree| {
                core.outline.attach(container, after, element, tree)
            })?;
        }
        core.outline.top_nodes(element, |node| nodes.extend(ticket.target.node::<A>(node)));
        Ok(nodes)
    }

    fn put_in_order(&mut self, unwanted: &[Item<A>]) -> Result<(), Error> {
        let Some(any) = self.placed.first().cloned().or_else(|| unwanted.first().map(Item::ticket))
        else {
            return Ok(());
        };
        let mut core = self.runtime.borrow_core()?;
        let container = self.shared.container(&core)?;
        let elements: Vec<_> = self
            .placed
            .iter()
            .filter(|ticket| !ticket.is_poisoned())
            .filter_map(|ticket| core.element_of(ticket))
            .collect();
        // Each item that is left out has an owner, so none is released here.
        core.rearrange(&any, self.tree, |core, tree| {
            core.outline.set_children(container, &elements, tree, &mut Vec::new())
        })
    }
}

impl Core {
    fn element_of(&self, ticket: &Ticket) -> Option<ElementId> {
        self.table[self.units[ticket.unit()?.index()].root].element
    }

    /// Edits the tree outside a commit. A panic in the host poisons `ticket`.
    fn rearrange(
        &mut self,
        ticket: &Ticket,
        tree: &mut dyn Any,
        edit: impl FnOnce(&mut Self, &mut Lent<'_>),
    ) -> Result<(), Error> {
        let mut nodes = ticket.target.nodes.borrow_mut();
        let mut tree = Lent::new(tree, &mut **nodes);
        edit(self, &mut tree);
        tree.set_muted(false);
        tree.finish();
        tree.take_panic().map(Error::from_applier_panic).map_or(Ok(()), |error| {
            ticket.set_poisoned(error.clone());
            Err(error)
        })
    }
}

impl<A, K> fmt::Debug for Sublayout<'_, A, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sublayout").finish_non_exhaustive()
    }
}
