//! Composing during layout, when the host knows which items it needs.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::hash::Hash;
use std::panic::Location;
use std::rc::Rc;

use foldhash::HashMap;

use super::child::Context;
use super::composition::Composition;
use super::context::Composer;
use super::core::Core;
use super::error::{Error, ErrorKind};
use super::info::Site;
use super::manual::{Progress, unit_of};
use super::node::NodeBuilder;
use super::runtime::Runtime;
use super::ticket::{Mount, Ticket};
use crate::applier::{Applier, ElementId, Lent};
use crate::snapshot::Trigger;

const DEFAULT_POOL_SIZE: usize = 32;

/// Composes items by key, at once, for a host that is in the middle of layout: the rows that a lazy
/// list finds to be visible, say. Their nodes go where [`Composer::subcomposer`] was called.
///
/// Items run only inside [`layout`](Self::layout), never in a frame, so one whose data is gone does
/// not run before the layout that drops it. When state that an item read changes, the frame reports
/// a change, and any [`Observer`](crate::Observer) that watched the layout is invalidated.
pub struct Subcomposer<A, K>(Rc<Shared<A, K>>);

struct Shared<A, K> {
    site: Site,
    context: Rc<Context>,
    needs_layout: Rc<Trigger>,
    items: RefCell<Items<A, K>>,
}

struct Items<A, K> {
    by_key: HashMap<K, Item<A>>,
    /// Deactivated and detached, oldest first.
    pool: VecDeque<Item<A>>,
    pool_size: usize,
    layouts: u64,
}

struct Item<A> {
    composition: Composition<A>,
    content_type: TypeId,
    /// The last layout that asked for it, or that it was prefetched after.
    wanted_in: u64,
    prefetched: bool,
}

/// One layout of a [`Subcomposer`].
pub struct Sublayout<'a, A, K> {
    shared: &'a Shared<A, K>,
    runtime: &'a Runtime,
    items: &'a mut Items<A, K>,
    tree: &'a mut A,
    container: ElementId,
    placed: Vec<Rc<Ticket>>,
}

impl<A: Applier> Composer<A> {
    /// A remembered [`Subcomposer`], whose items' nodes go here. They leave with this call.
    #[track_caller]
    pub fn subcomposer<K: 'static>(&mut self) -> Subcomposer<A, K> {
        let site = Location::caller();
        let context = self.core.context(site);
        self.remember(|| {
            let items = Items {
                by_key: HashMap::default(),
                pool: VecDeque::new(),
                pool_size: DEFAULT_POOL_SIZE,
                layouts: 0,
            };
            Subcomposer(Rc::new(Shared {
                site,
                context,
                needs_layout: Rc::default(),
                items: RefCell::new(items),
            }))
        })
    }
}

impl<A: Applier> NodeBuilder<'_, A> {
    /// Gives the node a [`Subcomposer`] whose items become its children. `set` hands it to the host,
    /// to keep for the node's layout.
    #[track_caller]
    pub fn subcomposer<K: 'static>(
        mut self,
        set: impl FnOnce(&mut A, &A::Node, Subcomposer<A, K>) + 'static,
    ) -> Self {
        let subcomposer = self.group.subcomposer::<K>();
        self.set(&subcomposer, |tree, node, subcomposer| {
            set(tree, node, subcomposer.clone())
        })
    }
}

impl<A: Applier, K: Hash + Eq> Subcomposer<A, K> {
    /// Runs one layout. Afterwards the items that it composed are in the tree in that order. The
    /// others are detached and deactivated, to be reused for other keys, or disposed.
    ///
    /// # Errors
    /// What `layout` returns, or a panic in a cleanup. If it is called during a pass or inside
    /// itself, or while the subcomposer is not part of a committed composition.
    pub fn layout<R>(
        &self,
        tree: &mut A,
        layout: impl FnOnce(&mut Sublayout<'_, A, K>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (runtime, container, mut items) = self.open()?;
        self.0.needs_layout.track();
        items.layouts += 1;
        let mut sublayout = Sublayout {
            shared: &self.0,
            runtime: &runtime,
            items: &mut items,
            tree,
            container,
            placed: Vec::new(),
        };
        let result = layout(&mut sublayout);
        let finished = sublayout.finish();
        runtime.hand_back();
        result.and_then(|result| finished.map(|()| result))
    }

    /// Composes an item ahead of the layout that will want it, until it is done or `should_pause`
    /// says so. Returns whether it is done; call again to go on. Nothing shows and no effect runs
    /// until a layout composes that key, and the work is dropped if neither of the next two does.
    ///
    /// # Errors
    /// If the item fails, and as for [`layout`](Self::layout).
    pub fn prefetch<F: FnMut(&mut Composer<A>) + 'static>(
        &self,
        key: K,
        content: F,
        mut should_pause: impl FnMut() -> bool,
    ) -> Result<bool, Error> {
        let (runtime, _, mut items) = self.open()?;
        let (layouts, mut content) = (items.layouts, Some(content));
        let item = items.item_for(key, &self.0, &mut content);
        if content.is_some() && !item.prefetched {
            return Ok(true);
        }
        (item.wanted_in, item.prefetched) = (layouts, true);
        let progress = runtime.compose_now(&item.composition.ticket, Some(&mut should_pause));
        runtime.hand_back();
        Ok(progress? != Progress::Paused)
    }

