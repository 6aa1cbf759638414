//! Work on a thread that reports through a state.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use reprise::{Composer, Given, Input, State, composable};

/// A thread's way to publish, until its keys change or its call leaves.
pub(super) struct Job<T> {
    result: State<T>,
    is_cancelled: Arc<AtomicBool>,
}

impl<T: Clone + Send + Sync + 'static> Job<T> {
    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub(super) fn publish(&self, value: T) {
        // Checked inside the atomic update, so that it cannot overwrite its successor's result.
        self.result.update(|result| {
            if !self.is_cancelled() {
                *result = value;
            }
        });
    }
}

/// Runs `work` on a new thread whenever `keys` change. The last result stays until the next.
#[composable]
pub(super) fn in_background<K, T>(
    cx: &mut Composer<()>,
    keys: K,
    work: impl FnOnce(Given<K>, &Job<T>) + Send + 'static,
) -> State<T>
where
    K: Input,
    Given<K>: Send,
    T: Default + Clone + PartialEq + Send + Sync + 'static,
{
    let result = cx.state(T::default);
    cx.effect(keys, move |keys| {
        let is_cancelled = Arc::<AtomicBool>::default();
        let job = Job { result, is_cancelled: is_cancelled.clone() };
        thread::spawn(move || work(keys, &job));
        move || is_cancelled.store(true, Ordering::Relaxed)
    });
    result
}
