//! Bound properties.

use crate::support::*;

/// Logs each value that is set, and panics while the state is negative.
fn gauge(cx: &mut Cx, state: &State<i32>) {
    let value = clone!(state, move || {
        assert!(state.get() >= 0, "negative");
        "|".repeat(state.get() as usize / 2)
    });
    cx.node(RecordingTree::create_unlabelled).bind(value, |tree, node, bars| {
        log(format!("set {}", bars.len()));
        tree.set_label(*node, bars);
    });
}

#[test]
fn an_equal_value_is_set_again_only_for_a_reused_node() {
    let state = State::new(4);
    let mut scene = Scene::new(
        (0, true),
        clone!(state, move |cx: &mut Cx, (key, active)| {
            cx.active(active, |cx| cx.reusable(key, |cx| gauge(cx, &state)));
        }),
    );
    state.set(5);
    assert!(!scene.frame());
    scene.show((1, true));
    assert_log(&["set 2"]);
    scene.show((1, false));
    assert_log(&[]);
    assert_eq!(scene.show((1, true)), "||");
    assert_log(&["set 2"]);
}

#[test]
fn a_binding_that_fails_when_it_is_new_wakes_for_its_own_input() {
    let state = State::new(-1);
    let mut scene = Scene::new(
        false,
        clone!(state, move |cx: &mut Cx, shown| {
            if shown {
                gauge(cx, &state);
            }
            text(cx, "end");
        }),
    );
    assert_eq!(stack(&scene.fail(true))[0], "bind");
    assert_eq!(scene.text(), "end");
    state.set(2);
    assert_eq!(scene.shown(), "|, end");
    assert_log(&["set 1"]);
}

#[test]
fn a_node_hears_of_its_reuse_before_its_bound_property_is_set() {
    let state = State::new(2);
    let content =
        clone!(state, move |cx: &mut Cx, active| cx.active(active, |cx| gauge(cx, &state)));
    let mut scene = Scene::new(true, content);
    scene.show(false);
    state.set(4);
    scene.show(true);
    scene.assert_ops(&["deactivate |", "reuse |", "set | to ||"]);
}

#[test]
fn a_value_from_a_frame_that_was_held_back_is_set_once_and_after_the_reuse() {
    #[composable]
    fn page(cx: &mut Cx, key: i32, level: &State<i32>) {
        cx.reusable(key, |cx| gauge(cx, level));
    }
    for key_when_held in [0, 1] {
        let (level, health) = (State::new(2), State::new(0));
        let content = clone!(level, health, move |cx: &mut Cx, key| {
            page(cx, key, &level);
            fragile(cx, &health);
        });
        let mut scene = Scene::new(0, content);
        level.set(4);
        health.set(-1);
        scene.fail(key_when_held);
        health.set(0);
        scene.show(2);
        scene.assert_ops(&["reuse |", "set | to ||"]);
        level.set(6);
        assert_eq!(scene.shown(), "|||, 0");
    }
}