    /// Sets how many deactivated items are kept for reuse. The default is 32.
    ///
    /// # Panics
    /// Inside [`layout`](Self::layout).
    pub fn set_pool_size(&self, size: usize) {
        self.0.items.borrow_mut().pool_size = size;
    }

    fn open(&self) -> Result<(Rc<Runtime>, ElementId, std::cell::RefMut<'_, Items<A, K>>), Error> {
        let misuse = |message| Error::new(ErrorKind::Misuse, message);
        let gone = || misuse("this subcomposer is not part of a committed composition");
        let runtime = self.0.context.runtime.upgrade().ok_or_else(gone)?;
        let container = {
            let core = runtime.borrow_core()?;
            core.live_scope(self.0.context.anchor())
                .and_then(|scope| core.table[scope].element)
                .ok_or_else(gone)?
        };
        let items = self
            .0
            .items
            .try_borrow_mut()
            .map_err(|_| misuse("this subcomposer is already in a layout"))?;
        Ok((runtime, container, items))
    }
}

impl<A: Applier, K: Hash + Eq> Items<A, K> {
    /// The item of `key`. If it has to be made or reused, it takes the content.
    fn item_for<F: FnMut(&mut Composer<A>) + 'static>(
        &mut self,
        key: K,
        shared: &Shared<A, K>,
        content: &mut Option<F>,
    ) -> &mut Item<A> {
        // A reset of the content around the subcomposer disposes its items.
        if self
            .by_key
            .get(&key)
            .is_some_and(|item| item.composition.ticket.is_disposed())
        {
            self.by_key.remove(&key);
        }
        self.by_key.entry(key).or_insert_with(|| {
            let (content_type, content) = (
                TypeId::of::<F>(),
                content.take().expect("content is taken once"),
            );
            let fits = |item: &Item<A>| {
                item.content_type == content_type && item.composition.ticket.usable().is_ok()
            };
            let composition = match self
                .pool
                .iter()
                .rposition(fits)
                .and_then(|found| self.pool.remove(found))
            {
                Some(Item { composition, .. }) => {
                    composition.ticket.set_content(content);
                    composition
                }
                None => {
                    let mount = Mount::Item(shared.needs_layout.clone());
                    Composition::start(shared.context.dependant(shared.site, mount), content)
                }
            };
            Item {
                composition,
                content_type,
                wanted_in: 0,
                prefetched: false,
            }
        })
    }
}

