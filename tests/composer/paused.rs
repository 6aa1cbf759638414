//! Pausable composition.

use reprise::PausedComposition;

use crate::support::*;

type Paused = PausedComposition<RecordingTree>;

#[composable]
fn branch(cx: &mut Cx, name: &str, state: &State<i32>) {
    log(format!("run {name}"));
    watch(cx, format!("{name}<"));
    match name.len() {
        1 => node(cx, name, |cx| {
            ["a", "b"].iter().for_each(|leaf| branch(cx, &format!("{name}{leaf}"), state))
        }),
        _ => text(cx, format!("{name}={}", state.get())),
    }
    watch(cx, format!("{name}>"));
}

fn paused_tree(state: &State<i32>) -> (Scene<()>, Paused) {
    let (scene, state) = (Scene::new((), |_, ()| {}), state.clone());
    let paused = scene.compose_side(move |cx| branch(cx, "x", &state)).pause();
    (scene, paused)
}

fn finish(paused: &mut Paused) {
    while !paused.resume(|| true).unwrap() {}
}

#[test]
fn each_resume_runs_one_scope_and_nothing_shows_until_it_is_applied() {
    let (mut scene, mut paused) = paused_tree(&State::new(0));
    scene.frame();
    assert!(!paused.resume(|| true).unwrap());
    assert_log(&[]);
    for name in ["x", "xa", "xb"] {
        assert_eq!(paused.resume(|| true).unwrap(), name == "xb");
        scene.frame();
        assert_log(&[&format!("run {name}")]);
    }
    scene.assert_ops(&[]);
    let _applied = paused.apply(scene.parts().1).unwrap();
    assert_eq!(scene.side_text(), "x[xa=0, xb=0]");
    assert_log(&["+x<", "+xa<", "+xa>", "+xb<", "+xb>", "+x>"]);
}

#[test]
fn reused_content_ends_with_the_same_tree_on_the_same_nodes() {
    let state = State::new(0);
    let content = clone!(state, move |cx: &mut Cx| branch(cx, "x", &state));
    let mut scene = Scene::new((), |_, ()| {});
    let composition = scene.compose_side(content.clone());
    scene.frame();
    scene.clear_logs();
    state.set(1);
    composition.set_content_with_reuse(content).unwrap();
    let mut paused = composition.pause();
    while !paused.resume(|| true).unwrap() {
        scene.frame();
    }
    scene.assert_ops(&[]);
    let _applied = paused.apply(scene.parts().1).unwrap();
    scene.assert_ops(&[
        "reuse x",
        "set x to x",
        "reuse xa=0",
        "set xa=0 to xa=1",
        "reuse xb=0",
        "set xb=0 to xb=1",
    ]);
}

#[test]
fn all_slices_see_one_snapshot_and_changes_follow_the_apply() {
    let state = State::new(0);
    let (mut scene, mut paused) = paused_tree(&state);
    while !paused.resume(|| true).unwrap() {
        std::thread::scope(|threads| threads.spawn(|| state.update(|n| *n += 1)).join().unwrap());
        scene.frame();
    }
    assert!(paused.is_complete());
    let _applied = paused.apply(scene.parts().1).unwrap();
    assert_eq!(scene.side_text(), "x[xa=0, xb=0]");
    scene.settle();
    assert_eq!(scene.side_text(), "x[xa=3, xb=3]");
}

#[test]
fn content_that_is_switched_off_and_on_between_resumes_is_live_after_the_apply() {
    let (active, state) = (State::new(true), State::new(0));
    let mut scene = Scene::new((), |_, ()| {});
    let content = clone!(active, state, move |cx: &mut Cx| cx
        .active(active.get(), |cx| branch(cx, "x", &state)));
    let mut paused = scene.compose_side(content).pause();
    while !paused.resume(|| true).unwrap() {
        for value in [false, true] {
            active.set(value);
            scene.frame();
        }
    }
    let _applied = paused.apply(scene.parts().1).unwrap();
    state.set(1);
    scene.settle();
    assert_eq!(scene.side_text(), "x[xa=1, xb=1]");
}

