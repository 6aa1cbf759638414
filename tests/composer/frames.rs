//! What a frame runs and shows, with and without a budget.

use std::thread;
use std::time::Duration;

use reprise::transact;

use crate::support::*;

#[composable]
fn named(cx: &mut Cx, name: &str, state: &State<i32>) {
    log(name);
    text(cx, state.get());
}

fn on_another_thread(work: impl FnOnce() + Send) {
    thread::scope(|threads| threads.spawn(work).join().unwrap());
}

#[test]
fn a_frame_ticks_then_polls_then_composes_then_commits() {
    let mut host = Host::new(|cx| {
        let (clock, time) = (cx.clock(), cx.state(|| 0));
        text(cx, time.get());
        log("compose");
        cx.side_effect(|| log("commit"));
        cx.launch((), async move |()| {
            clock.sleep(Duration::from_secs(3)).await;
            log("poll");
            time.set(clock.now().as_secs());
        });
    });
    host.frame();
    take_log();
    assert_eq!(host.recomposer().next_frame(), NextFrame::At(Duration::from_secs(3)));
    let (recomposer, tree) = host.parts();
    recomposer.frame(tree, Duration::from_secs(4)).unwrap();
    assert_log(&["poll", "compose", "commit"]);
    assert_eq!(host.text(), "4");
}

#[test]
fn a_frame_and_its_layout_see_one_snapshot() {
    let (a, b) = (State::new(0), State::new(0));
    let mut scene = Scene::new(
        false,
        clone!(a, b, move |cx: &mut Cx, interfere| {
            text(cx, a.get());
            if interfere {
                on_another_thread(|| transact(|| [&a, &b].iter().for_each(|state| state.set(1))));
            }
            text(cx, b.get());
        }),
    );
    scene.input.set(true);
    let (recomposer, tree) = scene.parts();
    let present =
        |tree: &mut RecordingTree, changed| log(format!("{} {} {changed}", tree.text(), b.get()));
    recomposer.frame_and(tree, Duration::ZERO, present).unwrap();
    assert_log(&["0, 0 0 false"]);
    assert_eq!(scene.shown(), "1, 1");
}

#[test]
fn invalid_scopes_run_once_in_tree_order_also_inside_skipped_ones() {
    #[composable]
    fn skipped(cx: &mut Cx, state: &State<i32>) {
        log("skipped");
        named(cx, "b", state);
    }
    let states = [0; 3].map(State::new);
    let mut scene = Scene::new(
        0,
        clone!(states, move |cx: &mut Cx, _| {
            named(cx, "a", &states[0]);
            skipped(cx, &states[1]);
            named(cx, "c", &states[2]);
        }),
    );
    for (value, input) in [(1, 0), (2, 1)] {
        states.iter().rev().for_each(|state| state.set(value));
        assert_eq!(scene.show(input), format!("{value}, {value}, {value}"));
        assert_log(&["a", "b", "c"]);
    }
}

#[test]
fn a_deleted_row_does_not_run_though_its_state_changed() {
    let rows: Vec<_> = (0..3).map(|id| (id, State::new(id))).collect();
    let mut scene = Scene::new(rows.clone(), |cx, rows| {
        rows.iter().for_each(|(id, state)| cx.key(*id, |cx| fragile(cx, state)));
    });
    rows[1].1.set(-1);
    assert_eq!(scene.show(vec![rows[0].clone(), rows[2].clone()]), "0, 2");
    scene.assert_runs(&[]);
    rows[1].1.set(-2);
    scene.assert_idle();
}

#[test]
fn a_wrapper_is_skipped_when_its_content_has_no_captures() {
    #[composable]
    fn wrapper(cx: &mut Cx, content: impl Fn(&mut Cx) + 'static) {
        column(cx, |cx| content(cx));
    }
    let mut scene = Scene::new(0, |cx, _| wrapper(cx, |_| log("content")));
    scene.show(1);
    scene.assert_runs(&[]);
    assert_log(&[]);
}

