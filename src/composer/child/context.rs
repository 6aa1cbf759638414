//! The place in a composition that child compositions hang from.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use crate::applier::Applier;
use crate::composer::core::Core;
use crate::composer::env::Env;
use crate::composer::info::{Info, Site};
use crate::composer::params::Staged;
use crate::composer::params::latest::LatestCell;
use crate::composer::runtime::Runtime;
use crate::composer::scope::{Body, Role, ScopeId};
use crate::composer::target::Target;
use crate::composer::ticket::{Mount, Ticket, Tie};
use crate::composer::unit::UnitId;
use crate::slot_table::Anchor;
use crate::snapshot::Subject;

static CONTEXT: Info = Info::built_in("context");

pub(in crate::composer) struct Context {
    anchor: Cell<Anchor>,
    env: LatestCell<Rc<Env>>,
    /// How many compositions are around its children.
    pub(in crate::composer) depth: usize,
    /// Weak, because a host keeps contexts and subcomposers in its nodes, and an owned tree would
    /// then keep itself alive.
    target: Weak<Target>,
    pub(in crate::composer) runtime: Weak<Runtime>,
    /// The children that leave in the same commit as the anchor. Some may be gone.
    dependants: RefCell<Vec<Weak<Ticket>>>,
}

impl Context {
    pub(in crate::composer) fn anchor(&self) -> Anchor {
        self.anchor.get()
    }

    /// The environment at the anchor. It is a tracked read.
    pub(in crate::composer) fn read_env(&self) -> Rc<Env> {
        self.env.read(&Subject::LOCALS).clone()
    }

    fn take_dependants(&self) -> Vec<Rc<Ticket>> {
        self.dependants.take().iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn ticket(
        self: &Rc<Self>,
        site: Site,
        target: Rc<Target>,
        mount: Mount,
    ) -> Rc<Ticket> {
        Ticket::new(site, self.runtime.clone(), target, mount, Some(self.clone()))
    }

    /// The ticket of a child on the same tree. If that tree is gone, no runtime takes it up.
    pub(super) fn same_tree_ticket<A: Applier>(
        self: &Rc<Self>,
        site: Site,
        mount: Mount,
    ) -> Rc<Ticket> {
        match self.target.upgrade() {
            Some(target) => self.ticket(site, target, mount),
            None => Ticket::new(site, Weak::new(), Target::new::<A>(None), mount, None),
        }
    }

    /// The ticket of a child, on the same tree, that cannot outlive the anchor.
    pub(in crate::composer) fn dependant(self: &Rc<Self>, site: Site, mount: Mount) -> Rc<Ticket> {
        let target = self.target.upgrade().expect("the anchor's composition keeps its tree");
        let ticket = self.ticket(site, target, mount);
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

impl Staged for Context {
    fn commit(&self) {
        self.env.commit();
    }
}

/// A context is a scope, so that it hears when its environment changes, and outlives reuse.
struct ContextBody {
    context: Rc<Context>,
}

impl Body for ContextBody {
    fn run(&mut self, core: &mut Core) {
        let env = &self.context.env;
        if !Rc::ptr_eq(&env.peek_pending(), &core.env) {
            if !env.is_staged() {
                core.params.stage(self.context.clone());
            }
            env.replace(core.env.clone());
        }
    }
}

impl Core {
    pub(in crate::composer) fn context(&mut self, site: Site) -> Rc<Context> {
        let ticket = &self.units[self.pass.unit.index()].ticket;
        let (target, depth) = (Rc::downgrade(&ticket.target), ticket.depth() + 1);
        self.check_nesting(depth);
        let (anchor, env, runtime) =
            (self.table.anchor_of(self.scope()), self.env.clone(), self.runtime.clone());
        let new = || Context {
            anchor: Cell::new(anchor),
            env: LatestCell::new(env),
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
        self.table[id].role = Role::Context;
        let context =
            self.table[id].body::<ContextBody>().expect("a context is not running").context.clone();
        context.anchor.set(self.table.anchor_of(id));
        self.call(id);
        context
    }

    /// The context that a composition hangs from, unless that has left.
    #[inline]
    pub(in crate::composer) fn anchor_above(&self, id: UnitId) -> Option<ScopeId> {
        self.live_scope(self.units[id.index()].ticket.parent.as_ref()?.anchor())
    }

    /// Like [`ancestry`](Self::ancestry), but goes on through the anchors of child compositions.
    pub(in crate::composer) fn whole_ancestry(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&id| match &self.table[id] {
            root if root.role == Role::Root => self.anchor_above(root.unit),
            _ => self.table.parent_of(id),
        })
    }

    /// Takes the children that cannot outlive a context.
    pub(in crate::composer) fn take_dependants(&self, anchor: ScopeId) -> Vec<Rc<Ticket>> {
        let body = self.table[anchor].body::<ContextBody>();
        body.map(|body| body.context.take_dependants()).unwrap_or_default()
    }

    /// Makes the dependants of a context that is being reset leave in the next commit.
    pub(in crate::composer) fn evict_dependants(&mut self, anchor: ScopeId) {
        let dependants = self.take_dependants(anchor);
        dependants.iter().for_each(|ticket| ticket.set_tie(Tie::Evicted));
        self.changes().evicted.extend(dependants);
    }
}