impl<A: Applier, K: Hash + Eq> Sublayout<'_, A, K> {
    /// Composes and commits the item of `key`, and returns its top-level nodes.
    ///
    /// A new key reuses a deactivated item that had the same closure type, if there is one.
    ///
    /// # Errors
    /// If the item fails and no boundary catches that, or if this layout already has the key.
    pub fn compose<F: FnMut(&mut Composer<A>) + 'static>(
        &mut self,
        key: K,
        content: F,
    ) -> Result<Vec<A::Node>, Error> {
        let (layouts, mut content) = (self.items.layouts, Some(content));
        let item = self.items.item_for(key, self.shared, &mut content);
        if std::mem::replace(&mut item.wanted_in, layouts) == layouts && !item.prefetched {
            return Err(Error::new(
                ErrorKind::Misuse,
                "one layout composed the same key twice. Keys must be unique",
            ));
        }
        let ticket = item.composition.ticket.clone();
        let previous = self.placed.last().cloned();
        self.placed.push(ticket.clone());
        if std::mem::take(&mut item.prefetched) {
            self.runtime.finish_prefetch(&ticket)?;
        }
        let is_same = std::mem::replace(&mut item.content_type, TypeId::of::<F>())
            == TypeId::of::<F>()
            && size_of::<F>() == 0;
        content
            .filter(|_| !is_same)
            .into_iter()
            .for_each(|content| ticket.set_content(content));
        if self.runtime.compose_now(&ticket, None)? == Progress::Finished {
            self.runtime.commit_now(&ticket, self.tree)?;
        }
        let mut core = self.runtime.borrow_core()?;
        let Some(element) = core.element_of(&ticket) else {
            return Ok(Vec::new());
        };
        if !core.outline.is_attached(element) {
            let after = previous
                .and_then(|previous| core.element_of(&previous))
                .filter(|&after| core.outline.is_attached(after));
            let container = self.container;
            core.rearrange(&ticket, self.tree, |core, tree| {
                core.outline.attach(container, after, element, tree)
            })?;
        }
        let mut nodes = Vec::new();
        core.outline
            .top_nodes(element, |node| nodes.extend(ticket.target.node::<A>(node)));
        Ok(nodes)
    }

    /// The tree, to measure the nodes that [`compose`](Self::compose) has returned.
    pub fn tree(&mut self) -> &mut A {
        self.tree
    }

    fn finish(&mut self) -> Result<(), Error> {
        let layouts = self.items.layouts;
        let is_unwanted =
            |_: &K, item: &mut Item<A>| item.wanted_in + 2 * u64::from(item.prefetched) < layouts;
        let unwanted: Vec<_> = self
            .items
            .by_key
            .extract_if(is_unwanted)
            .map(|(_, item)| item)
            .collect();
        let mut result = self.put_in_order(unwanted.first().map(|item| &item.composition.ticket));
        for item in unwanted {
            let ticket = item.composition.ticket.clone();
            if item.prefetched
                || ticket.error().is_some()
                || ticket.is_disposed()
                || self.items.pool_size == 0
            {
                result = result.and(item.composition.dispose(self.tree));
                continue;
            }
            ticket.deactivate();
            let deactivated = self
                .runtime
                .compose_now(&ticket, None)
                .and_then(|_| self.runtime.commit_now(&ticket, self.tree));
            result = result.and(deactivated);
            self.items.pool.push_back(item);
        }
        let excess = self.items.pool.len().saturating_sub(self.items.pool_size);
        self.items
            .pool
            .drain(..excess)
            .fold(result, |result, item| {
                result.and(item.composition.dispose(self.tree))
            })
    }

    /// Leaves exactly the placed items in the tree, in order.
    fn put_in_order(&mut self, leaving: Option<&Rc<Ticket>>) -> Result<(), Error> {
        let mut core = self.runtime.borrow_core()?;
        let Some(any) = self
            .placed
            .first()
            .or(leaving)
            .filter(|_| core.live_scope(self.shared.context.anchor()).is_some())
        else {
            return Ok(());
        };
        let elements: Vec<_> = self
            .placed
            .iter()
            .filter_map(|ticket| core.element_of(ticket))
            .collect();
        let container = self.container;
        core.rearrange(any, self.tree, |core, tree| {
            core.outline
                .set_children(container, &elements, tree, &mut Vec::new())
        })
    }
}

impl Runtime {
    /// Finishes a prefetch on its own snapshot, so that the next round can catch up with the present.
    fn finish_prefetch(&self, ticket: &Ticket) -> Result<(), Error> {
        self.compose_now(ticket, None)?;
        self.borrow_core()?.end_own_round(unit_of(ticket)?);
        Ok(())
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
        tree: &mut dyn std::any::Any,
        edit: impl FnOnce(&mut Self, &mut Lent<'_>),
    ) -> Result<(), Error> {
        let mut nodes = ticket.target.nodes.borrow_mut();
        let mut tree = Lent::new(tree, &mut **nodes);
        tree.set_muted(ticket.is_poisoned());
        edit(self, &mut tree);
        tree.finish();
        tree.take_panic()
            .map(Error::from_applier_panic)
            .map_or(Ok(()), |error| {
                ticket.set_poisoned(error.clone());
                Err(error)
            })
    }
}

impl<A, K> Clone for Subcomposer<A, K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<A, K> PartialEq for Subcomposer<A, K> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<A, K> Eq for Subcomposer<A, K> {}
impl<A, K> std::panic::RefUnwindSafe for Subcomposer<A, K> {}

impl<A, K> fmt::Debug for Subcomposer<A, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Subcomposer made at {}", self.0.site)
    }
}

impl<A, K> fmt::Debug for Sublayout<'_, A, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sublayout").finish_non_exhaustive()
    }
}
