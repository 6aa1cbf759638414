//! A cell's writer lock, which keeps other writers out while user code works on the latest value.
//!
//! It has two forms. An update that finds it free only sets a flag in the cell, which it has to lock
//! anyway. Transactions, and updates that have to wait, take the cell's mutex. That holds back new
//! updates, and then they wait for the one under way.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::cell::{Locked, StateCell};
use crate::snapshot::sync::{Condvar, Mutex, MutexGuard, global};
use crate::snapshot::value::Value;

global! {
    /// Where the holders of writer mutexes wait for updates to end.
    static UPDATE_ENDED: (Mutex<()>, Condvar) = (Mutex::new(()), Condvar::new());
}

/// The writer lock in its quick form.
pub(crate) struct Update<'a> {
    /// `None` once the flag is cleared.
    cell: Option<&'a Arc<StateCell>>,
    is_awaited: bool,
}

impl StateCell {
    /// Takes the writer lock if it is free, and returns the value that it guards.
    #[inline(always)]
    pub(crate) fn try_update<'a>(self: &'a Arc<Self>) -> Option<(Update<'a>, Value)> {
        let mut locked = self.lock();
        locked.has_no_writer().then(|| {
            self.is_updating.store(true, Relaxed);
            (Update { cell: Some(self), is_awaited: false }, locked.latest().value)
        })
    }

    /// Waits for the writer lock.
    pub(crate) fn lock_writer<'a>(self: &'a Arc<Self>) -> MutexGuard<'a, ()> {
        let writer = self.writer.lock();
        // Locking the cell also waits for a commit that found the writer lock free.
        if self.lock().is_updating() {
            let mut waiting = UPDATE_ENDED.0.lock();
            while self.lock().is_updating() {
                UPDATE_ENDED.1.wait(&mut waiting);
            }
        }
        writer
    }
}

impl Locked<'_> {
    /// Whoever takes the writer lock locks the cell next, so it either shows here or sees what is
    /// done to the cell now.
    #[inline]
    pub(super) fn has_no_writer(&self) -> bool {
        !self.is_updating() && !self.cell.writer.is_locked()
    }

    #[inline]
    fn is_updating(&self) -> bool {
        self.cell.is_updating.load(Relaxed)
    }
}

impl Update<'_> {
    /// Lets go of the writer lock as soon as `locked`, which is its cell, is unlocked.
    #[inline(always)]
    pub(crate) fn end_with(&mut self, locked: &Locked<'_>) {
        locked.cell.is_updating.store(false, Relaxed);
        (self.cell, self.is_awaited) = (None, locked.cell.writer.is_locked());
    }
}

impl Drop for Update<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(cell) = self.cell {
            self.end_with(&cell.lock());
        }
        if self.is_awaited {
            wake_waiting_writers();
        }
    }
}

#[cold]
fn wake_waiting_writers() {
    drop(UPDATE_ENDED.0.lock());
    UPDATE_ENDED.1.notify_all();
}
