//! Composing during layout.

use std::time::Duration;

use reprise::{Observer, Subcomposer};

use crate::support::*;

type List = Subcomposer<RecordingTree, i32>;

/// A list that is shown while the input is not 0, and reused when that changes.
fn list() -> (Scene<i32>, List) {
    let list = Out::new();
    let scene = Scene::new(
        1,
        clone!(list, move |cx: &mut Cx, key| {
            if key != 0 {
                cx.reusable(key, |cx| column(cx, |cx| list.put(cx.subcomposer())));
            }
        }),
    );
    (scene, list.take())
}

fn item(id: i32) -> impl FnMut(&mut Cx) + 'static {
    move |cx| {
        watch(cx, id);
        stateful(cx, &id.to_string());
    }
}

fn try_lay_out<T, F: FnMut(&mut Cx) + 'static>(
    scene: &mut Scene<T>,
    list: &List,
    ids: &[i32],
    content: impl Fn(i32) -> F,
) -> Result<String, Error> {
    list.layout(scene.parts().1, |layout| {
        ids.iter().try_for_each(|&id| layout.compose(id, content(id)).map(drop))
    })?;
    scene.check();
    Ok(scene.text())
}

#[track_caller]
fn lay_out<T>(scene: &mut Scene<T>, list: &List, ids: &[i32]) -> String {
    try_lay_out(scene, list, ids, item).unwrap()
}

fn reading(state: &State<i32>) -> impl FnMut(&mut Cx) + use<> {
    clone!(state, move |cx: &mut Cx| fragile(cx, &state))
}

#[test]
fn an_item_is_in_the_tree_with_its_effects_started_when_compose_returns() {
    let (mut scene, list) = list();
    list.layout(scene.parts().1, |layout| {
        let nodes = layout.compose(7, item(7))?;
        assert_eq!(nodes, [layout.tree().find("7#1").unwrap()]);
        assert_log(&["+7"]);
        Ok(())
    })
    .unwrap();
    scene.assert_idle();
}

#[test]
fn items_keep_their_state_and_take_the_order_of_the_layout() {
    let (mut scene, list) = list();
    lay_out(&mut scene, &list, &[1, 2, 3]);
    scene.clear_logs();
    assert_eq!(lay_out(&mut scene, &list, &[3, 1, 2]), "column[3#3, 1#1, 2#2]");
    scene.assert_ops(&["move 3#3 in column from 2 to 0"]);
    scene.assert_runs(&[]);
    scene.assert_idle();
}

#[test]
fn items_sit_between_the_siblings_of_their_subcomposer() {
    let list = Out::new();
    let mut scene = Scene::new(
        1,
        clone!(list, move |cx: &mut Cx, before| {
            (0..before).for_each(|_| text(cx, "before"));
            list.put(cx.subcomposer());
            text(cx, "after");
        }),
    );
    let list = list.take();
    assert_eq!(lay_out(&mut scene, &list, &[1]), "before, 1#1, after");
    scene.show(0);
    assert_eq!(lay_out(&mut scene, &list, &[1, 2]), "1#1, 2#2, after");
}

#[test]
fn an_item_that_scrolls_out_is_deactivated_and_serves_a_new_key() {
    let (mut scene, list) = list();
    lay_out(&mut scene, &list, &[1, 2]);
    scene.clear_logs();
    lay_out(&mut scene, &list, &[2]);
    scene.assert_ops(&["remove 1#1 from column at 0", "deactivate 1#1"]);
    lay_out(&mut scene, &list, &[2, 3]);
    scene.assert_ops(&["reuse 1#1", "set 1#1 to 3#3", "insert 3#3 into column at 1"]);
    assert_log(&["+1", "+2", "-1", "+3"]);
}

#[test]
fn the_pool_is_bounded_and_serves_only_the_same_kind_of_content() {
    let (mut scene, list) = list();
    list.set_pool_size(2);
    lay_out(&mut scene, &list, &[1, 2, 3, 4]);
    lay_out(&mut scene, &list, &[]);
    let beyond_roots_and_column = |scene: &Scene<i32>| scene.tree().nodes().len() - 3;
    assert_eq!(beyond_roots_and_column(&scene), 2);
    try_lay_out(&mut scene, &list, &[5], |_| |cx: &mut Cx| text(cx, "header")).unwrap();
    assert_eq!(beyond_roots_and_column(&scene), 3);
    list.set_pool_size(0);
    lay_out(&mut scene, &list, &[]);
    assert_eq!(beyond_roots_and_column(&scene), 0);
}

