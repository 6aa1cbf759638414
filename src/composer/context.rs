use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use ref_cast::{RefCastCustom, ref_cast_custom};

use super::core::Core;
use crate::applier::Applier;

/// The context of a composable: it remembers values, tracks what is read, and records nodes of the
/// tree `A`.
///
/// `Composer<()>` has no tree. Every other composer coerces to it, so a composable that emits no
/// nodes can be called from anywhere.
///
/// Each call on a composer is identified by its enclosing group, its call site, its type, its key
/// and, among calls that agree in all of these, its order. Inside a plain function the call sites
/// are those of that function, so two calls of it are told apart by order alone. Mark it
/// `#[composable]`, or wrap each call in [`group`](Self::group).
///
/// ```
/// use reprise::prelude::*;
/// use reprise::testing::{Host, RecordingTree, text};
///
/// #[composable]
/// fn volume(cx: &mut Composer<()>) -> State<u8> {
///     cx.state(|| 5)
/// }
///
/// #[composable]
/// fn mixer(cx: &mut Composer<RecordingTree>) {
///     let level = volume(cx);
///     text(cx, level.get());
/// }
///
/// assert_eq!(Host::new(mixer).text(), "5");
/// ```
#[derive(RefCastCustom)]
#[repr(transparent)]
pub struct Composer<A> {
    pub(crate) core: Core,
    tree: PhantomData<fn(&mut A)>,
}

impl<A> Composer<A> {
    #[ref_cast_custom]
    pub(super) fn of(core: &mut Core) -> &mut Self;

    #[ref_cast_custom]
    fn of_ref(core: &Core) -> &Self;

    /// This composer without its tree, for code that is generic over `A` and so gets no coercion.
    #[inline]
    pub fn headless(&mut self) -> &mut Composer<()> {
        Composer::of(&mut self.core)
    }
}

impl<A: Applier> Deref for Composer<A> {
    type Target = Composer<()>;

    #[inline]
    fn deref(&self) -> &Composer<()> {
        Composer::of_ref(&self.core)
    }
}

impl<A: Applier> DerefMut for Composer<A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Composer<()> {
        self.headless()
    }
}

impl<A> fmt::Debug for Composer<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Composer").finish_non_exhaustive()
    }
}
