//! Composition locals: values that reach a whole subtree without being passed down.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::panic::Location;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::context::Composer;
use super::core::Core;
use super::env::{Binding, Env, LocalId};
use super::info::Site;
use super::params::Staged;
use super::params::latest::LatestCell;
use crate::snapshot::{Subject, untracked};

/// A value that a composable [provides](Composer::provide) to everything it calls, at any depth.
///
/// ```
/// # use reprise::prelude::*;
/// static INDENT: Local<usize> = Local::new(|| 0);
///
/// fn indented(cx: &mut Composer<()>, content: impl FnOnce(&mut Composer<()>)) {
///     let outer = cx.local(&INDENT);
///     cx.provide(&INDENT, outer + 4, content);
/// }
/// ```
pub struct Local<T> {
    id: OnceLock<LocalId>,
    default: Fallback<T>,
    tracked: bool,
}

enum Fallback<T> {
    Lazy(fn() -> T),
    Computed(fn(&Locals) -> T),
    Missing(&'static str),
}

impl<T> Local<T> {
    /// A local whose default is made on the first read without a provider, once for each recomposer.
    /// When its value changes, only its readers run again.
    pub const fn new(default: fn() -> T) -> Self {
        Self::with(Fallback::Lazy(default))
    }

    /// A local without a default. Reading it without a provider panics with this name.
    pub const fn required(name: &'static str) -> Self {
        Self::with(Fallback::Missing(name))
    }

    /// A local whose default is computed at each read, from the locals at the reader.
    pub const fn computed(default: fn(&Locals) -> T) -> Self {
        Self::with(Fallback::Computed(default))
    }

    /// Makes this a static local: its reads are not tracked, and when its value changes everything
    /// under the provider runs again. That suits values which are read often and hardly ever change.
    #[must_use]
    pub const fn into_static(mut self) -> Self {
        self.tracked = false;
        self
    }

    const fn with(default: Fallback<T>) -> Self {
        Self { id: OnceLock::new(), default, tracked: true }
    }

    #[inline]
    fn id(&self) -> LocalId {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        *self.id.get_or_init(|| NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl<T> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Local<{}>", type_name::<T>())
    }
}

/// All the locals at one place in a composition. From [`Composer::locals`].
#[derive(Clone)]
pub struct Locals(Rc<Env>);

impl Locals {
    /// The value of a local at that place. It is a tracked read. Outside composition, as in an event
    /// handler, it is the value that was last committed.
    #[track_caller]
    pub fn get<T: Clone + PartialEq + 'static>(&self, local: &Local<T>) -> T {
        read(&self.0, local)
    }
}

impl PartialEq for Locals {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Locals {}
impl std::panic::RefUnwindSafe for Locals {}

impl fmt::Debug for Locals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Locals").finish_non_exhaustive()
    }
}

enum Source<T> {
    Value(T),
    Computed {
        compute: Rc<dyn Fn(&Locals) -> T>,
        /// The closure's type, if that tells all there is to know about it.
        pure: Option<TypeId>,
    },
}

impl<T: PartialEq> PartialEq for Source<T> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(ours), Self::Value(theirs)) => ours == theirs,
            (
                Self::Computed { pure: Some(ours), .. },
                Self::Computed { pure: Some(theirs), .. },
            ) => ours == theirs,
            _ => false,
        }
    }
}

enum Provided<T> {
    /// Replaced by another binding when the value changes.
    Static(Source<T>),
    Dynamic(LatestCell<Source<T>>),
}

impl<T: PartialEq + 'static> Provided<T> {
    fn of(binding: &dyn Binding) -> Option<&Self> {
        (binding as &dyn Any).downcast_ref()
    }
}

impl<T: PartialEq + 'static> Binding for Provided<T> {
    fn is_equivalent(&self, other: &dyn Binding) -> bool {
        matches!((self, Self::of(other)), (Self::Static(ours), Some(Self::Static(theirs))) if ours == theirs)
    }
}

impl<T> Staged for Provided<T> {
    fn commit(&self) {
        if let Self::Dynamic(cell) = self {
            cell.commit();
        }
    }
}

#[track_caller]
#[inline]
fn read<T: Clone + PartialEq + 'static>(env: &Rc<Env>, local: &Local<T>) -> T {
    let Some(provided) = env.binding(local.id()).and_then(|binding| Provided::<T>::of(&**binding))
    else {
        return read_default(env, local);
    };
    let value_of = |source: &Source<T>| match source {
        Source::Value(value) => value.clone(),
        Source::Computed { compute, .. } => compute(&Locals(env.clone())),
    };
    match provided {
        Provided::Static(source) => value_of(source),
        Provided::Dynamic(cell) => value_of(&cell.read(&Subject::LOCAL)),
    }
}