#[test]
fn live_pooled_and_prefetched_items_leave_with_their_subcomposer() {
    // It is removed, or the content around it is reused.
    for (input, nodes_left) in [(0, 2), (2, 3)] {
        let (mut scene, list) = list();
        lay_out(&mut scene, &list, &[1, 2, 3]);
        lay_out(&mut scene, &list, &[1]);
        list.prefetch(4, item(4), || false).unwrap();
        take_log();
        scene.show(input);
        assert_log(&["-1", "!4"]);
        assert_eq!(scene.tree().nodes().len(), nodes_left);
        assert_eq!(
            try_lay_out(&mut scene, &list, &[1], item).unwrap_err().kind(),
            ErrorKind::Misuse
        );
    }
}

#[test]
fn a_change_that_an_item_read_asks_for_a_layout_and_runs_only_there() {
    let ((mut scene, list), state, observer) = (list(), State::new(0), Observer::new());
    observer.observe((), || try_lay_out(&mut scene, &list, &[1], |_| reading(&state)).unwrap());
    state.set(1);
    assert!(scene.frame());
    assert_eq!(scene.text(), "column[0]");
    assert_eq!(observer.take_invalid().len(), 1);
    assert_eq!(try_lay_out(&mut scene, &list, &[1], |_| reading(&state)).unwrap(), "column[1]");
    assert!(!scene.frame());
}

#[test]
fn work_between_frames_does_not_swallow_the_request_for_a_layout() {
    let ((mut scene, list), state) = (list(), State::new(0));
    try_lay_out(&mut scene, &list, &[1], |_| reading(&state)).unwrap();
    state.set(1);
    list.prefetch(2, item(2), || false).unwrap();
    assert_eq!(scene.recomposer().next_frame(), NextFrame::Now);
    assert!(scene.frame());
}

#[test]
fn an_item_whose_data_is_gone_does_not_run() {
    let ((mut scene, list), data) = (list(), State::new(vec![10, 11, 12]));
    let indexing = |at: i32| clone!(data, move |cx: &mut Cx| text(cx, data.read()[at as usize]));
    try_lay_out(&mut scene, &list, &[0, 1, 2], indexing).unwrap();
    data.set(vec![20]);
    scene.frame();
    assert_eq!(try_lay_out(&mut scene, &list, &[0], indexing).unwrap(), "column[20]");
}

#[test]
fn items_see_the_locals_and_the_snapshot_of_their_frame() {
    static THEME: Local<i32> = Local::new(|| 0);
    let (list, state) = (Out::<List>::new(), State::new(0));
    let mut scene = Scene::new(
        1,
        clone!(list, move |cx: &mut Cx, theme| cx
            .provide(&THEME, theme, |cx| list.put(cx.subcomposer()))),
    );
    let list = list.take();
    for (theme, expected) in [(2, "2/0"), (3, "3/2")] {
        scene.input.set(theme);
        let (recomposer, tree) = scene.parts();
        let present = |tree: &mut RecordingTree, _| {
            std::thread::scope(|threads| threads.spawn(|| state.set(theme)).join().unwrap());
            let content = clone!(state, move |cx: &mut Cx| {
                let theme = cx.local(&THEME);
                text(cx, format!("{theme}/{}", state.get()));
            });
            list.layout(tree, |layout| layout.compose(0, content)).unwrap();
        };
        recomposer.frame_and(tree, Duration::ZERO, present).unwrap();
        assert_eq!(scene.text(), expected);
    }
}

#[test]
fn a_prefetched_item_shows_only_when_a_layout_wants_it_and_then_catches_up() {
    let ((mut scene, list), state) = (list(), State::new(0));
    let content = clone!(state, move |cx: &mut Cx| {
        watch(cx, "item");
        stateful(cx, "item");
        reader(cx, &state);
    });
    let slices = (1..).find(|_| list.prefetch(1, content.clone(), || true).unwrap());
    assert_eq!(slices, Some(3));
    state.set(1);
    scene.frame();
    scene.assert_ops(&[]);
    assert_log(&[]);
    scene.clear_logs();
    assert_eq!(
        try_lay_out(&mut scene, &list, &[1], |_| content.clone()).unwrap(),
        "column[item#1, 1]"
    );
    scene.assert_runs(&["reader"]);
    assert_log(&["+item"]);
}

