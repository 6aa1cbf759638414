//! The user code that a commit sets off, run while the runtime is free to be called again.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use crate::applier::ElementId;
use crate::capacity;
use crate::composer::boundary::Boundary;
use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::layout::Entry;
use crate::composer::lifecycle::Hook;
use crate::composer::scope::ScopeId;

#[derive(Default)]
pub(in crate::composer) struct Aftermath {
    pub(super) leaving: Vec<(ElementId, Rc<Hook>)>,
    pub(super) entering: Vec<(ElementId, Rc<Hook>)>,
    pub(super) side_effects: Vec<(ElementId, Rc<Hook>)>,
    abandoned: Vec<Rc<Hook>>,
    pub(super) removed: Vec<Option<Entry>>,
    pub(super) buried: Vec<ScopeId>,
}

/// How many effects of each kind wait to start.
#[derive(Clone, Copy, Default)]
pub(super) struct Queued {
    entering: usize,
    side_effects: usize,
}

impl Aftermath {
    pub(super) fn queued(&self) -> Queued {
        Queued { entering: self.entering.len(), side_effects: self.side_effects.len() }
    }

    /// Keeps the effects of a poisoned composition, queued since `earlier`, from starting. They are
    /// abandoned when it is disposed.
    #[cold]
    pub(super) fn withdraw(&mut self, earlier: Queued) {
        self.entering.truncate(earlier.entering);
        self.side_effects.truncate(earlier.side_effects);
    }

    pub(super) fn start(&mut self, marker: ElementId, hook: Rc<Hook>) {
        let queue = if hook.is_side_effect() { &mut self.side_effects } else { &mut self.entering };
        queue.push((marker, hook));
    }

    pub(super) fn retire(&mut self, marker: Option<ElementId>, hook: Rc<Hook>) {
        match marker.filter(|_| hook.has_entered()) {
            Some(marker) => self.leaving.push((marker, hook)),
            None => self.abandoned.push(hook),
        }
    }

    /// Runs the effects, then drops what was removed. Neither is stopped by a panic.
    #[inline(always)]
    pub(in crate::composer) fn run(&mut self, core: &RefCell<Core>) {
        if self.leaving.len() + self.entering.len() + self.side_effects.len() + self.abandoned.len()
            > 0
        {
            self.run_with_effects(core);
        } else if self.removed.len() + self.buried.len() > 0 {
            self.drop_removed(&mut core.borrow_mut());
        }
    }

    #[inline(never)]
    fn run_with_effects(&mut self, core: &RefCell<Core>) {
        let mut failures = Vec::new();
        let mut run = |hook: Rc<Hook>, callback: fn(&Hook)| {
            let origin = hook.origin.clone();
            let called = catch_unwind(AssertUnwindSafe(|| callback(&hook)));
            let dropped = catch_unwind(AssertUnwindSafe(|| drop(hook)));
            for payload in [called, dropped].into_iter().filter_map(Result::err) {
                failures.push(origin.locate(&core.borrow(), Error::from_panic(payload)));
            }
        };
        self.leaving.drain(..).rev().for_each(|(_, hook)| run(hook, Hook::leave));
        self.entering.drain(..).for_each(|(_, hook)| run(hook, Hook::enter));
        self.side_effects.drain(..).for_each(|(_, hook)| run(hook, Hook::enter));
        self.abandoned.drain(..).for_each(|hook| run(hook, Hook::leave));
        capacity::recycle(&mut self.leaving);
        capacity::recycle(&mut self.entering);
        capacity::recycle(&mut self.side_effects);
        capacity::recycle(&mut self.abandoned);
        self.drop_removed(&mut core.borrow_mut());
        // Only now is it known which boundaries have left.
        for (boundary, error) in failures {
            let unclaimed = Boundary::offer(boundary, error);
            core.borrow_mut().errors.extend(unclaimed);
        }
    }

    fn drop_removed(&mut self, core: &mut Core) {
        let any_buried = !self.buried.is_empty();
        let (removed, buried) = (&mut self.removed, &mut self.buried);
        while let Err(payload) = catch_unwind(AssertUnwindSafe(|| {
            while let Some(last) = removed.len().checked_sub(1) {
                removed.truncate(last);
            }
            while let Some(&scope) = buried.last() {
                // One at a time, since a second panic within one drop would abort.
                core.table.drop_entries(scope);
                buried.pop();
                core.note_freed(scope);
                core.table.free(scope);
            }
        })) {
            core.errors.push(Error::from_panic(payload));
        }
        capacity::recycle(removed);
        if any_buried {
            capacity::recycle(buried);
            core.table.trim();
            core.subscriber.trim();
        }
    }
}
