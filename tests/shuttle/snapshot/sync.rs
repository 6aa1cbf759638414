//! The interface of `src/snapshot/sync.rs`, over primitives that `shuttle` schedules.

use std::sync::atomic::Ordering::SeqCst;

pub(super) use shuttle::sync::MutexGuard as ShortGuard;
pub(super) use shuttle::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
pub(super) use shuttle::thread_local;

pub(crate) struct ShortLock<T>(shuttle::sync::Mutex<T>);

impl<T> ShortLock<T> {
    pub(super) fn new(value: T) -> Self {
        Self(shuttle::sync::Mutex::new(value))
    }

    pub(super) fn lock(&self) -> ShortGuard<'_, T> {
        self.0.lock().expect("nothing panics under a lock")
    }
}

pub(crate) struct Mutex<T> {
    lock: ShortLock<T>,
    is_locked: AtomicBool,
}

pub(crate) struct MutexGuard<'a, T> {
    /// `None` during a wait.
    guard: Option<ShortGuard<'a, T>>,
    is_locked: &'a AtomicBool,
}

impl<T> Mutex<T> {
    pub(super) fn new(value: T) -> Self {
        Self { lock: ShortLock::new(value), is_locked: AtomicBool::new(false) }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, T> {
        let guard = Some(self.lock.lock());
        self.is_locked.store(true, SeqCst);
        MutexGuard { guard, is_locked: &self.is_locked }
    }

    pub(super) fn is_locked(&self) -> bool {
        self.is_locked.load(SeqCst)
    }
}

impl<T> Drop for MutexGuard<'_, T> {
    fn drop(&mut self) {
        self.is_locked.store(false, SeqCst);
    }
}

pub(crate) struct Condvar(shuttle::sync::Condvar);

impl Condvar {
    pub(super) fn new() -> Self {
        Self(shuttle::sync::Condvar::new())
    }

    pub(super) fn wait<T>(&self, held: &mut MutexGuard<'_, T>) {
        held.guard = held.guard.take().and_then(|guard| self.0.wait(guard).ok());
    }

    pub(super) fn notify_all(&self) {
        self.0.notify_all();
    }
}

/// Each schedule starts with fresh globals.
macro_rules! global {
    ($(#[$meta:meta])* static $name:ident: $type:ty = $value:expr;) => {
        shuttle::lazy_static! { $(#[$meta])* static ref $name: $type = $value; }
    };
}
pub(super) use global;
