//! Composition locals.

use reprise::{Locals, Observer};

use crate::support::*;

static DYNAMIC: Local<i32> = Local::new(|| 0);
static OTHER: Local<i32> = Local::new(|| 0);
static STATIC: Local<i32> = Local::new(|| 0).into_static();

#[composable]
fn dynamic(cx: &mut Cx) {
    let value = cx.local(&DYNAMIC);
    text(cx, value);
}

#[composable]
fn both(cx: &mut Cx) {
    let values = (cx.local(&DYNAMIC), cx.local(&STATIC));
    text(cx, format!("{}/{}", values.0, values.1));
}

#[composable]
fn bystander(cx: &mut Cx) {
    dynamic(cx);
}

#[test]
fn a_long_list_lets_go_of_a_local_that_was_replaced() {
    static SHEET: Local<std::rc::Rc<u32>> = Local::new(Default::default).into_static();
    let (list, sheets) = (StateList::from_iter(0..100), [1, 2].map(std::rc::Rc::new));
    let former = std::rc::Rc::downgrade(&sheets[0]);
    let mut scene = Scene::new(0, move |cx, at: usize| {
        let rows = |cx: &mut Cx| cx.items(&list, |id| *id, |cx, id: &u32| text(cx, id));
        cx.provide(&SHEET, sheets[at].clone(), rows);
    });
    scene.show(1);
    assert_eq!(former.strong_count(), 1);
}

#[test]
fn a_read_gets_the_nearest_provider_also_on_a_restart() {
    #[composable]
    fn restarts(cx: &mut Cx, inner: &State<i32>) {
        cx.provide(&DYNAMIC, inner.get(), |cx| dynamic(cx));
        let outer = cx.local(&DYNAMIC);
        text(cx, outer);
    }
    let inner = State::new(2);
    let mut scene = Scene::new(
        (),
        clone!(inner, move |cx: &mut Cx, ()| {
            cx.provide(&DYNAMIC, 1, |cx| restarts(cx, &inner));
            dynamic(cx);
        }),
    );
    assert_eq!(scene.text(), "2, 1, 0");
    inner.set(3);
    assert_eq!(scene.shown(), "3, 1, 0");
}

#[test]
fn a_default_is_made_once_and_only_without_a_provider() {
    static LAZY: Local<i32> = Local::new(|| {
        log("made");
        7
    });
    let mut scene = Scene::new(0, |cx, n| {
        cx.provide(&LAZY, 1, |cx| assert_eq!(cx.local(&LAZY), 1));
        (0..n).for_each(|_| assert_eq!(cx.local(&LAZY), 7));
    });
    scene.show(-1);
    assert_log(&[]);
    scene.show(2);
    assert_log(&["made"]);
}

#[test]
fn a_missing_local_is_named() {
    static USER: Local<String> = Local::required("USER");
    let error = Host::unstarted(|cx| drop(cx.local(&USER))).try_frame().unwrap_err();
    assert!(error.message().contains("`USER`"), "{error}");
}

#[test]
fn a_dynamic_local_runs_only_its_readers_and_an_equal_value_none() {
    let mut scene = Scene::new(0, |cx, n| cx.provide(&DYNAMIC, n / 2, |cx| bystander(cx)));
    scene.show(1);
    scene.assert_runs(&[]);
    assert_eq!(scene.show(2), "1");
    scene.assert_runs(&["dynamic"]);
    scene.assert_idle();
}

#[test]
fn a_scope_that_provides_and_reads_a_local_runs_once() {
    let mut scene = Scene::new(0, |cx, n| {
        cx.provide(&DYNAMIC, n, |cx| {
            dynamic(cx);
            let value = cx.local(&DYNAMIC);
            text(cx, value);
        });
    });
    assert_eq!(scene.show(1), "1, 1");
    scene.assert_idle();
    assert!(scene.recomposer().take_warnings().is_empty());
}

#[test]
fn a_static_local_runs_everything_below_through_unchanged_providers() {
    #[composable]
    fn shadows(cx: &mut Cx) {
        cx.provide(&STATIC, 9, |cx| cx.provide(&OTHER, 9, |cx| bystander(cx)));
    }
    let mut scene = Scene::new(0, |cx, n| {
        cx.provide(&STATIC, n / 2, |cx| shadows(cx));
        both(cx);
    });
    scene.show(1);
    scene.assert_runs(&[]);
    scene.show(2);
    scene.assert_runs(&["shadows", "bystander", "dynamic"]);
}

#[test]
fn a_value_provided_as_default_yields_to_an_outer_one() {
    let scene = Scene::new((), |cx, ()| {
        cx.provide_default(&DYNAMIC, 1, |cx| dynamic(cx));
        cx.provide(&DYNAMIC, 2, |cx| cx.provide_default(&DYNAMIC, 3, |cx| dynamic(cx)));
    });
    assert_eq!(scene.text(), "1, 2");
}

