//! The way to the host's waker from any thread.

use std::sync::Arc;
use std::task::Waker;

use parking_lot::Mutex;

/// The waker is in an `Arc` because cloning a bare one would run user code under the lock.
#[derive(Clone, Default)]
pub(crate) struct Bell(Arc<Mutex<Option<Arc<Waker>>>>);

impl Bell {
    pub(crate) fn connect(&self, waker: Option<Waker>) {
        let former = std::mem::replace(&mut *self.0.lock(), waker.map(Arc::new));
        drop(former);
    }

    pub(crate) fn ring(&self) {
        let waker = self.0.lock().clone();
        waker.inspect(|waker| waker.wake_by_ref());
    }
}
