//! Every primitive that the snapshot system synchronises with, in one swappable place.

pub(super) use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
pub(super) use std::thread_local;

use spin::mutex::{SpinMutex, SpinMutexGuard};
use spin::relax::Yield;

/// A lock under which user code may run, so a waiter sleeps.
pub(super) use parking_lot::{Condvar, Mutex, MutexGuard};

/// A lock that is held for a few instructions and never across user code. Unlocking it is a plain
/// store, which halves the cost of a write; a waiter yields its time slice to the holder.
pub(super) type ShortLock<T> = SpinMutex<T, Yield>;
pub(super) type ShortGuard<'a, T> = SpinMutexGuard<'a, T, Yield>;

/// Declares a process-wide value.
macro_rules! global {
    ($(#[$meta:meta])* static $name:ident: $type:ty = $value:expr;) => {
        $(#[$meta])* static $name: $type = $value;
    };
}
pub(super) use global;
