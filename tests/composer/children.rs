//! Child compositions, popups and owned trees.

use std::rc::Rc;

use crate::support::*;

#[test]
fn a_context_is_the_same_on_every_run() {
    let context = Out::new();
    let mut scene = Scene::new(0, clone!(context, move |cx: &mut Cx, _| context.put(cx.context())));
    let first = context.take();
    scene.show(1);
    assert_eq!(context.take(), first);
}

#[test]
fn a_popup_arrives_changes_and_leaves_in_one_batch_with_its_parent() {
    let mut scene = Scene::with_side(0, |cx, n, side| {
        text(cx, n);
        if n > 0 {
            cx.child_composition(side, move |cx| {
                watch(cx, "popup");
                text(cx, n * 10);
            });
        }
    });
    for (batches, (n, popup)) in (2..).zip([(1, "10"), (2, "20"), (0, "")]) {
        scene.show(n);
        assert_eq!((scene.side_text().as_str(), scene.tree().batches()), (popup, batches));
        scene.assert_idle();
    }
    assert_log(&["+popup", "-popup"]);
}

#[test]
fn a_parent_runs_before_a_child_that_was_invalidated_first() {
    let state = State::new(0);
    let mut scene = Scene::with_side(
        0,
        clone!(state, move |cx: &mut Cx, _, side| {
            cx.child_composition(
                side,
                clone!(state, move |_: &mut Cx| log(format!("child {}", state.get()))),
            );
            log("parent");
        }),
    );
    state.set(1);
    scene.show(1);
    assert_log(&["parent", "child 1"]);
}

#[test]
fn reads_of_a_child_do_not_run_its_parent() {
    let state = State::new(0);
    let mut scene = Scene::with_side(
        (),
        clone!(state, move |cx: &mut Cx, (), side| {
            log("parent");
            cx.child_composition(side, clone!(state, move |cx: &mut Cx| text(cx, state.get())));
        }),
    );
    state.set(1);
    scene.frame();
    assert_eq!(scene.side_text(), "1");
    assert_log(&[]);
}

#[test]
fn a_child_whose_anchor_leaves_does_not_run() {
    let state = State::new(0);
    let mut scene = Scene::with_side(
        true,
        clone!(state, move |cx: &mut Cx, shown, side| {
            if shown {
                let (context, state) = (cx.context(), state.clone());
                cx.remember(|| Rc::new(context.compose(side, move |cx| reader(cx, &state))));
            }
        }),
    );
    state.set(1);
    scene.show(false);
    scene.assert_runs(&[]);
    assert_eq!(scene.side_text(), "");
    scene.assert_idle();
}

#[test]
fn a_child_outlives_its_anchor_and_takes_new_content() {
    let context = Out::new();
    let mut scene = Scene::new(
        true,
        clone!(context, move |cx: &mut Cx, shown| {
            if shown {
                context.put(cx.context());
            }
        }),
    );
    let state = State::new(0);
    let child =
        context.take().compose(scene.side, clone!(state, move |cx: &mut Cx| reader(cx, &state)));
    scene.frame();
    state.set(1);
    scene.show(false);
    assert_eq!(scene.side_text(), "0");
    scene.frame();
    assert_eq!(scene.side_text(), "1");
    child.set_content(|cx| text(cx, "new")).unwrap();
    scene.frame();
    assert_eq!(scene.side_text(), "new");
}

#[test]
fn a_side_effect_may_deactivate_a_child_that_changes_in_that_frame() {
    let (state, moving) = (State::new(0), Movable::new(|cx: &mut Cx, ()| watch(cx, "moving")));
    let mut scene = Scene::with_side(
        0,
        clone!(state, move |cx: &mut Cx, n, side| {
            let content = clone!(state, moving, move |cx: &mut Cx| {
                reader(cx, &state);
                if state.get() == 1 {
                    cx.place(&moving, ());
                }
            });
            let context = cx.context();
            let child = cx.remember(|| Rc::new(context.compose(side, content)));
            match n {
                0 => cx.place(&moving, ()),
                _ => cx.side_effect(move || child.deactivate().unwrap()),
            }
        }),
    );
    state.set(1);
    scene.show(1);
    scene.settle();
    scene.assert_ops(&["set 0 to 1", "deactivate 1"]);
    assert_log(&["-moving"]);
}

