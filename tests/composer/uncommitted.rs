//! Layout while the composition around the subcomposer has changes that it has not committed.

use std::time::Duration;

use reprise::{Observer, Subcomposer};

use crate::support::*;

static DYNAMIC: Local<i32> = Local::new(|| 0);
static STATIC: Local<i32> = Local::new(|| 0).into_static();

type Item = std::rc::Rc<dyn Fn(&mut Cx)>;

/// A subcomposer, and content that shows all that the composition around it passes.
#[derive(Clone)]
struct List(Subcomposer<RecordingTree, u8>, Item);

impl List {
    fn lay_out(&self, tree: &mut RecordingTree, rows: u8) {
        let laid_out = self.0.layout(tree, |layout| {
            (0..rows).try_for_each(|row| {
                let item = self.1.clone();
                layout.compose(row, move |cx| item(cx)).map(drop)
            })
        });
        laid_out.unwrap();
    }
}

#[composable]
fn show(cx: &mut Cx, value: impl Fn(&Cx) -> i32 + 'static) {
    let value = value(cx);
    text(cx, value);
}

#[composable]
fn inherited(cx: &mut Cx) {
    let (dynamic, fixed) = (cx.local(&DYNAMIC), cx.local(&STATIC));
    text(cx, format!("{dynamic}{fixed}"));
}

#[composable(inline)]
fn lazy_list(cx: &mut Cx, out: &Out<List>, value: i32, closure: impl Fn() -> i32 + 'static) {
    let latest = cx.latest(value);
    let item = move |cx: &mut Cx| {
        inherited(cx);
        text(cx, format!("{}{}", closure(), latest.get()));
    };
    out.put(List(cx.subcomposer(), std::rc::Rc::new(item)));
}

/// Passes its input in every way, and then fails while `health` is negative.
fn scene(health: &State<i32>) -> (Scene<i32>, List) {
    let out = Out::new();
    let scene = Scene::new(
        1,
        clone!(out, health, move |cx: &mut Cx, n| {
            cx.provide(&DYNAMIC, n, |cx| {
                cx.provide(&STATIC, n, |cx| lazy_list(cx, &out, n, move || n));
            });
            fragile(cx, &health);
        }),
    );
    (scene, out.take())
}

#[test]
fn items_see_what_is_committed_while_a_frame_is_paused() {
    for slices in 1..=2 {
        let health = State::new(0);
        let (mut scene, list) = scene(&health);
        list.lay_out(scene.parts().1, 1);
        scene.input.set(2);
        health.set(2);
        assert!((0..slices).all(|_| scene.slice()));
        list.lay_out(scene.parts().1, 2);
        assert_eq!(scene.text(), "11, 11, 11, 11, 0");
        while scene.slice() {}
        list.lay_out(scene.parts().1, 2);
        assert_eq!(scene.text(), "22, 22, 22, 22, 2");
    }
}

#[test]
fn items_of_a_failed_parent_see_what_is_committed_and_change_in_the_frame_that_it_recovers() {
    let (health, observer) = (State::new(0), Observer::new());
    let (mut scene, list) = scene(&health);
    health.set(-1);
    scene.fail(2);
    observer.observe((), || list.lay_out(scene.parts().1, 1));
    assert_eq!(scene.text(), "11, 11, 0");
    assert!(!scene.frame());
    scene.assert_idle();

    health.set(0);
    let (recomposer, tree) = scene.parts();
    let present = |tree: &mut RecordingTree, changed: bool| {
        assert!(changed && observer.take_invalid().len() == 1);
        list.lay_out(tree, 1);
    };
    recomposer.frame_and(tree, Duration::ZERO, present).unwrap();
    assert_eq!(scene.text(), "22, 22, 0");
}

#[test]
fn an_item_sees_its_own_changes_while_its_parent_has_failed() {
    let (health, own) = (State::new(0), State::new(5));
    let (mut scene, List(rows, _)) = scene(&health);
    let item = clone!(own, move |cx: &mut Cx| {
        let own = own.get();
        cx.provide(&DYNAMIC, own, inherited);
        show(cx, move |_| own);
    });
    let list = List(rows, std::rc::Rc::new(item));
    list.lay_out(scene.parts().1, 1);
    health.set(-1);
    scene.fail(2);
    own.set(6);
    list.lay_out(scene.parts().1, 1);
    assert_eq!(scene.text(), "61, 6, 0");
}

#[test]
fn the_popup_of_an_item_sees_what_is_committed_too() {
    let health = State::new(0);
    let (mut scene, List(rows, item)) = scene(&health);
    let side = scene.side;
    let popup = move |cx: &mut Cx| cx.child_composition(side, clone!(item, move |cx| item(cx)));
    let list = List(rows, std::rc::Rc::new(popup));
    scene.input.set(2);
    assert!(scene.slice());
    list.lay_out(scene.parts().1, 1);
    assert_eq!(scene.side_text(), "11, 11");
    while scene.slice() {}
    list.lay_out(scene.parts().1, 1);
    assert_eq!(scene.side_text(), "22, 22");
}
