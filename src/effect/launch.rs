//! Tasks that last as long as their call.

use std::future::poll_fn;
use std::panic::Location;
use std::pin::pin;
use std::task::{Poll, ready};

use futures_core::Stream;

use super::cleanup::Effect;
use super::executor::Work;
use super::never::Never;
use super::services::Services;
use crate::composer::{Composer, Error, Given, Input, Kept};
use crate::sealed::Sealed;
use crate::snapshot::State;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The most items that `collect` takes in one frame, so that an endless stream lets it end.
const ITEMS_PER_FRAME: usize = 1024;

/// What a task returns: `()`, or a `Result` whose error goes to the
/// [boundary](Composer::boundary) around it, or else out of the frame. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a task cannot return `{Self}`",
    note = "return `()` or `Result<(), E>`, and write a result to a state"
)]
pub trait TaskOutput {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    fn into_result(self) -> Result<(), Failure>;
}

impl TaskOutput for () {
    const SEALED: Sealed = Sealed;

    fn into_result(self) -> Result<(), Failure> {
        Ok(())
    }
}

impl TaskOutput for Never {
    const SEALED: Sealed = Sealed;

    fn into_result(self) -> Result<(), Failure> {
        self
    }
}

impl<T: TaskOutput, E: Into<Failure>> TaskOutput for Result<T, E> {
    const SEALED: Sealed = Sealed;

    fn into_result(self) -> Result<(), Failure> {
        self.map_err(E::into)?.into_result()
    }
}

pub(super) fn work(future: impl Future<Output: TaskOutput> + 'static) -> Work {
    Box::pin(async { future.await.into_result().map_err(Error::failed) })
}

impl<A> Composer<A> {
    /// Runs `task` from the frame after the commit that adds this call. The commit that removes the
    /// call drops the future. When `keys` change, the task is dropped and started anew.
    ///
    /// Frames poll it on the recomposer's thread, so it need not be `Send`, and must not block. Any
    /// thread may wake it. An error or a panic goes to the [boundary](Self::boundary) around the
    /// call, or else out of the frame.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # use std::time::Duration;
    /// fn save_when_typing_stops(cx: &mut Composer<()>, draft: &str) {
    ///     let clock = cx.clock();
    ///     cx.launch(draft, async move |draft| {
    ///         clock.sleep(Duration::from_secs(1)).await;
    ///         println!("saved {draft}");
    ///     });
    /// }
    /// ```
    #[track_caller]
    pub fn launch<K: Input, R: TaskOutput>(
        &mut self,
        keys: K,
        task: impl AsyncFnOnce(Given<K>) -> R + 'static,
    ) {
        self.core.lifecycle(Location::caller(), keys, |keys, core| {
            let (keys, reporter) = (keys.keep().give(), core.reporter());
            let executor = Services::of(core).executor.clone();
            let work = work(async move { task(keys).await });
            Effect::new(move || {
                let (task, turn) = executor.add(work, reporter, None);
                turn.schedule();
                move || task.cancel()
            })
        });
    }

    /// A remembered state, and a [launched](Self::launch) task that writes it. When `keys` change,
    /// the state keeps its value and the task starts anew.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # async fn fetch_name(user: u32) -> std::io::Result<String> { Ok(user.to_string()) }
    /// fn name_of(cx: &mut Composer<()>, user: u32) -> Option<String> {
    ///     let name = cx.produce_state(|| None, user, async |name, user| {
    ///         name.set(Some(fetch_name(user).await?));
    ///         std::io::Result::Ok(())
    ///     });
    ///     name.get()
    /// }
    /// ```
    #[track_caller]
    pub fn produce_state<T, K, R>(
        &mut self,
        initial: impl FnOnce() -> T,
        keys: K,
        task: impl AsyncFnOnce(State<T>, Given<K>) -> R + 'static,
    ) -> State<T>
    where
        T: PartialEq + Send + Sync + 'static,
        K: Input,
        R: TaskOutput,
    {
        let state = self.state(initial);
        let written = state.clone();
        self.launch(keys, async move |keys| task(written, keys).await);
        state
    }

    /// A remembered state that holds the newest item of the stream that `open` returns. When `keys`
    /// change, the stream is dropped and another is opened for the same state.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # fn prices(symbol: String) -> impl futures_core::Stream<Item = u32> { futures_lite::stream::once(1) }
    /// fn price(cx: &mut Composer<()>, symbol: &str) -> u32 {
    ///     cx.collect(|| 0, symbol, prices).get()
    /// }
    /// ```
    #[track_caller]
    pub fn collect<K, S>(
        &mut self,
        initial: impl FnOnce() -> S::Item,
        keys: K,
        open: impl FnOnce(Given<K>) -> S + 'static,
    ) -> State<S::Item>
    where
        K: Input,
        S: Stream<Item: PartialEq + Send + Sync + 'static>,
    {
        self.produce_state(initial, keys, async |state, keys| {
            let mut stream = pin!(open(keys));
            poll_fn(|task| {
                for _ in 0..ITEMS_PER_FRAME {
                    match ready!(stream.as_mut().poll_next(task)) {
                        Some(item) => state.set(item),
                        None => return Poll::Ready(()),
                    }
                }
                task.waker().wake_by_ref();
                Poll::Pending
            })
            .await;
        })
    }
}
