//! What the host's tree hears, and when.

use std::time::Duration;

use reprise::NodeId;

use crate::support::*;

/// Logs its calls among the other events.
#[derive(Default)]
struct Logging(Tree<()>);

impl Applier for Logging {
    type Node = NodeId;

    fn insert(&mut self, parent: &NodeId, index: usize, child: &NodeId) {
        log("insert");
        self.0.insert(parent, index, child);
    }

    fn remove(&mut self, parent: &NodeId, index: usize, count: usize) {
        log("remove");
        self.0.remove(parent, index, count);
    }

    fn move_range(&mut self, parent: &NodeId, from: usize, to: usize, count: usize) {
        self.0.move_range(parent, from, to, count);
    }

    fn release(&mut self, _: &NodeId) {
        log("release");
    }

    fn deactivate(&mut self, _: &NodeId) {
        log("deactivate");
    }

    fn begin_changes(&mut self) {
        log("begin");
    }

    fn end_changes(&mut self) {
        log("end");
    }
}

fn letters(cx: &mut Cx, letters: &'static str) {
    for letter in letters.chars() {
        cx.key(letter, |cx| text(cx, letter));
    }
}

#[test]
fn a_frame_goes_pass_edits_forgotten_remembered_side_effects() {
    let (mut tree, mut recomposer, key) = (Logging::default(), Recomposer::new(), State::new(1));
    let content = clone!(key, move |cx: &mut Composer<Logging>| {
        cx.side_effect(|| log("side"));
        watch(cx, key.get());
        cx.key(key.get(), |cx| drop(cx.node(|tree| tree.0.add(()))));
        cx.active(key.get() == 1, |cx| drop(cx.node(|tree| tree.0.add(()))));
        log("pass");
    });
    let app = recomposer.compose(tree.0.root(), content);
    recomposer.frame(&mut tree, Duration::ZERO).unwrap();
    assert_log(&["pass", "begin", "insert", "insert", "end", "+1", "side"]);
    key.set(2);
    recomposer.frame(&mut tree, Duration::ZERO).unwrap();
    assert_log(&[
        "pass",
        "begin",
        "deactivate",
        "remove",
        "insert",
        "release",
        "end",
        "-1",
        "+2",
        "side",
    ]);
    app.dispose(&mut tree).unwrap();
    assert_log(&["begin", "remove", "release", "release", "end", "-2"]);
    assert!(!recomposer.frame(&mut tree, Duration::ZERO).unwrap());
    assert_log(&[]);
}

#[test]
fn a_pass_without_changes_does_not_call_the_host() {
    let mut scene = Scene::new(1, |cx, n| {
        watch(cx, n);
        text(cx, n / 10);
    });
    scene.input.set(2);
    assert!(!scene.frame());
    assert_eq!(scene.tree().batches(), 1);
    scene.input.set(10);
    assert!(scene.frame());
    assert_eq!(scene.tree().batches(), 2);
}

#[test]
fn a_new_subtree_is_complete_before_its_one_insert() {
    let mut scene = Scene::new(false, |cx, shown| {
        if shown {
            column(cx, |cx| row(cx, |cx| stateful(cx, "a")));
        }
    });
    scene.show(true);
    scene.assert_ops(&[
        "create column",
        "create row",
        "create a#1",
        "insert a#1 into row at 0",
        "insert row into column at 0",
        "insert column into root at 0",
    ]);
}

#[test]
fn a_move_names_the_index_after_it() {
    let mut scene = Scene::new("abcde", letters);
    assert_eq!(scene.show("acdbe"), "a, c, d, b, e");
    scene.assert_ops(&["move b in root from 1 to 3"]);
}

#[test]
fn neighbours_move_and_leave_in_one_call() {
    let mut scene = Scene::new("abcdefg", letters);
    scene.show("fgabcde");
    scene.assert_ops(&["move f, g in root from 5 to 0"]);
    scene.show("fgcde");
    scene.assert_ops(&["remove a, b from root at 2", "release a", "release b"]);
}

#[test]
fn a_move_carries_neither_new_nodes_nor_those_that_leave() {
    #[composable]
    fn group(cx: &mut Cx, content: &str) {
        content.chars().for_each(|letter| cx.key(letter, |cx| text(cx, letter)));
    }
    let mut scene = Scene::new([(1, "abc"), (2, "wxy")], |cx, groups| {
        for (key, content) in groups {
            cx.key(key, |cx| group(cx, content));
        }
    });
    assert_eq!(scene.show([(2, "xz"), (1, "abc")]), "x, z, a, b, c");
    let ops = scene.take_ops().into_iter().map(|op| op.to_string());
    let moves: Vec<_> = ops.filter(|op| op.starts_with("move")).collect();
    assert_eq!(moves, ["move x in root from 3 to 0"]);
}

