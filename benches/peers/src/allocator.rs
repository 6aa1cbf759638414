//! The system allocator, with counters that are off while anything is timed.
#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    hint::black_box,
};

/// What a piece of code did to the heap.
#[derive(Clone, Copy, Default)]
pub struct HeapUse {
    /// Bytes allocated less bytes freed.
    pub growth: isize,
    /// Allocations and reallocations.
    pub calls: usize,
}

thread_local! {
    static TALLY: Cell<Option<HeapUse>> = const { Cell::new(None) };
}

/// Frees one large block, as any program soon does.
///
/// glibc sets its thresholds for returning memory from the largest block freed so far. Without
/// this, what the checks happen to allocate decides whether a runtime's temporary buffers cause
/// page faults in every frame.
pub fn warm_up() {
    drop(black_box(Vec::<u8>::with_capacity(4 << 20)));
}

pub fn heap_use(work: impl FnOnce()) -> HeapUse {
    TALLY.set(Some(HeapUse::default()));
    work();
    TALLY.take().expect("measurements do not nest")
}

#[inline(always)]
fn tally(old_size: usize, new_size: usize) {
    if let Some(HeapUse { growth, calls }) = TALLY.get() {
        TALLY.set(Some(HeapUse {
            growth: growth + new_size.cast_signed() - old_size.cast_signed(),
            calls: calls + usize::from(new_size > 0),
        }));
    }
}

struct Tallying;

#[global_allocator]
static ALLOCATOR: Tallying = Tallying;

// SAFETY: every call goes to `System` unchanged, and `tally` does not allocate.
unsafe impl GlobalAlloc for Tallying {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        tally(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        tally(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        tally(layout.size(), new_size);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        tally(layout.size(), 0);
        unsafe { System.dealloc(block, layout) }
    }
}
