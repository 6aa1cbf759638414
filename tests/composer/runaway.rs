//! Recursion that does not end, where it branches and meets boundaries, budgets and popups.

use std::cell::Cell;

use crate::support::*;

thread_local! {
    static RUNS_LEFT: Cell<u32> = const { Cell::new(0) };
}

/// A little more than it takes to reach each limit once.
const SCOPES: u32 = 260_000;
const SCOPES_NEAR_THE_LIMIT: u32 = 21_000;
const INLINE_CALLS: u32 = 20_000;
const COMPOSITIONS: u32 = 1100;

/// Ends a recursion that the runtime lets go on for too long, so that its test fails and does not hang.
fn may_go_on() -> bool {
    RUNS_LEFT.replace(RUNS_LEFT.get().saturating_sub(1)) > 0
}

fn allow(runs: u32) -> Scene<()> {
    RUNS_LEFT.set(runs);
    Scene::new((), |_, ()| {})
}

#[track_caller]
fn assert_ran_away(error: &Error) {
    assert!(RUNS_LEFT.get() > 0, "the recursion went on after it had reached the limit");
    assert!(error.message().contains("recursion"), "{error}");
    assert!(stack(error)[..3].contains(&"endless"), "{error}");
    assert!(error.others().is_empty(), "{error}");
}

/// Runs `content` on its own, and then inside a boundary.
#[track_caller]
fn assert_ends_within(runs: u32, content: fn(&mut Cx)) {
    let mut scene = allow(runs);
    let _side = scene.compose_side(content);
    assert_ran_away(&scene.try_frame().unwrap_err());
    scene.assert_idle();

    let (mut scene, caught) = (allow(runs), Out::new());
    let _side = scene.compose_side(clone!(caught, move |cx| {
        cx.boundary(content, |_, error| caught.put(error.error().clone()))
    }));
    scene.settle();
    scene.check();
    assert_ran_away(&caught.take());
}

/// Starts `content` 20,000 scopes short of the limit, since plain levels cost far less than its own.
fn near_the_limit(cx: &mut Cx, content: fn(&mut Cx)) {
    #[composable]
    fn level(cx: &mut Cx, left: u32, content: fn(&mut Cx)) {
        if left > 0 { level(cx, left - 1, content) } else { content(cx) }
    }
    level(cx, 230_000, content);
}

#[composable]
fn endless(cx: &mut Cx) {
    if may_go_on() {
        endless(cx);
        endless(cx);
    }
}

#[test]
fn branching_recursion_ends_within_a_budget() {
    let mut scene = allow(SCOPES);
    let _side = scene.compose_side(endless);
    let (recomposer, tree) = scene.parts();
    let mut slice = || recomposer.frame_within(tree, Default::default(), || true).err();
    assert_ran_away(&(0..SCOPES).find_map(|_| slice()).unwrap());
}

#[test]
fn branching_recursion_ends_in_a_paused_composition() {
    let scene = allow(SCOPES);
    let mut paused = scene.compose_side(endless).pause();
    assert_ran_away(&(0..SCOPES).find_map(|_| paused.resume(|| true).err()).unwrap());
}

#[test]
fn boundaries_that_recur_with_a_composable_pass_its_error_on() {
    #[composable]
    fn endless(cx: &mut Cx) {
        if may_go_on() {
            cx.boundary(endless, |_, _| {});
            cx.boundary(endless, |cx, _| endless(cx));
        }
    }
    assert_ends_within(SCOPES_NEAR_THE_LIMIT, |cx| near_the_limit(cx, endless));
}

#[test]
fn boundaries_that_recur_with_an_inline_call_pass_its_error_on() {
    #[composable(inline)]
    fn endless(cx: &mut Cx) {
        if may_go_on() {
            cx.boundary(endless, |_, _| {});
            cx.boundary(endless, |cx, _| endless(cx));
        }
    }
    assert_ends_within(INLINE_CALLS, endless);
}

