//! The keys around a call, in a form that outlives the process. Saved state is filed under them.
//!
//! The path is part of the environment, so it reaches child compositions, and movable content runs
//! again when it arrives under other keys. It is kept only below a call that asks for it.

mod label;

use std::hash::Hash;
use std::iter;
use std::rc::Rc;

use super::context::Composer;
use super::core::Core;
use super::env::Env;
use super::info::Site;
pub(crate) use label::KeyPart;
pub(super) use label::Label;

/// A key, and those around it.
#[derive(Default)]
pub(crate) struct KeyPath {
    label: Label,
    outer: Option<Rc<Self>>,
}

impl KeyPath {
    /// From the innermost outwards.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &KeyPart> {
        iter::successors(Some(self), |path| path.outer.as_deref())
            .flat_map(|path| path.label.0.iter().rev())
    }
}

impl PartialEq for KeyPath {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.parts().eq(other.parts())
    }
}

/// Without recursion, since keys nest as deep as composables do.
impl Drop for KeyPath {
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(mut last) = outer.and_then(Rc::into_inner) {
            outer = last.outer.take();
        }
    }
}

/// A key's slot: the environment that it found, and the one that it made of it.
struct Extension {
    outer: Rc<Env>,
    inner: Rc<Env>,
}

impl Core {
    /// The keys around the running call, if anything further out has asked for them.
    #[inline]
    pub(crate) fn key_path(&self) -> Option<&Rc<KeyPath>> {
        self.env.keys.as_ref().filter(|_| cfg!(feature = "serde"))
    }

    /// The label of `key`, if one is wanted here.
    #[inline]
    pub(super) fn label(&self, key: &(impl Hash + ?Sized)) -> Option<Label> {
        self.key_path().and_then(|_| Label::of(key))
    }

    /// The environment with `label` added to its path, or without one, with an empty path.
    #[inline(never)]
    fn env_under(&mut self, site: Site, label: Option<Label>) -> Rc<Env> {
        let outer = self.env.clone();
        let slot = self.slot(site, |kept: &Extension| Rc::ptr_eq(&kept.outer, &outer));
        let extension = slot.or_insert_with(|| {
            let path = label.map_or_else(KeyPath::default, |label| KeyPath {
                label,
                outer: outer.keys.clone(),
            });
            let inner = Rc::new(outer.with_keys(path));
            Extension { outer, inner }
        });
        extension.inner.clone()
    }
}

impl<A> Composer<A> {
    /// Runs `content` under one more key. The group around it is new, or reset, when the key differs.
    #[inline(always)]
    pub(super) fn under_key<R>(
        &mut self,
        site: Site,
        label: Option<Label>,
        content: impl FnOnce(&mut Self) -> R,
    ) -> R {
        if label.is_none() || self.core.key_path().is_none() {
            return content(self);
        }
        let env = self.core.env_under(site, label);
        self.within(env, content)
    }

    /// Runs `content` with a path of keys that starts here.
    #[cfg(feature = "serde")]
    #[track_caller]
    pub(crate) fn start_key_path<R>(&mut self, content: impl FnOnce(&mut Self) -> R) -> R {
        let env = self.core.env_under(std::panic::Location::caller(), None);
        self.within(env, content)
    }
}

/// The content of a subcomposed item, under its key.
pub(super) fn keyed_content<A>(
    site: Site,
    label: Option<Label>,
    mut content: impl FnMut(&mut Composer<A>),
) -> impl FnMut(&mut Composer<A>) {
    move |cx| {
        let label = cx.core.key_path().and_then(|_| label.clone());
        cx.under_key(site, label, &mut content);
    }
}