#[test]
fn calls_out_of_turn_are_errors_that_cost_nothing() {
    let (mut scene, mut paused) = paused_tree(&State::new(0));
    let mut errors = vec![paused.apply(scene.parts().1).unwrap_err()];
    finish(&mut paused);
    errors.push(paused.resume(|| false).unwrap_err());
    let _applied = paused.apply(scene.parts().1).unwrap();
    errors
        .extend([paused.resume(|| false).unwrap_err(), paused.apply(scene.parts().1).unwrap_err()]);
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::Misuse));
    assert_eq!(scene.side_text(), "x[xa=0, xb=0]");
}

#[test]
fn resuming_inside_a_pass_is_an_error() {
    let (mut scene, paused) = paused_tree(&State::new(0));
    let handle = Out::new();
    handle.put(paused);
    let content = clone!(handle, move |_: &mut Cx| {
        let mut paused = handle.take();
        log(format!("{:?}", paused.resume(|| false).unwrap_err().kind()));
        handle.put(paused);
    });
    scene.composition().set_content(content).unwrap();
    scene.frame();
    assert_log(&["Misuse"]);
    assert!(handle.take().resume(|| false).unwrap());
}

#[test]
fn cancelling_abandons_each_value_once() {
    let (mut scene, mut paused) = paused_tree(&State::new(0));
    (0..2).for_each(|_| assert!(!paused.resume(|| true).unwrap()));
    drop(paused);
    scene.settle();
    assert_log(&["run x", "!x<", "!x>"]);
    scene.assert_ops(&[]);
}

#[test]
fn a_failure_reaches_the_caller_and_the_next_resume_tries_again() {
    let (mut scene, state) = (Scene::new((), |_, ()| {}), State::new(-1));
    let content = clone!(state, move |cx: &mut Cx| {
        stateful(cx, "a");
        fragile(cx, &state);
    });
    let mut paused = scene.compose_side(content).pause();
    for _ in 0..2 {
        assert_eq!(paused.resume(|| false).unwrap_err().message(), "negative");
        scene.frame();
    }
    state.set(1);
    finish(&mut paused);
    let _applied = paused.apply(scene.parts().1).unwrap();
    assert_eq!(scene.side_text(), "a#1, 1");
}

#[test]
fn a_panic_in_an_effect_reaches_the_caller_of_apply_which_can_still_have_the_composition() {
    let mut scene = Scene::new((), |_, ()| {});
    let mut paused = scene
        .compose_side(|cx| {
            cx.side_effect(|| panic!("effect"));
            text(cx, "shown");
        })
        .pause();
    finish(&mut paused);
    assert_eq!(paused.apply(scene.parts().1).unwrap_err().message(), "effect");
    let _applied = paused.apply(scene.parts().1).unwrap();
    scene.frame();
    assert_eq!(scene.side_text(), "shown");
}

#[test]
fn a_popup_of_paused_content_shows_only_after_the_apply() {
    let mut scene = Scene::new((), |_, ()| {});
    let third = scene.parts().1.add_root("third");
    let mut paused =
        scene.compose_side(move |cx| cx.child_composition(third, |cx| text(cx, "popup"))).pause();
    finish(&mut paused);
    scene.settle();
    scene.assert_ops(&[]);
    let _applied = paused.apply(scene.parts().1).unwrap();
    scene.settle();
    assert_eq!(scene.tree().text_below(third), "popup");
}

#[test]
fn a_panic_in_the_pause_check_leaves_the_work_to_be_resumed() {
    let (mut scene, mut paused) = paused_tree(&State::new(0));
    assert_eq!(paused.resume(|| panic!("check")).unwrap_err().message(), "check");
    scene.frame();
    finish(&mut paused);
    let _applied = paused.apply(scene.parts().1).unwrap();
    assert_eq!(scene.side_text(), "x[xa=0, xb=0]");
}

