//! A presenter on a thread of its own.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker, ready};
use std::thread::{self, JoinHandle};
use std::{fmt, io, panic};

use crossbeam_channel::{Receiver, Sender, bounded, select_biased, unbounded};
use futures_channel::oneshot;
use futures_core::Stream;

use super::Presenter;
use crate::composer::{Composer, Error};

/// The consumer's demand for one item. At most one is open at a time.
type Request<T> = oneshot::Sender<Result<T, Error>>;

/// A [`Presenter`] that runs on its own thread, as a stream that is `Send`, for multi-threaded
/// executors.
///
/// The thread works on an item only once it has been asked for, so back-pressure is the same.
/// Dropping the stream tells the thread to run the cleanups and end; [`join`](Self::join) also
/// waits for that. Its tasks are outside your executor, and reach it through a handle that they
/// capture.
///
/// ```
/// use futures_lite::{StreamExt, future::block_on};
/// use reprise::ThreadPresenter;
///
/// let mut answers = ThreadPresenter::spawn(|cx| {
///     cx.produce_state(|| None, (), async |answer, ()| answer.set(Some(42))).get()
/// })?;
/// assert_eq!(block_on(answers.try_next())?, Some(None));
/// assert_eq!(block_on(answers.try_next())?, Some(Some(42)));
/// answers.join();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a presenter does nothing unless it is polled"]
pub struct ThreadPresenter<T> {
    requests: Sender<Request<T>>,
    reply: Option<oneshot::Receiver<Result<T, Error>>>,
    thread: JoinHandle<()>,
}

impl<T: Send + 'static> ThreadPresenter<T> {
    /// Starts the thread. `content` first runs when the stream is polled.
    ///
    /// # Errors
    /// If the system cannot start a thread.
    pub fn spawn(content: impl FnMut(&mut Composer<()>) -> T + Send + 'static) -> io::Result<Self> {
        // Unlike a bounded channel, it drops a waiting request along with the receiver.
        let (requests, incoming) = unbounded();
        let thread = thread::Builder::new()
            .name("reprise-presenter".into())
            .spawn(move || serve(Presenter::new(content), &incoming))?;
        Ok(Self { requests, reply: None, thread })
    }

    /// Stops the presenter, and blocks until its cleanups have run.
    ///
    /// # Panics
    /// If its thread has.
    pub fn join(self) {
        drop(self.requests);
        if let Err(payload) = self.thread.join() {
            panic::resume_unwind(payload);
        }
    }
}

fn serve<T: 'static>(mut presenter: Presenter<T>, requests: &Receiver<Request<T>>) {
    let (wake, woken) = bounded(1);
    let waker = Waker::from(Arc::new(Signal(wake)));
    for request in requests {
        let item = loop {
            if let Poll::Ready(item) = presenter.poll_item(&mut Context::from_waker(&waker)) {
                break item;
            }
            select_biased! {
                // With a request open, this can only be the consumer leaving.
                recv(requests) -> _ => return,
                recv(woken) -> _ => {}
            }
        };
        _ = request.send(item);
    }
}

struct Signal(Sender<()>);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        // If the channel is full, a wake-up is already on its way.
        _ = self.0.try_send(());
    }
}

impl<T> Stream for ThreadPresenter<T> {
    type Item = Result<T, Error>;

    fn poll_next(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        let reply = this.reply.get_or_insert_with(|| {
            let (request, reply) = oneshot::channel();
            // If the thread has died the request is dropped, which ends the stream.
            _ = this.requests.send(request);
            reply
        });
        let item = ready!(Pin::new(reply).poll(task));
        this.reply = None;
        Poll::Ready(item.ok())
    }
}

impl<T> fmt::Debug for ThreadPresenter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPresenter").finish_non_exhaustive()
    }
}
