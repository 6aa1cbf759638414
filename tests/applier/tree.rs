use reprise::{Applier, NodeId, Tree};

fn append<T: 'static>(tree: &mut Tree<T>, parent: NodeId, value: T) -> NodeId {
    let child = tree.add(value);
    tree.insert(&parent, tree.children(parent).len(), &child);
    child
}

#[test]
fn a_handle_does_not_name_the_node_that_took_its_place() {
    let mut tree = Tree::new("root");
    let old = tree.add("old");
    tree.release(&old);
    let new = tree.add("new");
    assert_eq!((tree.get(old), tree.get(new)), (None, Some(&"new")));
    assert_eq!(tree.len(), 2);
}

#[test]
fn handles_stay_dead_after_the_storage_shrinks() {
    let mut tree = Tree::new(0);
    let old: Vec<NodeId> = (0..20_000).map(|value| tree.add(value)).collect();
    old.iter().for_each(|node| tree.release(node));
    tree.end_changes();
    assert_eq!(tree.len(), 1);
    let new = tree.add(7);
    assert!(old.iter().all(|&node| !tree.contains(node)));
    assert_eq!(tree[new], 7);
}

#[test]
#[should_panic(expected = "was released")]
fn indexing_by_a_released_node_panics() {
    let mut tree = Tree::new(0);
    let node = tree.add(1);
    tree.release(&node);
    tree[node] = 2;
}

#[test]
#[should_panic(expected = "remove it first")]
fn a_node_cannot_have_two_parents() {
    let mut tree = Tree::new(0);
    let root = tree.root();
    let (first, second) = (append(&mut tree, root, 1), append(&mut tree, root, 2));
    tree.insert(&first, 0, &second);
}

#[test]
fn parents_follow_inserts_removals_and_releases() {
    let mut tree = Tree::new(0);
    let root = tree.root();
    let child = append(&mut tree, root, 1);
    let grandchild = append(&mut tree, child, 2);
    assert_eq!(tree.parent(child), Some(root));
    tree.remove(&root, 0, 1);
    assert_eq!((tree.parent(child), tree.parent(grandchild)), (None, Some(child)));
    tree.release(&child);
    assert_eq!(tree.parent(grandchild), None);
}

#[test]
fn control_characters_are_printed_as_text() {
    let tree = Tree::new("é\n\u{1b}[2J\"");
    assert_eq!(tree.to_string(), "é\\n\\u{1b}[2J\"\n");
}

#[test]
fn a_very_deep_tree_prints_with_short_lines() {
    let mut tree = Tree::new(0);
    let root = tree.root();
    (1..=100_000).fold(root, |parent, value| append(&mut tree, parent, value));
    let text = tree.to_string();
    assert_eq!(text.lines().count(), 100_001);
    assert!(text.lines().all(|line| line.len() < 120));
    assert!(text.ends_with(" [depth 100000] 100000\n"));
}
