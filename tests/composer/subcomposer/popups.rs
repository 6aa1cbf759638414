//! The popups of items.

use reprise::Observer;

use super::*;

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
