//! Composition locals: values that reach a whole subtree without being passed down.

mod binding;
mod provider;

use std::any::type_name;
use std::fmt;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::context::Composer;
use super::env::{Env, LocalId};
use crate::snapshot::{Subject, untracked};
use binding::{Provided, Source};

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

    /// The locals here, to be provided somewhere else with [`provide_all`](Self::provide_all).
    pub fn locals(&self) -> Locals {
        Locals(self.core.env.clone())
    }
}
