//! Content that keeps its state, effects and nodes when it is placed somewhere else.
//!
//! A *place* is a scope whose only entry links to an *instance*. A new place stays vacant until the
//! round's passes are over, since the instance that it wants may not have left its old place yet.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::mem;
use std::panic::Location;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::context::Composer;
use super::core::Core;
use super::env::Env;
use super::info::{Info, Site};
use super::layout::Entry;
use super::pass::Round;
use super::scope::{Body, Flags, ScopeId};
use super::unit::{Phase, UnitId};
use crate::slot_table::Anchor;

static PLACE: Info = Info::built_in("place");
static MOVABLE: Info = Info::built_in("movable");

type Content<A, P> = dyn Fn(&mut Composer<A>, &P);

/// Content that can be [placed](Composer::place) anywhere on one tree, with an argument `P`.
///
/// When it leaves one place and appears at another in the same frame, in the same composition or
/// not, its remembered values, effects and nodes go with it, in one commit. In several places at
/// once it is several instances.
///
/// ```
/// # use reprise::prelude::*;
/// # use reprise::testing::{RecordingTree, column, text};
/// #[composable]
/// fn player(cx: &mut Composer<RecordingTree>, docked: bool) {
///     let video = cx.movable(|cx, title: &&str| text(cx, title));
///     if docked {
///         column(cx, |cx| cx.place(&video, "small"));
///     } else {
///         cx.place(&video, "large");
///     }
/// }
/// ```
pub struct Movable<A, P = ()> {
    content: Rc<Content<A, P>>,
    instances: Rc<Instances>,
}

/// The instances of one movable content.
pub(super) struct Instances {
    site: Site,
    /// Some may be gone.
    anchors: RefCell<Vec<Anchor>>,
    alive: Cell<usize>,
}

/// A place that waits for an instance.
pub(super) struct Vacancy {
    place: Anchor,
    instances: Rc<Instances>,
    /// Tells the place to make an instance of its own.
    unfilled: Rc<Cell<bool>>,
}

impl<A, P> Movable<A, P> {
    /// Wraps `content`. The handle's identity is what ties its places together, so make it once:
    /// in a composable, with [`Composer::movable`].
    #[track_caller]
    pub fn new(content: impl Fn(&mut Composer<A>, &P) + 'static) -> Self {
        Self::made_at(content, Location::caller())
    }

    fn made_at(content: impl Fn(&mut Composer<A>, &P) + 'static, site: Site) -> Self {
        let instances = Rc::new(Instances {
            site,
            anchors: RefCell::default(),
            alive: Cell::new(0),
        });
        Self {
            content: Rc::new(content),
            instances,
        }
    }
}

impl<A, P> Clone for Movable<A, P> {
    fn clone(&self) -> Self {
        Self {
            content: self.content.clone(),
            instances: self.instances.clone(),
        }
    }
}

impl<A, P> PartialEq for Movable<A, P> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.instances, &other.instances)
    }
}

impl<A, P> Eq for Movable<A, P> {}
impl<A, P> std::panic::RefUnwindSafe for Movable<A, P> {}

impl<A, P> fmt::Debug for Movable<A, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Movable made at {}", self.instances.site)
    }
}

impl<A: 'static> Composer<A> {
    /// A remembered [`Movable`]. The closure is kept from the first run: pass what changes as its
    /// argument, or as state.
    #[track_caller]
    pub fn movable<P: 'static>(
        &mut self,
        content: impl Fn(&mut Self, &P) + 'static,
    ) -> Movable<A, P> {
        let site = Location::caller();
        self.remember(|| Movable::made_at(content, site))
    }

    /// Places movable content here. It runs again when `argument` differs, or when it arrives from
    /// a place with other locals.
    #[track_caller]
    pub fn place<P: Clone + PartialEq + 'static>(&mut self, movable: &Movable<A, P>, argument: P) {
        let site = Location::caller();
        self.key(Rc::as_ptr(&movable.instances), |cx| {
            let id = cx.core.declare(
                (site, &PLACE),
                argument,
                |_, argument| Place {
                    movable: movable.clone(),
                    argument,
                    settled: None,
                    unfilled: Rc::default(),
                },
                |_, place, argument| replace_if_different(&mut place.argument, &argument),
            );
            cx.core.call(id);
        });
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
    /// The instance that it last called, and its own environment then.
    settled: Option<(Anchor, Rc<Env>)>,
    unfilled: Rc<Cell<bool>>,
}

