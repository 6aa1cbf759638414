//! Closure parameters: the callee gets a stable handle to the newest closure.
//!
//! `D` is the `dyn Fn` that the caller's closure `F` is erased to. Only a real closure can
//! implement `Fn`, so the macro wraps a [`Handle`] in one, the *trampoline*. Its type does not
//! depend on `F`, which lets a composable hand it to itself without instantiating forever.

use std::any::{Any, TypeId};
use std::cell::{Cell, Ref};
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use foldhash::HashMap;

use super::Params;
use super::argument::{Argument, Kept};
use super::borrowed::{Own, Reference, reference};
use super::closure_cell::{CellId, ClosureCell, Offer, Place, Typed};
use super::rule::ByValue;
use crate::composer::Composer;

thread_local! {
    /// A trampoline is opaque, but cloning it clones its handle, which shows the cell here.
    static LAST_CLONED: Cell<CellId> = const { Cell::new(std::ptr::null()) };
}

/// Leads to the newest closure that was passed for one parameter of one call.
pub struct Handle<D: ?Sized>(ClosureCell<D>);

impl<D: ?Sized + 'static> Handle<D> {
    /// A tracked read of the closure.
    #[inline(never)]
    pub fn read(&self) -> Ref<'_, D> {
        self.0.read()
    }
}

impl<D: ?Sized> Clone for Handle<D> {
    #[inline(never)]
    fn clone(&self) -> Self {
        LAST_CLONED.set(self.0.id());
        Self(self.0.share())
    }
}

impl<D: ?Sized> PartialEq for Handle<D> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.id() == other.0.id()
    }
}

impl<D: ?Sized> fmt::Debug for Handle<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.0.id()).finish()
    }
}

/// The argument by which the restart scope of a content closure keeps its handle.
#[inline(always)]
pub fn content<D: ?Sized>(handle: &Handle<D>) -> Reference<'_, Handle<D>, Own<Handle<D>>, ByValue> {
    reference(handle, PhantomData, ByValue)
}

/// The types of a call's closure arguments, where the type of its body does not show them. They
/// are part of its identity, since a cell holds closures of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClosureTypes(Option<&'static TypeId>);

impl ClosureTypes {
    /// For a call that hides none.
    pub const NONE: Self = Self(None);

    /// The types in a tuple of [`type_of`] results.
    #[inline(always)]
    pub fn of<Types: 'static>(_: Types) -> Self {
        Self(Some(const { &TypeId::of::<Types>() }))
    }

    /// Equal addresses mean equal types, though not the other way round.
    #[inline]
    pub(crate) fn address(self) -> *const TypeId {
        self.0.map_or(std::ptr::null(), std::ptr::from_ref)
    }
}

/// Stands for the type of a value.
#[inline(always)]
pub fn type_of<T>(_: &T) -> PhantomData<T> {
    PhantomData
}

/// The trampoline types seen so far, each with a way to ask one of its values for its cell.
#[derive(Default)]
pub(super) struct HandleTypes(HashMap<TypeId, CellOf>);

/// Takes the place of a trampoline.
type CellOf = fn(&dyn Any) -> CellId;

fn cell_of<Trampoline: Clone + 'static, D: ?Sized + 'static>(place: &dyn Any) -> CellId {
    let Some(Typed { closure: Some(trampoline), .. }) =
        place.downcast_ref::<Typed<Trampoline, D>>()
    else {
        not_a_trampoline()
    };
    drop(trampoline.clone());
    LAST_CLONED.get()
}

#[cold]
fn not_a_trampoline() -> ! {
    unreachable!("`cell_of` is looked up by the type of a full place")
}

/// The type in which a body gets its handle.
struct TrampolineType {
    place: TypeId,
    cell_of: CellOf,
}

/// How to tell that a new closure of some type is the same as the last.
#[derive(Clone, Copy)]
enum Sameness {
    /// It captures nothing, so its type says everything.
    Always,
    /// It is a trampoline, and the same if it leads to the same cell.
    ByCell(CellOf),
    Never,
}

/// A closure parameter at rest.
pub struct KeptClosure<D: ?Sized> {
    cell: ClosureCell<D>,
    sameness: Sameness,
}

impl<D: ?Sized + 'static> Kept for KeptClosure<D> {
    type Original<'a> = ();
}

