//! Values that live as long as their call keeps being made.

use std::any::TypeId;
use std::marker::PhantomData;
use std::panic::Location;
use std::rc::Rc;

use super::context::Composer;
use super::core::Core;
use super::handle::handle;
use super::info::Site;
use super::input::{Input, Kept, Lent};
use super::layout::{Entry, Remembered, Slot, fingerprint, same_site};
use super::params::Params;
use crate::erased::Erased;
use crate::snapshot::{Derived, State, Subject, ThreadState, Trigger};

/// The slot of one call, which is vacant if it is new or its value is out of date.
pub(crate) struct ValueSlot<'a, T> {
    core: &'a mut Core,
    site: Site,
    exists: bool,
    is_vacant: bool,
    value: PhantomData<T>,
}

impl<'a, T: 'static> ValueSlot<'a, T> {
    #[inline]
    pub(crate) fn is_vacant(&self) -> bool {
        self.is_vacant
    }

    pub(super) fn params(&mut self) -> &mut Params {
        &mut self.core.params
    }

    #[inline]
    pub(crate) fn or_insert_with(self, init: impl FnOnce() -> T) -> &'a mut T {
        if self.is_vacant { self.insert(init()) } else { self.into_mut() }
    }

    #[inline]
    pub(crate) fn insert(self, value: T) -> &'a mut T {
        let place = self.core.vacate_value(self.site, self.exists);
        // The place is empty, so there is nothing to drop.
        std::mem::forget(place.replace(Erased::new(value)));
        self.into_mut()
    }

    #[inline]
    pub(crate) fn into_mut(self) -> &'a mut T {
        self.core.cursor.index += 1;
        self.core.value_at(self.core.cursor.index - 1).expect("the slot is not vacant")
    }
}

/// Out of line, because a program has many states and few types of them.
impl<T: PartialEq + Send + Sync + 'static> ValueSlot<'_, State<T>> {
    #[track_caller]
    #[inline(never)]
    fn insert_state(self, value: T) -> State<T> {
        self.insert(State::new(value)).clone()
    }

    #[inline(never)]
    fn into_state(self) -> State<T> {
        self.into_mut().clone()
    }
}

impl Core {
    /// Finds this call's slot. `is_current` says whether the value in it still holds.
    #[inline]
    pub(crate) fn slot<T: 'static>(
        &mut self,
        site: Site,
        is_current: impl FnOnce(&T) -> bool,
    ) -> ValueSlot<'_, T> {
        let exists = self.seek_value(site, TypeId::of::<T>());
        let is_vacant =
            !(exists && self.value_at(self.cursor.index).is_some_and(|value| is_current(value)));
        ValueSlot { core: self, site, exists, is_vacant, value: PhantomData }
    }

    /// Finds the slot of a value that never goes out of date. Unlike a closure at each caller, this
    /// is compiled once for each `T`.
    pub(crate) fn lasting_slot<T: 'static>(&mut self, site: Site) -> ValueSlot<'_, T> {
        self.slot(site, |_| true)
    }

    /// The value in this call's slot, made once.
    #[inline]
    pub(crate) fn remembered<T: 'static>(
        &mut self,
        site: Site,
        init: impl FnOnce() -> T,
    ) -> &mut T {
        self.lasting_slot(site).or_insert_with(init)
    }

    fn seek_value(&mut self, site: Site, wanted: TypeId) -> bool {
        let matcher = |_: &_, entry: &Entry| match entry {
            Entry::Slot(Slot::Value { site: s, value }) if same_site(s, site) => {
                value.as_ref().is_none_or(|value| value.holds(wanted)).then_some(())
            }
            _ => None,
        };
        self.seek(|_| fingerprint(site, 0), matcher).is_some()
    }

    #[inline]
    fn value_at<T: 'static>(&mut self, index: usize) -> Option<&mut T> {
        match self.table.entry_mut(self.cursor.segment, index)? {
            Entry::Slot(Slot::Value { value, .. }) => value.as_mut()?.downcast_mut(),
            _ => None,
        }
    }

    /// Returns the empty place for a value at the cursor. Whatever was there leaves.
    fn vacate_value(&mut self, site: Site, exists: bool) -> &mut Option<Remembered> {
        if !exists {
            self.insert(|| Entry::Slot(Slot::Value { site, value: None }));
        }
        let Some(Entry::Slot(Slot::Value { value, .. })) =
            self.table.entry_mut(self.cursor.segment, self.cursor.index)
        else {
            unreachable!("the slot was just found or made")
        };
        self.units[self.pass.unit.index()].changes.discard_value(site, value);
        value
    }
}