impl<A: 'static, P: Clone + PartialEq + 'static> Body for Place<A, P> {
    fn run(&mut self, core: &mut Core) {
        let instances = &self.movable.instances;
        let (env, present) = (
            core.env.clone(),
            core.cursor.peek(&core.table).and_then(Entry::link),
        );
        if let Some(id) = present {
            let stays_valid = match &self.settled {
                Some((instance, seen)) if *instance == core.table.anchor_of(id) => {
                    Rc::ptr_eq(seen, &env)
                }
                _ => core.table[id].env.is_equivalent(&env),
            };
            if stays_valid {
                core.env = core.table[id].env.clone();
            }
        } else if instances.alive.get() > 0 && !self.unfilled.take() {
            let place = core.table.anchor_of(core.scope());
            let vacancy = Vacancy {
                place,
                instances: instances.clone(),
                unfilled: self.unfilled.clone(),
            };
            return core.changes().vacancies.push(vacancy);
        }
        let id = core.declare(
            (instances.site, &MOVABLE),
            &self.argument,
            |_, argument| Instance::new(self.movable.clone(), argument.clone()),
            |_, instance, argument| replace_if_different(&mut instance.argument, argument),
        );
        let anchor = core.table.anchor_of(id);
        if present.is_none() {
            let mut anchors = instances.anchors.borrow_mut();
            if anchors.len() > instances.alive.get() * 2 {
                anchors.retain(|&anchor| core.table.resolve(anchor).is_some());
            }
            anchors.push(anchor);
        }
        self.settled = Some((anchor, env));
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

impl Core {
    /// Fills the vacancies of a round whose passes are over. Returns whether that made more work.
    #[inline]
    pub(super) fn place_movables(&mut self, round: &mut Round) -> bool {
        round
            .units
            .iter()
            .any(|id| !self.units[id.index()].changes.vacancies.is_empty())
            && self.fill_vacancies(round)
    }

    #[inline(never)]
    fn fill_vacancies(&mut self, round: &mut Round) -> bool {
        let vacancies = self.take_vacancies(round);
        let mut free = HashMap::default();
        for (_, _, vacancy) in &vacancies {
            free.entry(Rc::as_ptr(&vacancy.instances))
                .or_insert_with(|| self.free_instances(&vacancy.instances, round));
        }
        // An instance inside another one that is wanted may be going along with it.
        let wanted: HashSet<ScopeId> = free
            .values()
            .flatten()
            .map(|&(instance, _)| instance)
            .collect();
        for instances in free.values_mut() {
            instances.retain(|&(instance, _)| {
                !self
                    .ancestry(instance)
                    .skip(1)
                    .any(|outer| wanted.contains(&outer))
            });
        }
        let (mut left, mut filled) = (Vec::new(), Vec::new());
        for (unit, place, vacancy) in vacancies {
            let target = &self.units[unit.index()].ticket.target;
            let candidates = free.entry(Rc::as_ptr(&vacancy.instances)).or_default();
            match candidates.iter().rposition(|(_, source)| {
                Rc::ptr_eq(&self.units[source.index()].ticket.target, target)
            }) {
                Some(found) => {
                    self.move_instance(candidates.remove(found), (place, unit));
                    filled.push((unit, place));
                }
                None => left.push((unit, place, vacancy)),
            }
        }
        // What has moved may yet let go of what the others want. Otherwise they start afresh.
        let any_moved = !filled.is_empty();
        for (unit, place, vacancy) in left {
            if any_moved {
                self.units[unit.index()].changes.vacancies.push(vacancy);
            } else {
                vacancy.unfilled.set(true);
                filled.push((unit, place));
            }
        }
        for &(unit, place) in filled.iter().rev() {
            self.force(place);
            if round.unfinished.last() != Some(&unit) {
                round.unfinished.push(unit);
            }
        }
        self.unblock();
        !filled.is_empty()
    }

    /// The places that are still there and still vacant, each once.
    fn take_vacancies(&mut self, round: &Round) -> Vec<(UnitId, ScopeId, Vacancy)> {
        let (mut vacancies, mut seen) = (Vec::new(), HashSet::default());
        for &listed_by in &round.units {
            for vacancy in mem::take(&mut self.units[listed_by.index()].changes.vacancies) {
                let Some(place) = self.live_scope(vacancy.place) else {
                    continue;
                };
                if self.table.len_of(place) > 0
                    || self.table[place].is(Flags::DORMANT)
                    || !seen.insert(place)
                {
                    continue;
                }
                match self.owner_of(place) {
                    (unit, true) => vacancies.push((unit, place, vacancy)),
                    // If the content around it is claimed later, it asks again.
                    (_, false) => self.force(place),
                }
            }
        }
        vacancies
    }

    /// The instances that have lost their place, with the compositions that they were in, first last.
    fn free_instances(&self, instances: &Instances, round: &Round) -> Vec<(ScopeId, UnitId)> {
        let free = |&anchor: &Anchor| {
            let instance = self.live_scope(anchor)?;
            let (source, attached) = self.owner_of(instance);
            let unit = &self.units[source.index()];
            let in_reach = if round.is_frame {
                unit.paused_at.is_none() && unit.round.is_none()
            } else {
                round.units.contains(&source)
            };
            (in_reach && (!attached || self.is_on_its_way_out(source)))
                .then_some((instance, source))
        };
        instances
            .anchors
            .borrow()
            .iter()
            .rev()
            .filter_map(free)
            .collect()
    }

    /// Whether a composition is being disposed, or its parent is removing its anchor.
    fn is_on_its_way_out(&self, id: UnitId) -> bool {
        let ticket = &self.units[id.index()].ticket;
        let anchor = ticket
            .parent
            .as_ref()
            .and_then(|context| self.live_scope(context.anchor()));
        ticket.is_disposed()
            || anchor.is_some_and(|anchor| match self.owner_of(anchor) {
                (parent, true) => self.is_on_its_way_out(parent),
                (_, false) => true,
            })
    }

    fn move_instance(
        &mut self,
        (instance, source): (ScopeId, UnitId),
        (place, unit): (ScopeId, UnitId),
    ) {
        let Some((former, index)) = self.table.place_of(instance) else {
            return;
        };
        let mut link = None;
        self.table
            .remove_at(former, index, 1, |entry| link = Some(entry));
        link.into_iter()
            .for_each(|link| self.table.insert_at(place, 0, link));
        self.table[former].first_due = None;
        self.table[instance].flags = (self.table[instance].flags - Flags::LINKED) | Flags::MOVED;
        // If the former place comes back into use, it finds itself vacant.
        self.force(former);
        self.table[place].flags |= Flags::BRANCHING;
        self.pass.unit = unit;
        self.mark_changed(place, Flags::CHANGED);
        let anchor = self.table.anchor_of(instance);
        self.changes().moved.push(anchor);
        if source == unit {
            return;
        }
        let failed = self.units[source.index()].failed.clone();
        self.units[unit.index()].failed.extend(failed);
        self.units[source.index()].changes.moved.push(anchor);
        if !self.is_on_its_way_out(source) && self.units[source.index()].phase != Phase::Idle {
            for (one, other) in [(source, unit), (unit, source)] {
                let partner = self.units[other.index()].ticket.clone();
                self.units[one.index()].changes.partners.push(partner);
            }
        }
    }
}
