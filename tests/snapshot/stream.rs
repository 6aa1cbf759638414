use std::pin::Pin;
use std::task::{Context, Poll};
use std::thread;

use futures_lite::{Stream, StreamExt, future::block_on};
use reprise::*;

use crate::support::{Tally, derive, panic_message};

fn poll<S: Stream + Unpin>(stream: &mut S, wakes: &Tally) -> Poll<Option<S::Item>> {
    Pin::new(stream).poll_next(&mut Context::from_waker(&wakes.waker()))
}

#[test]
fn it_yields_the_first_result_and_then_each_different_one() {
    let (state, unrelated) = (State::new(1), State::new(0));
    let (runs, wakes) = (Tally::default(), Tally::default());
    let mut tens = state_stream(|| (runs.bump(), state.get() / 10).1);
    assert_eq!(runs.take(), 0);
    assert_eq!(poll(&mut tens, &wakes), Poll::Ready(Some(0)));
    unrelated.set(1);
    assert_eq!((wakes.take(), poll(&mut tens, &wakes), runs.take()), (0, Poll::Pending, 1));
    state.set(2);
    assert_eq!((wakes.take(), poll(&mut tens, &wakes), runs.take()), (1, Poll::Pending, 1));
    [10, 20, 30].into_iter().for_each(|n| state.set(n));
    assert_eq!((wakes.take(), poll(&mut tens, &wakes), runs.take()), (1, Poll::Ready(Some(3)), 1));
}

#[test]
fn its_dependencies_are_recorded_anew_each_run() {
    let (flag, a, b, wakes) = (State::new(true), State::new(1), State::new(2), Tally::default());
    let mut chosen = state_stream(|| if flag.get() { a.get() } else { b.get() });
    assert_eq!(poll(&mut chosen, &wakes), Poll::Ready(Some(1)));
    flag.set(false);
    assert_eq!((poll(&mut chosen, &wakes), wakes.take()), (Poll::Ready(Some(2)), 1));
    a.set(3);
    assert_eq!(wakes.take(), 0);
}

#[test]
fn a_write_in_the_block_panics_and_ends_the_stream() {
    let state = State::new(0);
    let mut stream = state_stream(|| state.set(1));
    assert!(panic_message(|| block_on(stream.next())).contains("read-only"));
    assert_eq!(block_on(stream.next()), None);
}

#[test]
fn streams_on_two_threads_settle_on_the_last_value_of_a_shared_derived() {
    let counter = State::new(0);
    let (inner, _) = derive(&counter, |n| n);
    let outer = Derived::new(move || inner.get() * 2);
    thread::scope(|scope| {
        let readers = [(); 2].map(|()| {
            let mut stream = state_stream(|| outer.get());
            assert_eq!(block_on(stream.next()), Some(0));
            scope.spawn(move || block_on(stream.find(|n| *n == 4000)))
        });
        (1..=2000).for_each(|n| counter.set(n));
        assert_eq!(readers.map(|reader| reader.join().unwrap()), [Some(4000); 2]);
    });
}
