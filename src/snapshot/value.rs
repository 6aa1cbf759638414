//! Values with their type erased, so that everything below the handles is compiled once.

use std::any::Any;
use std::fmt;
use std::ops::Deref;

pub(crate) use super::shared::Shared;
use super::shared::Typed;

/// A value of some state. Primitives are kept as bits, which need no allocation and no lock.
#[derive(Clone)]
pub(crate) enum Value {
    Bits(u64),
    Shared(Shared),
}

const WRONG_TYPE: &str = "a state only ever holds values of its handle's type";

impl Value {
    #[inline]
    pub(super) fn new<T: Send + Sync + 'static>(value: T) -> Self {
        match to_bits(&value) {
            Some(bits) => Self::Bits(bits),
            None => Self::Shared(Shared::new(value)),
        }
    }

    #[inline]
    pub(super) fn with<T: 'static, R>(&self, f: impl FnOnce(&T) -> R) -> R {
        match self {
            Self::Bits(bits) => f(&from_bits(*bits).expect(WRONG_TYPE)),
            Self::Shared(shared) => f(shared.downcast_ref().expect(WRONG_TYPE)),
        }
    }

    #[inline]
    pub(super) fn into_shared(self) -> Option<Shared> {
        match self {
            Self::Bits(_) => None,
            Self::Shared(shared) => Some(shared),
        }
    }

    #[inline(always)]
    pub(super) fn into_ref<T: Send + Sync + 'static>(self) -> Ref<T> {
        match self {
            Self::Bits(bits) => Ref::from_bits(bits),
            Self::Shared(shared) => Ref::from_shared(shared),
        }
    }
}

/// One version of a state's value, borrowed without a clone.
///
/// It holds no lock: the state can be written meanwhile, and this goes on showing the old value.
pub struct Ref<T>(Held<T>);

enum Held<T> {
    Inline(T),
    Shared(Typed<T>),
}

impl<T: 'static> Ref<T> {
    #[inline]
    pub(super) fn from_bits(bits: u64) -> Self {
        Self(Held::Inline(from_bits(bits).expect(WRONG_TYPE)))
    }

    #[inline]
    pub(super) fn from_shared(shared: Shared) -> Self {
        Self(Held::Shared(shared.downcast().expect(WRONG_TYPE)))
    }
}

impl<T> Deref for Ref<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match &self.0 {
            Held::Inline(value) => value,
            Held::Shared(value) => value,
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Ref<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: fmt::Display> fmt::Display for Ref<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

#[inline]
pub(super) fn is_primitive<T: 'static>() -> bool {
    from_bits::<T>(0).is_some()
}

/// The type tests are constants, so an optimised build keeps just the one conversion.
macro_rules! primitives {
    ($($type:ty: $encode:expr, $decode:expr;)*) => {
        #[inline]
        fn to_bits<T: 'static>(value: &T) -> Option<u64> {
            if size_of::<T>() > size_of::<u64>() {
                return None;
            }
            $(if let Some(&value) = (value as &dyn Any).downcast_ref::<$type>() {
                return Some($encode(value));
            })*
            None
        }

        #[inline]
        fn from_bits<T: 'static>(bits: u64) -> Option<T> {
            if size_of::<T>() > size_of::<u64>() {
                return None;
            }
            let mut value = None::<T>;
            $(if let Some(slot) = (&mut value as &mut dyn Any).downcast_mut::<Option<$type>>() {
                *slot = $decode(bits);
                return value;
            })*
            None
        }
    };
}

primitives! {
    i32: |n| n as u64, |bits| Some(bits as i32);
    bool: u64::from, |bits| Some(bits != 0);
    usize: |n| n as u64, |bits| Some(bits as usize);
    i64: |n| n as u64, |bits| Some(bits as i64);
    u64: |n| n, Some;
    u32: u64::from, |bits| Some(bits as u32);
    f32: |n: f32| n.to_bits().into(), |bits| Some(f32::from_bits(bits as u32));
    f64: f64::to_bits, |bits| Some(f64::from_bits(bits));
    u8: u64::from, |bits| Some(bits as u8);
    u16: u64::from, |bits| Some(bits as u16);
    i8: |n| n as u64, |bits| Some(bits as i8);
    i16: |n| n as u64, |bits| Some(bits as i16);
    isize: |n| n as u64, |bits| Some(bits as isize);
    char: u64::from, |bits| char::from_u32(bits as u32);
    (): |()| 0, |_| Some(());
}