#[test]
fn a_layout_finishes_a_prefetch_and_drops_one_that_two_have_passed_over() {
    let (mut scene, list) = list();
    for id in [1, 2] {
        assert!(!list.prefetch(id, item(id), || true).unwrap());
    }
    assert_eq!(lay_out(&mut scene, &list, &[1]), "column[1#1]");
    assert_log(&["+1"]);
    lay_out(&mut scene, &list, &[1]);
    assert_log(&["!2"]);
    assert!(list.prefetch(1, item(1), || true).unwrap());
    scene.settle();
}

#[test]
fn a_layout_does_not_fail_for_what_only_a_prefetch_saw() {
    let ((mut scene, list), state) = (list(), State::new(-1));
    assert!(!list.prefetch(1, reading(&state), || true).unwrap());
    state.set(1);
    assert_eq!(try_lay_out(&mut scene, &list, &[1], |_| reading(&state)).unwrap(), "column[1]");
}

#[test]
fn subcomposers_nest_and_the_inner_items_leave_with_the_outer_one() {
    let ((mut scene, outer), inner) = (list(), Out::<List>::new());
    let shelf = clone!(inner, move |cx: &mut Cx| row(cx, |cx| inner.put(cx.subcomposer())));
    for (key, expected) in [(1, "column[row[1#1]]"), (2, "column[row[2#2]]")] {
        outer
            .layout(scene.parts().1, |layout| {
                layout.compose(key, shelf.clone())?;
                inner.take().layout(layout.tree(), |layout| layout.compose(key, item(key)))
            })
            .unwrap();
        assert_eq!(scene.text(), expected);
        lay_out(&mut scene, &outer, &[]);
        assert_log(&[&format!("+{key}"), &format!("-{key}")]);
    }
    scene.dispose();
    assert_eq!(scene.tree().nodes().len(), 2);
}

#[test]
fn a_failed_item_costs_the_items_after_it_nothing() {
    let ((mut scene, list), state) = (list(), State::new(0));
    let content = |id| {
        clone!(state, move |cx: &mut Cx| if id == 1 {
            fragile(cx, &state)
        } else {
            stateful(cx, "kept")
        })
    };
    try_lay_out(&mut scene, &list, &[1, 2], content).unwrap();
    state.set(-1);
    for _ in 0..2 {
        assert_eq!(
            try_lay_out(&mut scene, &list, &[1, 2], content).unwrap_err().message(),
            "negative"
        );
        assert_eq!(scene.shown(), "column[0, kept#1]");
    }
    state.set(1);
    assert!(scene.frame());
    assert_eq!(try_lay_out(&mut scene, &list, &[1, 2], content).unwrap(), "column[1, kept#1]");
}

#[test]
fn a_boundary_around_the_subcomposer_catches_for_its_items() {
    let list = Out::new();
    let mut scene = Scene::new(
        (),
        clone!(list, move |cx: &mut Cx, ()| {
            cx.boundary(
                |cx| list.put(cx.subcomposer()),
                |cx, caught| text(cx, caught.error().message()),
            );
        }),
    );
    try_lay_out(&mut scene, &list.take(), &[1, 2], |id| reading(&State::new(-id))).unwrap();
    scene.settle();
    assert_eq!(scene.text(), "negative");
}

#[test]
fn a_poisoned_item_leaves_the_others_usable() {
    let (mut scene, list) = list();
    list.layout(scene.parts().1, |layout| {
        let error = layout.compose(1, |cx| drop(cx.node(|_| panic!("make")))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Poisoned);
        layout.compose(2, item(2))
    })
    .unwrap();
    assert_eq!(lay_out(&mut scene, &list, &[3, 2]), "column[3#2, 2#1]");
}

#[test]
fn a_repeated_key_and_a_layout_inside_itself_are_errors() {
    let (mut scene, list) = list();
    assert_eq!(
        try_lay_out(&mut scene, &list, &[1, 1], item).unwrap_err().kind(),
        ErrorKind::Misuse
    );
    let nested = list.layout(scene.parts().1, |layout| list.layout(layout.tree(), |_| Ok(())));
    assert_eq!(nested.unwrap_err().kind(), ErrorKind::Misuse);
    assert_eq!(lay_out(&mut scene, &list, &[1]), "column[1#1]");
}

#[test]
fn a_layout_leaves_the_disposal_of_a_dropped_composition_to_the_frame() {
    let (mut scene, list) = (Scene::new((), |_, ()| {}), Out::new());
    let app = scene.compose_side(clone!(list, move |cx: &mut Cx| list.put(cx.subcomposer())));
    scene.frame();
    drop(app);
    lay_out(&mut scene, &list.take(), &[1, 2]);
    assert_eq!(scene.side_text(), "1#1, 2#2");
    scene.frame();
    assert_eq!(scene.side_text(), "");
}

