//! What a layout composes, keeps and pools.

use std::time::Duration;

use reprise::Observer;

use super::*;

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