#[test]
fn a_scope_that_is_paused_twice_keeps_its_default_arguments() {
    #[composable]
    fn label(
        cx: &mut Cx,
        value: i32,
        #[default(serial(cx))] number: u32,
        #[default("m")] unit: &str,
    ) {
        log(format!("run {value}"));
        text(cx, format!("{value}{unit}#{number}"));
    }
    let state = State::new(0);
    let content = clone!(state, move |cx: &mut Cx| label(cx, state.get()));
    let mut scene = Scene::new((), |_, ()| {});
    let mut composition = scene.compose_side(content);
    for value in 0..2 {
        let mut paused = composition.pause();
        assert!(!paused.resume(|| true).unwrap());
        state.set(value + 1);
        scene.frame();
        assert_log(&[]);
        finish(&mut paused);
        composition = paused.apply(scene.parts().1).unwrap();
        assert_log(&[&format!("run {value}")]);
        assert_eq!(scene.side_text(), format!("{value}m#1"));
    }
    scene.settle();
    assert_eq!(scene.side_text(), "2m#1");
}

#[test]
fn content_waits_for_the_first_resume_and_then_runs_past_its_postponed_child() {
    let mut scene = Scene::new((), |_, ()| {});
    let content = |cx: &mut Cx| {
        log("before");
        branch(cx, "leaf", &State::new(0));
        log("after");
    };
    let mut paused = scene.compose_side(content).pause();
    scene.frame();
    assert_log(&[]);
    assert!(!paused.resume(|| true).unwrap());
    assert_log(&["before", "after"]);
    assert!(paused.resume(|| true).unwrap());
    assert_log(&["run leaf"]);
}

#[test]
fn a_change_to_what_a_complete_composition_has_read_waits_for_the_frame_after_the_apply() {
    let state = State::new(0);
    let (mut scene, mut paused) = paused_tree(&state);
    finish(&mut paused);
    take_log();
    state.set(1);
    scene.frame();
    assert_log(&[]);
    assert!(paused.is_complete());
    let _applied = paused.apply(scene.parts().1).unwrap();
    assert_eq!(scene.side_text(), "x[xa=0, xb=0]");
    scene.frame();
    assert_eq!(scene.side_text(), "x[xa=1, xb=1]");
}

#[test]
fn a_composition_that_is_deactivated_and_resumed_again_and_again_stays_live() {
    let (mut scene, state) = (Scene::new((), |_, ()| {}), State::new(0));
    let content = clone!(state, move |cx: &mut Cx| {
        watch(cx, "x");
        reader(cx, &state);
    });
    let mut composition = scene.compose_side(content.clone());
    scene.frame();
    take_log();
    for value in 1..4 {
        composition.deactivate().unwrap();
        scene.frame();
        composition.set_content(content.clone()).unwrap();
        let mut paused = composition.pause();
        finish(&mut paused);
        composition = paused.apply(scene.parts().1).unwrap();
        assert_log(&["-x", "+x"]);
        state.set(value);
        scene.frame();
        assert_eq!(scene.side_text(), value.to_string());
    }
}

#[test]
fn resuming_inside_another_resume_is_an_error() {
    let (mut scene, mut inner) = paused_tree(&State::new(0));
    let content =
        move |_: &mut Cx| log(format!("{:?}", inner.resume(|| false).unwrap_err().kind()));
    let root = scene.parts().1.add_root("outer");
    finish(&mut scene.recomposer().compose(root, content).pause());
    assert_log(&["Misuse"]);
}

#[test]
fn a_panic_in_the_host_reaches_the_caller_of_apply_and_poisons_the_composition() {
    let mut scene = Scene::new((), |_, ()| {});
    let mut paused = scene.compose_side(|cx| drop(cx.node(|_| panic!("make")))).pause();
    finish(&mut paused);
    for _ in 0..2 {
        assert_eq!(paused.apply(scene.parts().1).unwrap_err().kind(), ErrorKind::Poisoned);
    }
}