#[test]
fn an_owned_child_edits_a_tree_of_another_type() {
    let (child, state) = (Out::new(), State::new(1));
    let mut scene = Scene::new(
        (),
        clone!(child, state, move |cx: &mut Cx, ()| {
            let (tree, state) = (Tree::new(0), state.clone());
            let root = tree.root();
            child.put(cx.context().compose_owned(tree, root, move |cx| {
                watch(cx, "owned");
                cx.node(|tree| tree.add(0)).set(state.get(), |tree, node, n| tree[*node] = n);
            }));
        }),
    );
    let child = child.take();
    let value =
        || child.tree().walk(child.tree().root()).map(|(node, _)| child.tree()[node]).sum::<i32>();
    assert_eq!(value(), 1);

    state.set(2);
    let borrowed = child.tree();
    assert_eq!(scene.try_frame().unwrap_err().kind(), ErrorKind::Misuse);
    drop(borrowed);
    assert!(scene.frame());
    assert_eq!(value(), 2);

    drop(child);
    scene.frame();
    assert_log(&["-owned"]);
}

#[test]
fn a_popup_waits_while_its_parent_is_held_back() {
    let state = State::new(0);
    let mut scene = Scene::with_side(
        1,
        clone!(state, move |cx: &mut Cx, n, side| {
            if n > 0 {
                cx.child_composition(side, move |cx| text(cx, n));
            }
            fragile(cx, &state);
        }),
    );
    for (n, before, after) in [(2, "1", "2"), (0, "2", ""), (3, "", "3")] {
        state.set(-1);
        scene.fail(n);
        assert_eq!(scene.side_text(), before);
        scene.assert_idle();
        state.set(0);
        scene.frame();
        assert_eq!(scene.side_text(), after);
    }
}

#[test]
fn a_popup_in_reused_content_is_replaced_in_that_commit_and_no_sooner() {
    let state = State::new(0);
    let mut scene = Scene::with_side(
        1,
        clone!(state, move |cx: &mut Cx, key, side| {
            cx.reusable(key, |cx| cx.child_composition(side, |cx| stateful(cx, "popup")));
            fragile(cx, &state);
        }),
    );
    state.set(-1);
    scene.fail(2);
    assert_eq!(scene.side_text(), "popup#1");
    state.set(0);
    scene.frame();
    assert_eq!((scene.side_text().as_str(), scene.tree().batches()), ("popup#2", 2));
}

#[test]
fn one_popup_can_replace_another_under_the_same_root() {
    let mut scene = Scene::with_side(1, |cx, key, side| {
        cx.key(key, |cx| {
            cx.child_composition(side, move |cx| (0..key).for_each(|n| text(cx, key * 10 + n)))
        });
    });
    scene.show(2);
    assert_eq!(scene.side_text(), "20, 21");
    scene.show(1);
    assert_eq!(scene.side_text(), "10");
}

#[test]
fn a_failed_child_names_its_parents_and_does_not_hold_them_back() {
    #[composable]
    fn menu(cx: &mut Cx, root: reprise::NodeId, state: State<i32>) {
        cx.child_composition(root, move |cx| fragile(cx, &state));
    }
    let state = State::new(0);
    let mut scene = Scene::with_side(
        0,
        clone!(state, move |cx: &mut Cx, n, side| {
            text(cx, n);
            menu(cx, side, state.clone());
        }),
    );
    state.set(-1);
    assert_eq!(stack(&scene.fail(1)), ["fragile", "content", "context", "menu", "content"]);
    assert_eq!([scene.text(), scene.side_text()], ["1", "0"]);
}

#[test]
fn children_that_start_between_slices_do_not_keep_a_frame_from_ending() {
    let context = Out::new();
    let content = clone!(context, move |cx: &mut Cx, n: i32| {
        context.put(cx.context());
        stateful(cx, &n.to_string());
    });
    let (mut scene, context, mut toasts) = (Scene::new(0, content), context.take(), Vec::new());
    scene.input.set(1);
    assert!((0..100).any(|_| {
        let root = scene.parts().1.add_root("toast");
        toasts.push(context.compose(root, |cx| watch(cx, "toast")));
        !scene.slice()
    }));
    assert_eq!(scene.text(), "1#1");
    scene.settle();
    assert_eq!(take_log().len(), toasts.len());
}