// The handles are made outside closures, which would hide the call site that they are named by.
impl<A> Composer<A> {
    /// Runs `init` the first time, and returns a clone of that value for as long as this call keeps
    /// being made. The value is dropped in the commit that removes the call.
    ///
    /// Remember an `Rc` to share the value instead of copying it.
    #[track_caller]
    #[inline]
    pub fn remember<T: Clone + 'static>(&mut self, init: impl FnOnce() -> T) -> T {
        self.core.remembered(Location::caller(), init).clone()
    }

    /// Like [`remember`](Self::remember), and runs `init` again whenever `keys` differ from last time.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// fn shouted(cx: &mut Composer<()>, words: &str) -> String {
    ///     cx.remember_with(words, str::to_uppercase)
    /// }
    /// ```
    #[track_caller]
    #[inline]
    pub fn remember_with<K: Input, T: Clone + 'static>(
        &mut self,
        keys: K,
        init: impl FnOnce(K) -> T,
    ) -> T {
        let slot =
            self.core.slot(Location::caller(), |(kept, _): &(K::Kept, T)| keys.matches(kept));
        slot.or_insert_with(|| (keys.keep(), init(keys))).1.clone()
    }

    /// A remembered [`State`]. A scope that reads it runs again when it changes.
    #[track_caller]
    #[inline]
    pub fn state<T: PartialEq + Send + Sync + 'static>(
        &mut self,
        init: impl FnOnce() -> T,
    ) -> State<T> {
        let slot = self.core.lasting_slot(Location::caller());
        if slot.is_vacant() { slot.insert_state(init()) } else { slot.into_state() }
    }

    /// A remembered [`ThreadState`], for a value that is not `Send` or not `Sync`.
    #[track_caller]
    #[inline]
    pub fn thread_state<T: PartialEq + 'static>(
        &mut self,
        init: impl FnOnce() -> T,
    ) -> ThreadState<T> {
        let slot = self.core.lasting_slot(Location::caller());
        if slot.is_vacant() { slot.insert(ThreadState::new(init())) } else { slot.into_mut() }
            .clone()
    }

    /// A remembered [`Derived`], made anew when `keys` differ. A scope that reads it runs again only
    /// when its result changes, however often the states that `calculate` reads do.
    ///
    /// The closure is kept from the run that made it: anything else that it depends on belongs in
    /// `keys`.
    #[track_caller]
    pub fn derived<K, T>(
        &mut self,
        keys: K,
        calculate: impl for<'a> Fn(Lent<'a, K>) -> T + Send + Sync + 'static,
    ) -> Derived<T>
    where
        K: Input<Kept: Send + Sync>,
        T: PartialEq + Send + Sync + 'static,
    {
        let slot = self
            .core
            .slot(Location::caller(), |(kept, _): &(K::Kept, Derived<T>)| keys.matches(kept));
        let (_, derived) = match slot.is_vacant() {
            true => slot.insert((keys.keep(), derive_from(keys.keep(), calculate))),
            false => slot.into_mut(),
        };
        derived.clone()
    }

    /// A handle that makes the running restart scope run again, for data that is not state.
    #[track_caller]
    pub fn invalidator(&mut self) -> Invalidator {
        let invalidator = self.remember(|| Invalidator(Rc::default()));
        invalidator.0.track_as(&Subject::INVALIDATOR);
        invalidator
    }
}

#[track_caller]
fn derive_from<K: Kept + Send + Sync, T: PartialEq + Send + Sync + 'static>(
    keys: K,
    calculate: impl for<'a> Fn(K::Lent<'a>) -> T + Send + Sync + 'static,
) -> Derived<T> {
    Derived::new(move || calculate(keys.lend()))
}

/// Makes one restart scope run again. From [`Composer::invalidator`].
pub struct Invalidator(Rc<Trigger>);

handle!(Invalidator);

impl Invalidator {
    /// Schedules the scope for the next pass. Does nothing once the scope has left.
    #[track_caller]
    pub fn invalidate(&self) {
        self.0.notify();
    }
}