#[test]
fn a_setter_runs_on_creation_and_on_change_only() {
    let mut scene = Scene::new(1, |cx, n| text(cx, n / 2));
    scene.show(0);
    scene.assert_ops(&[]);
    scene.show(2);
    scene.assert_ops(&["set 0 to 1"]);
}

#[test]
fn a_node_counts_as_one_whatever_it_holds() {
    #[composable]
    fn some(cx: &mut Cx, count: &State<i32>) {
        (0..count.get()).for_each(|n| text(cx, n));
    }
    let (inner, outer) = (State::new(1), State::new(0));
    let mut scene = Scene::new(
        false,
        clone!(inner, outer, move |cx: &mut Cx, last| {
            column(cx, |cx| some(cx, &inner));
            some(cx, &outer);
            if last {
                text(cx, "last");
            }
        }),
    );
    inner.set(3);
    outer.set(2);
    assert_eq!(scene.shown(), "column[0, 1, 2], 0, 1");
    scene.clear_logs();
    scene.show(true);
    scene.assert_ops(&["create last", "insert last into root at 3"]);
}

#[test]
fn a_hidden_subtree_is_released_once_parents_first() {
    let mut scene = Scene::new(true, |cx, shown| {
        if shown {
            column(cx, |cx| stateful(cx, "a"));
        }
    });
    scene.show(false);
    scene.dispose();
    scene.assert_ops(&["remove column from root at 0", "release column", "release a#1"]);
}

#[test]
fn duplicate_keys_are_inserted_where_they_belong() {
    let mut scene = Scene::new(vec![1], |cx, ids| {
        ids.into_iter().for_each(|id| cx.key(id, |cx| stateful(cx, &id.to_string())));
    });
    assert_eq!(scene.show(vec![0, 1, 2]), "0#2, 1#1, 2#3");
    assert_eq!(scene.show(vec![0, 1, 1, 2]), "0#2, 1#1, 1#4, 2#3");
}

#[test]
fn each_arm_of_an_if_has_its_own_state() {
    let mut scene =
        Scene::new(true, |cx, first| if first { stateful(cx, "a") } else { stateful(cx, "b") });
    assert_eq!(scene.show(false), "b#2");
    assert_eq!(scene.show(true), "a#3");
}

#[test]
fn a_scope_that_restarts_alone_leaves_a_skipped_child_in_place() {
    #[composable]
    fn middle(cx: &mut Cx, count: &State<i32>) {
        (0..count.get()).for_each(|n| text(cx, n));
        stateful(cx, "kept");
    }
    let count = State::new(0);
    let mut scene = Scene::new(
        (),
        clone!(count, move |cx: &mut Cx, ()| {
            column(cx, |cx| {
                text(cx, "first");
                middle(cx, &count);
            });
        }),
    );
    count.set(1);
    assert_eq!(scene.shown(), "column[first, 0, kept#1]");
    scene.assert_runs(&["middle"]);
    scene.assert_ops(&["create 0", "insert 0 into column at 1"]);
}

#[test]
fn a_bound_property_follows_its_state_and_runs_no_composable() {
    #[composable]
    fn gauge(cx: &mut Cx, level: State<i32>, scale: i32) {
        cx.node(RecordingTree::create_unlabelled).bind(
            move || level.get() / scale,
            |tree, node, level: i32| tree.set_label(*node, level.to_string()),
        );
    }
    let level = State::new(10);
    let mut scene =
        Scene::new(10, clone!(level, move |cx: &mut Cx, scale| gauge(cx, level.clone(), scale)));
    level.set(11);
    assert!(!scene.frame());
    level.set(20);
    assert_eq!(scene.shown(), "2");
    scene.assert_runs(&[]);
    assert_eq!(scene.show(5), "4");
    scene.dispose();
    level.set(30);
    scene.assert_idle();
}

#[test]
fn a_property_is_undone_when_it_leaves_its_node_but_not_with_it() {
    let mut scene = Scene::new(Some(1), |cx, colour: Option<i32>| {
        let Some(colour) = colour else { return };
        let node = cx.node(|tree| tree.create("box"));
        if colour > 0 {
            node.set_with_undo(
                colour,
                |_, _, colour| log(colour),
                move |_, _| log(format!("undo {colour}")),
            );
        } else {
            node.set((), |_, _, ()| log("plain"));
        }
    });
    scene.show(Some(2));
    assert_log(&["2"]);
    scene.show(Some(0));
    assert_log(&["undo 2", "plain"]);
    scene.show(Some(3));
    scene.show(None);
    assert_log(&["3"]);
}
