//! The two scopes of a placement: the place, which stays, and the instance, which can move.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Movable;
use crate::composer::context::Composer;
use crate::composer::core::Core;
use crate::composer::env::Env;
use crate::composer::info::{Info, Site};
use crate::composer::layout::{Entry, Table};
use crate::composer::reuse::Reset;
use crate::composer::scope::{Body, ScopeId};
use crate::slot_table::Anchor;

static PLACE: Info = Info::built_in("place");
static MOVABLE: Info = Info::built_in("movable");

/// The instances of one movable content.
pub(super) struct Instances {
    pub(super) site: Site,
    /// Oldest first. Some may be gone.
    pub(super) anchors: RefCell<Vec<Anchor>>,
    alive: Cell<usize>,
    /// The round under way has found that none is left to be claimed.
    pub(super) exhausted: Cell<bool>,
}

impl Instances {
    pub(super) fn new(site: Site) -> Self {
        Self { site, anchors: RefCell::default(), alive: Cell::new(0), exhausted: Cell::new(false) }
    }

    fn add(&self, instance: Anchor, table: &Table) {
        let mut anchors = self.anchors.borrow_mut();
        if anchors.len() > self.alive.get() * 2 {
            anchors.retain(|&anchor| table.resolve(anchor).is_some());
        }
        anchors.push(instance);
    }
}

impl Core {
    pub(super) fn place<A: 'static, P: Clone + PartialEq + 'static>(
        &mut self,
        site: Site,
        movable: &Movable<A, P>,
        argument: P,
    ) {
        // A reset empties this slot, and is the only thing that does.
        let slot = self.lasting_slot::<()>(site);
        let is_reset = slot.is_vacant();
        slot.or_insert_with(|| ());
        let id = self.declare(
            (site, &PLACE),
            argument,
            |_, argument| Place {
                movable: movable.clone(),
                argument,
                settled: None,
                is_reset: false,
            },
            |_, place, argument| {
                place.is_reset |= is_reset;
                replace_if_different(&mut place.argument, &argument)
            },
        );
        self.call(id);
    }

    pub(in crate::composer) fn is_place(&self, id: ScopeId) -> bool {
        std::ptr::eq(self.table[id].info, &PLACE)
    }

    /// Whether a new place has to wait for the end of the passes. Once one does so do the rest,
    /// which keeps them in document order.
    fn must_wait_for(&mut self, instances: &Instances) -> bool {
        !instances.exhausted.get()
            && (instances.alive.get() > 0 || self.changes().vacancies.any_open())
    }
}

fn replace_if_different<P: Clone + PartialEq>(kept: &mut P, new: &P) -> bool {
    let differs = kept != new;
    if differs {
        kept.clone_from(new);
    }
    differs
}

struct Place<A, P> {
    movable: Movable<A, P>,
    argument: P,
    /// Its own environment when it last called an instance, and the one that it gave that. The
    /// instance itself would not do: it may have been elsewhere since.
    settled: Option<(Rc<Env>, Rc<Env>)>,
    /// Whether its next run has to pass a reset on to the instance.
    is_reset: bool,
}

impl<A, P> Place<A, P> {
    /// Whether the environment that `instance` has run in is as good as the one here.
    fn suits(&self, instance: ScopeId, core: &Core) -> bool {
        match &self.settled {
            Some((seen, given)) if Rc::ptr_eq(given, &core.table[instance].env) => {
                Rc::ptr_eq(seen, &core.env)
            }
            _ => core.table[instance].env.is_equivalent(&core.env),
        }
    }
}

impl<A: 'static, P: Clone + PartialEq + 'static> Body for Place<A, P> {
    fn run(&mut self, core: &mut Core) {
        let (instances, env) = (&self.movable.instances, core.env.clone());
        let present = core.cursor.peek(&core.table).and_then(Entry::link);
        if let (true, Some(instance)) = (std::mem::take(&mut self.is_reset), present) {
            core.reset_scope(instance, Reset::ToReuse);
        }
        match present {
            Some(id) if self.suits(id, core) => core.env = core.table[id].env.clone(),
            None if core.must_wait_for(instances) => {
                let place = core.table.anchor_of(core.scope());
                return core.changes().vacancies.open(place, instances.clone());
            }
            _ => {}
        }
        let id = core.declare(
            (instances.site, &MOVABLE),
            &self.argument,
            |_, argument| Instance::new(self.movable.clone(), argument.clone()),
            |_, instance, argument| replace_if_different(&mut instance.argument, argument),
        );
        if present.is_none() {
            instances.add(core.table.anchor_of(id), &core.table);
        }
        self.settled = Some((env, core.env.clone()));
        core.call(id);
    }
}

struct Instance<A, P> {
    movable: Movable<A, P>,
    argument: P,
}

impl<A, P> Instance<A, P> {
    fn new(movable: Movable<A, P>, argument: P) -> Self {
        movable.instances.alive.update(|alive| alive + 1);
        Self { movable, argument }
    }
}

impl<A, P> Drop for Instance<A, P> {
    fn drop(&mut self) {
        self.movable.instances.alive.update(|alive| alive - 1);
    }
}

impl<A: 'static, P: 'static> Body for Instance<A, P> {
    fn run(&mut self, core: &mut Core) {
        (self.movable.content)(Composer::of(core), &self.argument);
    }
}
