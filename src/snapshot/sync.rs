//! Every primitive that the snapshot system synchronises with, in one swappable place.

pub(super) use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
pub(super) use std::thread_local;

/// A lock under which user code may run, so a waiter sleeps.
pub(super) use parking_lot::Mutex;

/// A lock that is held for a few instructions and never across user code.
pub(super) type ShortLock<T> = parking_lot::Mutex<T>;
pub(super) type ShortGuard<'a, T> = parking_lot::MutexGuard<'a, T>;

/// Declares a process-wide value.
macro_rules! global {
    ($(#[$meta:meta])* static $name:ident: $type:ty = $value:expr;) => {
        $(#[$meta])* static $name: $type = $value;
    };
}
pub(super) use global;
