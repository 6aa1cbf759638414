//! Calls of restartable composables: keep the arguments, then skip, run or defer.

use std::any::TypeId;
use std::mem::{self, ManuallyDrop};
use std::rc::Rc;

use super::core::Core;
use super::env::Env;
use super::info::{Info, Site};
use super::layout::{Entry, Group, fingerprint, same_site};
use super::matching::Unclaimed;
use super::params::Params;
use super::params::closure::ClosureTypes;
use super::scope::{Body, BoxedBody, Flags, Marks, Role, Scope, ScopeId, reader};
use super::tools::Why;
use crate::erased::Erased;
use crate::slot_table::Cursor;

impl Core {
    /// Brings this call's scope to the cursor, with its arguments up to date. `update` says
    /// whether they changed.
    #[inline]
    pub(super) fn declare<Args, B: Body>(
        &mut self,
        (site, info): (Site, &'static Info),
        args: Args,
        create: impl FnOnce(&mut Params, Args) -> B,
        update: impl FnOnce(&mut Params, &mut B, Args) -> bool,
    ) -> ScopeId {
        self.declare_call((site, ClosureTypes::NONE, info), args, create, update).0
    }

    /// [`declare`](Self::declare) and [`call`](Self::call) in one, which spares a skipped call a
    /// second look at its scope.
    #[inline]
    pub(super) fn declare_and_call<Args, B: Body>(
        &mut self,
        identity: (Site, ClosureTypes, &'static Info),
        args: Args,
        create: impl FnOnce(&mut Params, Args) -> B,
        update: impl FnOnce(&mut Params, &mut B, Args) -> bool,
    ) {
        let (id, is_settled) = self.declare_call(identity, args, create, update);
        self.finish_call(id, is_settled);
    }

    /// Also returns whether the scope is settled.
    #[inline(always)]
    fn declare_call<Args, B: Body>(
        &mut self,
        (site, closures, info): (Site, ClosureTypes, &'static Info),
        args: Args,
        create: impl FnOnce(&mut Params, Args) -> B,
        update: impl FnOnce(&mut Params, &mut B, Args) -> bool,
    ) -> (ScopeId, bool) {
        let mut candidate = self.scope_at_cursor(site, closures);
        loop {
            if let Some(id) = candidate
                && let scope = &mut self.table[id]
                && let Some(body) = scope.body.as_mut().and_then(Erased::downcast_mut)
            {
                // If `update` unwinds halfway, the arguments must not pass for unchanged next time.
                let before = scope.flags;
                scope.flags |= Flags::STALE;
                if update(&mut self.params, body, args) {
                    return (id, false);
                }
                scope.flags = before;
                return (id, scope.is_settled_in(&self.env));
            }
            candidate = self.seek_scope(site, closures, const { &TypeId::of::<B>() });
            if candidate.is_none() {
                let body = create(&mut self.params, args);
                return (self.insert_scope(site, closures, info, Erased::new(body)), false);
            }
        }
    }

    /// The usual match, found by addresses alone. Its body's type is still to be checked.
    #[inline]
    fn scope_at_cursor(&self, site: Site, closures: ClosureTypes) -> Option<ScopeId> {
        match self.cursor.peek(&self.table)? {
            Entry::Link { segment, data: Group::Scope { site: s, closures: c, .. } }
                if self.unclaimed.is_none()
                    && std::ptr::eq(*s, site)
                    && c.address() == closures.address() =>
            {
                Some(*segment)
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn seek_scope(&mut self, site: Site, closures: ClosureTypes, body: &TypeId) -> Option<ScopeId> {
        self.seek(
            |_| fingerprint(site, 0),
            |table, entry| match entry {
                Entry::Link { segment, data: Group::Scope { site: s, closures: c, .. } }
                    if same_site(s, site) && *c == closures =>
                {
                    table[*segment].body.as_ref()?.holds(*body).then_some(*segment)
                }
                _ => None,
            },
        )
    }

    fn insert_scope(
        &mut self,
        site: Site,
        closures: ClosureTypes,
        info: &'static Info,
        body: BoxedBody,
    ) -> ScopeId {
        let segment = self.create_scope(info, body);
        self.insert(|| Entry::Link {
            segment,
            data: Group::Scope { site, closures, element: None },
        });
        self.marks |= Marks::BRANCHING;
        segment
    }

    /// Makes a scope that nothing links to yet.
    #[inline(always)]
    pub(super) fn create_scope(&mut self, info: &'static Info, body: BoxedBody) -> ScopeId {
        let scope = || Scope::new(info, self.env.clone(), Some(body), Role::Ordinary);
        self.table.create_with(self.size_hints.get(info), scope)
    }

    /// Steps past the scope at the cursor, and does the work that it has, or leaves that for later.
    #[inline(never)]
    pub(super) fn call(&mut self, id: ScopeId) {
        self.finish_call(id, self.table[id].is_settled_in(&self.env));
    }

    #[inline(always)]
    fn finish_call(&mut self, id: ScopeId, is_settled: bool) {
        if !is_settled || self.subscriber.has_own_writes() {
            return self.call_with_work(id);
        }
        self.cursor.index += 1;
        self.note_call(id);
    }

    /// Kept out of line, so that a skipped call saves no registers.
    #[inline(never)]
    fn call_with_work(&mut self, id: ScopeId) {
        if self.step_past(id) {
            self.visit_or_defer(id);
        }
    }

    /// Returns whether the scope has work.
    #[inline(always)]
    pub(super) fn step_past(&mut self, id: ScopeId) -> bool {
        self.take_own_writes();
        self.cursor.index += 1;
        let scope = &self.table[id];
        if !Rc::ptr_eq(&scope.env, &self.env) {
            self.replace_env_of(id);
            self.note_call(id);
            return true;
        }
        let has_work = scope.is(Flags::STALE) || scope.has_work();
        self.note_call(id);
        has_work
    }

    /// A scope runs again when the set of locals around it is another one.
    #[inline]
    pub(super) fn hand_env_to(&mut self, id: ScopeId) {
        if !Rc::ptr_eq(&self.table[id].env, &self.env) {
            self.replace_env_of(id);
        }
    }

    #[cold]
    fn replace_env_of(&mut self, id: ScopeId) {
        let scope = &mut self.table[id];
        scope.flags |= Flags::STALE;
        scope.env = self.env.clone();
        self.note_forced(id, Why::Locals);
    }

    /// Runs a scope's body. Its level is on the pass's path.
    pub(super) fn run(&mut self, id: ScopeId) {
        let (cursor, scope) = (Cursor::at_start_of(&self.table, id), &mut self.table[id]);
        let (flags, info) = (scope.flags, scope.info);
        scope.begin_run();
        let (body, env) = (scope.body.take(), scope.env.clone());
        let observation = self.subscriber.observe(reader(id));
        let mut running = Running {
            caller: Some(Caller {
                cursor: mem::replace(&mut self.cursor, cursor),
                unclaimed: self.unclaimed.take(),
                marks: mem::replace(&mut self.marks, Marks::empty()),
                env: mem::replace(&mut self.env, env),
            }),
            body,
            core: self,
        };
        let watched = running.core.watch_run(id, info, flags);
        if let Some(body) = &mut running.body {
            body.as_mut().run(running.core);
        }
        running.core.take_own_writes();
        observation.end();
        watched.end();
        running.finish();
    }

    /// Puts a scope's body back, and the cursor back in its caller.
    #[inline(always)]
    fn end_run(&mut self, body: Option<BoxedBody>, caller: Caller, interrupted: bool) {
        let id = self.scope();
        self.settle_children(interrupted);
        let marks = mem::replace(&mut self.marks, caller.marks);
        let scope = &mut self.table[id];
        // Each of the places that are overwritten here is empty, so there is nothing to drop.
        mem::forget(mem::replace(&mut scope.body, body));
        scope.flags.set(Flags::STALE, interrupted);
        let (info, is_new) = (scope.info, scope.element.is_none());
        if !marks.is_empty() {
            self.mark_changed(id, marks);
        }
        if marks.contains(Marks::RESTRUCTURED) {
            let len = self.cursor.end;
            self.size_hints.set(info, len);
            self.table.shrink(id, len / 4 + if is_new { 0 } else { 8 });
        }
        self.cursor = caller.cursor;
        mem::forget(mem::replace(&mut self.unclaimed, caller.unclaimed));
        self.env = caller.env;
    }
}

/// Where the composer was when a scope began to run.
struct Caller {
    cursor: Cursor,
    unclaimed: Option<Box<Unclaimed>>,
    env: Rc<Env>,
    marks: Marks,
}

/// Ends a run that unwinds.
struct Running<'a> {
    core: &'a mut Core,
    body: Option<BoxedBody>,
    caller: Option<Caller>,
}

impl Running<'_> {
    #[inline(always)]
    fn finish(self) {
        let Self { core, body, caller } = &mut *ManuallyDrop::new(self);
        core.note_exit();
        if let Some(caller) = caller.take() {
            core.end_run(body.take(), caller, false);
        }
    }
}

impl Drop for Running<'_> {
    #[cold]
    fn drop(&mut self) {
        let core = &mut *self.core;
        core.note_exit();
        core.settle_children(true);
        core.take_own_writes();
        core.note_interrupted(core.scope());
        if let Some(caller) = self.caller.take() {
            core.end_run(self.body.take(), caller, true);
        }
    }
}

/// The size of the last scope made by each composable, roughly: most make the same entries every
/// time, and so get their buffer in one allocation.
pub(super) struct SizeHints([u8; 256]);

impl Default for SizeHints {
    fn default() -> Self {
        Self([0; 256])
    }
}

impl SizeHints {
    const LARGEST: usize = 64;

    #[inline]
    fn slot(info: &'static Info) -> usize {
        usize::from((std::ptr::from_ref(info).addr() / align_of::<Info>()) as u8)
    }

    #[inline]
    fn get(&self, info: &'static Info) -> usize {
        usize::from(self.0[Self::slot(info)])
    }

    #[inline]
    fn set(&mut self, info: &'static Info, len: usize) {
        self.0[Self::slot(info)] = len.min(Self::LARGEST) as u8;
    }
}
