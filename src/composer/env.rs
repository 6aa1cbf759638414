//! What a composable inherits from those around it: locals, and the nearest error boundary.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem;
use std::rc::{Rc, Weak};

use foldhash::HashMap;

use super::boundary::Boundary;
use super::context::Composer;
use super::key_path::KeyPath;
use super::scope::ScopeId;

pub(super) type LocalId = usize;
type Bound = (LocalId, Rc<dyn Binding>);

/// What one provider has bound a local to.
pub(super) trait Binding: Any {
    /// Whether readers of `other`, which binds the same local, need not run again to read this.
    fn is_equivalent(&self, other: &dyn Binding) -> bool;
}

/// An environment never changes: a provider makes another. So a scope has to run again exactly
/// when it is called in another one, and a read does not depend on depth.
#[derive(Default)]
pub(super) struct Env {
    /// Sorted.
    bindings: Vec<Bound>,
    pub(super) boundary: Option<Rc<Boundary>>,
    pub(super) keys: Option<Rc<KeyPath>>,
    /// The default values calculated so far, shared by the whole runtime.
    pub(super) defaults: Rc<RefCell<HashMap<LocalId, Rc<dyn Any>>>>,
    /// The environment that this one was made from.
    outer: Weak<Env>,
    /// The scope that made it, and runs content within it.
    maker: Cell<Option<ScopeId>>,
}

impl Env {
    #[inline]
    pub(super) fn binding(&self, local: LocalId) -> Option<&Rc<dyn Binding>> {
        let found = self.bindings.binary_search_by_key(&local, |&(id, _)| id).ok()?;
        Some(&self.bindings[found].1)
    }

    pub(super) fn with(self: &Rc<Self>, local: LocalId, binding: Rc<dyn Binding>) -> Self {
        let mut env = self.inner();
        env.bind(local, binding);
        env
    }

    pub(super) fn with_bindings_of(self: &Rc<Self>, other: &Self) -> Self {
        let mut env = self.inner();
        other.bindings.iter().for_each(|(local, binding)| env.bind(*local, binding.clone()));
        env
    }

    pub(super) fn with_boundary(self: &Rc<Self>, boundary: Rc<Boundary>) -> Self {
        Self { boundary: Some(boundary), ..self.inner() }
    }

    pub(super) fn with_keys(self: &Rc<Self>, keys: KeyPath) -> Self {
        Self { keys: Some(Rc::new(keys)), ..self.inner() }
    }

    /// Whether this is `base`, or was made from it by providers and boundaries in `scope`.
    pub(super) fn stems_from(self: &Rc<Self>, base: &Rc<Self>, scope: ScopeId) -> bool {
        let outer = |env: &Rc<Self>| env.outer.upgrade().filter(|_| env.maker.get() == Some(scope));
        std::iter::successors(Some(self.clone()), outer).any(|env| Rc::ptr_eq(&env, base))
    }

    /// Whether content composed in one need not run again in the other.
    pub(super) fn is_equivalent(&self, other: &Self) -> bool {
        let same_binding = |((a, ours), (b, theirs)): (&Bound, &Bound)| {
            a == b && (Rc::ptr_eq(ours, theirs) || ours.is_equivalent(&**theirs))
        };
        self.boundary.as_ref().map(Rc::as_ptr) == other.boundary.as_ref().map(Rc::as_ptr)
            && self.keys == other.keys
            && self.bindings.len() == other.bindings.len()
            && self.bindings.iter().zip(&other.bindings).all(same_binding)
    }

    fn inner(self: &Rc<Self>) -> Self {
        Self {
            bindings: self.bindings.clone(),
            boundary: self.boundary.clone(),
            keys: self.keys.clone(),
            defaults: self.defaults.clone(),
            outer: Rc::downgrade(self),
            maker: Cell::new(None),
        }
    }

    fn bind(&mut self, local: LocalId, binding: Rc<dyn Binding>) {
        match self.bindings.binary_search_by_key(&local, |&(id, _)| id) {
            Ok(found) => self.bindings[found].1 = binding,
            Err(place) => self.bindings.insert(place, (local, binding)),
        }
    }
}

struct Within<'a, A> {
    cx: &'a mut Composer<A>,
    outer: Rc<Env>,
}

impl<A> Drop for Within<'_, A> {
    fn drop(&mut self) {
        self.cx.core.note_exit();
        mem::swap(&mut self.cx.core.env, &mut self.outer);
    }
}

impl<A> Composer<A> {
    /// Runs `content` in an environment that the running scope has made.
    #[inline]
    pub(super) fn within<R>(&mut self, env: Rc<Env>, content: impl FnOnce(&mut Self) -> R) -> R {
        self.core.check_stack();
        env.maker.set(Some(self.core.scope()));
        let within = Within { outer: mem::replace(&mut self.core.env, env), cx: self };
        content(within.cx)
    }
}
