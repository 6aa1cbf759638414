//! Child compositions: they inherit their parent's locals and boundary, and are composed after it.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::Location;
use std::rc::{Rc, Weak};

use super::composition::Composition;
use super::context::Composer;
use super::core::Core;
use super::env::Env;
use super::info::{Info, Site};
use super::node::factory;
use super::runtime::Runtime;
use super::scope::{Body, Flags, ScopeId};
use super::target::Target;
use super::ticket::{Mount, Ticket, Tie};
use super::unit::{Phase, UnitId};
use crate::applier::Applier;
use crate::slot_table::Anchor;
use crate::snapshot::{Subject, Trigger};

static CONTEXT: Info = Info::built_in("context");

/// How deep compositions may be nested in each other.
const MAX_DEPTH: usize = 1000;

/// The place in a composition that child compositions hang from.
pub(super) struct Context {
    anchor: Cell<Anchor>,
    env: RefCell<Rc<Env>>,
    env_changed: Trigger,
    /// How many compositions are around its children.
    depth: usize,
    pub(super) target: Rc<Target>,
    pub(super) runtime: Weak<Runtime>,
    /// The children that leave in the same commit as the anchor. Some may be gone.
    dependants: RefCell<Vec<Weak<Ticket>>>,
}

impl Context {
    pub(super) fn anchor(&self) -> Anchor {
        self.anchor.get()
    }

    /// The environment at the anchor. It is a tracked read.
    pub(super) fn read_env(&self) -> Rc<Env> {
        self.env_changed.track_as(&Subject::LOCALS);
        self.env.borrow().clone()
    }

    fn take_dependants(&self) -> Vec<Rc<Ticket>> {
        self.dependants.take().iter().filter_map(Weak::upgrade).collect()
    }

    fn ticket(self: &Rc<Self>, site: Site, target: Rc<Target>, mount: Mount) -> Rc<Ticket> {
        Ticket::new(site, self.runtime.clone(), target, mount, Some(self.clone()))
    }

    /// The ticket of a child, on the same tree, that cannot outlive the anchor.
    pub(super) fn dependant(self: &Rc<Self>, site: Site, mount: Mount) -> Rc<Ticket> {
        let ticket = self.ticket(site, self.target.clone(), mount);
        ticket.set_tie(Tie::Dependant);
        let mut dependants = self.dependants.borrow_mut();
        if dependants.len() == dependants.capacity() {
            dependants.retain(|ticket| ticket.strong_count() > 0);
            let len = dependants.len();
            dependants.reserve(len);
        }
        dependants.push(Rc::downgrade(&ticket));
        ticket
    }
}

/// A context is a scope, so that it hears when its environment changes, and outlives reuse.
struct ContextBody {
    context: Rc<Context>,
}

impl Body for ContextBody {
    fn run(&mut self, core: &mut Core) {
        if !Rc::ptr_eq(&self.context.env.replace(core.env.clone()), &core.env) {
            self.context.env_changed.notify();
        }
    }
}

impl Core {
    pub(super) fn context(&mut self, site: Site) -> Rc<Context> {
        let ticket = &self.units[self.pass.unit.index()].ticket;
        let (target, depth) =
            (ticket.target.clone(), ticket.parent.as_ref().map_or(1, |parent| parent.depth + 1));
        assert!(
            depth <= MAX_DEPTH,
            "child compositions are nested more than {MAX_DEPTH} deep. Give their recursion an end"
        );
        let (anchor, env, runtime) =
            (self.table.anchor_of(self.scope()), self.env.clone(), self.runtime.clone());
        let new = || Context {
            anchor: Cell::new(anchor),
            env: RefCell::new(env),
            env_changed: Trigger::new(),
            depth,
            target,
            runtime,
            dependants: RefCell::default(),
        };
        let id = self.declare(
            (site, &CONTEXT),
            (),
            |_, ()| ContextBody { context: Rc::new(new()) },
            |_, _, ()| false,
        );
        self.table[id].flags |= Flags::CONTEXT;
        let context =
            self.table[id].body::<ContextBody>().expect("a context is not running").context.clone();
        context.anchor.set(self.table.anchor_of(id));
        self.call(id);
        context
    }

