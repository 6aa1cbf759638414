use reprise::{Applier, NodeId, Permutation, testing::RecordingTree};

/// `column[a, b, c]` with an open batch and an empty log; the column, and `a`.
fn column() -> (RecordingTree, NodeId, NodeId) {
    let mut tree = RecordingTree::new();
    tree.begin_changes();
    let column = tree.create("column");
    for (index, label) in ["a", "b", "c"].into_iter().enumerate() {
        let child = tree.create(label);
        tree.insert(&column, index, &child);
    }
    tree.insert(&tree.root(), 0, &column);
    tree.take_ops();
    let a = tree.find("a").unwrap();
    (tree, column, a)
}

#[test]
fn the_log_tells_each_change_and_drains() {
    let (mut tree, column, a) = column();
    tree.reorder(&column, &Permutation::from_sources(&[1, 2, 0]).unwrap());
    tree.set_label(a, "z");
    tree.remove(&column, 1, 2);
    tree.deactivate(&a);
    tree.reuse(&a);
    tree.release(&a);
    tree.assert_ops(&[
        "move a in column from 0 to 2",
        "set a to z",
        "remove c, z from column at 1",
        "deactivate z",
        "reuse z",
        "release z",
    ]);
    tree.assert_ops(&[]);
}

#[test]
fn text_shows_the_nesting() {
    let (mut tree, column, a) = column();
    let (inner, last) = (tree.create("inner"), tree.create("last"));
    tree.insert(&a, 0, &inner);
    tree.insert(&tree.root(), 1, &last);
    assert_eq!(tree.text(), "column[a[inner], b, c], last");
    tree.remove(&column, 1, 2);
    assert_eq!(tree.text(), "column[a[inner]], last");
    assert_eq!(tree.text_below(column), "a[inner]");
    assert_eq!(tree.text_below(last), "");
}

#[test]
#[should_panic(expected = "not the expected ones")]
fn an_unexpected_change_fails_the_assertion() {
    let (mut tree, _, a) = column();
    tree.set_label(a, "z");
    tree.assert_ops(&[]);
}

#[test]
fn each_breach_of_the_contract_panics() {
    type Breach = fn(&mut RecordingTree, NodeId, NodeId);
    fn release_column(tree: &mut RecordingTree, column: NodeId) {
        tree.remove(&tree.root(), 0, 1);
        tree.release(&column);
    }
    let breaches: [(&str, Breach); 10] = [
        ("out of range", |tree, column, a| tree.insert(&column, 4, &a)),
        ("out of range", |tree, column, _| tree.remove(&column, 2, 2)),
        ("out of range", |tree, column, _| tree.move_range(&column, 0, 2, 2)),
        ("remove it first", |tree, _, a| tree.insert(&tree.root(), 0, &a)),
        ("remove it first", |tree, _, a| tree.release(&a)),
        ("called twice", |tree, _, _| tree.begin_changes()),
        ("outside `begin_changes`", |tree, column, _| {
            tree.end_changes();
            tree.remove(&column, 0, 1);
        }),
        ("was released", |tree, column, _| {
            release_column(tree, column);
            tree.release(&column);
        }),
        ("not released with its parent", |tree, column, _| {
            release_column(tree, column);
            tree.end_changes();
        }),
        ("without being removed", |tree, column, a| {
            release_column(tree, column);
            tree.insert(&tree.root(), 0, &a);
        }),
    ];
    for (expected, breach) in breaches {
        let panic = std::panic::catch_unwind(|| {
            let (mut tree, column, a) = column();
            breach(&mut tree, column, a);
        })
        .expect_err(expected);
        let literal = panic.downcast_ref::<&str>().map(|text| text.to_string());
        let message = literal.or_else(|| panic.downcast_ref().cloned()).unwrap();
        assert!(message.contains(expected), "{message}");
    }
}
