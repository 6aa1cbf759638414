//! Keys and node properties: compared while borrowed, and copied only on a change.

use std::borrow::{Borrow, Cow};
use std::ffi::OsStr;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use compact_str::CompactString;

use crate::sealed::Sealed;
use crate::snapshot::{
    Derived, Ref, State, StateList, StateMap, StateSet, ThreadDerived, ThreadState,
};

/// A key of [`remember_with`](crate::Composer::remember_with) or of an effect, or the value of a
/// [node property](crate::NodeBuilder::set).
///
/// | Input | Compared | Lent as | Given as |
/// | --- | --- | --- | --- |
/// | `()`, `bool`, `char`, integers, `Duration` | by value | itself | itself |
/// | `f32`, `f64` | by bits, so a NaN equals itself | itself | itself |
/// | `&str`, `String` | by value | `&str` | `String` |
/// | `&T`, `&[T]`, `&Path`, `&OsStr` | with `==` | the same reference | its owned form |
/// | `Cow<T>` | with `==` | `&T` | its owned form |
/// | a state handle, `Rc<T>`, `Arc<T>` | by identity | a reference to it | a clone |
/// | the [`Ref`] from `state.read()` | with `==` | `&T` | a clone of the `T` |
/// | an `Option` or a tuple of inputs | part by part | the same shape | the same shape |
///
/// The trait is sealed. Pass a type of your own by reference: it needs `Clone` and `PartialEq`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key or a node property",
    note = "pass it by reference: `&T` works for any `T: Clone + PartialEq`"
)]
pub trait Input {
    #[doc(hidden)]
    type Kept: Kept;

    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    fn matches(&self, kept: &Self::Kept) -> bool;

    #[doc(hidden)]
    fn keep(&self) -> Self::Kept;

    #[doc(hidden)]
    #[inline]
    fn update(&self, kept: &mut Self::Kept) {
        *kept = self.keep();
    }
}

/// How a closure is lent the input `I`. See the table at [`Input`].
pub type Lent<'a, I> = <<I as Input>::Kept as Kept>::Lent<'a>;

/// How a closure is given its own copy of the input `I`. See the table at [`Input`].
pub type Given<I> = <<I as Input>::Kept as Kept>::Given;

/// The copy of an input that outlives the call.
pub trait Kept: 'static {
    /// See [`Lent`].
    type Lent<'a>;
    /// See [`Given`].
    type Given: 'static;

    /// Lends the copy to a closure.
    fn lend(&self) -> Self::Lent<'_>;
    /// Copies it again, for a closure to own.
    fn give(&self) -> Self::Given;
}

macro_rules! plain_inputs {
    ($same:expr; $($type:ty),+) => {$(
        impl Input for $type {
            type Kept = Self;
            const SEALED: Sealed = Sealed;

            #[inline]
            fn matches(&self, kept: &Self) -> bool {
                let same: fn(Self, Self) -> bool = $same;
                same(*self, *kept)
            }

            #[inline]
            fn keep(&self) -> Self {
                *self
            }
        }

        impl Kept for $type {
            type Lent<'a> = Self;
            type Given = Self;

            #[inline]
            fn lend(&self) -> Self {
                *self
            }

            #[inline]
            fn give(&self) -> Self {
                *self
            }
        }
    )+};
}

plain_inputs!(|(), ()| true; ());
plain_inputs!(|a, b| a == b; bool, char, Duration);
plain_inputs!(|a, b| a == b; u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
plain_inputs!(|a, b| a.to_bits() == b.to_bits(); f32, f64);

/// A kept string. Short ones need no allocation.
#[derive(Debug)]
pub struct Text(CompactString);

impl Kept for Text {
    type Lent<'a> = &'a str;
    type Given = String;

    #[inline]
    fn lend(&self) -> &str {
        &self.0
    }

    fn give(&self) -> String {
        self.0.as_str().to_owned()
    }
}

/// Reuses the allocation, if there is one. `clear` and `push_str` would too, but they link the code
/// and the Unicode tables that report a bad slice of a string.
#[inline]
pub(super) fn overwrite(kept: &mut CompactString, text: &str) {
    *kept = if kept.is_heap_allocated() {
        let mut buffer = std::mem::take(kept).into_string();
        text.clone_into(&mut buffer);
        CompactString::from_string_buffer(buffer)
    } else {
        CompactString::new(text)
    };
}

macro_rules! text_inputs {
    ($($type:ty),+) => {$(
        impl Input for $type {
            type Kept = Text;
            const SEALED: Sealed = Sealed;

            #[inline]
            fn matches(&self, kept: &Text) -> bool {
                kept.0.as_str() == &self[..]
            }

            #[inline]
            fn keep(&self) -> Text {
                Text(CompactString::new(self))
            }

            #[inline]
            fn update(&self, kept: &mut Text) {
                overwrite(&mut kept.0, self);
            }
        }
    )+};
}

text_inputs!(&str, String);

/// The owned copy of what was passed as a `&T`.
pub struct Copied<T: ToOwned + ?Sized>(T::Owned);

impl<T: ToOwned + ?Sized + 'static> Kept for Copied<T> {
    type Lent<'a> = &'a T;
    type Given = T::Owned;

    #[inline]
    fn lend(&self) -> &T {
        self.0.borrow()
    }

    fn give(&self) -> T::Owned {
        self.lend().to_owned()
    }
}

