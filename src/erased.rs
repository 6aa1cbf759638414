//! Trait objects that know their type without a call: a box that keeps small values inline, and a
//! reference.
//!
//! Every slot of the table is such a box, and every match checks a type, so it sets the size of an
//! entry and the cost of a skipped call. The measurements that justify the unsafe code are in
//! `docs/performance.md`.
#![expect(unsafe_code, reason = "inline storage of values of any type")]

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, needs_drop};
use std::ops::DerefMut;

/// A trait object type that a `T` can be seen as.
pub(crate) trait Widen<T> {
    fn widen(value: &mut T) -> &mut Self;
}

impl<T: Any> Widen<T> for dyn Any {
    fn widen(value: &mut T) -> &mut Self {
        value
    }
}

/// Holds a value of some type `T` that implements the trait of `D`.
///
/// Invariant: `kind` is the one made for `T`, and `space` holds a `T` if that fits, or else a `Box<T>`.
pub(crate) struct Erased<D: ?Sized + 'static, const WORDS: usize> {
    kind: &'static Kind<D>,
    space: UnsafeCell<[MaybeUninit<usize>; WORDS]>,
    /// `T` need not be `Send`.
    owns: PhantomData<*mut D>,
}

/// Both functions take a pointer to a `space` that holds a value of the type `type_id`.
struct Kind<D: ?Sized> {
    type_id: TypeId,
    widen: unsafe fn(*mut ()) -> *mut D,
    drop: Option<unsafe fn(*mut ())>,
}

impl<D: ?Sized, const WORDS: usize> Erased<D, WORDS> {
    #[inline]
    pub(crate) fn new<T: 'static>(value: T) -> Self
    where
        D: Widen<T>,
    {
        const { assert!(WORDS > 0, "there must be room for a box") };
        let kind = const {
            &Kind {
                type_id: TypeId::of::<T>(),
                widen: Self::widen::<T>,
                drop: match Self::fits::<T>() && !needs_drop::<T>() {
                    true => None,
                    false => Some(Self::drop_contents::<T>),
                },
            }
        };
        let mut space = [MaybeUninit::<usize>::uninit(); WORDS];
        // SAFETY: `space` is large enough and aligned for a `T` that fits, and for any thin box.
        unsafe {
            if const { Self::fits::<T>() } {
                space.as_mut_ptr().cast::<T>().write(value);
            } else {
                space.as_mut_ptr().cast::<Box<T>>().write(Box::new(value));
            }
        }
        Self { kind, space: UnsafeCell::new(space), owns: PhantomData }
    }

    #[inline]
    pub(crate) fn holds(&self, type_id: TypeId) -> bool {
        self.kind.type_id == type_id
    }

    #[inline]
    pub(crate) fn needs_drop(&self) -> bool {
        self.kind.drop.is_some()
    }

    #[inline]
    pub(crate) fn downcast_ref<T: 'static>(&self) -> Option<&T> {
        let space = self.space.get().cast_const();
        // SAFETY: the type is checked, and the result borrows `self`.
        self.holds(TypeId::of::<T>()).then(|| unsafe {
            if const { Self::fits::<T>() } {
                &*space.cast::<T>()
            } else {
                &**space.cast::<Box<T>>()
            }
        })
    }

    #[inline]
    pub(crate) fn downcast_mut<T: 'static>(&mut self) -> Option<&mut T> {
        // SAFETY: the type is checked, and the result borrows `self` exclusively.
        match self.holds(const { TypeId::of::<T>() }) {
            true => Some(unsafe { &mut *Self::locate(self.space.get().cast()) }),
            false => None,
        }
    }

    #[inline]
    pub(crate) fn as_mut(&mut self) -> &mut D {
        // SAFETY: `kind` is the one for what `space` holds, and the result borrows `self` exclusively.
        unsafe { &mut *(self.kind.widen)(self.space.get().cast()) }
    }

    /// # Safety
    /// As for [`locate`](Self::locate).
    unsafe fn widen<T>(space: *mut ()) -> *mut D
    where
        D: Widen<T>,
    {
        // SAFETY: the caller vouches for the contents of `space`, and has it exclusively.
        D::widen(unsafe { &mut *Self::locate::<T>(space) })
    }

    /// # Safety
    /// As for [`locate`](Self::locate), and `space` is not used afterwards.
    unsafe fn drop_contents<T>(space: *mut ()) {
        // SAFETY: a `T` that does not fit is in a box.
        if const { Self::fits::<T>() } {
            unsafe { space.cast::<T>().drop_in_place() }
        } else {
            unsafe { space.cast::<Box<T>>().drop_in_place() }
        }
    }

    const fn fits<T>() -> bool {
        size_of::<T>() <= size_of::<[usize; WORDS]>() && align_of::<T>() <= align_of::<usize>()
    }

    /// # Safety
    /// `space` holds a `T` as the invariant says, and nothing else borrows it.
    #[inline]
    unsafe fn locate<T>(space: *mut ()) -> *mut T {
        // SAFETY: a `T` that does not fit is in a box.
        if const { Self::fits::<T>() } {
            space.cast()
        } else {
            unsafe { (*space.cast::<Box<T>>()).deref_mut() }
        }
    }
}