impl<D: ?Sized + 'static> KeptClosure<D> {
    #[inline(never)]
    fn new(params: &mut Params, given: &mut dyn Place<D>, trampoline: &TrampolineType) -> Self {
        let types = &mut params.handle_types.0;
        types.insert(trampoline.place, trampoline.cell_of);
        let cell_of = types.get(&(given as &dyn Any).type_id()).copied();
        let origin = cell_of.map(|cell_of| (cell_of, cell_of(given)));
        let (cell, captures) = ClosureCell::new(given);
        let sameness = match origin {
            Some((cell_of, origin)) => {
                cell.replace_origin(origin);
                Sameness::ByCell(cell_of)
            }
            None if captures => Sameness::Never,
            None => Sameness::Always,
        };
        Self { cell, sameness }
    }

    fn share(&self) -> Self {
        Self { cell: self.cell.share(), ..*self }
    }

    #[inline]
    fn update(&self, params: &mut Params, given: &mut dyn Place<D>) {
        match self.sameness {
            Sameness::Always => {}
            Sameness::ByCell(cell_of) if !self.note_origin(cell_of, given) => {}
            _ => self.cell.replace(params, given),
        }
    }

    /// Tells whether the handle in `given` leads to another cell than the last one did.
    #[inline(never)]
    fn note_origin(&self, cell_of: CellOf, given: &dyn Place<D>) -> bool {
        let origin = cell_of(given);
        self.cell.replace_origin(origin) != origin
    }
}

/// Gives the closure that makes a trampoline from a handle its signature.
#[inline(always)]
pub fn wrapper<D: ?Sized, Wrap: Fn(Handle<D>) -> Trampoline, Trampoline>(wrap: Wrap) -> Wrap {
    wrap
}

/// A closure argument. Its type does not name the trampoline's, so that composables with one
/// signature share the code that keeps their arguments.
pub struct Closure<Given, D: ?Sized> {
    given: Given,
    trampoline: &'static TrampolineType,
    erased: PhantomData<fn(&D)>,
}

/// Wraps a closure argument.
#[inline(always)]
pub fn closure<Given: Offer<D>, D: ?Sized + 'static, Trampoline: Clone + 'static>(
    given: Given,
    _wrap: impl Fn(Handle<D>) -> Trampoline + Copy,
) -> Closure<Given, D> {
    Closure {
        given,
        trampoline: const {
            &TrampolineType {
                place: TypeId::of::<Typed<Trampoline, D>>(),
                cell_of: cell_of::<Trampoline, D>,
            }
        },
        erased: PhantomData,
    }
}

/// Gives one run of a body its handle.
#[inline]
pub fn handle<D: ?Sized>(kept: &KeptClosure<D>) -> Handle<D> {
    Handle(kept.cell.share())
}

impl<Given: Offer<D>, D: ?Sized + 'static> Argument for Closure<Given, D> {
    type Kept = KeptClosure<D>;

    #[inline]
    fn keep(mut self, params: &mut Params) -> Self::Kept {
        KeptClosure::new(params, self.given.place(), self.trampoline)
    }

    #[inline]
    fn update(mut self, params: &mut Params, kept: &mut Self::Kept) -> bool {
        kept.update(params, self.given.place());
        false
    }
}

/// Gives the handle for a closure that no restartable call keeps: a parameter of an inline
/// composable, or a default.
#[track_caller]
pub fn remembered_handle<A, Given: Offer<D> + 'static, D: ?Sized + 'static>(
    cx: &mut Composer<A>,
    mut argument: Closure<Given, D>,
) -> Handle<D> {
    // The slot's type makes the closure's type part of its identity.
    let mut slot = cx.core.lasting_slot::<(KeptClosure<D>, PhantomData<Given>)>(Location::caller());
    if slot.is_vacant() {
        let kept = argument.keep(slot.params());
        return handle(&slot.insert((kept, PhantomData)).0);
    }
    let kept = slot.into_mut().0.share();
    kept.update(&mut cx.core.params, argument.given.place());
    Handle(kept.cell)
}

impl<Given, D: ?Sized> fmt::Debug for Closure<Given, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closure").finish_non_exhaustive()
    }
}

impl<D: ?Sized> fmt::Debug for KeptClosure<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeptClosure").finish_non_exhaustive()
    }
}
