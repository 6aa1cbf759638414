use std::time::Duration;

use reprise::{
    NextFrame,
    prelude::*,
    testing::{Host, RecordingTree, column, row, text},
};

#[composable]
fn item(cx: &mut Composer<RecordingTree>, name: char) {
    text(cx, name);
}

#[composable]
fn list(cx: &mut Composer<RecordingTree>, names: &State<&'static str>) {
    column(cx, |cx| {
        for name in names.get().chars() {
            cx.key(name, |cx| item(cx, name));
        }
    });
}

fn list_of(names: &'static str) -> (Host, State<&'static str>) {
    let names = State::new(names);
    let shown = names.clone();
    (Host::new(move |cx| list(cx, &shown)), names)
}

/// Shows a count, and writes the next one until it reaches `end`: a step for each display frame.
fn counting_to(end: u32) -> Host {
    let count = State::new(0);
    Host::new(move |cx| {
        text(cx, count.get());
        count.set(end.min(count.get() + 1));
    })
}

#[test]
fn the_logs_hold_what_happened_since_they_were_drained() {
    let (mut host, names) = list_of("ab");
    assert_eq!(host.text(), "column[a, b]");

    names.set("abc");
    assert!(host.frame());
    assert_eq!((host.runs("list"), host.runs("item")), (1, 1));
    host.assert_runs(&["list", "item"]);
    host.assert_ops(&["create c", "insert c into column at 2"]);

    assert!(!host.frame());
    host.assert_runs(&[]);
    host.assert_ops(&[]);
}

#[test]
#[should_panic(expected = "not the expected ones")]
fn an_unexpected_run_fails_the_assertion() {
    let (mut host, names) = list_of("a");
    names.set("");
    host.frame();
    host.assert_runs(&[]);
}

#[test]
fn an_unstarted_host_shows_the_first_frame() {
    let mut host = Host::unstarted(|cx| row(cx, |cx| item(cx, 'a')));
    assert_eq!(host.text(), "");
    host.frame();
    host.assert_runs(&["item"]);
    host.assert_ops(&[
        "create row",
        "create a",
        "insert a into row at 0",
        "insert row into root at 0",
    ]);
}

#[test]
fn ready_nodes_are_told_apart_by_their_call_sites() {
    let first = State::new(true);
    let shown = first.clone();
    let mut host = Host::new(move |cx| {
        if shown.get() {
            text(cx, "a");
        }
        text(cx, "b");
    });
    first.set(false);
    host.frame();
    host.assert_ops(&["remove a from root at 0", "release a"]);
}

#[test]
fn advancing_runs_a_frame_for_each_refresh_and_settling_runs_them_all() {
    let mut host = counting_to(10);
    host.advance(Host::DISPLAY_FRAME * 3);
    assert_eq!((host.text().as_str(), host.now()), ("3", Host::DISPLAY_FRAME * 3));
    host.settle();
    assert_eq!((host.text().as_str(), host.now()), ("10", Host::DISPLAY_FRAME * 10));
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
}

#[test]
fn idle_time_passes_at_once() {
    let (mut host, names) = list_of("a");
    names.set("b");
    host.advance(Duration::MAX);
    assert_eq!((host.text().as_str(), host.now()), ("column[b]", Duration::MAX));
}

#[test]
#[should_panic(expected = "still busy after 10000 frames")]
fn settling_gives_up_on_endless_work() {
    counting_to(u32::MAX).settle();
}

#[test]
#[should_panic(expected = "the frame failed")]
fn a_failed_frame_fails_the_test() {
    Host::new(|_| panic!("broken"));
}

#[test]
fn disposal_leaves_only_the_root() {
    let (mut host, _) = list_of("ab");
    host.dispose();
    assert_eq!(host.tree().nodes().len(), 1);
}
