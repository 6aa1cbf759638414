//! Items that are composed ahead of their layout.

use super::*;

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
