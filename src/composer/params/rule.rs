//! Stability inference: picks, at compile time, how a parameter is compared.

use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{self, Arc, atomic};

/// Vouches that values of a type that compare as equal will always look the same to a
/// composable.
///
/// A parameter with a `Cell`, a `RefCell` or a trait object at any depth counts as changed on
/// every call, because it could equal its own kept copy after a mutation. Implement `Stable` where
/// that cannot be observed, as with a cache. The promise holds wherever the type appears: in a
/// `Vec`, behind an `Rc`, or as a field. For a trait object, make `Stable` a supertrait.
///
/// A composable that takes a reference to a `Stable` type runs from a copy of it, so what it writes
/// to such a cache does not reach its caller's value.
///
/// ```
/// use reprise::Stable;
/// use std::cell::OnceCell;
///
/// #[derive(Clone)]
/// struct Paragraph {
///     text: String,
///     width: OnceCell<usize>,
/// }
///
/// impl PartialEq for Paragraph {
///     fn eq(&self, other: &Self) -> bool {
///         self.text == other.text
///     }
/// }
///
/// impl Stable for Paragraph {}
/// ```
///
/// Only an auto trait can look through fields, and the standard library's
/// [`RefUnwindSafe`](std::panic::RefUnwindSafe) is the one that finds interior mutability.
/// `Stable` is another name for it.
#[doc(inline)]
pub use std::panic::RefUnwindSafe as Stable;

/// How an argument is compared with the one that was kept from the previous call. It is a type, so
/// that it costs no space and no branch.
pub trait Rule<T: ?Sized> {
    /// If not, even the kept value itself counts as changed.
    const COMPARES: bool = true;

    /// Whether a body could not tell `new` from `kept`.
    fn same(kept: &T, new: &T) -> bool;

    /// Whether keeping `new`, though it is the same, makes the next comparison cheaper.
    #[inline]
    fn prefers(_kept: &T, _new: &T) -> bool {
        false
    }
}

/// With `PartialEq`.
#[derive(Debug)]
pub struct ByValue;

impl<T: PartialEq + ?Sized> Rule<T> for ByValue {
    #[inline]
    fn same(kept: &T, new: &T) -> bool {
        kept == new
    }
}

/// By the address in an `Rc` or `Arc`.
#[derive(Debug)]
pub struct ByAddress;

impl<P: Pointer> Rule<P> for ByAddress {
    #[inline]
    fn same(kept: &P, new: &P) -> bool {
        std::ptr::addr_eq(&raw const **kept, &raw const **new)
    }
}

/// By address, and with `PartialEq` if the addresses differ.
#[derive(Debug)]
pub struct ByAddressThenValue;

impl<P: Pointer + PartialEq> Rule<P> for ByAddressThenValue {
    #[inline]
    fn same(kept: &P, new: &P) -> bool {
        ByAddress::same(kept, new) || kept == new
    }

    #[inline]
    fn prefers(kept: &P, new: &P) -> bool {
        !ByAddress::same(kept, new)
    }
}

/// Not at all: it counts as changed.
#[derive(Debug)]
pub struct Changed;

impl<T: ?Sized> Rule<T> for Changed {
    const COMPARES: bool = false;

    #[inline]
    fn same(_: &T, _: &T) -> bool {
        false
    }
}

/// A shared pointer.
pub trait Pointer: Deref {}
impl<T: ?Sized> Pointer for Rc<T> {}
impl<T: ?Sized> Pointer for Arc<T> {}

/// A type that is mutable behind a shared reference although it is [`Stable`] to the compiler.
pub trait Lock {}
impl<T: ?Sized> Lock for sync::Mutex<T> {}
impl<T: ?Sized> Lock for sync::RwLock<T> {}
impl<T> Lock for sync::OnceLock<T> {}
impl<T> Lock for atomic::AtomicPtr<T> {}

macro_rules! atomic_locks {
    ($($width:literal: $($atomic:ident)*;)*) => {$($(
        #[cfg(target_has_atomic = $width)]
        impl Lock for atomic::$atomic {}
    )*)*};
}

atomic_locks! {
    "8": AtomicBool AtomicI8 AtomicU8;
    "16": AtomicI16 AtomicU16;
    "32": AtomicI32 AtomicU32;
    "64": AtomicI64 AtomicU64;
    "ptr": AtomicIsize AtomicUsize;
}

impl<T: Lock> Lock for [T] {}
impl<T: Lock, const N: usize> Lock for [T; N] {}

/// Picks the first of several methods whose bounds hold for `T`.
///
/// Method look-up follows `Deref` from one `RANK` to the next. It happens where the macro
/// expands, so it sees concrete types. `Shape` is what decides whether `T` is mutable: `T` itself,
/// with its type parameters replaced, or `()` for a parameter that is vouched for.
#[derive(Debug)]
pub struct Probe<T: ?Sized, Shape: ?Sized, const RANK: u8>(PhantomData<(*const T, *const Shape)>);

/// Starts the look-up for the type of a value.
#[inline(always)]
pub fn probe<T: ?Sized, Shape: ?Sized>(_: &T) -> Probe<T, Shape, 0> {
    Probe(PhantomData)
}

macro_rules! ranks {
    ($($rank:literal)*) => {$(
        impl<T: ?Sized, Shape: ?Sized> Deref for Probe<T, Shape, $rank> {
            type Target = Probe<T, Shape, { $rank + 1 }>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                &Probe(PhantomData)
            }
        }
    )*};
}

ranks!(0 1 2 3 4);

impl<T: ?Sized, Shape: Pointer<Target: Lock>> Probe<T, Shape, 0> {
    /// A shared lock or atomic changes behind its pointer.
    #[inline(always)]
    pub fn rule(&self) -> Changed {
        Changed
    }
}

impl<T: Pointer + PartialEq, Shape: Stable + ?Sized> Probe<T, Shape, 1> {
    /// A pointer to something comparable.
    #[inline(always)]
    pub fn rule(&self) -> ByAddressThenValue {
        ByAddressThenValue
    }
}

impl<T: Pointer, Shape: Stable + ?Sized> Probe<T, Shape, 2> {
    /// A pointer to something immutable.
    #[inline(always)]
    pub fn rule(&self) -> ByAddress {
        ByAddress
    }
}

impl<T: PartialEq + ?Sized, Shape: Stable + ?Sized> Probe<T, Shape, 3> {
    /// Something comparable and immutable.
    #[inline(always)]
    pub fn rule(&self) -> ByValue {
        ByValue
    }
}

impl<T: ?Sized, Shape: ?Sized> Probe<T, Shape, 4> {
    /// Anything else.
    #[inline(always)]
    pub fn rule(&self) -> Changed {
        Changed
    }
}

/// A rule that can find two values the same.
#[diagnostic::on_unimplemented(
    message = "this `#[stable]` parameter cannot be compared",
    label = "neither `PartialEq` nor an `Rc` or `Arc`",
    note = "implement `PartialEq` for its type, pass it in an `Rc`, or remove `#[stable]`"
)]
pub trait Compares {}
#[diagnostic::do_not_recommend]
impl Compares for ByValue {}
#[diagnostic::do_not_recommend]
impl Compares for ByAddress {}
#[diagnostic::do_not_recommend]
impl Compares for ByAddressThenValue {}

/// Refuses a `#[stable]` parameter that would count as changed all the same.
#[inline(always)]
pub fn vouched<R: Compares>(rule: R) -> R {
    rule
}