    /// The context that a composition hangs from, unless that has left.
    #[inline]
    pub(super) fn anchor_above(&self, id: UnitId) -> Option<ScopeId> {
        self.live_scope(self.units[id.index()].ticket.parent.as_ref()?.anchor())
    }

    /// Takes the children that cannot outlive a context.
    pub(super) fn take_dependants(&self, anchor: ScopeId) -> Vec<Rc<Ticket>> {
        let body = self.table[anchor].body::<ContextBody>();
        body.map(|body| body.context.take_dependants()).unwrap_or_default()
    }

    /// Makes the dependants of a context that is being reset leave in the next commit.
    pub(super) fn evict_dependants(&mut self, anchor: ScopeId) {
        let dependants = self.take_dependants(anchor);
        dependants.iter().for_each(|ticket| ticket.set_tie(Tie::Evicted));
        self.changes().evicted.extend(dependants);
    }

    /// Whether a composition has to wait for an ancestor's commit, because its anchor is about to
    /// leave or may never arrive, or because it would show what that ancestor is holding back.
    #[inline]
    pub(super) fn waits_for_parent(&self, mut id: UnitId) -> bool {
        loop {
            let ticket = &self.units[id.index()].ticket;
            let Some(anchor) = self.anchor_above(id) else {
                return false;
            };
            let (parent, attached) = self.owner_of(anchor);
            let above = attached.then(|| &self.units[parent.index()]);
            // An item that is out of date is composed by the next layout, and its children after it.
            if above.is_none_or(|unit| unit.ready && matches!(unit.ticket.mount, Mount::Item(_)))
                || ticket.tie() == Tie::Evicted
                || self.follows(ticket, anchor) && self.holds_back_changes(parent)
            {
                return true;
            }
            id = parent;
        }
    }

    /// The parent without which a composition must not commit, unless that is already committing.
    pub(super) fn leader_of(&self, id: UnitId) -> Option<UnitId> {
        let (ticket, anchor) = (&self.units[id.index()].ticket, self.anchor_above(id)?);
        let (parent, _) = self.owner_of(anchor);
        let leader = &self.units[parent.index()];
        let is_pending = leader.phase != Phase::Idle && !leader.committing;
        let same_tree = Rc::ptr_eq(&ticket.target, &leader.ticket.target);
        (is_pending && same_tree && !ticket.is_manual() && self.follows(ticket, anchor))
            .then_some(parent)
    }

    /// Whether what a child composes may come from its parent's uncommitted changes.
    fn follows(&self, child: &Ticket, anchor: ScopeId) -> bool {
        self.table[anchor].element.is_none() || child.tie() != Tie::Free
    }

    /// Whether a composition has changes that the frame under way will not commit.
    fn holds_back_changes(&self, id: UnitId) -> bool {
        let unit = &self.units[id.index()];
        match unit.phase {
            _ if unit.ticket.is_disposed() => true,
            Phase::Idle => false,
            // One that is whole waits for a partner, which may be the very child that asks.
            Phase::Held => unit.ticket.is_manual() || !self.is_whole(id),
            Phase::Composing => {
                unit.stopped || unit.ticket.is_manual() || self.sleeps_on_failure(id)
            }
        }
    }
}

/// Starts child compositions, which see the locals and the error boundary at the call of
/// [`Composer::context`], and are composed after their parent in each frame.
///
/// A child lives until its own handle is dropped, even if this call has left.
pub struct CompositionContext<A> {
    context: Rc<Context>,
    tree: PhantomData<fn(&mut A)>,
}

impl<A: Applier> CompositionContext<A> {
    /// Starts a child on the same tree, under another root. If it is called while the parent
    /// composes, both are committed together.
    #[track_caller]
    pub fn compose(
        &self,
        root: A::Node,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) -> Composition<A> {
        let mount = Mount::Root(Box::new(root));
        Composition::start(
            self.context.ticket(Location::caller(), self.context.target.clone(), mount),
            content,
        )
    }

    /// Starts a child on a tree of its own, of any type.
    #[track_caller]
    pub fn compose_owned<B: Applier>(
        &self,
        tree: B,
        root: B::Node,
        content: impl FnMut(&mut Composer<B>) + 'static,
    ) -> OwnedComposition<B> {
        let tree = Rc::new(RefCell::new(tree));
        let ticket = self.context.ticket(
            Location::caller(),
            Target::new::<B>(Some(tree.clone())),
            Mount::Root(Box::new(root)),
        );
        OwnedComposition { composition: Composition::start(ticket, content), tree }
    }
}

