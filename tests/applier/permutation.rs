use std::{cell::Cell, rc::Rc};

use reprise::{Move, Permutation};

/// Shuffles blocks of random length, so that runs are sometimes long.
fn random_sources(rng: &mut fastrand::Rng) -> Vec<usize> {
    let start = rng.usize(..4);
    let indices: Vec<usize> = (start..start + rng.usize(..30)).collect();
    let mut blocks: Vec<&[usize]> = indices.chunk_by(|_, _| rng.bool()).collect();
    rng.shuffle(&mut blocks);
    blocks.concat()
}

fn longest_increasing_subsequence(values: &[usize]) -> usize {
    let mut ending_at: Vec<usize> = Vec::new();
    for value in values {
        let smaller = values.iter().zip(&ending_at).filter(|(v, _)| *v < value);
        ending_at.push(1 + smaller.map(|(_, &len)| len).max().unwrap_or(0));
    }
    ending_at.into_iter().max().unwrap_or(0)
}

#[test]
fn applying_and_moving_both_give_the_order_and_the_fewest_nodes_move() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let sources = random_sources(&mut rng);
        let order = Permutation::from_sources(&sources).unwrap();
        assert_eq!(order.sources().collect::<Vec<_>>(), sources);

        let before: Vec<usize> = (0..order.range().end + 2).collect();
        let mut expected = before.clone();
        expected[order.range()].copy_from_slice(&sources);

        let mut applied = before.clone();
        order.apply(&mut applied);
        assert_eq!(applied, expected);

        let (mut spliced, mut rotated) = (before.clone(), before);
        for step @ Move { from, to, count } in order.moves() {
            assert!(from != to && count > 0, "{step:?} does nothing");
            let lifted: Vec<usize> = spliced.drain(from..from + count).collect();
            spliced.splice(to..to, lifted);
            step.apply(&mut rotated);
        }
        assert_eq!(spliced, expected);
        assert_eq!(rotated, expected);

        let moved: usize = order.moves().map(|step| step.count).sum();
        assert_eq!(moved, sources.len() - longest_increasing_subsequence(&sources));
    }
}

#[test]
fn neighbours_travel_in_one_move() {
    let order = Permutation::from_sources(&[2, 3, 4, 0, 1]).unwrap();
    let moves: Vec<Move> = order.moves().collect();
    assert_eq!(moves, [Move { from: 0, to: 3, count: 2 }]);
}

#[test]
fn a_swap_touches_two_children() {
    struct Counted(Rc<Cell<usize>>);
    impl Clone for Counted {
        fn clone(&self) -> Self {
            self.0.set(self.0.get() + 1);
            Self(Rc::clone(&self.0))
        }
    }

    let mut sources: Vec<usize> = (0..1000).collect();
    sources.swap(1, 998);
    let clones = Rc::new(Cell::new(0));
    let mut children: Vec<_> = (0..1000).map(|_| Counted(Rc::clone(&clones))).collect();
    Permutation::from_sources(&sources).unwrap().apply(&mut children);
    assert_eq!(clones.get(), 2);
}

#[test]
fn repeats_and_gaps_are_refused() {
    for sources in [&[0, 0][..], &[0, 2], &[usize::MAX]] {
        let error = Permutation::from_sources(sources).unwrap_err().to_string();
        assert!(error.starts_with(&format!("index {} ", sources[sources.len() - 1])));
    }
}

#[test]
#[should_panic(expected = "pass the parent's whole list")]
fn a_short_list_is_refused() {
    Permutation::from_sources(&[2, 1]).unwrap().apply(&mut [1, 2]);
}