#[test]
fn a_list_can_be_laid_out_while_a_frame_is_paused() {
    let ((mut scene, list), state) = (list(), State::new(0));
    let _busy = scene.compose_side(reading(&state));
    lay_out(&mut scene, &list, &[1]);
    scene.input.set(2);
    assert!(scene.slice());
    assert_eq!(lay_out(&mut scene, &list, &[1, 2]), "column[1#1, 2#2]");
    while scene.slice() {}
    assert_eq!(scene.text(), "column");
}

#[test]
fn the_popups_of_an_item_arrive_change_and_leave_in_its_layout() {
    let (mut scene, list) = list();
    let popup = |label: &'static str| {
        move |cx: &mut Cx| {
            cx.portal(
                |tree| tree.create("layer"),
                move |cx| {
                    watch(cx, "outer");
                    cx.portal(
                        |tree| tree.create("layer"),
                        move |cx| {
                            cx.key(label, |cx| watch(cx, label));
                        },
                    );
                },
            );
        }
    };
    list.prefetch(1, popup("a"), || false).unwrap();
    scene.frame();
    assert_log(&[]);
    try_lay_out(&mut scene, &list, &[1], |_| popup("a")).unwrap();
    assert_log(&["+outer", "+a"]);
    try_lay_out(&mut scene, &list, &[1], |_| popup("b")).unwrap();
    assert_log(&["-a", "+b"]);
    lay_out(&mut scene, &list, &[]);
    assert_log(&["-b", "-outer"]);
    scene.assert_idle();
}

#[test]
fn a_popup_waits_for_the_layout_of_its_item_when_both_are_out_of_date() {
    let (mut scene, list) = list();
    let state = State::new(1);
    let content = |_| {
        clone!(state, move |cx: &mut Cx| {
            let passed = state.get();
            cx.portal(
                |tree| tree.create("layer"),
                clone!(state, move |_| log(state.get() - passed)),
            );
        })
    };
    try_lay_out(&mut scene, &list, &[1], content).unwrap();
    assert_log(&["0"]);
    state.set(2);
    assert!(scene.frame());
    assert_log(&[]);
    try_lay_out(&mut scene, &list, &[1], content).unwrap();
    assert_log(&["0"]);
    scene.assert_idle();
}

#[test]
fn a_failed_popup_of_an_item_is_an_error_of_the_frame_and_not_of_the_item() {
    let (mut scene, list) = list();
    let content = |cx: &mut Cx| {
        text(cx, "item");
        cx.portal(|tree| tree.create("layer"), |cx| cx.fail("no popup"));
    };
    assert_eq!(try_lay_out(&mut scene, &list, &[1], |_| content).unwrap(), "column[item]");
    assert_eq!(scene.fail(1).message(), "no popup");
}

#[test]
fn an_item_cannot_claim_movable_content_that_left_in_the_commit_before() {
    let (list, video) = (Out::<List>::new(), Movable::new(|cx: &mut Cx, ()| item(7)(cx)));
    let mut scene = Scene::new(
        true,
        clone!(list, video, move |cx: &mut Cx, outside| {
            if outside {
                cx.place(&video, ());
            }
            column(cx, |cx| list.put(cx.subcomposer()));
        }),
    );
    scene.show(false);
    let content = |_| clone!(video, move |cx: &mut Cx| cx.place(&video, ()));
    let shown = try_lay_out(&mut scene, &list.take(), &[0], content).unwrap();
    assert_eq!(shown, "column[7#2]");
    assert_log(&["-7", "+7"]);
}

#[test]
fn a_popup_whose_data_is_gone_does_not_run_before_the_layout_that_drops_its_item() {
    let ((mut scene, list), data, observer) = (list(), State::new(vec![10, 11]), Observer::new());
    let content = |at: i32| {
        let inner = clone!(data, move |_: &mut Cx| log(data.read()[at as usize]));
        move |cx: &mut Cx| portal(cx, clone!(inner, move |cx| portal(cx, inner.clone())))
    };
    observer.observe((), || try_lay_out(&mut scene, &list, &[0, 1], content).unwrap());
    assert_log(&["10", "11"]);
    data.set(vec![20]);
    assert!(scene.frame());
    assert_eq!(observer.take_invalid().len(), 1);
    assert_log(&[]);
    try_lay_out(&mut scene, &list, &[0], content).unwrap();
    assert_log(&["20"]);
    scene.assert_idle();
}

