//! Rearranging keyed rows moves the fewest nodes.

use fastrand::Rng;
use reprise::testing::{Host, Op, RecordingTree, check_invariants, text};
use reprise::{Composer, StateList};

use crate::search::seeds;

/// Rows have from no nodes to three, so that the best rows to leave alone are not just the most.
fn weight(key: u32) -> usize {
    key as usize % 4
}

fn row(cx: &mut Composer<RecordingTree>, key: u32) {
    (0..weight(key)).for_each(|part| text(cx, format!("{key}.{part}")));
}

/// The nodes that stay, less the heaviest run of rows that keeps its order.
fn fewest_moves(old: &[u32], new: &[u32]) -> usize {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    let mut staying = 0;
    for &key in new {
        if let Some(place) = old.iter().position(|&old| old == key) {
            let before = runs.iter().filter(|run| run.0 < place).map(|run| run.1);
            runs.push((place, before.max().unwrap_or(0) + weight(key)));
            staying += weight(key);
        }
    }
    staying - runs.iter().map(|run| run.1).max().unwrap_or(0)
}

fn edit(list: &StateList<u32>, rng: &mut Rng, next_key: &mut u32) {
    let len = list.len();
    match rng.u8(..10) {
        _ if len < 2 => list.push(*next_key),
        0..=1 => list.insert(rng.usize(..=len), *next_key),
        2..=3 => _ = list.remove(rng.usize(..len)),
        4..=5 => list.swap(rng.usize(..len), rng.usize(..len)),
        6..=8 => list.insert(rng.usize(..len), list.remove(rng.usize(..len))),
        _ => list.update(|keys| rng.shuffle(&mut keys[..len / 2])),
    }
    *next_key += 1;
}

fn check(content: fn(&mut Composer<RecordingTree>, &StateList<u32>)) {
    for seed in seeds(20) {
        let rng = &mut Rng::with_seed(seed);
        let (list, mut next_key) = (StateList::new(), rng.u32(..150));
        list.extend(0..next_key);
        let shown = list.clone();
        let mut host = Host::new(move |cx| content(cx, &shown));
        for _ in 0..15 {
            let old = list.to_vec();
            (0..rng.usize(1..5)).for_each(|_| edit(&list, rng, &mut next_key));
            let new = list.to_vec();
            host.frame();
            let (mut moved, mut inserted) = (0, 0);
            for op in host.take_ops() {
                match op {
                    Op::Move { children, .. } => moved += children.len(),
                    Op::Insert { .. } => inserted += 1,
                    _ => {}
                }
            }
            let arrived = new.iter().filter(|key| !old.contains(key)).map(|&key| weight(key));
            let best = (fewest_moves(&old, &new), arrived.sum());
            assert_eq!((moved, inserted), best, "REPRISE_SEED={seed}: {old:?} to {new:?}");
            let labels = new
                .iter()
                .flat_map(|key| (0..weight(*key)).map(move |part| format!("{key}.{part}")));
            assert_eq!(host.text(), labels.collect::<Vec<_>>().join(", "), "REPRISE_SEED={seed}");
            assert_eq!(check_invariants(host.recomposer()), Ok(()), "REPRISE_SEED={seed}");
        }
    }
}

#[test]
fn a_keyed_loop_moves_the_fewest_nodes() {
    check(|cx, list| list.read().iter().for_each(|&key| cx.key(key, |cx| row(cx, key))));
}

#[test]
fn items_move_the_fewest_nodes() {
    check(|cx, list| cx.items(list, |&key| key, |cx, &key| row(cx, key)));
}
