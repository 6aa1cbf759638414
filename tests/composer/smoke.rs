use std::time::Duration;

use reprise::prelude::*;
use reprise::testing::RecordingTree;

fn label(cx: &mut Composer<RecordingTree>, text: &str) {
    cx.node(RecordingTree::create_unlabelled)
        .set(text, |tree, node, text| tree.set_label(*node, text));
}

#[test]
fn a_keyed_loop_and_items_both_show_their_list() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut tree, mut recomposer) = (RecordingTree::new(), Recomposer::new());
    let (plain, fine) = (State::new(Vec::<u32>::new()), StateList::new());
    let other_root = tree.add_root("other");
    let read = plain.clone();
    let _plain = recomposer.compose(tree.root(), move |cx| {
        for &id in read.read().iter() {
            cx.key(id, |cx| {
                (0..id % 3).for_each(|_| label(cx, &id.to_string()))
            });
        }
    });
    let read = fine.clone();
    let _fine = recomposer.compose(other_root, move |cx| {
        cx.items(
            &read,
            |id| *id,
            |cx, id: &u32| (0..id % 3).for_each(|_| label(cx, &id.to_string())),
        );
    });
    for _ in 0..1500 {
        for _ in 0..random.usize(1..4) {
            let len = fine.len();
            match random.u32(..100) {
                0 => fine.update(|ids| random.shuffle(ids)),
                1 => fine.truncate(random.usize(..=len)),
                2..6 => fine.extend((0..random.usize(..300)).map(|_| random.u32(..20_000))),
                6..40 if len > 0 => fine.swap(random.usize(..len), random.usize(..len)),
                40..70 if len > 0 => _ = fine.remove(random.usize(..len)),
                _ => fine.insert(random.usize(..=len), random.u32(..20_000)),
            }
        }
        plain.set(fine.to_vec());
        recomposer.frame(&mut tree, Duration::ZERO).unwrap();
        let ids = fine.to_vec();
        let expected: Vec<_> = ids
            .iter()
            .flat_map(|id| (0..id % 3).map(move |_| id.to_string()))
            .collect();
        for root in [tree.root(), other_root] {
            let shown: Vec<_> = tree
                .nodes()
                .children(root)
                .iter()
                .map(|&node| tree.nodes()[node].clone())
                .collect();
            assert_eq!(shown, expected);
        }
        assert_eq!(tree.nodes().len(), 2 + 2 * expected.len());
        tree.take_ops();
    }
}
