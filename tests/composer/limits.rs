//! Deep nesting, and recursion that does not end.

use crate::support::*;

const DEPTH: u32 = 100_000;

fn on_a_small_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(test);
    thread.unwrap().join().unwrap();
}

#[track_caller]
fn assert_runs_away(name: &str, content: impl FnMut(&mut Cx) + 'static) {
    let mut host = Host::unstarted(content);
    let error = host.try_frame().unwrap_err();
    assert!(error.message().contains("recursion"), "{error}");
    assert!(stack(&error)[..3].contains(&name), "{error}");
    assert_eq!(error.stack().len(), 128);
}

#[test]
fn a_hundred_thousand_levels_compose_update_and_drop() {
    #[composable]
    fn level(cx: &mut Composer<Tree<i32>>, left: u32, all: i32, leaf: &State<i32>) {
        let value = if left == 0 { leaf.get() } else { all };
        cx.effect((), |()| {});
        cx.node(|tree| tree.add(0)).set(value, |tree, node, value| tree[*node] = value).children(
            |cx| {
                if left > 0 {
                    level(cx, left - 1, all, leaf);
                }
            },
        );
    }
    on_a_small_stack(|| {
        let (mut tree, mut recomposer) = (Tree::new(0), Recomposer::new());
        let (all, leaf) = (State::new(0), State::new(1));
        let content =
            clone!(all, leaf, move |cx: &mut Composer<_>| level(cx, DEPTH, all.get(), &leaf));
        let app = recomposer.compose(tree.root(), content);
        for (all_value, leaf_value, sum) in [(0, 1, 1), (0, 2, 2), (1, 2, 100_002)] {
            all.set(all_value);
            leaf.set(leaf_value);
            recomposer.frame(&mut tree, Default::default()).unwrap();
            assert_eq!(tree.walk(tree.root()).map(|(node, _)| tree[node]).sum::<i32>(), sum);
        }
        app.dispose(&mut tree).unwrap();
        assert_eq!(tree.len(), 1);
    });
}

#[test]
fn boundaries_and_providers_nest_as_deep() {
    static LEFT: Local<u32> = Local::new(|| DEPTH);
    #[composable]
    fn level(cx: &mut Cx, leaf: &State<i32>) {
        match cx.local(&LEFT) {
            0 => fragile(cx, leaf),
            left => cx.boundary(
                |cx| cx.provide(&LEFT, left - 1, |cx| level(cx, leaf)),
                |cx, _| text(cx, left),
            ),
        }
    }
    on_a_small_stack(|| {
        let leaf = State::new(0);
        let mut scene = Scene::new((), clone!(leaf, move |cx: &mut Cx, ()| level(cx, &leaf)));
        leaf.set(-1);
        assert_eq!(scene.shown(), "1");
    });
}

#[test]
fn runaway_inline_recursion_is_an_error() {
    #[composable(inline)]
    fn endless(cx: &mut Cx, go: bool) {
        if go {
            column(cx, |cx| endless(cx, go));
        }
    }
    on_a_small_stack(|| assert_runs_away("endless", |cx| endless(cx, true)));
}

#[test]
fn runaway_recursion_in_a_plain_function_is_an_error() {
    fn endless(cx: &mut Cx) {
        column(cx, endless);
    }
    on_a_small_stack(|| {
        let error = Host::unstarted(endless).try_frame().unwrap_err();
        assert!(error.message().contains("recursion"), "{error}");
    });
}

#[test]
fn runaway_restartable_recursion_is_an_error_also_when_it_branches() {
    #[composable]
    fn endless(cx: &mut Cx, branches: u8) {
        (0..branches).for_each(|_| endless(cx, branches));
    }
    on_a_small_stack(|| assert_runs_away("endless", |cx| endless(cx, 1)));
    on_a_small_stack(|| assert_runs_away("endless", |cx| endless(cx, 2)));
}

#[test]
fn runaway_recursion_through_memos_is_an_error() {
    fn endless(cx: &mut Cx) {
        cx.memo((), |cx, ()| endless(cx));
    }
    on_a_small_stack(|| assert_runs_away("memo", endless));
}

#[test]
fn content_that_places_itself_is_an_error() {
    #[derive(Clone, PartialEq)]
    struct Itself(Movable<RecordingTree, Itself>);

    on_a_small_stack(|| {
        let place = |cx: &mut Cx, itself: &Itself| cx.place(&itself.0, itself.clone());
        let itself = Itself(Movable::new(place));
        assert_runs_away("movable", move |cx| place(cx, &itself));
    });
}

#[test]
fn a_popup_that_opens_itself_is_an_error() {
    #[composable]
    fn endless(cx: &mut Cx, root: reprise::NodeId) {
        cx.child_composition(root, move |cx| endless(cx, root));
    }
    on_a_small_stack(|| assert_runs_away("endless", |cx| endless(cx, RecordingTree::new().root())));
}

#[test]
fn a_boundary_catches_runaway_recursion() {
    #[composable]
    fn endless(cx: &mut Cx, go: bool) {
        if go {
            endless(cx, go);
        }
    }
    on_a_small_stack(|| {
        let host = Host::new(|cx| cx.boundary(|cx| endless(cx, true), |cx, _| text(cx, "caught")));
        assert_eq!(host.text(), "caught");
    });
}