impl<T: ToOwned + ?Sized> std::fmt::Debug for Copied<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Copied").finish_non_exhaustive()
    }
}

macro_rules! copied_inputs {
    ($([$($generics:tt)*] $input:ty => $target:ty),+) => {$(
        impl<$($generics)*> Input for $input {
            type Kept = Copied<$target>;
            const SEALED: Sealed = Sealed;

            #[inline]
            fn matches(&self, kept: &Self::Kept) -> bool {
                **self == *kept.lend()
            }

            #[inline]
            fn keep(&self) -> Self::Kept {
                Copied(<$target>::to_owned(self))
            }

            #[inline]
            fn update(&self, kept: &mut Self::Kept) {
                <$target>::clone_into(self, &mut kept.0);
            }
        }
    )+};
}

copied_inputs!(
    [T: Clone + PartialEq + 'static] &T => T,
    [T: Clone + PartialEq + 'static] Ref<T> => T,
    [T: Clone + PartialEq + 'static] &[T] => [T],
    [T: ToOwned + PartialEq + ?Sized + 'static] Cow<'_, T> => T,
    [] &Path => Path,
    [] &OsStr => OsStr
);

macro_rules! handle_inputs {
    ($same:path; $([$($generics:tt)*] $handle:ty),+) => {$(
        impl<$($generics)*> Input for $handle where Self: 'static {
            type Kept = Copied<Self>;
            const SEALED: Sealed = Sealed;

            #[inline]
            fn matches(&self, kept: &Self::Kept) -> bool {
                $same(self, &kept.0)
            }

            #[inline]
            fn keep(&self) -> Self::Kept {
                Copied(self.clone())
            }
        }
    )+};
}

handle_inputs!(PartialEq::eq; [T] State<T>, [T] ThreadState<T>, [T] Derived<T>, [T] ThreadDerived<T>);
handle_inputs!(PartialEq::eq; [T] StateList<T>, [T] StateSet<T>, [K, V] StateMap<K, V>);
handle_inputs!(Rc::ptr_eq; [T: ?Sized] Rc<T>);
handle_inputs!(Arc::ptr_eq; [T: ?Sized] Arc<T>);

impl<I: Input> Input for Option<I> {
    type Kept = Option<I::Kept>;
    const SEALED: Sealed = Sealed;

    #[inline]
    fn matches(&self, kept: &Self::Kept) -> bool {
        match (self, kept) {
            (Some(input), Some(kept)) => input.matches(kept),
            (input, kept) => input.is_none() && kept.is_none(),
        }
    }

    #[inline]
    fn keep(&self) -> Self::Kept {
        self.as_ref().map(I::keep)
    }
}

impl<K: Kept> Kept for Option<K> {
    type Lent<'a> = Option<K::Lent<'a>>;
    type Given = Option<K::Given>;

    fn lend(&self) -> Self::Lent<'_> {
        self.as_ref().map(K::lend)
    }

    fn give(&self) -> Self::Given {
        self.as_ref().map(K::give)
    }
}

macro_rules! tuple_inputs {
    ($($done:ident $at:tt)* |) => {};
    ($($done:ident $at:tt)* | $next:ident $next_at:tt $($rest:tt)*) => {
        tuple_inputs!(@implement $($done $at)* $next $next_at);
        tuple_inputs!($($done $at)* $next $next_at | $($rest)*);
    };
    (@implement $($part:ident $at:tt)+) => {
        impl<$($part: Input),+> Input for ($($part,)+) {
            type Kept = ($($part::Kept,)+);
            const SEALED: Sealed = Sealed;

            #[inline]
            fn matches(&self, kept: &Self::Kept) -> bool {
                $(self.$at.matches(&kept.$at))&&+
            }

            #[inline]
            fn keep(&self) -> Self::Kept {
                ($(self.$at.keep(),)+)
            }

            #[inline]
            fn update(&self, kept: &mut Self::Kept) {
                $(self.$at.update(&mut kept.$at);)+
            }
        }

        impl<$($part: Kept),+> Kept for ($($part,)+) {
            type Lent<'a> = ($($part::Lent<'a>,)+);
            type Given = ($($part::Given,)+);

            fn lend(&self) -> Self::Lent<'_> {
                ($(self.$at.lend(),)+)
            }

            fn give(&self) -> Self::Given {
                ($(self.$at.give(),)+)
            }
        }
    };
}

tuple_inputs!(| A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
