//! The cell behind a closure's handle. It behaves like a `LatestCell`.
//!
//! Whatever names the closure's type `F` is compiled anew for each closure in a program. So that
//! is only a few accessors, and the logic knows just `D`, the `dyn Fn` that closures are erased to.

use std::any::Any;
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::Rc;
use std::{fmt, mem, ptr};

use super::views::Views;
use super::{Params, Staged};
use crate::snapshot::Subject;

/// Tells live cells apart.
pub(super) type CellId = *const ();

/// A closure argument, which its cell can take.
pub struct Typed<F, D: ?Sized> {
    pub(super) closure: Option<F>,
    /// Only the macro can spell this coercion.
    erase: fn(&F) -> &D,
}

/// Wraps a closure argument.
#[inline(always)]
pub fn place<F, D: ?Sized>(closure: F, erase: fn(&F) -> &D) -> Typed<F, D> {
    let closure = Some(closure);
    Typed { closure, erase }
}

/// A [`Typed`] that does not show its closure's type.
pub trait Place<D: ?Sized>: Any {
    /// Makes an empty cell for closures of this type.
    fn vacant_cell(&self) -> ClosureCell<D>;
}

impl<F: 'static, D: ?Sized + 'static> Place<D> for Typed<F, D> {
    fn vacant_cell(&self) -> ClosureCell<D> {
        ClosureCell(Rc::new(Pair {
            header: Header::new(),
            erase: self.erase,
            places: const { [RefCell::new(None), RefCell::new(None)] },
        }))
    }
}

/// A place, or a borrow of one whose type is erased.
pub trait Offer<D: ?Sized> {
    /// The place.
    fn place(&mut self) -> &mut dyn Place<D>;
}

impl<F: 'static, D: ?Sized + 'static> Offer<D> for Typed<F, D> {
    #[inline(always)]
    fn place(&mut self) -> &mut dyn Place<D> {
        self
    }
}

impl<D: ?Sized> Offer<D> for &mut dyn Place<D> {
    #[inline(always)]
    fn place(&mut self) -> &mut dyn Place<D> {
        *self
    }
}

struct Header<D: ?Sized> {
    views: Views,
    /// If the pending closure is itself a handle, the cell that it leads to.
    origin: Cell<CellId>,
    /// Further places, for while a closure that is neither pending nor committed is still running.
    more: OnceCell<ClosureCell<D>>,
}

impl<D: ?Sized + 'static> Header<D> {
    const fn new() -> Self {
        Self { views: Views::new(), origin: Cell::new(ptr::null()), more: OnceCell::new() }
    }

    #[cold]
    fn further(&self) -> &dyn AnyPair<D> {
        &*self.more.get().expect("a place is made before it is used").0
    }

    fn places(&self) -> usize {
        2 + self.more.get().map_or(0, |more| more.0.header().places())
    }

    /// A closure's destructor may read this cell, but no view leads to the place that it is in.
    #[inline(never)]
    fn commit(&self, own: &dyn AnyPair<D>) {
        let committed = self.views.commit();
        if self.more.get().is_none() {
            own.try_exchange(committed ^ 1, None);
        } else {
            self.clear_all_but(committed, own);
        }
    }

    #[cold]
    #[inline(never)]
    fn clear_all_but(&self, committed: usize, own: &dyn AnyPair<D>) {
        for index in 0..self.places() {
            if index != committed {
                pair_at(own, index).try_exchange(index, None);
            }
        }
    }
}

/// The pair that has the place at `index`.
#[inline]
fn pair_at<D: ?Sized + 'static>(first: &dyn AnyPair<D>, index: usize) -> &dyn AnyPair<D> {
    (0..index / 2).fold(first, |pair, _| pair.header().further())
}

struct Pair<F, D: ?Sized> {
    header: Header<D>,
    erase: fn(&F) -> &D,
    places: [RefCell<Option<F>>; 2],
}

