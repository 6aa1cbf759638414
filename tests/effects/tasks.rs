use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use futures_channel::{mpsc, oneshot};
use futures_lite::{StreamExt, future::yield_now, stream};
use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree, text};
use reprise::{Latest, NextFrame, state_stream};

use crate::support::{Cx, Log, Outlet, hold, ms, with};

#[test]
fn a_task_starts_after_the_side_effects_below_it() {
    let log = Log::default();
    let mut host = Host::new(with!(log => move |cx| {
        cx.launch((), with!(log => async move |()| log.push("task")));
        cx.side_effect(with!(log => move || log.push("side effect")));
    }));
    assert_eq!(host.recomposer().next_frame(), NextFrame::Now);
    host.frame();
    log.assert(&["side effect", "task"]);
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
}

#[test]
fn the_commit_that_changes_a_key_or_removes_the_call_drops_the_future() {
    let (log, key) = (Log::default(), State::new(Some("a")));
    let mut host = Host::new(with!(log, key => move |cx| {
        if let Some(key) = key.get() {
            cx.launch(key, with!(log => async move |key: String| {
                log.push(format!("start {key}"));
                hold(log.on_drop(format!("drop {key}"))).await;
            }));
        }
    }));
    host.frame();
    log.assert(&["start a"]);
    key.set(Some("b"));
    host.frame();
    log.assert(&["drop a"]);
    key.set(None);
    host.frame();
    log.assert(&["start b", "drop b"]);
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
}

#[test]
fn a_task_that_always_wakes_itself_is_polled_once_a_frame() {
    let polls = State::new(0);
    let mut host = Host::new(move |cx| {
        text(cx, polls.get());
        cx.launch(
            (),
            with!(polls => async move |()| loop {
                polls.update(|polls| *polls += 1);
                yield_now().await;
            }),
        );
    });
    for expected in ["1", "2", "3"] {
        host.frame();
        assert_eq!(host.text(), expected);
    }
}

#[test]
fn a_task_woken_by_another_runs_in_the_same_frame() {
    let (sender, receiver) = oneshot::channel();
    let (mut sender, mut receiver) = (Some(sender), Some(receiver));
    let mut host = Host::new(move |cx| {
        let (sender, receiver, clock) = (sender.take(), receiver.take(), cx.clock());
        let received = cx.produce_state(
            || 0,
            (),
            async |received, ()| receiver.unwrap().await.map(|value| received.set(value)),
        );
        cx.launch((), async move |()| {
            clock.next_frame().await;
            sender.unwrap().send(7).unwrap();
        });
        text(cx, received.get());
    });
    host.frame();
    host.frame();
    assert_eq!(host.text(), "7");
}

#[test]
fn many_wake_ups_cause_one_poll_and_none_once_the_task_has_gone() {
    let (waker, polls) = (Outlet::new(), Rc::new(Cell::new(0)));
    let mut host = Host::new(with!(waker, polls => move |cx| {
        cx.launch((), with!(waker, polls => move |()| poll_fn(move |task| {
            polls.set(polls.get() + 1);
            waker.put(task.waker().clone());
            Poll::<()>::Pending
        })));
    }));
    host.frame();
    (0..5).for_each(|_| waker.get().wake());
    host.settle();
    assert_eq!(polls.get(), 2);
    host.dispose();
    waker.get().wake();
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
}

#[test]
fn a_running_task_sees_the_latest_committed_value() {
    let (log, word) = (Log::default(), State::new("old"));
    let mut host = Host::new(with!(log, word => move |cx| {
        let (clock, latest) = (cx.clock(), cx.latest(word.get()));
        assert_eq!(latest.get(), word.get());
        cx.launch((), with!(log => async move |()| {
            log.push("start");
            loop {
                clock.sleep(ms(10)).await;
                log.push(latest.get());
            }
        }));
        if word.get() == "bad" {
            cx.fail("refused");
        }
    }));
    host.advance(ms(10));
    word.set("new");
    host.advance(ms(10));
    log.assert(&["start", "old", "new"]);
    word.set("bad");
    host.try_frame().unwrap_err();
    host.advance(ms(10));
    log.assert(&["new"]);
}

