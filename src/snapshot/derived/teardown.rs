//! Dropping a long chain of derived values without a deep stack.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use crate::snapshot::sync::thread_local;

/// How deep drops nest before the rest waits for the outermost one.
const MAX_DEPTH: u32 = 32;

/// The outermost drop empties `deferred`, so this needs no destructor.
struct Teardown {
    depth: Cell<u32>,
    deferred: ManuallyDrop<RefCell<Vec<Box<dyn Any>>>>,
}

thread_local! {
    static TEARDOWN: Teardown = const {
        Teardown { depth: Cell::new(0), deferred: ManuallyDrop::new(RefCell::new(Vec::new())) }
    };
}

/// Drops `link`, which may own the next link of a chain, now or when the stack is shallower.
#[inline]
pub(super) fn drop_link(link: impl Any) {
    let depth = TEARDOWN.with(|teardown| teardown.depth.get());
    if depth == MAX_DEPTH {
        return TEARDOWN.with(|teardown| teardown.deferred.borrow_mut().push(Box::new(link)));
    }
    TEARDOWN.with(|teardown| teardown.depth.set(depth + 1));
    let _level = Level(depth);
    drop(link);
}

/// Goes back to an outer depth, also when a destructor panics.
struct Level(u32);

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        TEARDOWN.with(|teardown| {
            while self.0 == 0 && !teardown.deferred.borrow().is_empty() {
                let level = Level(0);
                drop(teardown.deferred.take());
                // Only needed if a deferred destructor panicked.
                std::mem::forget(level);
            }
            teardown.depth.set(self.0);
        });
    }
}
