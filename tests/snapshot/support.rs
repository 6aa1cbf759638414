//! Helpers that several topics share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use reprise::{ChangeListener, Derived, Policy, State, StateId, StateInfo, on_change};

/// Adds up concurrent changes.
pub(crate) struct Counter;

impl Policy<i32> for Counter {
    fn equivalent(a: &i32, b: &i32) -> bool {
        a == b
    }

    fn merge(base: &i32, current: &i32, incoming: &i32) -> Option<i32> {
        Some(current + (incoming - base))
    }
}

/// A count that goes back to zero when it is taken.
#[derive(Clone, Default)]
pub(crate) struct Tally(Arc<AtomicUsize>);

impl Tally {
    pub(crate) fn bump(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    pub(crate) fn take(&self) -> usize {
        self.0.swap(0, SeqCst)
    }

    pub(crate) fn waker(&self) -> Waker {
        Arc::new(self.clone()).into()
    }
}

impl Wake for Tally {
    fn wake(self: Arc<Self>) {
        self.bump();
    }
}

/// The states that an observer was told of, which it forgets when they are taken.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Vec<StateId>>>);

impl Log {
    pub(crate) fn recorder(&self) -> impl Fn(StateInfo) + Send + Sync + use<> {
        let log = self.clone();
        move |state| log.0.lock().unwrap().push(state.id)
    }

    pub(crate) fn take(&self) -> Vec<StateId> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// Hears the changes that this test makes, and not those of tests on other threads.
pub(crate) fn on_own_change(
    callback: impl Fn(StateInfo) + Send + Sync + 'static,
) -> ChangeListener {
    let test: ThreadId = thread::current().id();
    on_change(move |states| {
        if thread::current().id() == test {
            states.iter().copied().for_each(&callback);
        }
    })
}

/// A derived value of one state that counts its calculations.
pub(crate) fn derive<T: PartialEq + Send + Sync + 'static>(
    input: &State<i32>,
    calculate: fn(i32) -> T,
) -> (Derived<T>, Tally) {
    let (input, runs) = (input.clone(), Tally::default());
    let counted = runs.clone();
    let derived = Derived::new(move || {
        counted.bump();
        calculate(input.get())
    });
    (derived, runs)
}

#[track_caller]
pub(crate) fn panic_message<R>(block: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(block)).err().expect("it should panic");
    match payload.downcast::<String>() {
        Ok(text) => *text,
        Err(other) => other.downcast_ref::<&str>().expect("a message").to_string(),
    }
}

/// Waits for a value to be freed: a snapshot of a test on another thread may see it for a while.
#[track_caller]
pub(crate) fn eventually(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}