impl<A> Clone for CompositionContext<A> {
    fn clone(&self) -> Self {
        Self { context: self.context.clone(), tree: PhantomData }
    }
}

impl<A> PartialEq for CompositionContext<A> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.context, &other.context)
    }
}

impl<A> Eq for CompositionContext<A> {}
impl<A> std::panic::RefUnwindSafe for CompositionContext<A> {}

impl<A> fmt::Debug for CompositionContext<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CompositionContext").finish_non_exhaustive()
    }
}

/// A child [`Composition`] together with the tree that it owns. The parent's frames edit that tree.
#[must_use = "a composition is disposed when its handle is dropped"]
pub struct OwnedComposition<B> {
    composition: Composition<B>,
    tree: Rc<RefCell<B>>,
}

impl<B> OwnedComposition<B> {
    /// Borrows the tree. Let go of it before the next frame.
    ///
    /// # Panics
    /// While the tree is borrowed mutably, as it is during its commit.
    pub fn tree(&self) -> Ref<'_, B> {
        self.tree.borrow()
    }

    /// Borrows the tree mutably, to lay it out for instance.
    ///
    /// # Panics
    /// While the tree is borrowed.
    pub fn tree_mut(&self) -> RefMut<'_, B> {
        self.tree.borrow_mut()
    }
}

impl<B> Deref for OwnedComposition<B> {
    type Target = Composition<B>;

    fn deref(&self) -> &Composition<B> {
        &self.composition
    }
}

impl<B> fmt::Debug for OwnedComposition<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.composition.fmt(f)
    }
}

impl<A: Applier> Composer<A> {
    /// The context for child compositions at this place. It is the same one on every run.
    #[track_caller]
    pub fn context(&mut self) -> CompositionContext<A> {
        CompositionContext { context: self.core.context(Location::caller()), tree: PhantomData }
    }

    /// Composes `content` under another root of the same tree, as a popup does. It is a child
    /// composition that arrives, changes and leaves in the same frames as this call, and waits while
    /// a failure holds its parent back. Its own failure does not hold back the parent.
    ///
    /// `root` is looked at only when the call is new. Wrap it in [`key`](Self::key) to change roots.
    #[track_caller]
    pub fn child_composition<F: FnMut(&mut Self) + 'static>(&mut self, root: A::Node, content: F) {
        self.mounted(|| Mount::Root(Box::new(root)), content);
    }

    /// Like [`child_composition`](Self::child_composition), under a root of its own: a layer or a
    /// window, say. `make_root` runs at the commit that first has this call. The runtime attaches
    /// that node to nothing, and [releases](Applier::release) it when the call leaves.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # use reprise::testing::{Host, text};
    /// let host = Host::new(|cx| {
    ///     text(cx, "Save");
    ///     cx.portal(|tree| tree.create("layer"), |cx| text(cx, "Saves the file"));
    /// });
    /// assert_eq!(host.text(), "Save"); // the tooltip is under the layer
    /// assert_eq!(host.tree().nodes().len(), 4); // two roots and two texts
    /// ```
    #[track_caller]
    pub fn portal(
        &mut self,
        make_root: impl FnOnce(&mut A) -> A::Node + 'static,
        content: impl FnMut(&mut Self) + 'static,
    ) {
        let mount = || Mount::Portal(RefCell::new(Box::new(factory(make_root))));
        self.mounted(mount, content);
    }

    #[track_caller]
    fn mounted<F: FnMut(&mut Self) + 'static>(
        &mut self,
        mount: impl FnOnce() -> Mount,
        content: F,
    ) {
        let site = Location::caller();
        let context = self.core.context(site);
        let slot = self.core.slot::<(Composition<A>, PhantomData<fn(F)>)>(site, |_| true);
        if slot.is_vacant() {
            let ticket = context.dependant(site, mount());
            slot.insert((Composition::start(ticket, content), PhantomData));
            return;
        }
        let (child, _) = slot.into_mut();
        if size_of::<F>() > 0 {
            child.ticket.set_content(content);
        }
    }
}