#[test]
fn the_failed_popup_of_an_item_sleeps_and_recovers_in_a_layout() {
    let ((mut scene, list), state) = (list(), State::new(0));
    let side = scene.side;
    let content = |_| {
        let popup = clone!(state, move |cx: &mut Cx| fragile(cx, &state));
        move |cx: &mut Cx| cx.child_composition(side, popup.clone())
    };
    try_lay_out(&mut scene, &list, &[0], content).unwrap();
    state.set(-1);
    assert!(scene.frame());
    try_lay_out(&mut scene, &list, &[0], content).unwrap();
    assert_eq!(scene.try_frame().unwrap_err().message(), "negative");
    scene.assert_idle();
    state.set(1);
    assert!(scene.frame());
    try_lay_out(&mut scene, &list, &[0], content).unwrap();
    assert_eq!(scene.side_text(), "1");
    scene.assert_idle();
}

#[test]
fn a_boundary_shows_the_failure_of_a_prefetch_only_if_it_recurs_in_a_layout() {
    for (value, expected) in [(1, "1, 1"), (-1, "negative")] {
        let (list, state) = (Out::<List>::new(), State::new(-1));
        let content = clone!(list, move |cx: &mut Cx, ()| {
            cx.boundary(
                |cx| list.put(cx.subcomposer()),
                |cx, caught| text(cx, caught.error().message()),
            );
        });
        let (mut scene, list) = (Scene::new((), content), list.take());
        list.prefetch(1, reading(&state), || false).unwrap_err();
        assert!(!list.prefetch(2, reading(&state), || true).unwrap());
        assert_eq!(scene.shown(), "");
        state.set(value);
        try_lay_out(&mut scene, &list, &[1, 2], |_| reading(&state)).unwrap();
        scene.settle();
        assert_eq!(scene.text(), expected);
    }
}

#[test]
fn a_popup_that_waits_for_a_layout_runs_in_the_frame_that_moves_it_out_of_its_item() {
    let (list, state) = (Out::<List>::new(), State::new(0));
    let tooltip = clone!(state, move |_: &mut Cx| log(state.get()));
    let video = Movable::new(move |cx: &mut Cx, ()| portal(cx, tooltip.clone()));
    let content = clone!(list, video, move |cx: &mut Cx, is_listed| match is_listed {
        true => list.put(cx.subcomposer()),
        false => cx.place(&video, ()),
    });
    let mut scene = Scene::new(true, content);
    let content = |_| clone!(video, move |cx: &mut Cx| cx.place(&video, ()));
    try_lay_out(&mut scene, &list.take(), &[0], content).unwrap();
    state.set(1);
    scene.frame();
    assert_log(&["0"]);
    scene.show(false);
    assert_log(&["1"]);
    scene.assert_idle();
}

#[test]
fn each_popup_runs_with_its_own_item_whether_or_not_a_frame_has_seen_the_change() {
    let ((mut scene, list), state) = (list(), State::new(0));
    let content = |id: i32| {
        let inner = clone!(state, move |_: &mut Cx| log(format!("inner {id}={}", state.get())));
        let outer = clone!(state, move |cx: &mut Cx| {
            log(format!("outer {id}={}", state.get()));
            portal(cx, inner.clone());
        });
        move |cx: &mut Cx| portal(cx, outer.clone())
    };
    try_lay_out(&mut scene, &list, &[1, 2], content).unwrap();
    take_log();
    for (value, has_frame) in [(1, true), (2, false)] {
        state.set(value);
        assert!(!has_frame || scene.frame());
        try_lay_out(&mut scene, &list, &[2, 1], content).unwrap();
        let expected = ["outer 2", "inner 2", "outer 1", "inner 1"];
        assert_eq!(take_log(), expected.map(|popup| format!("{popup}={value}")));
        assert!(!scene.frame());
    }
}

#[test]
fn a_poisoned_popup_does_not_keep_asking_for_layouts() {
    let ((mut scene, list), state) = (list(), State::new(0));
    let popup = clone!(state, move |cx: &mut Cx| {
        state.get();
        cx.node(|_| panic!("make"));
    });
    let content = |_| clone!(popup, move |cx: &mut Cx| portal(cx, popup.clone()));
    try_lay_out(&mut scene, &list, &[0], content).unwrap();
    assert_eq!(scene.try_frame().unwrap_err().kind(), ErrorKind::Poisoned);
    state.set(1);
    scene.frame();
    try_lay_out(&mut scene, &list, &[0], content).unwrap();
    scene.assert_idle();
}
