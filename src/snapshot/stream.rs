//! A block's results as a `Stream`.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;

use super::track::{Parked, Reader, Stale, Subscriber};
use super::view::Current;

const BLOCK: Reader = 0;

/// Turns a block that reads state into a stream of its results, as Compose's `snapshotFlow` does.
///
/// Nothing runs until the stream is polled. It yields the first result, and then each one that
/// differs from the last; changes between two polls collapse into one. The block runs in a
/// read-only snapshot of the global state. The stream is `Send` if the block and its results are,
/// and ends only after the block has panicked.
///
/// ```
/// use futures_lite::{StreamExt, future::block_on};
///
/// let query = reprise::State::new("ru");
/// let mut lengths = reprise::state_stream(|| query.get().len());
/// assert_eq!(block_on(lengths.next()), Some(2));
/// query.set("rust");
/// assert_eq!(block_on(lengths.next()), Some(4));
/// ```
pub fn state_stream<T: Clone + PartialEq, F: FnMut() -> T>(block: F) -> StateStream<T, F> {
    StateStream { block, last: None, subscriber: Some(Subscriber::new().park()) }
}

/// The stream that [`state_stream`] returns.
#[must_use = "a stream does nothing unless it is polled"]
pub struct StateStream<T, F> {
    block: F,
    last: Option<T>,
    /// `None` during a poll, and so for good after a panic.
    subscriber: Option<Parked>,
}

impl<T, F> Unpin for StateStream<T, F> {}

impl<T: Clone + PartialEq, F: FnMut() -> T> StateStream<T, F> {
    fn next_result(&mut self, subscriber: &Subscriber) -> Option<T> {
        let _snapshot = Current::Global.hold_still();
        let (mut changed, mut unsure) = (self.last.is_none(), false);
        subscriber.take_invalid_in(&Current::get(), |_, stale| match stale {
            Stale::Changed(_) => changed = true,
            Stale::Maybe => unsure = true,
        });
        if !(changed || unsure && subscriber.revalidate(BLOCK).is_some()) {
            return None;
        }
        let observation = subscriber.observe(BLOCK);
        let result = (self.block)();
        drop(observation);
        (self.last.as_ref() != Some(&result)).then(|| self.last.insert(result).clone())
    }
}

impl<T: Clone + PartialEq, F: FnMut() -> T> Stream for StateStream<T, F> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        let Some(subscriber) = self.subscriber.take().map(Parked::resume) else {
            return Poll::Ready(None);
        };
        // Set before the inbox is emptied, so that any later notice wakes this task.
        subscriber.set_waker(Some(context.waker().clone()));
        let result = self.next_result(&subscriber);
        self.subscriber = Some(subscriber.park());
        result.map_or(Poll::Pending, |result| Poll::Ready(Some(result)))
    }
}

impl<T: fmt::Debug, F> fmt::Debug for StateStream<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateStream").field("last", &self.last).finish_non_exhaustive()
    }
}
