//! Composables without a tree, whose results are a stream.

mod threaded;

use std::cell::Cell;
use std::fmt;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use futures_core::Stream;

use super::Recomposer;
use super::waiting::Alarm;
use crate::applier::Applier;
use crate::composer::{Composer, Composition, Error};
pub use threaded::ThreadPresenter;

/// A composable without a tree, as a stream of what it returns.
///
/// It yields once for each committed run of the composable, and an `Err` for each frame that fails.
/// It never ends. Dropping it runs the cleanups and cancels the tasks.
///
/// Frames run only while the stream is polled. So a slow consumer holds back the composable and its
/// tasks, nothing queues up, and the next item shows the newest state. The [clock](crate::Clock)
/// runs in real time, paced as by [`Recomposer::changed`].
///
/// It is not `Send`: see [`ThreadPresenter`]. Not on wasm.
///
/// ```
/// use futures_lite::{StreamExt, future::block_on};
/// use reprise::{Presenter, State};
///
/// let name = State::new("Ada");
/// let read = name.clone();
/// let mut greetings = Presenter::new(move |_| format!("Hello, {}", read.get()));
/// assert_eq!(block_on(greetings.try_next())?.unwrap(), "Hello, Ada");
/// name.set("Alan");
/// name.set("Grace");
/// assert_eq!(block_on(greetings.try_next())?.unwrap(), "Hello, Grace");
/// # Ok::<(), reprise::Error>(())
/// ```
#[must_use = "a presenter does nothing unless it is polled"]
pub struct Presenter<T> {
    recomposer: Recomposer<NoTree>,
    _composition: Composition<NoTree>,
    committed: Rc<Cell<Option<T>>>,
    /// A frame's error, which follows the value of the same frame.
    error: Option<Error>,
    alarm: Alarm,
    start: Instant,
}

impl<T: 'static> Presenter<T> {
    /// A presenter of `content`, which first runs when the stream is polled.
    #[track_caller]
    pub fn new(mut content: impl FnMut(&mut Composer<()>) -> T + 'static) -> Self {
        let (recomposer, committed) = (Recomposer::new(), Rc::new(Cell::new(None)));
        let outlet = committed.clone();
        let composition = recomposer.compose((), move |cx| {
            let (value, outlet) = (content(cx.headless()), outlet.clone());
            cx.side_effect(move || outlet.set(Some(value)));
        });
        Self {
            recomposer,
            _composition: composition,
            committed,
            error: None,
            alarm: Alarm::default(),
            start: Instant::now(),
        }
    }

    fn poll_item(&mut self, task: &mut Context<'_>) -> Poll<Result<T, Error>> {
        if self.error.is_none() {
            ready!(self.alarm.poll(&self.recomposer, task));
            let now = self.start.elapsed();
            self.error = self.recomposer.frame(&mut NoTree, now).err();
        }
        let value = self.committed.take().map(Ok);
        if let Some(item) = value.or_else(|| self.error.take().map(Err)) {
            return Poll::Ready(item);
        }
        // One frame for each poll, so that a busy task cannot starve the executor.
        task.waker().wake_by_ref();
        Poll::Pending
    }
}

impl<T: 'static> Stream for Presenter<T> {
    type Item = Result<T, Error>;

    fn poll_next(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.poll_item(task).map(Some)
    }
}

impl<T> fmt::Debug for Presenter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Presenter").finish_non_exhaustive()
    }
}

/// It is never edited, since a `Composer<()>` cannot emit nodes.
struct NoTree;

impl Applier for NoTree {
    type Node = ();

    fn insert(&mut self, (): &(), _: usize, (): &()) {}
    fn remove(&mut self, (): &(), _: usize, _: usize) {}
    fn move_range(&mut self, (): &(), _: usize, _: usize, _: usize) {}
}