#[test]
fn only_the_readers_of_a_latest_value_run_again() {
    #[composable]
    fn reader(cx: &mut Cx, value: Latest<u32>) {
        text(cx, value.get());
    }
    #[composable]
    fn holder(cx: &mut Cx, value: Latest<u32>, clock: reprise::Clock) {
        cx.effect(&clock, drop);
        reader(cx, value);
    }
    let source = State::new(0);
    let mut host = Host::new(with!(source => move |cx| {
        let (value, clock) = (cx.latest(source.get()), cx.clock());
        holder(cx, value, clock);
    }));
    source.set(1);
    host.frame();
    assert_eq!(host.text(), "1");
    host.settle();
    host.assert_runs(&["reader"]);
}

#[test]
fn a_swapped_stream_keeps_its_state_and_drops_the_old_one() {
    let (channel, senders, states) = (State::new(0), Outlet::new(), Outlet::new());
    let mut host = Host::new(with!(channel, senders, states => move |cx| {
        let newest = cx.collect(|| 0, channel.get(), with!(senders => move |_| {
            let (sender, receiver) = mpsc::unbounded();
            senders.put(sender);
            receiver
        }));
        text(cx, newest.get());
        states.put(newest);
    }));
    host.frame();
    let (first, state) = (senders.get(), states.get());
    (1..=3).for_each(|item| first.unbounded_send(item).unwrap());
    host.frame();
    assert_eq!(host.text(), "3");
    channel.set(1);
    host.settle();
    assert!(first.is_closed());
    assert_eq!((host.text(), states.get()), ("3".into(), state));
    senders.get().unbounded_send(9).unwrap();
    host.frame();
    assert_eq!(host.text(), "9");
}

#[test]
fn an_endless_stream_lets_frames_end_and_loses_nothing() {
    let mut host = Host::new(|cx| {
        let newest = cx.collect(|| 0, (), |()| stream::iter(1_u64..));
        text(cx, newest.get());
    });
    host.frame();
    let first: u64 = host.text().parse().unwrap();
    host.frame();
    assert!(first > 1);
    assert_eq!(host.text(), (2 * first).to_string());
}

#[test]
fn a_task_follows_state_through_a_stream_without_recomposing() {
    let (log, source) = (Log::default(), State::new(1));
    let mut host = Host::new(with!(log, source => move |cx| {
        log.push("composed");
        cx.launch(source.clone(), with!(log => async move |source: State<i32>| {
            state_stream(|| source.get()).for_each(|value| log.push(value)).await;
        }));
    }));
    host.settle();
    source.set(2);
    host.settle();
    log.assert(&["composed", "1", "2"]);
}

/// Shows `label`, and logs what a task finds in its tree.
fn inspected(cx: &mut Cx, log: &Log, label: &str) {
    let (tree, log) = (cx.tree_access(), log.clone());
    text(cx, label);
    cx.launch((), async move |()| log.push(tree.with(|tree| tree.text()).await));
}

#[test]
fn a_task_uses_the_tree_in_the_next_frame() {
    let log = Log::default();
    let mut host = Host::new(with!(log => move |cx| inspected(cx, &log, "lent")));
    assert!(!host.frame());
    assert_eq!(host.recomposer().next_frame(), NextFrame::Display);
    assert!(host.frame(), "the host has to draw what the task may have changed");
    log.assert(&["lent"]);
}

#[test]
fn a_task_of_a_child_with_its_own_tree_gets_that_tree() {
    let (log, context) = (Log::default(), Outlet::new());
    let mut host = Host::new(with!(context => move |cx| context.put(cx.context())));
    let tree = RecordingTree::new();
    let (root, content) =
        (tree.root(), with!(log => move |cx: &mut Cx| inspected(cx, &log, "owned")));
    let _child = context.get().compose_owned(tree, root, content);
    host.settle();
    log.assert(&["owned"]);
}

#[test]
fn a_cancelled_task_does_not_touch_the_tree() {
    let log = Log::default();
    let mut host = Host::new(with!(log => move |cx| inspected(cx, &log, "lent")));
    host.frame();
    host.dispose();
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
    assert!(!host.frame());
    log.assert(&[]);
}
