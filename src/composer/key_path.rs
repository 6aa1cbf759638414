//! The keys around a call, in a form that outlives the process. Saved state is filed under them.
//!
//! The path is part of the environment, so it reaches child compositions, and movable content runs
//! again when it arrives under other keys. It is kept only below a call that asks for it.

use std::hash::{Hash, Hasher};
use std::iter;
use std::rc::Rc;

use super::context::Composer;
use super::core::Core;
use super::env::Env;
use super::info::Site;

/// One thing that a key's `Hash` has written. Widths and byte order are left out.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum KeyPart {
    Int(i128),
    Text(String),
    Bytes(Vec<u8>),
}

/// All that one key has written.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Label(Vec<KeyPart>);

impl Label {
    /// `None` in a build that cannot save state.
    #[inline]
    pub(super) fn of(key: &(impl Hash + ?Sized)) -> Option<Self> {
        cfg!(feature = "serde").then(|| {
            let mut label = Self::default();
            key.hash(&mut label);
            label
        })
    }
}

macro_rules! write_integers {
    ($($method:ident $type:ty),+) => {$(
        fn $method(&mut self, value: $type) {
            self.0.push(KeyPart::Int(value as i128));
        }
    )+};
}

impl Hasher for Label {
    write_integers!(write_u16 u16, write_u32 u32, write_u64 u64, write_u128 u128, write_usize usize);
    write_integers!(write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64, write_isize isize);

    fn write_i128(&mut self, value: i128) {
        self.0.push(KeyPart::Int(value));
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.push(KeyPart::Bytes(bytes.to_vec()));
    }

    /// A string writes its bytes and then `0xff`.
    fn write_u8(&mut self, value: u8) {
        if let (0xff, Some(last)) = (value, self.0.last_mut())
            && let KeyPart::Bytes(bytes) = last
            && let Ok(text) = str::from_utf8(bytes)
        {
            *last = KeyPart::Text(text.to_owned());
        } else {
            self.0.push(KeyPart::Int(value.into()));
        }
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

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
