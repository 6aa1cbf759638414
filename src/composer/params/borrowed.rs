//! Arguments that were passed by reference: where the copy lives, and when it is made.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use compact_str::CompactString;

use super::Params;
use super::argument::{Argument, Kept};
use super::rule::{Lock, Probe, Rule, Stable};
use super::shared::{Loans, Shared};
use crate::composer::input::overwrite;
use crate::composer::{CompositionContext, Movable, Subcomposer};
use crate::snapshot::{Derived, State, StateList, StateMap, StateSet, ThreadDerived, ThreadState};

/// Up to this many bytes, a copy of one's own is cheaper than sharing one.
const SMALL_BYTES: usize = 64;

/// What is kept of a `&T`.
pub trait Store<T: ?Sized>: Kept {
    /// Keeps a copy of `value`.
    fn new(params: &mut Params, value: &T) -> Self;

    /// Comes to stand for `value`, and tells whether that is a change.
    fn update<R: Rule<T>>(&mut self, params: &mut Params, value: &T) -> bool;

    /// What the body borrows: the copy, if there is one.
    fn get<'a>(&'a self, original: Option<&'a T>) -> &'a T;
}

/// An argument that was passed by reference. It is kept in `S` and compared by `R`.
#[derive(Debug)]
pub struct Reference<'a, T: ?Sized, S, R>(&'a T, PhantomData<(S, R)>);

/// Says that `S` is the [`Store`] for a `T`.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be copied, so this composable could not restart by itself",
    label = "this refers to a type that is neither `Clone` nor `ToOwned`",
    note = "implement `Clone`, pass it in an `Rc`, or write `#[composable(inline)]` to run in the caller's scope",
    note = "if it is an argument of a content closure, remove the closure's `'static` bound instead"
)]
pub trait Storage<T: ?Sized, S> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, S> Storage<T, S> for PhantomData<S> {}

/// A [`Shared`] copy, for a type that may turn out not to allow one.
#[derive(Debug)]
pub struct Sharing;

#[diagnostic::do_not_recommend]
impl<T: ToOwned<Owned = Owned> + ?Sized, Owned> Storage<T, Shared<Owned>> for Sharing {}

/// Wraps an argument that was passed by reference.
#[inline(always)]
pub fn reference<T: ?Sized, S, R>(
    value: &T,
    _storage: impl Storage<T, S>,
    _rule: R,
) -> Reference<'_, T, S, R> {
    Reference(value, PhantomData)
}

/// A reference parameter at rest.
#[derive(Debug)]
pub struct Referent<T: ?Sized, S>(S, PhantomData<T>);

/// Lends a parameter to one run of a body.
#[inline(always)]
pub fn borrowed<'a, T: ?Sized, S: Store<T>>(
    kept: &'a Referent<T, S>,
    original: Option<&'a T>,
) -> &'a T {
    kept.0.get(original)
}

impl<T: ?Sized + 'static, S: Kept> Kept for Referent<T, S> {
    type Original<'a> = Option<&'a T>;

    const NEEDS_ORIGINAL: bool = S::NEEDS_ORIGINAL;
    const LENDS: bool = S::LENDS;

    #[inline]
    fn lend(&self, loans: &mut Loans) {
        self.0.lend(loans);
    }
}

impl<T: ?Sized + 'static, S: Store<T>, R: Rule<T>> Argument for Reference<'_, T, S, R> {
    type Kept = Referent<T, S>;

    #[inline]
    fn keep(self, params: &mut Params) -> Self::Kept {
        Referent(S::new(params, self.0), PhantomData)
    }

    #[inline]
    fn update(self, params: &mut Params, kept: &mut Self::Kept) -> bool {
        kept.0.update::<R>(params, self.0)
    }

    fn original<'a>(&self) -> Option<&'a T>
    where
        Self: 'a,
    {
        Some(self.0)
    }
}

/// No copy, of a type that can be written through a shared reference: a copy would swallow that.
#[derive(Debug)]
pub struct Uncopied;

impl Kept for Uncopied {
    type Original<'a> = ();

    const NEEDS_ORIGINAL: bool = true;
}

impl<T: ?Sized> Store<T> for Uncopied {
    fn new(_: &mut Params, _: &T) -> Self {
        Self
    }

    fn update<R: Rule<T>>(&mut self, _: &mut Params, _: &T) -> bool {
        true
    }

    fn get<'a>(&'a self, original: Option<&'a T>) -> &'a T {
        original.expect("a body that needs the original runs inline")
    }
}

/// A copy that lies among the kept arguments themselves.
#[derive(Debug)]
pub struct Own<T>(T);

impl<T: 'static> Kept for Own<T> {
    type Original<'a> = ();
}