#[test]
fn nested_boundaries_from_one_helper_still_catch_a_recursion_below_them() {
    fn guarded(cx: &mut Cx, name: &str, content: impl FnOnce(&mut Cx)) {
        cx.boundary(content, |cx, _| text(cx, name));
    }
    #[composable(inline)]
    fn endless(cx: &mut Cx) {
        if may_go_on() {
            endless(cx);
        }
    }
    RUNS_LEFT.set(INLINE_CALLS);
    let host = Host::new(|cx| guarded(cx, "page", |cx| guarded(cx, "widget", endless)));
    assert_eq!(host.text(), "widget");
}

#[test]
fn boundaries_that_recur_with_a_popup_pass_its_error_on() {
    #[composable]
    fn endless(cx: &mut Cx) {
        if may_go_on() {
            cx.boundary(|cx| portal(cx, endless), |cx, _| portal(cx, endless));
        }
    }
    assert_ends_within(COMPOSITIONS, endless);
}

#[test]
fn popups_that_branch_in_a_subcomposed_item_end() {
    #[composable]
    fn endless(cx: &mut Cx) {
        if may_go_on() {
            portal(cx, endless);
            portal(cx, endless);
        }
    }
    let (mut scene, list) = (allow(COMPOSITIONS), Out::new());
    let _side = scene.compose_side(clone!(list, move |cx| list.put(cx.subcomposer::<u8>())));
    scene.frame();
    list.take().layout(scene.parts().1, |layout| layout.compose(0, endless)).unwrap();
    assert_ran_away(&scene.try_frame().unwrap_err());
    scene.assert_idle();
}

#[test]
fn layouts_that_branch_end_though_a_boundary_takes_the_error() {
    type List = Out<reprise::Subcomposer<RecordingTree, u8>>;
    #[composable(inline)]
    fn endless(cx: &mut Cx, list: &List) {
        list.put(cx.subcomposer());
    }
    fn lay_out(tree: &mut RecordingTree, list: &List) -> Result<(), Error> {
        list.take().layout(tree, |layout| {
            (0..2).filter(|_| may_go_on()).try_for_each(|key| {
                layout.compose(key, clone!(list, move |cx| endless(cx, &list)))?;
                lay_out(layout.tree(), list)
            })
        })
    }
    let test = || {
        let (mut scene, list) = (allow(COMPOSITIONS), List::new());
        let _side = scene.compose_side(clone!(list, move |cx| {
            cx.boundary(|cx| endless(cx, &list), |cx, _| text(cx, "caught"))
        }));
        scene.frame();
        assert_ran_away(&lay_out(scene.parts().1, &list).unwrap_err());
        assert_eq!((scene.frame(), scene.side_text()), (true, "caught".into()));
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn popups_that_branch_end() {
    #[composable]
    fn endless(cx: &mut Cx) {
        if may_go_on() {
            (0..3).for_each(|_| portal(cx, endless));
        }
    }
    assert_ends_within(COMPOSITIONS, |cx| portal(cx, endless));
}

#[test]
fn the_popups_that_a_recursion_held_up_open_when_it_is_given_an_end() {
    #[composable]
    fn endless(cx: &mut Cx, level: u32, last: &State<u32>) {
        if level < last.get() && may_go_on() {
            portal(cx, move |cx| endless(cx, level + 1, last));
            portal(cx, move |cx| watch(cx, level));
        }
    }
    let (mut scene, last) = (allow(COMPOSITIONS), State::new(u32::MAX));
    let _side = scene.compose_side(clone!(last, move |cx| endless(cx, 0, &last)));
    assert_ran_away(&scene.try_frame().unwrap_err());
    assert_log(&["+0"]);
    last.set(3);
    scene.settle();
    assert_log(&["+1", "+2"]);
}

#[test]
fn a_recursion_with_a_popup_at_every_level_ends() {
    #[composable]
    fn endless(cx: &mut Cx) {
        if may_go_on() {
            portal(cx, |_| {});
            endless(cx);
        }
    }
    assert_ends_within(SCOPES_NEAR_THE_LIMIT, |cx| near_the_limit(cx, endless));
}
