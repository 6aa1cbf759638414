use std::borrow::Cow;
use std::time::Duration;

use reprise::prelude::*;

/// A node is the log of what was done to it.
type Logs = Tree<Vec<String>>;

fn frame_log(recomposer: &mut Recomposer<Logs>, tree: &mut Logs) -> Vec<String> {
    recomposer.frame(tree, Duration::ZERO).unwrap();
    let node = tree.children(tree.root())[0];
    std::mem::take(&mut tree[node])
}

#[test]
fn properties_that_share_their_closures_are_told_apart_by_key() {
    let (mut tree, mut recomposer) = (Logs::default(), Recomposer::new());
    let wanted = State::new(vec![("a", 1), ("b", 1), ("c", 1)]);
    let content = clone!(wanted, move |cx: &mut Composer<Logs>| {
        let mut node = cx.node(|tree| tree.add(Vec::new()));
        for (name, value) in wanted.get() {
            node = node.set_keyed(
                name,
                value,
                move |tree, node, value: i32| tree[*node].push(format!("{name}={value}")),
                move |tree, node| tree[*node].push(format!("no {name}")),
            );
        }
    });
    let _app = recomposer.compose(tree.root(), content);
    assert_eq!(frame_log(&mut recomposer, &mut tree), ["a=1", "b=1", "c=1"]);
    wanted.set(vec![("a", 1), ("c", 1)]);
    assert_eq!(frame_log(&mut recomposer, &mut tree), ["no b"]);
    wanted.set(vec![("d", 1), ("c", 2), ("a", 1)]);
    assert_eq!(frame_log(&mut recomposer, &mut tree), ["d=1", "c=2"]);
}

#[test]
fn a_binding_can_calculate_a_value_of_any_type() {
    #[derive(Clone, Debug, PartialEq)]
    struct Half(u32);

    let (mut tree, mut recomposer) = (Logs::default(), Recomposer::new());
    let whole = State::new(4);
    let content = clone!(whole, move |cx: &mut Composer<Logs>| {
        cx.node(|tree| tree.add(Vec::new())).bind(
            clone!(whole, move || Cow::<Half>::Owned(Half(whole.get() / 2))),
            |tree, node, half| tree[*node].push(format!("{half:?}")),
        );
    });
    let _app = recomposer.compose(tree.root(), content);
    assert_eq!(frame_log(&mut recomposer, &mut tree), ["Half(2)"]);
    whole.set(5);
    assert_eq!(frame_log(&mut recomposer, &mut tree), [""; 0]);
    whole.set(6);
    assert_eq!(frame_log(&mut recomposer, &mut tree), ["Half(3)"]);
}

#[test]
fn kept_text_follows_changes_between_short_and_long() {
    #[composable]
    fn label(cx: &mut Composer<Logs>, text: &str) {
        cx.node(|tree| tree.add(Vec::new()))
            .set(text, |tree, node, text| tree[*node].push(text.to_owned()));
    }

    let (mut tree, mut recomposer) = (Logs::default(), Recomposer::new());
    let text = State::new(String::new());
    let content = clone!(text, move |cx: &mut Composer<Logs>| label(cx, &text.read()));
    let _app = recomposer.compose(tree.root(), content);
    for len in [1, 20, 15, 0, 30, 200, 2] {
        text.set("é".repeat(len));
        assert_eq!(frame_log(&mut recomposer, &mut tree), [text.get()]);
    }
}
