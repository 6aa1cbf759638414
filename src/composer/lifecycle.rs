//! Values that hear when they enter and leave the committed composition.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::panic::Location;
use std::rc::{Rc, Weak};

use super::boundary::Boundary;
use super::context::Composer;
use super::core::Core;
use super::error::Error;
use super::info::Site;
use super::input::Input;
use super::layout::{Effect, Entry, Slot, fingerprint, same_site};
use super::runtime::Runtime;
use super::scope::Marks;
use crate::slot_table::Anchor;
use crate::trace::EffectSite;

/// Callbacks for a value of [`Composer::remember_lifecycle`].
///
/// Each place that remembers it calls either `remembered` and later `forgotten`, or `abandoned`.
/// A commit first edits the tree, then forgets in reverse document order, then remembers in
/// document order, then runs side effects.
pub trait Lifecycle: Any {
    /// The call that remembers it has been committed.
    fn remembered(&self) {}

    /// That call has left, or its keys have changed.
    fn forgotten(&self) {}

    /// That call left before it was ever committed.
    fn abandoned(&self) {}
}

impl<T: Lifecycle + ?Sized> Lifecycle for Rc<T> {
    fn remembered(&self) {
        T::remembered(self);
    }

    fn forgotten(&self) {
        T::forgotten(self);
    }

    fn abandoned(&self) {
        T::abandoned(self);
    }
}

/// One remembering of a [`Lifecycle`].
pub(super) struct Hook<L: ?Sized = dyn Lifecycle> {
    pub(super) origin: Origin,
    site: EffectSite,
    stage: Cell<Stage>,
    lifecycle: L,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Fresh,
    Entered,
    /// It enters after each run of its scope, and has nothing to undo.
    SideEffect,
    Gone,
}

impl Hook {
    pub(super) fn is_side_effect(&self) -> bool {
        self.stage.get() == Stage::SideEffect
    }

    pub(super) fn has_entered(&self) -> bool {
        self.stage.get() == Stage::Entered
    }

    pub(super) fn enter(&self) {
        match self.stage.get() {
            Stage::Fresh => self.stage.set(Stage::Entered),
            Stage::SideEffect => {}
            Stage::Entered | Stage::Gone => return,
        }
        let _span =
            self.site.enter(if self.is_side_effect() { "side effect" } else { "remembered" });
        self.lifecycle.remembered();
    }

    pub(super) fn leave(&self) {
        match self.stage.replace(Stage::Gone) {
            Stage::Fresh => {
                let _span = self.site.enter("abandoned");
                self.lifecycle.abandoned();
            }
            Stage::Entered => {
                let _span = self.site.enter("forgotten");
                self.lifecycle.forgotten();
            }
            Stage::SideEffect | Stage::Gone => {}
        }
    }
}

/// Where in the composition an effect or a task comes from.
#[derive(Clone)]
pub(super) struct Origin {
    scope: Anchor,
    boundary: Option<Rc<Boundary>>,
}

impl Origin {
    /// The boundary around this place, and the error with the stack of composables there.
    pub(super) fn locate(&self, core: &Core, error: Error) -> (Option<Rc<Boundary>>, Error) {
        let Some(scope) = core.table.resolve(self.scope) else {
            return (self.boundary.clone(), error);
        };
        // Only a boundary within the scope is sure to have come along if the scope has moved.
        let within = self.boundary.clone().filter(|boundary| boundary.owner() == self.scope);
        let boundary = within.or_else(|| core.table[scope].env.boundary.clone());
        (boundary, error.with_stack(core.stack_of(scope)))
    }
}

/// Sends the errors of work that outlives a pass to the boundary around it, or else to the host.
#[derive(Clone)]
pub(crate) struct Reporter {
    origin: Origin,
    runtime: Weak<Runtime>,
}

impl Reporter {
    /// Must not be called during a pass or a commit.
    pub(crate) fn report(&self, error: Error) {
        let Some(runtime) = self.runtime.upgrade() else {
            return;
        };
        let (boundary, error) = self.origin.locate(&runtime.core.borrow(), error);
        let unclaimed = Boundary::offer(boundary, error);
        runtime.core.borrow_mut().errors.extend(unclaimed);
    }
}

struct Keyed<K, L>(K, L);

impl<K: 'static, L: Lifecycle> Lifecycle for Keyed<K, L> {
    fn remembered(&self) {
        self.1.remembered();
    }

    fn forgotten(&self) {
        self.1.forgotten();
    }

    fn abandoned(&self) {
        self.1.abandoned();
    }
}

struct SideEffect<F>(Cell<Option<F>>);

