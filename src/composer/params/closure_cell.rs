//! The cell behind a closure's handle. It behaves like a `LatestCell`.
//!
//! Whatever names the closure's type `F` is compiled anew for each closure in a program. So that
//! is only a few accessors, and the logic knows just `D`, the `dyn Fn` that closures are erased to.

use std::any::Any;
use std::cell::{OnceCell, Ref, RefCell};
use std::rc::Rc;
use std::{fmt, mem};

use super::latest::Views;
use super::{Params, Staged};
use crate::snapshot::Subject;

/// Room for one closure, of a type that it does not show.
pub trait Place<D: ?Sized>: Any {
    /// The closure, unless the place is empty.
    fn get(&self) -> Option<&D>;

    /// The `Option<F>` itself.
    fn contents(&self) -> &dyn Any;

    /// Exchanges closures with a place of the same type.
    fn swap(&mut self, other: &mut dyn Any);

    /// Drops the closure.
    fn clear(&mut self);

    /// Makes an empty cell for closures of this type.
    fn vacant_cell(&self) -> ClosureCell<D>;
}

/// The [`Place`] for an `F`. `Erase` captures nothing, and does what only the macro can spell.
pub struct Typed<F, Erase> {
    closure: Option<F>,
    erase: Erase,
}

/// Puts a closure argument in a place, from which its cell can take it.
#[inline(always)]
pub fn place<F, D: ?Sized, Erase: Fn(&F) -> &D>(closure: F, erase: Erase) -> Typed<F, Erase> {
    let closure = Some(closure);
    Typed { closure, erase }
}

impl<F: 'static, D: ?Sized + 'static, Erase> Place<D> for Typed<F, Erase>
where
    Erase: Fn(&F) -> &D + Copy + 'static,
{
    fn get(&self) -> Option<&D> {
        match &self.closure {
            Some(closure) => Some((self.erase)(closure)),
            None => None,
        }
    }

    fn contents(&self) -> &dyn Any {
        &self.closure
    }

    fn swap(&mut self, other: &mut dyn Any) {
        match other.downcast_mut() {
            Some(other) => mem::swap(self, other),
            None => other_type(),
        }
    }

    fn clear(&mut self) {
        self.closure = None;
    }

    fn vacant_cell(&self) -> ClosureCell<D> {
        let empty = || {
            let (closure, erase) = (None, self.erase);
            RefCell::new(Self { closure, erase })
        };
        ClosureCell(Rc::new(Pair {
            header: Header::new(),
            first: empty(),
            second: empty(),
        }))
    }
}

#[cold]
fn other_type() -> ! {
    unreachable!("a closure's type is part of its call's identity")
}

/// A place, or a borrow of one whose type is erased.
pub trait Offer<D: ?Sized> {
    /// The place.
    fn place(&mut self) -> &mut dyn Place<D>;
}

impl<F, D: ?Sized, Erase> Offer<D> for Typed<F, Erase>
where
    Self: Place<D>,
{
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
    /// Further places, for while a closure that is neither pending nor committed is still running.
    more: OnceCell<ClosureCell<D>>,
}

impl<D: ?Sized> Header<D> {
    fn new() -> Self {
        Self {
            views: Views::default(),
            more: OnceCell::new(),
        }
    }
}

struct Pair<D: ?Sized, P> {
    header: Header<D>,
    first: RefCell<P>,
    second: RefCell<P>,
}

trait AnyPair<D: ?Sized>: Staged {
    fn parts(&self) -> Parts<'_, D>;
}

impl<D: ?Sized + 'static, P: Place<D>> AnyPair<D> for Pair<D, P> {
    fn parts(&self) -> Parts<'_, D> {
        Parts {
            header: &self.header,
            places: [&self.first, &self.second],
        }
    }
}

impl<D: ?Sized + 'static, P: Place<D>> Staged for Pair<D, P> {
    fn commit(&self) {
        self.parts().commit();
    }
}

struct Parts<'a, D: ?Sized> {
    header: &'a Header<D>,
    places: [&'a RefCell<dyn Place<D>>; 2],
}

impl<'a, D: ?Sized + 'static> Parts<'a, D> {
    #[inline]
    fn at(&self, index: usize) -> &'a RefCell<dyn Place<D>> {
        match self.places.get(index) {
            Some(place) => place,
            None => self.further(index - 2),
        }
    }

    #[cold]
    fn further(&self, index: usize) -> &'a RefCell<dyn Place<D>> {
        let more = self
            .header
            .more
            .get()
            .expect("a place is made before it is used");
        more.0.parts().at(index)
    }

    /// Makes sure of a place at `index`, for closures like the one in `sample`.
    #[cold]
    fn grow(&self, index: usize, sample: &dyn Place<D>) {
        if index >= 2 {
            let more = self.header.more.get_or_init(|| sample.vacant_cell());
            more.0.parts().grow(index - 2, sample);
        }
    }

    #[inline]
    fn len(&self) -> usize {
        2 + self.header.more.get().map_or(0, ClosureCell::len)
    }

    /// A closure's destructor may read this cell, but no view leads to the place that it is in.
    #[inline(never)]
    fn commit(&self) {
        self.header.views.commit(self.len(), |index| {
            if let Ok(mut place) = self.at(index).try_borrow_mut() {
                place.clear();
            }
        });
    }
}

/// Shows composition the pending closure, and everything else the committed one.
pub struct ClosureCell<D: ?Sized>(Rc<dyn AnyPair<D>>);

impl<D: ?Sized + 'static> ClosureCell<D> {
    /// Takes the closure out of `given`.
    pub(super) fn new(given: &mut dyn Place<D>) -> Self {
        let cell = given.vacant_cell();
        cell.0.parts().at(0).borrow_mut().swap(given);
        cell
    }

    #[cold]
    fn len(&self) -> usize {
        self.0.parts().len()
    }

    /// A tracked read.
    pub(super) fn read(&self) -> Ref<'_, D> {
        let parts = self.0.parts();
        Ref::map(
            parts
                .at(parts.header.views.read(&Subject::CLOSURE))
                .borrow(),
            |place| place.get().expect("a view's place is never emptied"),
        )
    }

    /// The place of the pending closure, without tracking.
    pub(super) fn peek_pending(&self) -> Ref<'_, dyn Place<D>> {
        let parts = self.0.parts();
        parts.at(parts.header.views.pending()).borrow()
    }

    /// Makes the closure in `given` the pending one, and invalidates the scopes that read the last.
    #[inline(never)]
    pub(super) fn replace(&self, params: &mut Params, given: &mut dyn Place<D>) {
        let parts = self.0.parts();
        if !parts.header.views.is_staged() {
            params.stage(Rc::clone(&self.0) as Rc<dyn Staged>);
        }
        parts.header.views.replace(|index| {
            if index >= 2 {
                parts.grow(index, given);
            }
            let place = parts.at(index).try_borrow_mut();
            place.map(|mut place| place.swap(given)).is_ok()
        });
    }
}

impl<D: ?Sized> ClosureCell<D> {
    /// Tells live cells apart.
    pub(super) fn id(&self) -> *const () {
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

impl<F, Erase> fmt::Debug for Typed<F, Erase> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Typed").finish_non_exhaustive()
    }
}