#[test]
fn a_computed_local_uses_the_locals_at_the_reader() {
    static DOUBLE: Local<i32> = Local::computed(|locals| locals.get(&OTHER) * 2);
    let mut scene = Scene::new(5, |cx, n| {
        cx.provide_computed(
            &DYNAMIC,
            |locals| locals.get(&DOUBLE) + 1,
            |cx| {
                dynamic(cx);
                cx.provide(&OTHER, n, |cx| bystander(cx));
            },
        );
    });
    assert_eq!(scene.text(), "1, 11");
    assert_eq!(scene.show(6), "1, 13");
    scene.assert_runs(&["dynamic"]);
}

#[test]
fn content_that_a_restart_inserts_sees_the_providers_above() {
    #[composable]
    fn later(cx: &mut Cx, shown: &State<bool>) {
        if shown.get() {
            both(cx);
        }
    }
    let shown = State::new(false);
    let mut scene = Scene::new(
        (),
        clone!(shown, move |cx: &mut Cx, ()| {
            cx.provide(&DYNAMIC, 1, |cx| cx.provide(&STATIC, 2, |cx| later(cx, &shown)));
        }),
    );
    shown.set(true);
    assert_eq!(scene.shown(), "1/2");
}

#[test]
fn a_provider_that_returns_shows_nothing_stale() {
    let value = State::new(1);
    let mut scene = Scene::new(
        true,
        clone!(value, move |cx: &mut Cx, shown| {
            if shown {
                cx.provide(&DYNAMIC, value.get(), |cx| bystander(cx));
            }
        }),
    );
    value.set(2);
    assert_eq!(scene.show(false), "");
    scene.assert_runs(&[]);
    assert_eq!(scene.show(true), "2");
}

#[test]
fn child_compositions_see_the_current_locals_at_their_anchor() {
    let context = Out::new();
    let mut scene = Scene::with_side(
        1,
        clone!(context, move |cx: &mut Cx, n, side| {
            cx.provide(&DYNAMIC, n, |cx| {
                cx.provide(&STATIC, n / 2, |cx| {
                    cx.child_composition(
                        side,
                        clone!(context, move |cx: &mut Cx| {
                            both(cx);
                            context.put(cx.context());
                        }),
                    );
                });
            });
        }),
    );
    scene.show(2);
    assert_eq!(scene.side_text(), "2/1");
    let tree = RecordingTree::new();
    let root = tree.root();
    let grandchild = context.take().compose_owned(tree, root, |cx| both(cx));
    for (n, expected) in [(2, "2/1"), (3, "3/1"), (4, "4/2")] {
        scene.show(n);
        assert_eq!([scene.side_text(), grandchild.tree().text()], [expected; 2]);
        scene.assert_idle();
    }
}

#[test]
fn captured_locals_can_be_provided_in_an_unrelated_composition() {
    let captured = ThreadState::new(None::<Locals>);
    let mut source = Scene::new(
        (Some(1), None),
        clone!(captured, move |cx: &mut Cx, values| {
            let capture = |cx: &mut Cx| captured.set(Some(cx.locals()));
            match values {
                (Some(a), Some(b)) => cx.provide(&DYNAMIC, a, |cx| cx.provide(&STATIC, b, capture)),
                (Some(a), None) => cx.provide(&DYNAMIC, a, capture),
                (None, _) => capture(cx),
            }
        }),
    );
    let mut other =
        Scene::new((), move |cx, ()| cx.provide_all(&captured.get().unwrap(), |cx| both(cx)));
    assert_eq!(other.text(), "1/0");
    for (values, expected) in
        [((Some(2), None), "2/0"), ((Some(2), Some(3)), "2/3"), ((None, None), "0/0")]
    {
        source.show(values);
        assert_eq!(other.shown(), expected);
    }
}

#[test]
fn outside_composition_a_local_has_its_committed_value() {
    let (locals, state) = (Out::new(), State::new(0));
    let mut scene = Scene::new(
        1,
        clone!(locals, state, move |cx: &mut Cx, n| {
            cx.provide(&DYNAMIC, n, |cx| locals.put(cx.locals()));
            fragile(cx, &state);
        }),
    );
    let (locals, layout) = (locals.take(), Observer::new());
    state.set(-1);
    scene.fail(2);
    assert_eq!(layout.observe((), || locals.get(&DYNAMIC)), 1);
    state.set(0);
    scene.frame();
    assert_eq!(layout.take_invalid().len(), 1);
    assert_eq!(locals.get(&DYNAMIC), 2);
}
