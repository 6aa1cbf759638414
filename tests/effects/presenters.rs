use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Instant;

use futures_core::Stream;
use futures_lite::StreamExt;
use futures_lite::future::{block_on, poll_once, yield_now};
use reprise::prelude::*;
use reprise::{Error, Presenter, ThreadPresenter};

use crate::support::{Log, PATIENCE, Wakes, hold, ms, with};

type Items = Box<dyn Stream<Item = Result<u32, Error>> + Unpin>;

/// Checks the content as a presenter on this thread, and then on its own.
fn on_both<C>(content: impl Fn(State<u32>) -> C, check: impl Fn(&mut Items, State<u32>))
where
    C: FnMut(&mut Composer<()>) -> u32 + Send + 'static,
{
    let [here, there] = [(); 2].map(|()| State::new(0));
    let mut items: Items = Box::new(Presenter::new(content(here.clone())));
    check(&mut items, here);
    items = Box::new(ThreadPresenter::spawn(content(there.clone())).unwrap());
    check(&mut items, there);
}

fn next(items: &mut Items) -> Result<u32, Error> {
    block_on(items.next()).expect("a presenter never ends")
}

#[test]
fn nothing_runs_until_an_item_is_asked_for_and_it_is_the_newest() {
    let runs = State::new(0);
    let content = |input: State<u32>| {
        with!(runs => move |_: &mut Composer<()>| {
            runs.update(|runs| *runs += 1);
            input.get()
        })
    };
    on_both(content, |items, input| {
        for last in [100, 200] {
            runs.set(0);
            (last - 99..=last).for_each(|value| input.set(value));
            thread::sleep(ms(10));
            assert_eq!(runs.get(), 0);
            assert_eq!((next(items).unwrap(), runs.get()), (last, 1));
        }
    });
}

#[test]
fn sleeps_pass_in_real_time() {
    let content = |_| {
        |cx: &mut Composer<()>| {
            let clock = cx.clock();
            let ticks = cx.produce_state(
                || 0,
                (),
                async move |ticks, ()| loop {
                    clock.sleep(ms(10)).await;
                    ticks.update(|ticks| *ticks += 1);
                },
            );
            ticks.get()
        }
    };
    on_both(content, |items, _| {
        let start = Instant::now();
        assert_eq!([(); 4].map(|()| next(items).unwrap()), [0, 1, 2, 3]);
        assert!(start.elapsed() >= ms(30));
    });
}

#[test]
fn a_failed_run_yields_its_error_and_no_value_and_the_stream_goes_on() {
    let content = |input: State<u32>| {
        move |cx: &mut Composer<()>| {
            if input.get() == 0 {
                cx.fail("zero");
            }
            input.get()
        }
    };
    on_both(content, |items, input| {
        assert_eq!(next(items).unwrap_err().message(), "zero");
        input.set(1);
        assert_eq!(next(items).unwrap(), 1);
    });
}

#[test]
fn a_frame_with_a_value_and_an_error_yields_both() {
    let content = |_| {
        |cx: &mut Composer<()>| {
            cx.effect((), |()| panic!("broken"));
            7
        }
    };
    on_both(content, |items, _| {
        assert_eq!(next(items).unwrap(), 7);
        assert_eq!(next(items).unwrap_err().message(), "broken");
    });
}

#[test]
fn giving_up_on_an_item_loses_nothing_even_beside_a_busy_task() {
    let content = |input: State<u32>| {
        move |cx: &mut Composer<()>| {
            cx.launch((), async |()| {
                loop {
                    yield_now().await;
                }
            });
            input.get()
        }
    };
    on_both(content, |items, input| {
        assert_eq!(next(items).unwrap(), 0);
        assert!(block_on(poll_once(items.next())).is_none());
        input.set(1);
        assert_eq!(next(items).unwrap(), 1);
    });
}

#[test]
fn an_idle_presenter_is_woken_only_by_a_change() {
    let input = State::new(0);
    let mut presenter = Presenter::new(with!(input => move |_| input.get()));
    let (wakes, waker) = Wakes::with_waker();
    let mut poll =
        || presenter.poll_next(&mut Context::from_waker(&waker)).map(|item| item.unwrap().unwrap());
    assert_eq!([poll(), poll()], [Poll::Ready(0), Poll::Pending]);
    assert!(!wakes.take());
    input.set(1);
    assert!(wakes.take());
    assert_eq!(poll(), Poll::Ready(1));
}

#[test]
fn dropping_a_presenter_cancels_its_tasks() {
    let log = Log::default();
    let mut presenter = Presenter::new(with!(log => move |cx| {
        cx.launch((), with!(log => async move |()| hold(log.on_drop("cancelled")).await));
    }));
    block_on(presenter.try_next()).unwrap();
    assert!(block_on(poll_once(presenter.next())).is_none());
    drop(presenter);
    log.assert(&["cancelled"]);
}

#[test]
fn a_presenters_thread_cleans_up_when_joined_or_dropped_in_mid_request() {
    for is_joined in [true, false] {
        let (sender, cleanups) = mpsc::channel();
        let mut presenter = ThreadPresenter::spawn(move |cx| {
            cx.effect((), with!(sender => move |()| move || sender.send(()).unwrap()));
        })
        .unwrap();
        block_on(presenter.try_next()).unwrap();
        assert!(block_on(poll_once(presenter.next())).is_none());
        if is_joined {
            presenter.join();
            cleanups.try_recv().unwrap();
        } else {
            drop(presenter);
            cleanups.recv_timeout(PATIENCE).unwrap();
        }
    }
}

#[test]
fn a_request_that_waits_while_the_presenters_thread_dies_ends_the_stream() {
    struct Faulty;
    impl Wake for Faulty {
        fn wake(self: Arc<Self>) {
            panic!("the consumer's waker");
        }
    }

    let ((enter_cleanup, in_cleanup), (open, gate)) = (mpsc::channel(), mpsc::channel());
    let gate = Arc::new(Mutex::new(gate));
    let mut presenter = ThreadPresenter::spawn(move |cx| {
        let pass_gate = with!(gate => move || gate.lock().unwrap().recv().unwrap());
        pass_gate();
        cx.effect(
            (),
            with!(enter_cleanup => move |()| move || {
                enter_cleanup.send(()).unwrap();
                pass_gate();
            }),
        );
    })
    .unwrap();
    let faulty = Waker::from(Arc::new(Faulty));
    assert!(presenter.poll_next(&mut Context::from_waker(&faulty)).is_pending());
    open.send(()).unwrap();
    in_cleanup.recv_timeout(PATIENCE).unwrap();

    let (wakes, waker) = Wakes::with_waker();
    let mut poll = || presenter.poll_next(&mut Context::from_waker(&waker)).map(|it| it.is_some());
    assert_eq!([poll(), poll()], [Poll::Ready(true), Poll::Pending]);
    open.send(()).unwrap();
    let start = Instant::now();
    while !wakes.take() && start.elapsed() < PATIENCE {
        thread::yield_now();
    }
    assert_eq!(poll(), Poll::Ready(false));
}
