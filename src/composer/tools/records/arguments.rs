//! What `#[composable]` wraps arguments in, so that an inspector can tell which one changed, and
//! can print them later. The wrappers take no space.

use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::ops::Deref;

pub use super::parameter::{Arguments, Compared, Obstacle};
use crate::composer::params::Params;
use crate::composer::params::argument::{Argument, Kept, Value};
use crate::composer::params::borrowed::Reference;
use crate::composer::params::closure::Closure;
use crate::composer::params::rule::{ByAddress, ByAddressThenValue, ByValue, Changed};
use crate::composer::params::shared::Loans;

/// Puts the caller's own references at the same path as what is kept of them.
#[derive(Debug, Default)]
pub struct Wrapped<T> {
    /// The references.
    pub inner: T,
}

/// All the arguments of a call, or what is kept of them, with the function that lists those.
pub struct Described<T, F> {
    /// The arguments.
    pub inner: T,
    describe: F,
}

/// Wraps all the arguments of a call.
#[inline(always)]
pub fn described<T: Argument, F: Fn(&T::Kept, &<T::Kept as Kept>::Original<'_>, &mut Arguments)>(
    inner: T,
    describe: F,
) -> Described<T, F> {
    Described { inner, describe }
}

impl<T: Argument, F: Fn(&T::Kept, &<T::Kept as Kept>::Original<'_>, &mut Arguments) + 'static>
    Argument for Described<T, F>
{
    type Kept = Described<T::Kept, F>;

    #[inline]
    fn keep(self, params: &mut Params) -> Self::Kept {
        Described { inner: self.inner.keep(params), describe: self.describe }
    }

    #[inline]
    fn update(self, params: &mut Params, kept: &mut Self::Kept) -> bool {
        params.changed = 0;
        self.inner.update(params, &mut kept.inner)
    }

    fn original<'a>(&self) -> <Self::Kept as Kept>::Original<'a>
    where
        Self: 'a,
    {
        Wrapped { inner: self.inner.original() }
    }
}

impl<K: Kept, F: Fn(&K, &K::Original<'_>, &mut Arguments) + 'static> Kept for Described<K, F> {
    type Original<'a> = Wrapped<K::Original<'a>>;

    const NEEDS_ORIGINAL: bool = K::NEEDS_ORIGINAL;
    const LENDS: bool = K::LENDS;

    #[inline]
    fn lend(&self, loans: &mut Loans) {
        self.inner.lend(loans);
    }

    fn describe(&self, original: &Self::Original<'_>, arguments: &mut Arguments) {
        (self.describe)(&self.inner, &original.inner, arguments);
    }
}

impl<T, F> Debug for Described<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Described").finish_non_exhaustive()
    }
}

/// The argument at `INDEX`, or what is kept of it, which the rule `R` compares.
#[derive(Debug)]
pub struct Noted<T, R, const INDEX: u32> {
    /// The argument.
    pub inner: T,
    rule: PhantomData<R>,
}

/// Wraps one argument.
#[inline(always)]
pub fn noted<const INDEX: u32, T: HasRule>(inner: T) -> Noted<T, T::Rule, INDEX> {
    let rule = PhantomData;
    Noted { inner, rule }
}

impl<T: Argument, R: 'static, const INDEX: u32> Argument for Noted<T, R, INDEX> {
    type Kept = Noted<T::Kept, R, INDEX>;

    #[inline]
    fn keep(self, params: &mut Params) -> Self::Kept {
        let (inner, rule) = (self.inner.keep(params), self.rule);
        Noted { inner, rule }
    }

    #[inline]
    fn update(self, params: &mut Params, kept: &mut Self::Kept) -> bool {
        let changed = self.inner.update(params, &mut kept.inner);
        if changed {
            params.changed |= 1_u128.unbounded_shl(INDEX);
        }
        changed
    }

    fn original<'a>(&self) -> <Self::Kept as Kept>::Original<'a>
    where
        Self: 'a,
    {
        Wrapped { inner: self.inner.original() }
    }
}

impl<K: Kept, R: 'static, const INDEX: u32> Kept for Noted<K, R, INDEX> {
    type Original<'a> = Wrapped<K::Original<'a>>;

    const NEEDS_ORIGINAL: bool = K::NEEDS_ORIGINAL;
    const LENDS: bool = K::LENDS;

    #[inline]
    fn lend(&self, loans: &mut Loans) {
        self.inner.lend(loans);
    }
}

impl<K, R: Comparing, const INDEX: u32> Noted<K, R, INDEX> {
    /// How it is compared. `obstacle` is the reason, should it not be.
    pub fn compared(&self, obstacle: Obstacle) -> Compared {
        R::COMPARED.unwrap_or(Compared::Never(obstacle))
    }
}

/// An argument whose type names its rule.
pub trait HasRule {
    /// `()` for one that has none.
    type Rule;
}

impl<T, R> HasRule for Value<T, R> {
    type Rule = R;
}

impl<T: ?Sized, S, R> HasRule for Reference<'_, T, S, R> {
    type Rule = R;
}

impl<T: HasRule> HasRule for Option<T> {
    type Rule = T::Rule;
}

impl<Given, D: ?Sized> HasRule for Closure<Given, D> {
    type Rule = ();
}

/// What a `#[cfg]` leaves of an argument.
impl HasRule for () {
    type Rule = ();
}

/// A rule, whatever it is applied to.
pub trait Comparing {
    /// `None` if it does not compare.
    const COMPARED: Option<Compared>;
}

macro_rules! comparing {
    ($($rule:ty => $compared:expr,)*) => {$(
        impl Comparing for $rule {
            const COMPARED: Option<Compared> = $compared;
        }
    )*};
}

comparing! {
    ByValue => Some(Compared::Value),
    ByAddress => Some(Compared::Address),
    ByAddressThenValue => Some(Compared::AddressThenValue),
    Changed => None,
}

/// Looks at an argument that was passed by value.
pub fn held<T, R>(kept: &Value<T, R>) -> &T {
    &kept.0
}

/// An argument, if it was given. Where `T` lacks a trait, method look-up goes on to [`Opaque`].
#[derive(Debug)]
pub struct Shown<'a, T: ?Sized>(pub Option<&'a T>);

impl<T: ?Sized> Shown<'_, T> {
    /// Whether the caller gave it.
    pub fn is_given(&self) -> bool {
        self.0.is_some()
    }
}

impl<T: Debug + ?Sized> Shown<'_, T> {
    /// What prints it.
    pub fn debug(&self) -> Option<&dyn Debug> {
        self.0.as_ref().map(|value| value as _)
    }
}

impl<T: PartialEq + ?Sized> Shown<'_, T> {
    /// Only mutability keeps such a type from being compared.
    pub fn obstacle(&self) -> Obstacle {
        Obstacle::Mutable
    }
}

impl<T: ?Sized> Deref for Shown<'_, T> {
    type Target = Opaque;

    fn deref(&self) -> &Opaque {
        &Opaque
    }
}

/// See [`Shown`].
#[derive(Debug)]
pub struct Opaque;

impl Opaque {
    /// Nothing prints it.
    pub fn debug(&self) -> Option<&dyn Debug> {
        None
    }

    /// It has no `==`.
    pub fn obstacle(&self) -> Obstacle {
        Obstacle::NoEquality
    }
}