impl<F: FnOnce() + 'static> Lifecycle for SideEffect<F> {
    fn remembered(&self) {
        self.0.take().into_iter().for_each(|effect| effect());
    }
}

impl<A> Composer<A> {
    /// Like [`remember_with`](Self::remember_with), for a value that hears of its [`Lifecycle`].
    #[track_caller]
    pub fn remember_lifecycle<K: Input, L: Lifecycle + Clone>(
        &mut self,
        keys: K,
        init: impl FnOnce(K) -> L,
    ) -> L {
        self.core.lifecycle(Location::caller(), keys, |keys, _| init(keys)).clone()
    }

    /// Runs `effect` after each commit in which the enclosing scope has run, and after all other
    /// effects of that commit.
    #[track_caller]
    pub fn side_effect<F: FnOnce() + 'static>(&mut self, effect: F) {
        let (core, site) = (&mut self.core, Location::caller());
        let found = core.seek_effect(site, TypeId::of::<SideEffect<F>>());
        match core.lifecycle_at::<SideEffect<F>>(core.cursor.index).filter(|_| found) {
            Some(kept) => {
                kept.0.set(Some(effect));
                core.renew_effect();
            }
            None => core.store_hook(
                site,
                found,
                core.hook(site, Stage::SideEffect, SideEffect(Cell::new(Some(effect)))),
            ),
        }
        core.cursor.index += 1;
    }
}

impl Core {
    /// The lifecycle in this call's slot, made anew when `keys` differ.
    pub(crate) fn lifecycle<K: Input, L: Lifecycle>(
        &mut self,
        site: Site,
        keys: K,
        init: impl FnOnce(K, &Self) -> L,
    ) -> &L {
        let found = self.seek_effect(site, TypeId::of::<Keyed<K::Kept, L>>());
        let index = self.cursor.index;
        if !(found
            && self
                .lifecycle_at::<Keyed<K::Kept, L>>(index)
                .is_some_and(|kept| keys.matches(&kept.0)))
        {
            let hook = self.hook(site, Stage::Fresh, Keyed(keys.keep(), init(keys, self)));
            self.store_hook(site, found, hook);
        }
        self.cursor.index += 1;
        &self
            .lifecycle_at::<Keyed<K::Kept, L>>(index)
            .expect("the value was just found or stored")
            .1
    }

    /// Reports errors as coming from the running composable.
    pub(crate) fn reporter(&self) -> Reporter {
        Reporter { origin: self.origin(), runtime: self.runtime.clone() }
    }

    fn origin(&self) -> Origin {
        Origin { scope: self.table.anchor_of(self.scope()), boundary: self.env.boundary.clone() }
    }

    fn hook(&self, site: Site, stage: Stage, lifecycle: impl Lifecycle) -> Rc<Hook> {
        Rc::new(Hook {
            origin: self.origin(),
            site: EffectSite::new(site),
            stage: Cell::new(stage),
            lifecycle,
        })
    }

    fn seek_effect(&mut self, site: Site, wanted: TypeId) -> bool {
        let matcher = |_: &_, entry: &Entry| match entry {
            Entry::Slot(Slot::Effect(effect)) if same_site(effect.site, site) => effect
                .hook
                .as_ref()
                .is_none_or(|hook| (&hook.lifecycle as &dyn Any).type_id() == wanted)
                .then_some(()),
            _ => None,
        };
        self.seek(|_| fingerprint(site, 0), matcher).is_some()
    }

    fn lifecycle_at<L: Lifecycle>(&self, index: usize) -> Option<&L> {
        match self.table.entry(self.scope(), index)? {
            Entry::Slot(Slot::Effect(effect)) => {
                (&effect.hook.as_ref()?.lifecycle as &dyn Any).downcast_ref()
            }
            _ => None,
        }
    }

    fn store_hook(&mut self, site: Site, replace: bool, hook: Rc<Hook>) {
        if !replace {
            self.insert(|| {
                Entry::Slot(Slot::Effect(Effect {
                    site,
                    hook: None,
                    element: None,
                    pending: false,
                }))
            });
            self.marks |= Marks::BRANCHING;
        }
        if let Some(effect) = self.renew_effect()
            && let (marker, Some(former)) = (effect.element, effect.hook.replace(hook))
        {
            self.changes().retired.push((marker, former));
        }
    }

    /// Marks the effect at the cursor to enter at commit.
    fn renew_effect(&mut self) -> Option<&mut Effect> {
        self.touch();
        let Entry::Slot(Slot::Effect(effect)) = self.cursor.peek_mut(&mut self.table)? else {
            return None;
        };
        effect.pending = true;
        Some(effect)
    }
}