#[test]
fn a_write_in_a_pass_reaches_later_readers_now_and_earlier_ones_next() {
    let state = State::new(0);
    let mut scene = Scene::new(0, move |cx, n| {
        reader(cx, &state);
        state.set(n);
        reader(cx, &state);
    });
    assert_eq!(scene.show(1), "0, 1");
    assert_eq!(scene.recomposer().next_frame(), NextFrame::Display);
    assert_eq!(scene.shown(), "1, 1");
    scene.assert_idle();
}

#[test]
fn a_scope_that_writes_what_it_reads_ends_each_frame_and_is_reported_once() {
    #[composable]
    fn restless(cx: &mut Cx) {
        let (count, made) = (cx.state(|| 0), line!());
        text(cx, count.get());
        let ((), written) = (count.set(count.get() + 1), line!());
        log(format!("restless {made} {written}"));
    }
    let mut scene = Scene::new((), |cx, ()| restless(cx));
    assert_eq!([scene.shown(), scene.shown()], ["1", "2"]);
    let [warning] = scene.recomposer().take_warnings()[..] else {
        panic!("expected one warning");
    };
    let places = (warning.state_made_at().line(), warning.written_at().line());
    assert_eq!(take_log()[0], format!("{} {} {}", warning.composable(), places.0, places.1));
    assert!(warning.to_string().contains("`restless` invalidated itself"));
}

fn three_readers() -> (Scene<i32>, State<i32>) {
    let state = State::new(0);
    let scene = Scene::new(
        0,
        clone!(state, move |cx: &mut Cx, n| {
            watch(cx, n);
            (0..3).for_each(|_| reader(cx, &state));
        }),
    );
    (scene, state)
}

#[test]
fn work_over_budget_shows_nothing_until_it_is_whole() {
    let (mut scene, state) = three_readers();
    state.set(1);
    scene.input.set(1);
    for _ in 0..3 {
        assert!(scene.slice());
        assert_eq!(scene.recomposer().next_frame(), NextFrame::Display);
    }
    scene.assert_ops(&[]);
    assert_log(&[]);
    assert!(!scene.slice());
    assert_eq!(scene.text(), "1, 1, 1");
    assert_log(&["-0", "+1"]);
}

#[test]
fn steady_writes_cannot_starve_a_budget() {
    let (mut scene, state) = three_readers();
    let _other = scene.compose_side(clone!(state, move |cx: &mut Cx| text(cx, state.get())));
    scene.frame();
    for first in [1, 5, 9] {
        for value in first..first + 4 {
            state.set(value);
            assert_eq!(scene.slice(), value < first + 3);
        }
        assert_eq!(
            [scene.text(), scene.side_text()],
            [format!("{first}, {first}, {first}"), first.to_string()]
        );
    }
    assert_eq!(scene.shown(), "12, 12, 12");
}

#[test]
fn a_stream_of_new_compositions_cannot_starve_a_budget() {
    let (mut scene, state) = three_readers();
    state.set(1);
    let mut started = Vec::new();
    while scene.slice() {
        assert!(started.len() < 3, "the frame keeps taking on more work");
        let (recomposer, tree) = scene.parts();
        let root = tree.add_root("late");
        let content = clone!(state, move |cx: &mut Cx| (0..3).for_each(|_| reader(cx, &state)));
        started.push((root, recomposer.compose(root, content)));
    }
    assert_eq!(scene.text(), "1, 1, 1");
    assert!(scene.frame());
    for (root, _) in &started {
        assert_eq!(scene.tree().text_below(*root), "1, 1, 1");
    }
}

#[test]
fn a_composition_can_be_disposed_or_given_content_while_its_frame_is_paused() {
    let (mut scene, state) = three_readers();
    state.set(1);
    assert!(scene.slice());
    scene
        .composition()
        .set_content(clone!(state, move |cx: &mut Cx| (0..2).for_each(|_| reader(cx, &state))))
        .unwrap();
    assert_eq!(scene.shown(), "1, 1, 1");
    assert_eq!(scene.shown(), "1, 1");
    state.set(2);
    assert!(scene.slice());
    scene.dispose();
    assert_eq!(scene.shown(), "");
    scene.assert_idle();
}
