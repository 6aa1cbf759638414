//! Reuse and deactivation.

use std::rc::Rc;

use crate::support::*;

#[test]
fn a_new_key_keeps_the_nodes_and_remembers_afresh() {
    let mut scene = Scene::new(1, |cx, key| {
        cx.reusable(key / 2, |cx| {
            watch(cx, "x");
            column(cx, |cx| stateful(cx, "a"));
        });
    });
    scene.show(0);
    scene.assert_ops(&[]);
    scene.show(2);
    scene.assert_ops(&["reuse column", "set column to column", "reuse a#1", "set a#1 to a#2"]);
    assert_log(&["-x", "+x"]);
}

#[test]
fn a_node_that_is_not_reusable_is_replaced_with_all_inside_it() {
    let mut scene = Scene::new(1, |cx, key| {
        cx.reusable(key, |cx| {
            cx.node(|tree| tree.create("video")).reusable(false).children(|cx| text(cx, "inner"));
            text(cx, "sibling");
        });
    });
    let find = |scene: &Scene<i32>| {
        ["video", "inner", "sibling"].map(|label| scene.tree().find(label).unwrap())
    };
    let before = find(&scene);
    assert_eq!(scene.show(2), "video[inner], sibling");
    let after = find(&scene);
    assert_eq!([0, 1, 2].map(|at| before[at] == after[at]), [false, false, true]);
}

#[test]
fn a_node_whose_maker_captures_is_reused_only_on_request() {
    let mut scene = Scene::new(1, |cx, key| {
        cx.reusable(key, |cx| {
            cx.node(move |tree| tree.create(format!("a{key}")));
            cx.node(move |tree| tree.create(format!("b{key}"))).reusable(true);
        });
    });
    assert_eq!(scene.show(2), "a2, b1");
}

#[test]
fn an_instance_that_is_returned_again_is_forgotten_and_remembered() {
    let shared = Rc::new(Watched("x".into()));
    let mut scene = Scene::new(1, move |cx, key| {
        cx.reusable(key, |cx| cx.remember_lifecycle((), |()| shared.clone()));
    });
    scene.show(2);
    assert_log(&["-x", "+x"]);
}

fn switchable(state: &State<i32>) -> Scene<Option<bool>> {
    let state = state.clone();
    Scene::new(Some(true), move |cx, active| {
        if let Some(active) = active {
            cx.active(active, |cx| {
                watch(cx, "x");
                reader(cx, &state);
            });
        }
    })
}

#[test]
fn deactivation_keeps_the_nodes_and_ends_all_else() {
    let state = State::new(0);
    let mut scene = switchable(&state);
    state.set(1);
    assert_eq!(scene.show(Some(false)), "0");
    scene.assert_ops(&["deactivate 0"]);
    assert_log(&["-x"]);
    state.set(2);
    scene.assert_idle();

    assert_eq!(scene.show(Some(true)), "2");
    scene.assert_ops(&["reuse 0", "set 0 to 2"]);
    assert_log(&["+x"]);
    state.set(3);
    assert_eq!(scene.shown(), "3");
}

#[test]
fn a_deactivated_node_is_released_once_when_it_is_removed() {
    let mut scene = switchable(&State::new(0));
    scene.show(Some(false));
    scene.show(None);
    scene.assert_ops(&["deactivate 0", "remove 0 from root at 0", "release 0"]);
    assert_log(&["-x"]);
}

#[test]
fn switching_off_and_on_between_frames_does_nothing() {
    let mut scene = switchable(&State::new(0));
    scene.input.set(Some(false));
    scene.show(Some(true));
    scene.assert_ops(&[]);
    assert_log(&[]);
}

#[test]
fn content_set_with_reuse_or_after_deactivation_starts_afresh_on_its_nodes() {
    let content = |cx: &mut Cx| stateful(cx, "a");
    let mut host = Host::new(content);
    host.composition().set_content(content).unwrap();
    assert!(!host.frame());
    host.composition().set_content_with_reuse(content).unwrap();
    host.frame();
    host.assert_ops(&["reuse a#1", "set a#1 to a#2"]);
    host.composition().deactivate().unwrap();
    host.frame();
    host.composition().set_content(content).unwrap();
    host.frame();
    host.assert_ops(&["deactivate a#2", "reuse a#2", "set a#2 to a#3"]);
}

#[test]
fn a_context_outlives_reuse_and_its_child_sees_the_new_locals() {
    static KEY: Local<i32> = Local::new(|| 0);
    let context = Out::new();
    let mut scene = Scene::new(
        1,
        clone!(context, move |cx: &mut Cx, key| {
            cx.reusable(key, |cx| cx.provide(&KEY, key, |cx| context.put(cx.context())));
        }),
    );
    let first = context.take();
    let _child = first.compose(scene.side, |cx| {
        let key = cx.local(&KEY);
        text(cx, key);
    });
    scene.frame();
    scene.show(2);
    assert_eq!(context.take(), first);
    assert_eq!(scene.side_text(), "2");
}

#[test]
fn reuse_restarts_bindings_lists_memos_and_boundaries() {
    let (list, state) = (StateList::from_iter([1]), State::new(-1));
    let mut scene = Scene::new(
        1,
        clone!(list, state, move |cx: &mut Cx, key| {
            cx.reusable(key, |cx| {
                cx.items(&list, |n| *n, |cx, _| stateful(cx, "row"));
                let memo = cx.memo((), |cx, ()| serial(cx));
                cx.node(RecordingTree::create_unlabelled).bind(
                    move || memo,
                    |tree, node, memo: u32| tree.set_label(*node, memo.to_string()),
                );
                cx.boundary(|cx| fragile(cx, &state), |cx, _| text(cx, "oops"));
            });
        }),
    );
    assert_eq!(scene.text(), "row#1, 2, oops");
    state.set(0);
    assert_eq!(scene.show(2), "row#3, 4, 0");
    list.push(2);
    assert_eq!(scene.shown(), "row#3, row#5, 4, 0");
}

#[test]
fn a_node_that_comes_or_goes_with_a_new_key_is_not_reused() {
    let mut scene = Scene::new(1, |cx, key| {
        cx.reusable(key, |cx| {
            if key == 2 {
                text(cx, "a");
            }
        });
    });
    scene.show(2);
    scene.assert_ops(&["create a", "insert a into root at 0"]);
    scene.show(3);
    scene.assert_ops(&["remove a from root at 0", "release a"]);
}

/// Its input says whether `label` is active, and whether a failure holds the commit back.
fn held_switch(label: &'static str, active: bool) -> Scene<(bool, bool)> {
    Scene::new((active, false), move |cx, (active, fails)| {
        cx.active(active, |cx| text(cx, label));
        if fails {
            cx.fail("held back");
        }
    })
}

#[test]
fn a_node_that_was_deactivated_before_its_first_commit_gets_its_properties_later() {
    let mut scene = held_switch("late", false);
    scene.fail((true, true));
    scene.show((false, false));
    assert_eq!(scene.show((true, false)), "late");
}

#[test]
fn the_host_hears_of_deactivation_and_reuse_only_at_the_commit() {
    let mut scene = held_switch("a", true);
    for (active, ops) in [(false, &["deactivate a"][..]), (true, &["reuse a", "set a to a"])] {
        scene.fail((active, true));
        scene.assert_ops(&[]);
        scene.show((active, false));
        scene.assert_ops(ops);
    }
}
