use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Wake, Waker};
use std::time::Duration;

use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree};

pub(crate) type Cx = Composer<RecordingTree>;

/// Long enough that only a lost wake-up reaches it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A closure that moves clones of the named handles.
macro_rules! with {
    ($($name:ident),+ => $closure:expr) => {{
        $(let $name = $name.clone();)+
        $closure
    }};
}
pub(crate) use with;

/// Events in order. It drains when asserted.
#[derive(Clone, Default)]
pub(crate) struct Log(Rc<RefCell<Vec<String>>>);

impl Log {
    pub(crate) fn push(&self, event: impl ToString) {
        self.0.borrow_mut().push(event.to_string());
    }

    #[track_caller]
    pub(crate) fn assert(&self, expected: &[&str]) {
        assert_eq!(self.0.take(), expected);
    }

    /// A value that logs `event` when it is dropped.
    pub(crate) fn on_drop<E: ToString>(&self, event: E) -> impl Sized + use<E> {
        let log = self.clone();
        OnDrop(Some(move || log.push(event)))
    }
}

pub(crate) struct OnDrop<F: FnOnce()>(pub(crate) Option<F>);

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|action| action());
    }
}

/// A task that waits for ever, holding `value`.
pub(crate) async fn hold<T>(_value: T) {
    std::future::pending().await
}

/// Carries a handle out of a composition.
pub(crate) struct Outlet<T>(Rc<RefCell<Option<T>>>);

impl<T: Clone> Outlet<T> {
    pub(crate) fn new() -> Self {
        Self(Rc::default())
    }

    pub(crate) fn put(&self, value: T) {
        self.0.replace(Some(value));
    }

    pub(crate) fn get(&self) -> T {
        self.0.borrow().clone().expect("nothing was put")
    }
}

impl<T> Clone for Outlet<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

#[derive(Default)]
pub(crate) struct Wakes(AtomicUsize);

impl Wakes {
    pub(crate) fn with_waker() -> (Arc<Self>, Waker) {
        let wakes = Arc::new(Self::default());
        (wakes.clone(), wakes.into())
    }

    pub(crate) fn of(host: &Host) -> Arc<Self> {
        let (wakes, waker) = Self::with_waker();
        host.recomposer().set_waker(waker);
        wakes
    }

    /// Whether it was woken since the last call.
    pub(crate) fn take(&self) -> bool {
        self.0.swap(0, SeqCst) > 0
    }
}

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, SeqCst);
    }
}

/// A restart scope that shows one state.
#[composable]
pub(crate) fn show(cx: &mut Cx, value: State<u32>) {
    reprise::testing::text(cx, value.get());
}

/// Runs a frame that pauses wherever it can.
pub(crate) fn slice(host: &mut Host, now: Duration) {
    let (recomposer, tree) = host.parts();
    recomposer.frame_within(tree, now, || true).unwrap();
}