#[track_caller]
fn read_default<T: Clone + 'static>(env: &Rc<Env>, local: &Local<T>) -> T {
    let make = match local.default {
        Fallback::Lazy(make) => make,
        Fallback::Computed(compute) => return compute(&Locals(env.clone())),
        Fallback::Missing(name) => panic!(
            "the local `{name}` has no default and no provider. Call `cx.provide` with a `{}` around this read",
            type_name::<T>(),
        ),
    };
    let known =
        env.defaults.borrow().get(&local.id()).and_then(|value| value.clone().downcast::<T>().ok());
    T::clone(&known.unwrap_or_else(|| {
        let value = Rc::new(untracked(make));
        env.defaults.borrow_mut().insert(local.id(), value.clone());
        value
    }))
}

/// A provider's slot: the environment that it found, and the one that it made of it.
struct Provision<What> {
    what: What,
    outer: Rc<Env>,
    inner: Rc<Env>,
}

impl Core {
    #[cfg_attr(feature = "inspect", track_caller)]
    fn provide<T: PartialEq + 'static>(
        &mut self,
        site: Site,
        local: &Local<T>,
        source: Source<T>,
    ) -> Rc<Env> {
        let (id, outer) = (local.id(), self.env.clone());
        let inner = |provided: &Rc<Provided<T>>| Rc::new(outer.with(id, provided.clone()));
        let slot =
            self.slot(site, |kept: &Provision<(LocalId, Rc<Provided<T>>)>| match &kept.what {
                (kept, _) if *kept != id => false,
                (_, provided) => !matches!(&**provided, Provided::Static(kept) if *kept != source),
            });
        if slot.is_vacant() {
            let provided = Rc::new(match local.tracked {
                true => Provided::Dynamic(LatestCell::new(source)),
                false => Provided::Static(source),
            });
            let provision = Provision { inner: inner(&provided), what: (id, provided), outer };
            return slot.insert(provision).inner.clone();
        }
        let provision = slot.into_mut();
        let provided = provision.what.1.clone();
        if !Rc::ptr_eq(&provision.outer, &outer) {
            (provision.inner, provision.outer) = (inner(&provided), outer);
        }
        let env = provision.inner.clone();
        if let Provided::Dynamic(cell) = &*provided
            && *cell.peek_pending() != source
        {
            if !cell.is_staged() {
                self.params.stage(provided.clone());
            }
            cell.replace(source);
        } else {
            // A destructor that panics once `env` is on its way out would leak it.
            drop(source);
        }
        env
    }
}

impl<A> Composer<A> {
    /// The value of a local from its nearest provider, or else its default.
    ///
    /// # Panics
    /// If the local is [required](Local::required) and has no provider.
    #[track_caller]
    #[inline]
    pub fn local<T: Clone + PartialEq + 'static>(&self, local: &Local<T>) -> T {
        read(&self.core.env, local)
    }

    /// Runs `content` with `local` bound to `value`.
    #[track_caller]
    pub fn provide<T: Clone + PartialEq + 'static, R>(
        &mut self,
        local: &Local<T>,
        value: T,
        content: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let env = self.core.provide(Location::caller(), local, Source::Value(value));
        self.within(env, content)
    }

    /// Like [`provide`](Self::provide), unless a provider further out has bound `local`.
    #[track_caller]
    pub fn provide_default<T: Clone + PartialEq + 'static, R>(
        &mut self,
        local: &Local<T>,
        value: T,
        content: impl FnOnce(&mut Self) -> R,
    ) -> R {
        if self.core.env.binding(local.id()).is_some() {
            content(self)
        } else {
            self.provide(local, value, content)
        }
    }

    /// Runs `content` with `local` computed at each read, from the locals at the reader.
    #[track_caller]
    pub fn provide_computed<T, F, R>(
        &mut self,
        local: &Local<T>,
        compute: F,
        content: impl FnOnce(&mut Self) -> R,
    ) -> R
    where
        T: Clone + PartialEq + 'static,
        F: Fn(&Locals) -> T + 'static,
    {
        let pure = (size_of::<F>() == 0).then(TypeId::of::<F>);
        let env = self.core.provide(
            Location::caller(),
            local,
            Source::Computed { compute: Rc::new(compute), pure },
        );
        self.within(env, content)
    }

    /// The locals here, to be provided somewhere else with [`provide_all`](Self::provide_all).
    pub fn locals(&self) -> Locals {
        Locals(self.core.env.clone())
    }

    /// Runs `content` with every local that `locals` binds, which may come from any composition on
    /// this thread.
    #[track_caller]
    pub fn provide_all<R>(&mut self, locals: &Locals, content: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.core.env.clone();
        let is_current =
            |kept: &Provision<Locals>| kept.what == *locals && Rc::ptr_eq(&kept.outer, &outer);
        let provision =
            self.core.slot(Location::caller(), is_current).or_insert_with(|| Provision {
                what: locals.clone(),
                inner: Rc::new(outer.with_bindings_of(&locals.0)),
                outer,
            });
        let env = provision.inner.clone();
        self.within(env, content)
    }
}
