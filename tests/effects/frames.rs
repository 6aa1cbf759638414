use std::sync::Arc;

use reprise::NextFrame;
use reprise::prelude::*;
use reprise::testing::{Host, text};

use crate::support::{Log, Wakes, hold, show, with};

#[test]
fn a_frame_polls_tasks_then_composes_everything_then_runs_effects() {
    let (log, value) = (Log::default(), State::new(0));
    let content = |name: &'static str| {
        with!(log, value => move |cx: &mut Composer<_>| {
            log.push(format!("compose {name}{}", value.get()));
            cx.side_effect(with!(log => move || log.push(format!("effect {name}"))));
            cx.launch((), with!(log, value => async move |()| {
                log.push(format!("task {name}"));
                value.update(|value| *value += 1);
            }));
        })
    };
    let mut host = Host::unstarted(content("a"));
    let (recomposer, tree) = host.parts();
    let _second = recomposer.compose(tree.add_root("second"), content("b"));
    host.frame();
    log.assert(&["compose a0", "compose b0", "effect a", "effect b"]);
    host.frame();
    log.assert(&["task a", "task b", "compose a2", "compose b2", "effect a", "effect b"]);
}

#[test]
fn a_write_that_no_composition_reads_asks_for_no_frame() {
    let (read, unread) = (State::new(0), State::new(0));
    let host = Host::new(with!(read, unread => move |cx| {
        show(cx, read.clone());
        cx.effect(unread.clone(), |unread| _ = unread.get());
    }));
    let wakes = Wakes::of(&host);
    unread.set(1);
    assert!(!wakes.take());
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
    read.set(1);
    assert!(wakes.take());
}

#[test]
fn dropping_the_recomposer_cancels_tasks_whatever_is_pending() {
    let (log, value) = (Log::default(), State::new(0));
    let mut host = Host::unstarted(|_| {});
    let (recomposer, tree) = host.parts();
    let _outlives = recomposer.compose(
        tree.add_root("second"),
        with!(log, value => move |cx| {
            log.push(value.get());
            cx.launch((), with!(log => async move |()| hold(log.on_drop("cancelled")).await));
        }),
    );
    host.settle();
    let wakes = Wakes::of(&host);
    value.set(1);
    drop(host);
    assert_eq!(Arc::strong_count(&wakes), 1, "the waker is let go");
    value.set(2);
    log.assert(&["0", "cancelled"]);
}

#[test]
fn a_failed_pass_keeps_its_writes_and_its_tree_and_recovers() {
    let (input, written) = (State::new(0), State::new(0));
    let mut host = Host::new(with!(input, written => move |cx| {
        written.set(input.get());
        text(cx, input.get());
        assert_ne!(input.get(), 1);
    }));
    input.set(1);
    host.try_frame().unwrap_err();
    assert_eq!((host.text().as_str(), written.get()), ("0", 1));
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
    input.set(2);
    host.frame();
    assert_eq!(host.text(), "2");
}

#[test]
#[cfg(target_pointer_width = "64")]
fn frames_between_the_slices_of_a_paused_composition_do_not_move_the_table() {
    #[composable]
    fn empty<A: 'static>(cx: &mut Composer<A>) {}

    let is_shown = State::new(true);
    let mut host = Host::new(with!(is_shown => move |cx| {
        if is_shown.get() {
            empty(cx);
        }
    }));
    let (recomposer, tree) = host.parts();
    let rows = |cx: &mut Composer<_>| (0..5000).for_each(|_| empty(cx));
    let mut paused = recomposer.compose(tree.add_root("rows"), rows).pause();
    assert!(!paused.resume(|| true).unwrap());
    let allocated = allocation_counter::measure(|| {
        for _ in 0..10 {
            is_shown.update(|is_shown| *is_shown ^= true);
            host.frame();
            assert!(!paused.resume(|| true).unwrap());
        }
    });
    assert!(allocated.bytes_total < 100_000, "{allocated:?}");
}
