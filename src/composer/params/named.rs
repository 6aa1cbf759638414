//! Optional parameters. Named arguments travel in the composer's place.
//!
//! A composable with optional parameters takes any [`Caller`]. A bare composer names nothing, so
//! such a call is plain Rust. A call with `name = value` is rewritten to pass [`NamedArguments`].
//! The struct that collects them is found by inference from the function's signature, so nothing
//! but the function has to be imported.

use std::marker::PhantomData;

use crate::composer::Composer;

/// A composer, together with the optional arguments that were given.
///
/// `Blank` is the callee's struct of optional parameters with nothing given. Giving a closure
/// changes that struct's type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a composer",
    label = "expected `&mut Composer<_>`"
)]
#[doc(hidden)]
pub trait Caller<Blank> {
    /// The composer's type.
    type Composer;
    /// The callee's struct, filled in.
    type Given;

    /// Separates the two.
    fn split(&mut self) -> (&mut Self::Composer, Self::Given);
}

impl<A, Blank: Default> Caller<Blank> for Composer<A> {
    type Composer = Self;
    type Given = Blank;

    #[inline(always)]
    fn split(&mut self) -> (&mut Self, Blank) {
        (self, Blank::default())
    }
}

/// The first argument of a call that has named arguments.
#[derive(Debug)]
pub struct NamedArguments<'a, C, Blank, Given> {
    cx: &'a mut C,
    given: Option<Given>,
    blank: PhantomData<Blank>,
}

impl<C, Blank, Given> Caller<Blank> for NamedArguments<'_, C, Blank, Given> {
    type Composer = C;
    type Given = Given;

    #[inline(always)]
    fn split(&mut self) -> (&mut C, Given) {
        let given = self.given.take().expect("arguments serve one call");
        (self.cx, given)
    }
}

/// Learns the type of one parameter from a call that never runs, so that the real argument can be
/// evaluated ahead of the call with the same coercions.
#[derive(Debug)]
pub struct Expected<T>(PhantomData<fn() -> T>);

/// A parameter whose type is still unknown.
#[inline(always)]
pub fn expected<T>() -> Expected<T> {
    Expected(PhantomData)
}

impl<T> Expected<T> {
    /// Stands in for the argument in the call that never runs.
    pub fn placeholder(&self) -> T {
        unreachable!("this call only guides type inference")
    }

    /// Checks the real argument against the parameter.
    #[inline(always)]
    pub fn argument(&self, argument: T) -> T {
        argument
    }
}

impl<'a, C, Blank, Given> Expected<NamedArguments<'a, C, Blank, Given>> {
    /// The callee's struct of optional parameters, with nothing given.
    #[inline(always)]
    pub fn blank(&self) -> Blank
    where
        Blank: Default,
    {
        Blank::default()
    }

    /// Joins the composer and the named arguments.
    #[inline(always)]
    pub fn join(&self, cx: &'a mut C, given: Given) -> NamedArguments<'a, C, Blank, Given> {
        NamedArguments { cx, given: Some(given), blank: PhantomData }
    }
}

/// The first parameter of a composable that has optional ones.
#[inline(always)]
pub fn expected_caller<'a, C, Blank, Given>() -> Expected<NamedArguments<'a, C, Blank, Given>> {
    expected()
}

/// Evaluates a default in a scope of its own, so that it is evaluated again when what it read
/// changes, and not when the body restarts.
#[track_caller]
pub fn default_value<A: 'static, T: Clone + 'static>(
    cx: &mut Composer<A>,
    default: impl Fn(&mut Composer<A>) -> T + 'static,
) -> T {
    cx.memo((), move |cx, _| Incomparable(default(cx))).0
}

/// A default need not be `PartialEq`.
#[derive(Clone)]
struct Incomparable<T>(T);

impl<T> PartialEq for Incomparable<T> {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}
