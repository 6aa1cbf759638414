use std::time::Duration;

use futures_lite::FutureExt;
use reprise::NextFrame;
use reprise::prelude::*;
use reprise::testing::{Host, text};

use crate::support::{Log, Wakes, ms, show, slice, with};
use crate::task_scopes::host_with_scope;

#[test]
fn sleeps_end_on_time_and_in_order() {
    let ((mut host, tasks), log) = (host_with_scope(), Log::default());
    let clock = host.recomposer().clock();
    host.advance(ms(5));
    for (name, delay) in [("c", 30), ("a", 10), ("b", 10)] {
        tasks.spawn(with!(clock, log => async move {
            clock.sleep(ms(delay)).await;
            log.push(format!("{name} at {:?}", clock.now()));
        }));
    }
    host.frame();
    assert_eq!(host.recomposer().next_frame(), NextFrame::At(ms(15)));
    host.advance(ms(9));
    log.assert(&[]);
    host.settle();
    log.assert(&["a at 15ms", "b at 15ms", "c at 35ms"]);
}

#[test]
fn a_dropped_sleep_needs_no_frame() {
    let (mut host, tasks) = host_with_scope();
    let clock = host.recomposer().clock();
    tasks.spawn(clock.sleep(ms(10)).or(clock.sleep(Duration::MAX)));
    host.settle();
    assert_eq!(host.now(), ms(10));
}

#[test]
fn a_loop_of_sleeps_that_are_already_over_lets_frames_end() {
    let ((mut host, tasks), log) = (host_with_scope(), Log::default());
    let clock = host.recomposer().clock();
    tasks.spawn(with!(log => async move {
        loop {
            clock.sleep_until(Duration::ZERO).await;
            log.push("woke");
        }
    }));
    (0..3).for_each(|_| _ = host.frame());
    log.assert(&["woke", "woke"]);
}

#[test]
fn time_does_not_go_back() {
    let (mut host, _) = host_with_scope();
    host.advance(ms(50));
    slice(&mut host, ms(20));
    assert_eq!(host.recomposer().clock().now(), ms(50));
}

/// Shows the time of the frame, and then `other`.
pub(crate) fn animation(other: &State<u32>) -> Host {
    let other = other.clone();
    let mut host = Host::new(move |cx| {
        let clock = cx.clock();
        let time = cx.produce_state(
            || 0,
            (),
            async move |time, ()| loop {
                time.set(clock.next_frame().await.as_millis() as u32);
            },
        );
        show(cx, time);
        show(cx, other.clone());
    });
    host.frame();
    host
}

#[test]
fn what_a_frame_waiter_writes_shows_in_that_frame() {
    let mut host = animation(&State::new(0));
    assert_eq!(host.recomposer().next_frame(), NextFrame::Display);
    host.advance(ms(32));
    assert_eq!(host.text(), "32, 0");
    host.assert_runs(&["show", "show"]);
}

#[test]
fn a_paused_clock_holds_frame_waiters_while_state_recomposes() {
    let other = State::new(0);
    let mut host = animation(&other);
    let (clock, wakes) = (host.recomposer().clock(), Wakes::of(&host));
    clock.pause();
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
    other.set(1);
    host.advance(ms(100));
    assert_eq!(host.text(), "0, 1");
    wakes.take();
    clock.resume();
    assert!(wakes.take());
    host.frame();
    assert_eq!(host.text(), "100, 1");
}

#[test]
fn a_paused_clock_lets_sleeps_end() {
    let (mut host, tasks) = host_with_scope();
    let clock = host.recomposer().clock();
    clock.pause();
    let sleeper = tasks.spawn(clock.sleep(ms(10)));
    host.settle();
    assert!(sleeper.is_finished());
}

#[test]
fn a_frame_end_callback_asks_for_a_frame_and_is_cancelled_alone() {
    let ((mut host, _), log) = (host_with_scope(), Log::default());
    let (clock, wakes) = (host.recomposer().clock(), Wakes::of(&host));
    let callbacks =
        ["a", "b", "c"].map(|name| clock.at_frame_end(with!(log => move || log.push(name))));
    assert!(wakes.take());
    callbacks[1].cancel();
    host.settle();
    log.assert(&["a", "c"]);
    clock.at_frame_end(|| unreachable!()).cancel();
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
}

#[test]
fn a_frame_end_callback_follows_the_effects_and_its_own_waits_a_frame() {
    let log = Log::default();
    let mut host = Host::new(with!(log => move |cx| {
        let clock = cx.clock();
        clock.at_frame_end(with!(clock, log => move || {
            log.push("end");
            clock.at_frame_end(move || log.push("next end"));
        }));
        cx.side_effect(with!(log => move || log.push("side effect")));
    }));
    log.assert(&["side effect", "end"]);
    host.settle();
    log.assert(&["next end"]);
}

#[test]
fn callbacks_that_hold_the_clock_go_with_the_recomposer() {
    let ((host, _), log) = (host_with_scope(), Log::default());
    let clock = host.recomposer().clock();
    let register = |name| {
        let held = (clock.clone(), log.on_drop(name));
        clock.at_frame_end(move || drop(held));
    };
    register("before");
    drop(host);
    register("after");
    log.assert(&["before", "after"]);
}

#[test]
fn tasks_and_the_clock_go_on_while_a_frame_is_paused() {
    let (log, value) = (Log::default(), State::new(0));
    let mut host = Host::new(with!(log, value => move |cx| {
        let clock = cx.clock();
        cx.launch((), with!(log, value => async move |()| {
            clock.sleep(ms(10)).await;
            value.set(2);
            log.push("woke");
        }));
        (0..5).for_each(|_| show(cx, value.clone()));
        text(cx, "end");
    }));
    host.frame();
    value.set(1);
    host.recomposer().clock().at_frame_end(with!(log => move || log.push("end")));
    slice(&mut host, ms(1));
    slice(&mut host, ms(10));
    assert!(host.recomposer().is_paused());
    log.assert(&["woke"]);
    while host.recomposer().is_paused() {
        slice(&mut host, ms(10));
    }
    log.assert(&["end"]);
    assert_eq!(host.text(), "1, 1, 1, 1, 1, end");
    host.settle();
    assert_eq!(host.text(), "2, 2, 2, 2, 2, end");
}

#[test]
fn a_clock_that_is_first_used_late_knows_the_time() {
    let (mut tree, mut recomposer) = (Tree::new(()), Recomposer::new());
    for now in [ms(50), ms(20)] {
        recomposer.frame(&mut tree, now).unwrap();
    }
    assert_eq!(recomposer.clock().now(), ms(50));
}
