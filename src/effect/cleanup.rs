//! Effects that are undone when they leave.

use std::cell::Cell;
use std::panic::Location;

use super::never::Never;
use crate::composer::{Composer, Given, Input, Kept, Lifecycle};
use crate::sealed::Sealed;

/// What an [effect](Composer::effect) returns: a closure that undoes it, `()` if there is nothing
/// to undo, or an `Option` of a closure. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "an effect cannot return `{Self}`",
    note = "return `()` or a closure that undoes the effect; `move || drop(guard)` keeps a guard alive"
)]
pub trait Cleanup: 'static {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    fn clean_up(self);
}

impl Cleanup for () {
    const SEALED: Sealed = Sealed;

    fn clean_up(self) {}
}

impl Cleanup for Never {
    const SEALED: Sealed = Sealed;

    fn clean_up(self) {}
}

impl<F: FnOnce() + 'static> Cleanup for F {
    const SEALED: Sealed = Sealed;

    fn clean_up(self) {
        self();
    }
}

impl<C: Cleanup> Cleanup for Option<C> {
    const SEALED: Sealed = Sealed;

    fn clean_up(self) {
        self.into_iter().for_each(C::clean_up);
    }
}

/// Runs `setup` when it is remembered, and what that returned when it is forgotten.
pub(super) struct Effect<S, C>(Cell<Phase<S, C>>);

enum Phase<S, C> {
    Waiting(S),
    Active(C),
    Over,
}

impl<S: FnOnce() -> C + 'static, C: Cleanup> Effect<S, C> {
    pub(super) fn new(setup: S) -> Self {
        Self(Cell::new(Phase::Waiting(setup)))
    }
}

impl<S: FnOnce() -> C + 'static, C: Cleanup> Lifecycle for Effect<S, C> {
    fn remembered(&self) {
        if let Phase::Waiting(setup) = self.0.replace(Phase::Over) {
            self.0.set(Phase::Active(setup()));
        }
    }

    fn forgotten(&self) {
        if let Phase::Active(cleanup) = self.0.replace(Phase::Over) {
            cleanup.clean_up();
        }
    }
}

impl<A> Composer<A> {
    /// Runs `setup` in the commit that adds this call, and the [`Cleanup`] that it returns in the
    /// commit that removes it. When `keys` change, the cleanup runs and then the new `setup`.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// fn presence(cx: &mut Composer<()>, room: &str) {
    ///     cx.effect((), |()| println!("no cleanup"));
    ///     cx.effect(room, |room: String| {
    ///         println!("joined {room}");
    ///         move || println!("left {room}")
    ///     });
    /// }
    /// ```
    #[track_caller]
    pub fn effect<K: Input, C: Cleanup>(
        &mut self,
        keys: K,
        setup: impl FnOnce(Given<K>) -> C + 'static,
    ) {
        self.core.lifecycle(Location::caller(), keys, |keys, _| {
            let keys = keys.keep().give();
            Effect::new(move || setup(keys))
        });
    }
}