impl<D: ?Sized, const WORDS: usize> Drop for Erased<D, WORDS> {
    #[inline]
    fn drop(&mut self) {
        if let Some(drop) = self.kind.drop {
            // SAFETY: `kind` is the one for what `space` holds, and this is its last use.
            unsafe { drop(self.space.get().cast()) }
        }
    }
}

/// A `&mut D` for many downcasts. Invariant: `type_id` is that of the value.
pub(crate) struct Known<'a, D: ?Sized> {
    type_id: TypeId,
    value: &'a mut D,
}

impl<'a, D: Any + ?Sized> Known<'a, D> {
    /// `D` is a trait object whose trait has `Any` above it. No other unsized type can be downcast.
    #[inline]
    pub(crate) fn new(value: &'a mut D) -> Self {
        Self { type_id: D::type_id(value), value }
    }

    #[inline]
    pub(crate) fn get(&mut self) -> &mut D {
        self.value
    }

    #[inline]
    pub(crate) fn downcast<T: Any>(&mut self) -> Option<&mut T> {
        let is_match = self.type_id == const { TypeId::of::<T>() };
        // SAFETY: the type is checked, and the result borrows `self` exclusively.
        is_match.then(|| unsafe { &mut *std::ptr::from_mut(self.value).cast::<T>() })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::fmt::Debug;
    use std::rc::Rc;

    use super::*;

    #[derive(Clone, Debug, PartialEq)]
    #[repr(align(64))]
    struct Overaligned<T>(T);

    fn round_trip<T: Clone + Debug + PartialEq + 'static>(first: T, second: T) {
        // Going through a vector moves the inline bytes.
        let mut moved = vec![Erased::<dyn Any, 2>::new(first.clone())];
        moved.reserve(100);
        let mut erased = moved.remove(0);
        assert_eq!(erased.downcast_ref::<T>(), Some(&first));
        assert_eq!(erased.downcast_ref::<[T; 1]>(), None);
        assert_eq!(erased.downcast_mut::<[T; 1]>(), None);
        *erased.downcast_mut().unwrap() = second.clone();
        assert_eq!(erased.as_mut().downcast_ref(), Some(&second));
        assert!(std::ptr::from_ref(erased.downcast_ref::<T>().unwrap()).is_aligned());
    }

    #[test]
    fn values_of_every_layout_come_back() {
        round_trip((), ());
        round_trip(1_u8, 2);
        round_trip((1_u8, 2_usize), (3, 4));
        round_trip(u128::MAX, 7);
        round_trip(Box::new(1), Box::new(2));
        round_trip(String::from("boxed"), String::from("again"));
        round_trip(Overaligned(()), Overaligned(()));
        round_trip(Overaligned(vec![1]), Overaligned(vec![2]));
    }

    #[test]
    fn a_value_is_dropped_once_whether_inline_or_boxed() {
        let shared = Rc::new(());
        let both = [
            Erased::<dyn Any, 1>::new(shared.clone()),
            Erased::new([shared.clone(), shared.clone()]),
        ];
        assert_eq!(Rc::strong_count(&shared), 4);
        drop(both);
        assert_eq!(Rc::strong_count(&shared), 1);
    }

    #[test]
    fn a_reference_is_downcast_to_its_own_type_alone() {
        let mut number = 1_u32;
        let mut known = Known::<dyn Any>::new(&mut number);
        assert!(known.downcast::<i32>().is_none() && known.downcast::<Box<dyn Any>>().is_none());
        *known.downcast::<u32>().unwrap() = 2;
        assert_eq!(known.get().downcast_ref(), Some(&2_u32));
    }

    #[test]
    fn an_inline_cell_can_be_written_through_shared_borrows() {
        let erased = Erased::<dyn Any, 1>::new(Cell::new(1));
        let (one, other) = (
            erased.downcast_ref::<Cell<i32>>().unwrap(),
            erased.downcast_ref::<Cell<i32>>().unwrap(),
        );
        one.set(2);
        assert_eq!(other.get(), 2);
    }
}
