//! Remembered, forgotten and abandoned.

use std::rc::Rc;

use reprise::Lifecycle;

use crate::support::*;

#[composable]
fn child(cx: &mut Cx, name: &str) {
    watch(cx, name);
}

#[composable(inline)]
fn inline_child(cx: &mut Cx, name: &str) {
    watch(cx, name);
}

fn family(cx: &mut Cx, shown: bool) {
    if shown {
        watch(cx, "a");
        child(cx, "b");
        column(cx, |cx| inline_child(cx, "c"));
        watch(cx, "d");
    }
}

#[test]
fn values_are_remembered_in_call_order_and_forgotten_in_reverse() {
    let mut scene = Scene::new(false, family);
    scene.show(true);
    assert_log(&["+a", "+b", "+c", "+d"]);
    scene.show(false);
    assert_log(&["-d", "-c", "-b", "-a"]);
}

#[test]
fn unchanged_keys_send_nothing() {
    let mut scene = Scene::new(1, |cx, _| family(cx, true));
    scene.show(2);
    assert_log(&[]);
}

#[test]
fn all_are_forgotten_before_any_is_remembered() {
    let mut scene = Scene::new(1, |cx, n| {
        watch(cx, format!("a{n}"));
        child(cx, &format!("b{n}"));
    });
    scene.show(2);
    assert_log(&["-b1", "-a1", "+a2", "+b2"]);
}

#[test]
fn forgetting_goes_by_position_not_by_age() {
    let mut scene = Scene::new(1, |cx, n| {
        watch(cx, format!("a{n}"));
        (0..n).rev().for_each(|row| cx.key(row, |cx| child(cx, &row.to_string())));
        watch(cx, "z");
    });
    scene.show(2);
    scene.show(3);
    take_log();
    scene.dispose();
    assert_log(&["-z", "-0", "-1", "-2", "-a3"]);
}

#[test]
fn replaced_and_removed_values_share_one_order() {
    #[composable]
    fn pair(cx: &mut Cx) {
        watch(cx, "a2");
        watch(cx, "b2");
    }
    let mut scene = Scene::new(1, |cx, n| {
        watch(cx, format!("a{n}"));
        if n == 1 {
            pair(cx);
        }
        watch(cx, format!("b{n}"));
    });
    scene.show(3);
    assert_log(&["-b1", "-b2", "-a2", "-a1", "+a3", "+b3"]);
}

#[test]
fn one_instance_hears_of_each_place_that_remembers_it() {
    let shared = Rc::new(Watched("x".into()));
    let mut scene = Scene::new(vec![], move |cx, places: Vec<u8>| {
        for place in places {
            cx.key(place, |cx| cx.remember_lifecycle((), |()| shared.clone()));
        }
    });
    scene.show(vec![1, 2]);
    assert_log(&["+x", "+x"]);
    scene.show(vec![1, 3]);
    assert_log(&["-x", "+x"]);
    scene.show(vec![]);
    assert_log(&["-x", "-x"]);
}

#[test]
fn a_failed_pass_keeps_its_new_values_for_the_retry() {
    let mut scene = Scene::new(0, |cx, n| {
        if n > 0 {
            watch(cx, "new");
        }
        assert_ne!(n, 1);
    });
    scene.fail(1);
    assert_log(&[]);
    scene.show(2);
    assert_log(&["+new"]);
}

#[test]
fn a_value_that_leaves_before_its_commit_is_abandoned_once() {
    let mut scene = Scene::new(0, |cx, n| {
        watch(cx, n);
        assert_ne!(n, 1);
    });
    scene.fail(1);
    scene.show(2);
    assert_log(&["-0", "+2", "!1"]);
    scene.fail(1);
    scene.dispose();
    assert_log(&["-2", "!1"]);
}

#[test]
fn a_failed_first_pass_abandons_its_values_on_disposal() {
    let mut host = Host::unstarted(|cx| {
        child(cx, "a");
        panic!("first");
    });
    host.try_frame().unwrap_err();
    host.dispose();
    assert_log(&["!a"]);
    host.assert_ops(&[]);
}

#[test]
fn a_value_that_panics_when_abandoned_is_not_abandoned_again() {
    #[derive(Clone)]
    struct Grumpy;

    impl Lifecycle for Grumpy {
        fn abandoned(&self) {
            log("!grumpy");
            panic!("abandoned");
        }
    }
    let mut scene = Scene::new(0, |cx, n| {
        if n == 1 {
            cx.remember_lifecycle((), |()| Grumpy);
            watch(cx, "a");
            cx.fail("stop");
        }
    });
    scene.fail(1);
    assert_eq!(scene.fail(2).message(), "abandoned");
    scene.dispose();
    let mut events = take_log();
    events.sort();
    assert_eq!(events, ["!a", "!grumpy"]);
}

#[test]
fn a_destructor_may_read_and_write_state() {
    struct Counts(State<i32>);

    impl Drop for Counts {
        fn drop(&mut self) {
            self.0.set(self.0.get() + 1);
        }
    }
    let drops = State::new(0);
    let mut scene = Scene::new(
        0,
        clone!(drops, move |cx: &mut Cx, n| {
            cx.remember_with(n, |_| Rc::new(Counts(drops.clone())));
            cx.key(n, |cx| cx.remember(|| Rc::new(Counts(drops.clone()))));
            reader(cx, &drops);
        }),
    );
    assert_eq!(scene.show(1), "0");
    assert_eq!(scene.shown(), "2");
}

#[test]
fn dropping_a_handle_wakes_the_host_and_disposes_in_the_next_frame() {
    let mut scene = Scene::new((), |_, ()| {});
    let other = scene.compose_side(|cx| family(cx, true));
    scene.frame();
    take_log();
    drop(other);
    assert_eq!(scene.recomposer().next_frame(), NextFrame::Now);
    assert_eq!(scene.side_text(), "column");
    assert!(scene.frame());
    assert_eq!(scene.side_text(), "");
    assert_log(&["-d", "-c", "-b", "-a"]);
}

#[test]
fn dropping_the_recomposer_cleans_up_and_leaves_the_nodes() {
    let (mut tree, mut recomposer) = (RecordingTree::new(), Recomposer::new());
    let app = recomposer.compose(tree.root(), |cx| family(cx, true));
    recomposer.frame(&mut tree, Default::default()).unwrap();
    take_log();
    drop(recomposer);
    assert_log(&["-d", "-c", "-b", "-a"]);
    assert_eq!(tree.text(), "column");
    assert_eq!(app.set_content(|_| {}).unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn disposing_during_a_pass_is_an_error_and_the_frame_does_it() {
    let (mut tree, mut recomposer, handle) = (RecordingTree::new(), Recomposer::new(), Out::new());
    let content = clone!(handle, move |cx: &mut Cx| {
        watch(cx, "a");
        let own: Composition<RecordingTree> = handle.take();
        assert_eq!(own.dispose(&mut RecordingTree::new()).unwrap_err().kind(), ErrorKind::Misuse);
        text(cx, "never");
    });
    handle.put(recomposer.compose(tree.root(), content));
    recomposer.frame(&mut tree, Default::default()).unwrap();
    assert_log(&["!a"]);
    tree.assert_ops(&[]);
}

#[test]
fn a_cleanup_that_panics_as_the_recomposer_drops_stops_no_other() {
    let scene = Scene::new((), |cx, ()| {
        watch(cx, "before");
        cx.effect((), |()| || -> () { panic!("cleanup") });
        watch(cx, "after");
    });
    drop(scene);
    assert_log(&["-after", "-before"]);
}
