//! Composing during layout, when the host knows which items it needs.

mod family;
mod items;
mod sublayout;

use std::cell::{Cell, RefCell, RefMut};
use std::fmt;
use std::hash::Hash;
use std::panic::Location;
use std::rc::Rc;

use super::child::Context;
use super::context::Composer;
use super::core::Core;
use super::error::Error;
use super::info::Site;
use super::manual::Progress;
use super::node::NodeBuilder;
use super::runtime::Runtime;
use crate::applier::{Applier, ElementId};
use crate::snapshot::Trigger;
use items::Items;
pub use sublayout::Sublayout;

const DEFAULT_POOL_SIZE: usize = 32;

/// Composes items by key, at once, for a host that is in the middle of layout: the rows that a lazy
/// list finds to be visible, say. Their nodes go where [`Composer::subcomposer`] was called.
///
/// Items and their popups run only inside [`layout`](Self::layout), never in a frame, so one whose
/// data is gone does not run before the layout that drops it. When state that one read changes, the
/// frame reports a change, and any [`Observer`](crate::Observer) that watched the layout is
/// invalidated.
///
/// ```
/// # use std::time::Duration;
/// # use reprise::{Subcomposer, prelude::*};
/// #[derive(Default)]
/// struct Widget {
///     row: u32,
///     rows: Option<Subcomposer<Tree<Widget>, u32>>,
/// }
///
/// let (mut tree, mut recomposer) = (Tree::<Widget>::default(), Recomposer::new());
/// let _app = recomposer.compose(tree.root(), |cx: &mut Composer<Tree<Widget>>| {
///     cx.node(|tree| tree.add(Widget::default()))
///         .subcomposer(|tree, list, rows| tree[*list].rows = Some(rows));
/// });
/// recomposer.frame(&mut tree, Duration::ZERO)?;
///
/// let list = tree.children(tree.root())[0];
/// let rows = tree[list].rows.clone().expect("the frame has set it");
/// rows.layout(&mut tree, |layout| {
///     for row in 500..503 {
///         layout.compose(row, move |cx| {
///             cx.node(|tree| tree.add(Widget::default()))
///                 .set(row, |tree, node, row| tree[*node].row = row);
///         })?;
///     }
///     Ok(())
/// })?;
/// assert_eq!(tree.children(list).len(), 3);
/// # Ok::<(), reprise::Error>(())
/// ```
pub struct Subcomposer<A, K>(Rc<Shared<A, K>>);

struct Shared<A, K> {
    site: Site,
    context: Rc<Context>,
    needs_layout: Rc<Trigger>,
    pool_size: Cell<usize>,
    has_left: Cell<bool>,
    items: RefCell<Items<A, K>>,
}

impl<A, K> Shared<A, K> {
    /// The element that holds the items which are placed.
    fn container(&self, core: &Core) -> Result<ElementId, Error> {
        let anchor = core.live_scope(self.context.anchor()).filter(|_| !self.has_left.get());
        anchor.and_then(|anchor| core.table[anchor].element).ok_or_else(not_committed)
    }
}

type Opened<'a, A, K> = (Rc<Runtime>, RefMut<'a, Items<A, K>>);

fn not_committed() -> Error {
    Error::misuse(
        "this subcomposer is not part of a committed composition: its call has left, or is yet to be committed",
    )
}

/// A subcomposer's slot. The host may keep its own handle for longer, but not the items.
struct Kept<A, K>(Subcomposer<A, K>);

impl<A, K> Drop for Kept<A, K> {
    fn drop(&mut self) {
        let Subcomposer(shared) = &self.0;
        shared.has_left.set(true);
        drop(shared.items.try_borrow_mut().map(|mut items| std::mem::take(&mut *items)));
    }
}

impl<A: Applier> Composer<A> {
    /// A remembered [`Subcomposer`], whose items' nodes go here. They leave with this call.
    #[track_caller]
    pub fn subcomposer<K: 'static>(&mut self) -> Subcomposer<A, K> {
        let site = Location::caller();
        let context = self.core.context(site);
        let new = || Shared {
            site,
            context,
            needs_layout: Rc::default(),
            pool_size: Cell::new(DEFAULT_POOL_SIZE),
            has_left: Cell::new(false),
            items: RefCell::default(),
        };
        self.core.remembered(site, || Kept(Subcomposer(Rc::new(new())))).0.clone()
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
        self.set(&subcomposer, |tree, node, subcomposer| set(tree, node, subcomposer.clone()))
    }
}

impl<A: Applier, K: Hash + Eq + 'static> Subcomposer<A, K> {
    /// Runs one layout. Afterwards the items that it composed are in the tree in that order. The
    /// others are detached and deactivated, to be reused for other keys, or disposed.
    ///
    /// # Errors
    /// What `layout` returns; the items that it did not get to then stay as they are. A panic in a
    /// cleanup. If it is called during a pass or inside itself, or while the subcomposer is not
    /// part of a committed composition.
    pub fn layout<R>(
        &self,
        tree: &mut A,
        layout: impl FnOnce(&mut Sublayout<'_, A, K>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (runtime, mut items) = self.open()?;
        self.0.needs_layout.track();
        let mut sublayout = Sublayout::begin(&self.0, &runtime, &mut items, tree);
        let result = layout(&mut sublayout).and_then(|result| sublayout.finish().map(|()| result));
        runtime.hand_back();
        result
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
        let (runtime, mut items) = self.open()?;
        let Some(ticket) = items.prefetch(key, content, &self.0) else {
            return Ok(true);
        };
        ticket.set_prefetched(true);
        let progress = runtime.compose_now(&ticket, Some(&mut should_pause));
        runtime.hand_back();
        Ok(progress? != Progress::Paused)
    }

    /// Sets how many deactivated items the end of a layout keeps for reuse. The default is 32.
    pub fn set_pool_size(&self, size: usize) {
        self.0.pool_size.set(size);
    }

    fn open(&self) -> Result<Opened<'_, A, K>, Error> {
        let runtime = self.0.context.runtime.upgrade().ok_or_else(not_committed)?;
        self.0.container(&*runtime.borrow_core()?)?;
        let items = self.0.items.try_borrow_mut().map_err(|_| {
            Error::misuse(
                "this subcomposer is already in a layout. Make this call after that has ended",
            )
        })?;
        Ok((runtime, items))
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
