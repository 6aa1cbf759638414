//! Providers: each makes an environment for its content, and keeps it while it can.

use std::any::TypeId;
use std::panic::Location;
use std::rc::Rc;

use super::binding::{Provided, Source};
use super::{Local, Locals};
use crate::composer::context::Composer;
use crate::composer::core::Core;
use crate::composer::env::{Env, LocalId};
use crate::composer::info::Site;
use crate::composer::params::latest::LatestCell;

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