impl<T: Clone + 'static> Store<T> for Own<T> {
    #[inline]
    fn new(_: &mut Params, value: &T) -> Self {
        Self(value.clone())
    }

    #[inline]
    fn update<R: Rule<T>>(&mut self, _: &mut Params, value: &T) -> bool {
        let changed = !R::same(&self.0, value);
        if changed || R::prefers(&self.0, value) {
            self.0 = value.clone();
        }
        changed
    }

    #[inline]
    fn get<'a>(&'a self, _: Option<&'a T>) -> &'a T {
        &self.0
    }
}

impl Store<str> for Own<CompactString> {
    #[inline]
    fn new(_: &mut Params, value: &str) -> Self {
        Self(value.into())
    }

    #[inline]
    fn update<R: Rule<str>>(&mut self, _: &mut Params, value: &str) -> bool {
        let changed = !R::same(&self.0, value);
        if changed {
            overwrite(&mut self.0, value);
        }
        changed
    }

    #[inline]
    fn get<'a>(&'a self, _: Option<&'a str>) -> &'a str {
        &self.0
    }
}

/// A copy of a type whose size in bytes is all that it costs: its own if small, else shared.
#[derive(Debug)]
pub enum Flat<Small, Large> {
    /// At most `SMALL_BYTES`.
    Small(Own<Small>),
    /// Anything larger.
    Large(Shared<Large>),
}

impl<Small: 'static, Large: 'static> Kept for Flat<Small, Large> {
    type Original<'a> = ();

    const LENDS: bool = true;

    #[inline]
    fn lend(&self, loans: &mut Loans) {
        if let Self::Large(shared) = self {
            shared.lend(loans);
        }
    }
}

impl<T, Small: 'static, Large> Store<T> for Flat<Small, Large>
where
    T: ToOwned<Owned = Large> + ?Sized,
    Large: Borrow<T> + 'static,
    Own<Small>: Store<T>,
{
    #[inline(never)]
    fn new(params: &mut Params, value: &T) -> Self {
        if size_of_val(value) <= SMALL_BYTES {
            Self::Small(Own::new(params, value))
        } else {
            Self::Large(Shared::new(params, value))
        }
    }

    fn update<R: Rule<T>>(&mut self, params: &mut Params, value: &T) -> bool {
        match (&mut *self, size_of_val(value) <= SMALL_BYTES) {
            (Self::Small(own), true) => own.update::<R>(params, value),
            (Self::Large(shared), false) => shared.update::<R>(params, value),
            _ => {
                *self = Self::new(params, value);
                true
            }
        }
    }

    #[inline]
    fn get<'a>(&'a self, original: Option<&'a T>) -> &'a T {
        match self {
            Self::Small(own) => own.get(original),
            Self::Large(shared) => shared.get(original),
        }
    }
}

/// A type that is cloned by counting a reference.
#[doc(hidden)]
pub trait Counted: Clone {}
impl<T: ?Sized> Counted for Rc<T> {}
impl<T: ?Sized> Counted for Arc<T> {}
impl<T> Counted for State<T> {}
impl<T> Counted for Derived<T> {}
impl<T> Counted for ThreadState<T> {}
impl<T> Counted for ThreadDerived<T> {}
impl<T> Counted for StateList<T> {}
impl<T> Counted for StateSet<T> {}
impl<K, V> Counted for StateMap<K, V> {}
impl<A> Counted for CompositionContext<A> {}
impl<A, P> Counted for Movable<A, P> {}
impl<A, K> Counted for Subcomposer<A, K> {}

impl<T: Counted, Shape: ?Sized> Probe<T, Shape, 0> {
    /// A handle is shared already.
    #[inline(always)]
    pub fn store(&self) -> PhantomData<Own<T>> {
        PhantomData
    }
}

impl<Shape: ?Sized> Probe<str, Shape, 1> {
    /// Short text needs no allocation.
    #[inline(always)]
    pub fn store(&self) -> PhantomData<Flat<CompactString, String>> {
        PhantomData
    }
}

impl<T: Copy, Shape: ?Sized> Probe<T, Shape, 2> {
    /// Nor does small plain data.
    #[inline(always)]
    pub fn store(&self) -> PhantomData<Flat<T, T>> {
        PhantomData
    }
}

impl<T: ?Sized, Shape: Lock + ?Sized> Probe<T, Shape, 3> {
    /// A lock or an atomic is there to be written.
    #[inline(always)]
    pub fn store(&self) -> PhantomData<Uncopied> {
        PhantomData
    }
}

impl<T: ?Sized, Shape: Stable + ?Sized> Probe<T, Shape, 4> {
    /// Anything else that is immutable may own any amount of memory.
    #[inline(always)]
    pub fn store(&self) -> Sharing {
        Sharing
    }
}

impl<T: ?Sized, Shape: ?Sized> Probe<T, Shape, 5> {
    /// What is left may have a cell inside.
    #[inline(always)]
    pub fn store(&self) -> PhantomData<Uncopied> {
        PhantomData
    }
}
