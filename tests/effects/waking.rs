//! Real time is only ever bounded from below here, or by `PATIENCE`.

use std::pin::pin;
use std::sync::Arc;
use std::task::Context;
use std::thread;
use std::time::{Duration, Instant};

use futures_channel::oneshot;
use futures_lite::future::block_on;
use reprise::NextFrame;
use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree, text};

use crate::clock::animation;
use crate::support::{PATIENCE, Wakes, ms, show, slice, with};
use crate::task_scopes::host_with_scope;

type Wait = fn(&Recomposer<RecordingTree>);

const WAITS: [Wait; 3] = [
    Recomposer::wait,
    |recomposer| assert!(recomposer.wait_timeout(PATIENCE)),
    |recomposer| block_on(recomposer.changed()),
];

/// Runs a host's main loop until `is_done`, and returns the number of frames and their time.
fn main_loop(host: &mut Host, wait: Wait, is_done: impl Fn(&Host) -> bool) -> (u32, Duration) {
    let start = Instant::now();
    let mut frames = 0;
    loop {
        let (recomposer, tree) = host.parts();
        recomposer.frame(tree, start.elapsed()).unwrap();
        frames += 1;
        if is_done(host) {
            return (frames, start.elapsed());
        }
        wait(host.recomposer());
    }
}

#[test]
fn a_sleep_takes_one_wait() {
    for wait in WAITS {
        let (mut host, tasks) = host_with_scope();
        let clock = host.recomposer().clock();
        tasks.spawn(clock.sleep(Duration::MAX));
        let sleeper = tasks.spawn(clock.sleep(ms(30)));
        let (frames, time) = main_loop(&mut host, wait, |_| sleeper.is_finished());
        assert_eq!(frames, 2);
        assert!(time >= ms(30));
    }
}

#[test]
fn frames_that_cause_each_other_are_paced() {
    let self_writing = |count: State<u32>| Host::new(move |_| count.set(count.get() + 1));
    let effect_writing = |count: State<u32>| {
        Host::new(move |cx| {
            let (count, next) = (count.clone(), count.get() + 1);
            cx.side_effect(move || count.set(next));
        })
    };
    for wait in WAITS {
        let hosts =
            [animation(&State::new(0)), self_writing(State::new(0)), effect_writing(State::new(0))];
        for mut host in hosts {
            let is_done = |host: &Host| host.recomposer().clock().now() >= ms(80);
            let (frames, _) = main_loop(&mut host, wait, is_done);
            assert!(frames <= 24, "{frames} frames");
        }
    }
}

#[test]
fn a_write_or_a_wake_up_from_another_thread_ends_a_wait() {
    for wait in WAITS {
        let (value, (sender, receiver)) = (State::new(0), oneshot::channel());
        let mut receiver = Some(receiver);
        let mut host = Host::new(with!(value => move |cx| {
            let receiver = receiver.take();
            let received = cx.produce_state(|| 0, (), async |received, ()| {
                receiver.unwrap().await.map(|value| received.set(value))
            });
            show(cx, value.clone());
            show(cx, received);
        }));
        let later = |action: Box<dyn FnOnce() + Send>| {
            thread::spawn(|| {
                thread::sleep(ms(10));
                action();
            })
        };
        later(Box::new(move || value.set(1)));
        main_loop(&mut host, wait, |host| host.text() == "1, 0");
        later(Box::new(move || sender.send(2).unwrap()));
        main_loop(&mut host, wait, |host| host.text() == "1, 2");
    }
}

#[test]
fn an_idle_wait_times_out() {
    let (host, start) = (Host::new(|cx| text(cx, "idle")), Instant::now());
    assert!(!host.recomposer().wait_timeout(Duration::ZERO));
    assert!(!host.recomposer().wait_timeout(ms(20)));
    assert!(start.elapsed() >= ms(20));
}

#[test]
fn waits_share_wake_ups_with_the_hosts_waker_and_leave_none_behind() {
    let value = State::new(0);
    let mut host = Host::new(with!(value => move |cx| show(cx, value.clone())));
    let (own, (waiter, waker)) = (Wakes::of(&host), Wakes::with_waker());
    {
        let mut changed = pin!(host.recomposer().changed());
        assert!(changed.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
        assert!(!host.recomposer().wait_timeout(ms(1)));
        value.set(1);
        assert!(own.take() && waiter.take());
    }
    drop(waker);
    assert_eq!(Arc::strong_count(&waiter), 1);
    host.frame();
    value.set(2);
    assert!(own.take());
}

#[test]
fn a_new_waker_replaces_the_old_and_hears_of_work_that_waits() {
    let value = State::new(0);
    let host = Host::new(with!(value => move |cx| show(cx, value.clone())));
    let old = Wakes::of(&host);
    value.set(1);
    assert!(Wakes::of(&host).take());
    assert_eq!(Arc::strong_count(&old), 1);
}

#[test]
fn a_host_hears_of_each_new_time_and_is_then_left_alone() {
    let (mut host, tasks) = host_with_scope();
    let (clock, wakes) = (host.recomposer().clock(), Wakes::of(&host));
    tasks.spawn(clock.sleep(ms(10)));
    tasks.spawn(clock.sleep(ms(20)));
    for (now, next) in [(0, 10), (10, 20)] {
        slice(&mut host, ms(now));
        assert!(wakes.take());
        assert_eq!(host.recomposer().next_frame(), NextFrame::At(ms(next)));
        slice(&mut host, ms(now));
        assert!(!wakes.take());
    }
}

#[test]
fn a_host_that_runs_frames_only_when_woken_misses_nothing() {
    let mut host = Host::unstarted(|cx| {
        let (step, clock) = (cx.state(|| 0), cx.clock());
        let next = step.get() + 1;
        (0..3).for_each(|_| show(cx, step.clone()));
        let advance = move || step.set(next.min(20));
        match next % 5 {
            0 => advance(),
            1 => cx.side_effect(advance),
            2 => cx.launch(next, async move |_| advance()),
            3 => _ = clock.at_frame_end(advance),
            _ => cx.launch(next, async move |_| {
                clock.next_frame().await;
                advance();
            }),
        }
    });
    let wakes = Wakes::of(&host);
    while wakes.take() {
        slice(&mut host, Duration::ZERO);
    }
    assert_eq!(host.text(), "20, 20, 20");
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
}
