//! An `Arc<dyn Any>` whose handles can stand for many references each.
//!
//! A cell hands out its value under its lock, so it can split references off its own handle, and
//! take them back, without an atomic operation. Those are most of the cost of a read or an update.
//! The measurements that justify the unsafe code are in `docs/performance.md`.
#![expect(unsafe_code, reason = "a reference count that is split without atomic operations")]

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// How many references a handle draws at a time.
const DRAWN: usize = 1 << 10;

/// Invariant: `header` starts a `Block<T>` from a box, for the `T` that its `kind` was made for, and
/// its `count` is the sum of the weights of all handles to it, none of which is zero.
pub(crate) struct Shared {
    header: NonNull<Header>,
    weight: usize,
}

// SAFETY: the value is `Send + Sync`, and the count is atomic.
unsafe impl Send for Shared {}
// SAFETY: as above. The weight changes only through `&mut self`.
unsafe impl Sync for Shared {}

#[repr(C)]
struct Block<T> {
    header: Header,
    value: T,
}

struct Header {
    count: AtomicUsize,
    kind: &'static Kind,
}

struct Kind {
    type_id: TypeId,
    free: unsafe fn(NonNull<Header>),
}

/// # Safety
/// `header` starts a boxed `Block<T>` that is not used again.
unsafe fn free<T>(header: NonNull<Header>) {
    // SAFETY: the caller vouches for it.
    drop(unsafe { Box::from_raw(header.cast::<Block<T>>().as_ptr()) });
}

impl Shared {
    #[inline]
    pub(super) fn new<T: Send + Sync + 'static>(value: T) -> Self {
        let kind = const { &Kind { type_id: TypeId::of::<T>(), free: free::<T> } };
        let block = Block { header: Header { count: AtomicUsize::new(DRAWN), kind }, value };
        Self { header: NonNull::from(Box::leak(Box::new(block))).cast(), weight: DRAWN }
    }

    /// Like `clone`, and nearly always without an atomic operation.
    #[inline]
    pub(super) fn split(&mut self) -> Self {
        if self.weight == 1 {
            self.weight += self.draw(DRAWN);
        }
        self.weight -= 1;
        Self { header: self.header, weight: 1 }
    }

    /// Like dropping `other`, and without an atomic operation if it is a handle to the same value.
    #[inline]
    pub(super) fn absorb(&mut self, other: Self) {
        if self.header == other.header {
            self.weight += ManuallyDrop::new(other).weight;
        }
    }

    #[inline]
    pub(super) fn downcast_ref<T: 'static>(&self) -> Option<&T> {
        // SAFETY: the type is checked.
        self.holds::<T>().then(|| unsafe { self.value() })
    }

    #[inline]
    pub(super) fn downcast<T: 'static>(self) -> Option<Typed<T>> {
        self.holds::<T>().then(|| Typed(self, PhantomData))
    }

    #[inline]
    fn holds<T: 'static>(&self) -> bool {
        self.header().kind.type_id == const { TypeId::of::<T>() }
    }

    /// # Safety
    /// The value is a `T`.
    #[inline]
    unsafe fn value<T>(&self) -> &T {
        // SAFETY: the block lives as long as this handle, and nothing changes its value.
        unsafe { &self.header.cast::<Block<T>>().as_ref().value }
    }

    #[inline]
    fn header(&self) -> &Header {
        // SAFETY: the block lives as long as this handle.
        unsafe { self.header.as_ref() }
    }

    #[inline]
    fn draw(&self, weight: usize) -> usize {
        // Only forgotten handles can drive it this high. `Arc` aborts too.
        if self.header().count.fetch_add(weight, Relaxed) > isize::MAX as usize {
            std::process::abort();
        }
        weight
    }
}

impl Clone for Shared {
    #[inline]
    fn clone(&self) -> Self {
        Self { header: self.header, weight: self.draw(1) }
    }
}

impl Drop for Shared {
    #[inline]
    fn drop(&mut self) {
        let (count, kind) = (&self.header().count, self.header().kind);
        // If this is the only handle, no other can appear.
        if count.load(Acquire) == self.weight || count.fetch_sub(self.weight, AcqRel) == self.weight
        {
            // SAFETY: `kind` is the block's own, and every other handle's use of it happened before.
            unsafe { (kind.free)(self.header) }
        }
    }
}

/// A handle to a value that is known to be a `T`.
pub(super) struct Typed<T>(Shared, PhantomData<Arc<T>>);

impl<T> Deref for Typed<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: `downcast` has checked the type.
        unsafe { self.0.value() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_dropped_with_its_last_handle_however_they_were_made() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let witness = Arc::new(());
            let mut handles = vec![Shared::new(witness.clone())];
            for _ in 0..4 * DRAWN {
                let (at, other) = (random.usize(..handles.len()), handles.len() - 1);
                let made = match random.u8(..6) {
                    0 => handles[at].clone(),
                    1 => handles[at].split(),
                    2 if at != other => {
                        let other = handles.swap_remove(other);
                        handles[at].absorb(other);
                        continue;
                    }
                    _ => handles[0].split(),
                };
                handles.push(made);
            }
            random.shuffle(&mut handles);
            while let Some(handle) = handles.pop() {
                assert_eq!(Arc::strong_count(&witness), 2);
                assert!(Arc::ptr_eq(&handle.downcast::<Arc<()>>().unwrap(), &witness));
            }
            assert_eq!(Arc::strong_count(&witness), 1);
        }
    }

    #[test]
    fn absorbing_a_handle_to_another_value_drops_it() {
        let witness = Arc::new(());
        Shared::new(1).absorb(Shared::new(witness.clone()));
        assert_eq!(Arc::strong_count(&witness), 1);
    }

    #[test]
    fn only_the_right_type_comes_back_and_it_is_aligned() {
        #[repr(align(64))]
        struct Overaligned(u8);

        let shared = Shared::new(Overaligned(7));
        assert!(shared.downcast_ref::<u8>().is_none() && shared.clone().downcast::<()>().is_none());
        let value = shared.downcast_ref::<Overaligned>().unwrap();
        assert!(std::ptr::from_ref(value).is_aligned() && value.0 == 7);
    }

    #[test]
    fn threads_drop_their_handles_at_once() {
        for _ in 0..200 {
            let witness = Arc::new(());
            let mut shared = Shared::new(witness.clone());
            std::thread::scope(|scope| {
                for handle in [shared.split(), shared.clone(), shared] {
                    scope.spawn(move || assert!(handle.clone().downcast::<Arc<()>>().is_some()));
                }
            });
            assert_eq!(Arc::strong_count(&witness), 1);
        }
    }
}