/// Two places, for an even and an odd `index`.
trait AnyPair<D: ?Sized>: Staged {
    fn header(&self) -> &Header<D>;

    fn read(&self, index: usize) -> Ref<'_, D>;

    /// Exchanges closures with `other`, or without one drops its own. Fails if that is borrowed.
    fn try_exchange(&self, index: usize, other: Option<&mut dyn Any>) -> bool;
}

impl<F: 'static, D: ?Sized + 'static> AnyPair<D> for Pair<F, D> {
    fn header(&self) -> &Header<D> {
        &self.header
    }

    fn read(&self, index: usize) -> Ref<'_, D> {
        Ref::map(self.places[index & 1].borrow(), |closure| match closure {
            Some(closure) => (self.erase)(closure),
            None => emptied(),
        })
    }

    fn try_exchange(&self, index: usize, other: Option<&mut dyn Any>) -> bool {
        let Ok(mut place) = self.places[index & 1].try_borrow_mut() else {
            return false;
        };
        match other {
            Some(other) => match other.downcast_mut::<Typed<F, D>>() {
                Some(other) => mem::swap(&mut *place, &mut other.closure),
                None => other_type(),
            },
            None => *place = None,
        }
        true
    }
}

#[cold]
fn emptied() -> ! {
    unreachable!("a view's place is never emptied")
}

#[cold]
fn other_type() -> ! {
    unreachable!("a closure's type is part of its call's identity")
}

impl<F: 'static, D: ?Sized + 'static> Staged for Pair<F, D> {
    fn commit(&self) {
        self.header.commit(self);
    }
}

/// Shows composition the pending closure, and everything else the committed one.
pub struct ClosureCell<D: ?Sized>(Rc<dyn AnyPair<D>>);

impl<D: ?Sized + 'static> ClosureCell<D> {
    /// Takes the closure out of `given`, and tells whether it captures anything.
    pub(super) fn new(given: &mut dyn Place<D>) -> (Self, bool) {
        let cell = given.vacant_cell();
        cell.0.try_exchange(0, Some(given));
        let captures = size_of_val::<D>(&cell.0.read(0)) > 0;
        (cell, captures)
    }

    /// A tracked read.
    pub(super) fn read(&self) -> Ref<'_, D> {
        let index = self.0.header().views.read(&Subject::CLOSURE);
        pair_at(&*self.0, index).read(index)
    }

    /// Notes the cell that the pending closure leads to, and gives the one noted before.
    pub(super) fn replace_origin(&self, origin: CellId) -> CellId {
        self.0.header().origin.replace(origin)
    }

    /// Makes the closure in `given` the pending one, and invalidates the scopes that read the last.
    #[inline(never)]
    pub(super) fn replace(&self, params: &mut Params, given: &mut dyn Place<D>) {
        let views = &self.0.header().views;
        if !views.is_staged() {
            params.stage(Rc::clone(&self.0) as Rc<dyn Staged>);
        }
        views.replace(|index| {
            let pair = match index {
                0 | 1 => &*self.0,
                _ => self.grow(index, given),
            };
            pair.try_exchange(index, Some(given))
        });
    }

    /// The pair for `index`, which is made for closures like that in `sample` if there is none.
    #[cold]
    fn grow(&self, index: usize, sample: &dyn Place<D>) -> &dyn AnyPair<D> {
        (0..index / 2)
            .fold(&*self.0, |pair, _| &*pair.header().more.get_or_init(|| sample.vacant_cell()).0)
    }
}

impl<D: ?Sized> ClosureCell<D> {
    pub(super) fn id(&self) -> CellId {
        Rc::as_ptr(&self.0).cast()
    }

    pub(super) fn share(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<D: ?Sized> fmt::Debug for ClosureCell<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ClosureCell").field(&self.id()).finish()
    }
}

impl<F, D: ?Sized> fmt::Debug for Typed<F, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Typed").finish_non_exhaustive()
    }
}
