//! Arguments of a restartable call: how each is kept, compared, and handed to the body.

use std::marker::PhantomData;

use super::Params;
use super::rule::Rule;
use super::shared::Loans;

/// An argument on its way into a restartable call.
pub trait Argument {
    /// What stays in the composition.
    type Kept: Kept;

    /// Keeps the argument of a first call.
    fn keep(self, params: &mut Params) -> Self::Kept;

    /// Replaces what an earlier call kept, and tells whether the body must run.
    fn update(self, params: &mut Params, kept: &mut Self::Kept) -> bool;

    /// The caller's own references.
    fn original<'a>(&self) -> Original<'a, Self>
    where
        Self: 'a,
    {
        Default::default()
    }
}

pub(super) type Original<'a, Args> = <<Args as Argument>::Kept as Kept>::Original<'a>;

/// An argument at rest.
pub trait Kept: 'static {
    /// Has an `Option<&T>` for each reference parameter, which is `None` in a restart scope.
    type Original<'a>: Default;

    /// Whether the body cannot run without [`Original`](Self::Original), and so cannot restart.
    const NEEDS_ORIGINAL: bool = false;

    /// Whether [`lend`](Self::lend) can do anything.
    const LENDS: bool = false;

    /// Offers shared copies to the composables that the body calls.
    #[inline]
    fn lend(&self, _loans: &mut Loans) {}

    /// Lists the arguments for an inspector.
    #[cfg(feature = "inspect")]
    fn describe(&self, _: &Self::Original<'_>, _: &mut crate::composer::records::Arguments) {}
}

/// A type that a restartable composable can keep, and hand to each run of its body.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be kept, so this composable could not restart by itself",
    label = "this type is not `Clone`",
    note = "implement `Clone`, pass it in an `Rc`, or write `#[composable(inline)]` to run in the caller's scope",
    note = "if it is an argument of a content closure, remove the closure's `'static` bound instead"
)]
pub trait Keepable {
    /// Clones it. With `Clone` as a supertrait, the compiler would report that instead.
    fn duplicate(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Keepable for T {
    #[inline(always)]
    fn duplicate(&self) -> Self {
        self.clone()
    }
}

/// An argument that was passed by value, and is compared by `R`.
#[derive(Debug)]
pub struct Value<T, R>(pub(crate) T, PhantomData<R>);

/// Wraps an argument that was passed by value.
#[inline(always)]
pub fn value<T, R>(_rule: R, value: T) -> Value<T, R> {
    Value(value, PhantomData)
}

/// Gives one run of a body its own copy of a parameter.
#[inline(always)]
pub fn owned<T: Keepable, R>(kept: &Value<T, R>) -> T {
    kept.0.duplicate()
}

impl<T: 'static, R: Rule<T> + 'static> Argument for Value<T, R> {
    type Kept = Self;

    #[inline]
    fn keep(self, _: &mut Params) -> Self {
        self
    }

    #[inline]
    fn update(self, _: &mut Params, kept: &mut Self) -> bool {
        let changed = !R::same(&kept.0, &self.0);
        // Even an equal value is kept: a restart uses the arguments of the latest call.
        *kept = self;
        changed
    }
}

impl<T: 'static, R: 'static> Kept for Value<T, R> {
    type Original<'a> = ();
}

/// The extra argument of a `no_skip` composable.
#[derive(Debug)]
pub struct NoSkip;

impl Argument for NoSkip {
    type Kept = ();

    #[inline]
    fn keep(self, _: &mut Params) {}

    #[inline]
    fn update(self, _: &mut Params, (): &mut ()) -> bool {
        true
    }
}

impl<T: Argument> Argument for Option<T> {
    type Kept = Option<T::Kept>;

    #[inline]
    fn keep(self, params: &mut Params) -> Self::Kept {
        self.map(|given| given.keep(params))
    }

    #[inline]
    fn update(self, params: &mut Params, kept: &mut Self::Kept) -> bool {
        match (self, kept) {
            (Some(given), Some(kept)) => given.update(params, kept),
            (None, None) => false,
            (other, kept) => {
                *kept = other.keep(params);
                true
            }
        }
    }

    fn original<'a>(&self) -> Original<'a, Self>
    where
        Self: 'a,
    {
        self.as_ref().map(T::original).unwrap_or_default()
    }
}

impl<T: Kept> Kept for Option<T> {
    type Original<'a> = T::Original<'a>;

    const NEEDS_ORIGINAL: bool = T::NEEDS_ORIGINAL;
    const LENDS: bool = T::LENDS;

    #[inline]
    fn lend(&self, loans: &mut Loans) {
        if let Some(kept) = self {
            kept.lend(loans);
        }
    }
}

impl Argument for () {
    type Kept = ();

    #[inline]
    fn keep(self, _: &mut Params) {}

    #[inline]
    fn update(self, _: &mut Params, (): &mut ()) -> bool {
        false
    }
}

impl Kept for () {
    type Original<'a> = ();
}

/// Flat tuples pack tightly. The macro nests them beyond the longest one here.
macro_rules! tuples {
    ($(($($T:ident $index:tt)+))*) => {$(
        impl<$($T: Argument),+> Argument for ($($T,)+) {
            type Kept = ($($T::Kept,)+);

            #[inline(never)]
            fn keep(self, params: &mut Params) -> Self::Kept {
                ($(self.$index.keep(params),)+)
            }

            #[inline]
            fn update(self, params: &mut Params, kept: &mut Self::Kept) -> bool {
                $(self.$index.update(params, &mut kept.$index))|+
            }

            fn original<'a>(&self) -> Original<'a, Self>
            where
                Self: 'a,
            {
                ($(self.$index.original(),)+)
            }
        }

        impl<$($T: Kept),+> Kept for ($($T,)+) {
            type Original<'a> = ($($T::Original<'a>,)+);

            const NEEDS_ORIGINAL: bool = $($T::NEEDS_ORIGINAL)||+;
            const LENDS: bool = $($T::LENDS)||+;

            #[inline]
            fn lend(&self, loans: &mut Loans) {
                $(self.$index.lend(loans);)+
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
