//! Closure parameters: the callee gets a stable handle to the newest closure.
//!
//! `F` is the caller's closure and `D` the `dyn Fn` that it is erased to. Only a real closure can
//! implement `Fn`, so the macro wraps a [`Handle`] in one, the *trampoline*. Its type does not
//! depend on `F`, which lets a composable hand it to itself without instantiating forever.

use std::any::{Any, TypeId};
use std::cell::{Cell, Ref};
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use foldhash::HashMap;

use super::argument::{Argument, Kept};
use super::borrowed::{Own, Reference, reference};
use super::latest::LatestCell;
use super::rule::ByValue;
use super::{Params, Staged};
use crate::composer::Composer;

/// Tells live cells apart.
type CellId = *const ();

thread_local! {
    /// A trampoline is opaque, but cloning it clones its handle, which shows the cell here.
    static LAST_CLONED: Cell<CellId> = const { Cell::new(std::ptr::null()) };
}

trait Source<D: ?Sized> {
    fn read(&self) -> Ref<'_, D>;
}

struct ClosureCell<F, D: ?Sized> {
    latest: LatestCell<F>,
    erase: fn(&F) -> &D,
}

impl<F, D: ?Sized> ClosureCell<F, D> {
    fn new(closure: F, erase: fn(&F) -> &D) -> Rc<Self> {
        let latest = LatestCell::new(closure);
        Rc::new(Self { latest, erase })
    }
}

impl<F, D: ?Sized> Source<D> for ClosureCell<F, D> {
    fn read(&self) -> Ref<'_, D> {
        Ref::map(self.latest.read(), self.erase)
    }
}

impl<F, D: ?Sized> Staged for ClosureCell<F, D> {
    fn commit(&self) {
        self.latest.commit();
    }
}

/// Leads to the newest closure that was passed for one parameter of one call.
pub struct Handle<D: ?Sized>(Rc<dyn Source<D>>);

impl<D: ?Sized> Handle<D> {
    /// A tracked read of the closure.
    #[inline]
    pub fn read(&self) -> Ref<'_, D> {
        self.0.read()
    }

    fn id(&self) -> CellId {
        Rc::as_ptr(&self.0).cast()
    }
}

impl<D: ?Sized> Clone for Handle<D> {
    #[inline]
    fn clone(&self) -> Self {
        LAST_CLONED.set(self.id());
        Self(Rc::clone(&self.0))
    }
}

impl<D: ?Sized> PartialEq for Handle<D> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl<D: ?Sized> fmt::Debug for Handle<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.id()).finish()
    }
}

/// The argument by which the restart scope of a content closure keeps its handle.
#[inline(always)]
pub fn content<D: ?Sized>(handle: &Handle<D>) -> Reference<'_, Handle<D>, Own<Handle<D>>, ByValue> {
    reference(handle, PhantomData, ByValue)
}

/// The trampoline types seen so far, each with a way to ask one of its values for its cell.
#[derive(Default)]
pub(super) struct HandleTypes(HashMap<TypeId, CellOf>);

type CellOf = fn(&dyn Any) -> Option<CellId>;

impl HandleTypes {
    fn add<Trampoline: Clone + 'static>(&mut self) {
        self.0.insert(TypeId::of::<Trampoline>(), |closure| {
            drop(closure.downcast_ref::<Trampoline>()?.clone());
            Some(LAST_CLONED.get())
        });
    }

    /// Whether both closures are handles, and to the same cell.
    fn same_handle(&self, kept: &dyn Any, new: &dyn Any) -> bool {
        let cell_of = self.0.get(&new.type_id());
        cell_of.is_some_and(|cell_of| cell_of(kept) == cell_of(new))
    }
}

/// A closure argument. `Wrap` makes a trampoline from a handle.
pub struct Closure<F, D: ?Sized, Wrap> {
    closure: F,
    erase: fn(&F) -> &D,
    wrap: Wrap,
}

/// Wraps a closure argument.
#[inline(always)]
pub fn closure<F, D: ?Sized, Wrap: Fn(Handle<D>) -> Trampoline, Trampoline>(
    closure: F,
    erase: fn(&F) -> &D,
    wrap: Wrap,
) -> Closure<F, D, Wrap> {
    Closure {
        closure,
        erase,
        wrap,
    }
}

/// A closure parameter at rest.
pub struct KeptClosure<F, D: ?Sized, Wrap> {
    cell: Rc<ClosureCell<F, D>>,
    wrap: Wrap,
}

impl<F: 'static, D: ?Sized + 'static, Wrap: 'static> Kept for KeptClosure<F, D, Wrap> {}

/// Gives one run of a body its handle.
#[inline]
pub fn handle<F: 'static, D: ?Sized + 'static, Trampoline>(
    kept: &KeptClosure<F, D, impl Fn(Handle<D>) -> Trampoline>,
) -> Trampoline {
    (kept.wrap)(Handle(Rc::clone(&kept.cell) as Rc<dyn Source<D>>))
}

impl<F, D, Wrap, Trampoline> Argument for Closure<F, D, Wrap>
where
    F: 'static,
    D: ?Sized + 'static,
    Wrap: Fn(Handle<D>) -> Trampoline + 'static,
    Trampoline: Clone + 'static,
{
    type Kept = KeptClosure<F, D, Wrap>;

    fn keep(self, params: &mut Params) -> Self::Kept {
        params.handle_types.add::<Trampoline>();
        KeptClosure {
            cell: ClosureCell::new(self.closure, self.erase),
            wrap: self.wrap,
        }
    }

    #[inline]
    fn update(self, params: &mut Params, kept: &mut Self::Kept) -> bool {
        replace(params, &kept.cell, self.closure);
        false
    }
}

#[inline]
fn replace<F: 'static, D: ?Sized + 'static>(
    params: &mut Params,
    cell: &Rc<ClosureCell<F, D>>,
    closure: F,
) {
    let latest = &cell.latest;
    // Without captures, the type says everything, and it is part of the call's identity.
    if size_of::<F>() == 0
        || params
            .handle_types
            .same_handle(&*latest.peek_pending(), &closure)
    {
        return;
    }
    if !latest.is_staged() {
        params.stage(Rc::clone(cell) as Rc<dyn Staged>);
    }
    latest.replace(closure);
}

/// Gives the handle for a closure that no restartable call keeps: a parameter of an inline
/// composable, or a default.
#[track_caller]
pub fn remembered_handle<A, F, D, Wrap, Trampoline>(
    cx: &mut Composer<A>,
    argument: Closure<F, D, Wrap>,
) -> Trampoline
where
    A: 'static,
    F: 'static,
    D: ?Sized + 'static,
    Wrap: Fn(Handle<D>) -> Trampoline + 'static,
    Trampoline: Clone + 'static,
{
    let Closure {
        closure,
        erase,
        wrap,
    } = argument;
    let mut unused = Some(closure);
    let cell = cx.remember(|| {
        let closure = unused.take().expect("`remember` calculates once");
        ClosureCell::new(closure, erase)
    });
    let kept = KeptClosure { cell, wrap };
    match unused {
        Some(closure) => replace(cx.__params(), &kept.cell, closure),
        None => cx.__params().handle_types.add::<Trampoline>(),
    }
    handle(&kept)
}

impl<F, D: ?Sized, Wrap> fmt::Debug for Closure<F, D, Wrap> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closure").finish_non_exhaustive()
    }
}

impl<F, D: ?Sized, Wrap> fmt::Debug for KeptClosure<F, D, Wrap> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeptClosure").finish_non_exhaustive()
    }
}
