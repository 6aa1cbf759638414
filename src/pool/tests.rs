use std::collections::BTreeMap;

use super::{Pool, UNFOLDED};

/// Big enough for a few hundred of them to be worth trimming.
type Value = [u32; 256];

fn insert(pool: &mut Pool<Value>, value: u32) -> usize {
    pool.insert_with(|| [value; 256]).get() as usize
}

fn pool_of(len: u32) -> Pool<Value> {
    let mut pool = Pool::default();
    (1..=len).for_each(|index| assert_eq!(insert(&mut pool, index), index as usize));
    pool
}

#[test]
fn values_keep_their_indices_through_churn_trimming_and_folding() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut pool, mut model) = (Pool::<Value>::default(), BTreeMap::new());
    let (mut value, mut folded_rounds) = (0, 0);
    for _ in 0..200 {
        let most = [20, 400, 1500][random.usize(..3)];
        for _ in 0..random.usize(..most) {
            value += 1;
            let index = insert(&mut pool, value);
            assert_eq!(model.insert(index, value), None);
            assert!(pool.cells[1..index].iter().all(Option::is_some));
        }
        let [head, tail] = [(); 2].map(|()| random.usize(..=model.len().min(20)));
        let spared = [0, 0, 2, 100][random.usize(..4)];
        let leaving = model.keys().take(model.len() - tail).skip(head);
        let mut leaving: Vec<_> = leaving.filter(|_| random.u8(..) >= spared).copied().collect();
        random.shuffle(&mut leaving);
        for index in leaving {
            assert_eq!(pool.remove(index).map(|value| value[0]), model.remove(&index));
            assert!(!pool.contains(index) && pool.remove(index).is_none());
            pool.trim();
        }
        folded_rounds += usize::from(pool.mask != UNFOLDED);
        assert!(pool.remove(u32::MAX as usize).is_none());
        assert_eq!(pool.len(), model.len());
        assert!(model.iter().all(|(&index, &value)| pool[index][0] == value));
        assert!(model.keys().all(|&index| pool.contains(index)));
    }
    assert!(folded_rounds > 20, "{folded_rounds}");
}

#[test]
fn trimming_frees_all_above_what_lives() {
    let mut pool = pool_of(2000);
    (11..=2000).for_each(|index| _ = pool.remove(index));
    pool.trim();
    assert_eq!(pool.cells.capacity(), 11);
}

#[test]
fn trimming_frees_what_lies_between_the_first_values_and_the_last() {
    let pool = folded_pool_of(5100);
    assert_eq!(pool.cells.capacity(), 64);
    assert!((1..=10).chain(5091..=5100).all(|index| pool[index][0] == index as u32));
}

/// Ten values at each end of `len` indices, in 64 cells.
fn folded_pool_of(len: u32) -> Pool<Value> {
    let mut pool = pool_of(len);
    (11..=len as usize - 10).for_each(|index| _ = pool.remove(index));
    pool.trim();
    assert_eq!(pool.cells.len(), 64);
    pool
}

#[test]
fn a_folded_pool_grows_no_further_than_it_takes_to_unfold() {
    let mut pool = folded_pool_of(5100);
    (0..5000).for_each(|value| _ = insert(&mut pool, value));
    assert_eq!((pool.mask, pool.cells.capacity()), (UNFOLDED, 5101));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_folded_pool_grows_into_its_headroom() {
    let mut pool = Pool::default();
    (0..1_000_000).for_each(|value| _ = pool.insert_with(|| value));
    (20_000..990_000).for_each(|index| _ = pool.remove(index));
    pool.trim();
    assert_ne!(pool.mask, UNFOLDED);
    pool.set_headroom(crate::capacity::Headroom::Ample { waiting: 1 });
    let reserved = (pool.cells.as_ptr(), pool.cells.capacity());
    (0..900_000).for_each(|value| _ = pool.insert_with(|| value));
    assert_eq!((pool.cells.as_ptr(), pool.cells.capacity()), reserved);
}

#[test]
fn a_pool_that_cannot_fold_keeps_its_headroom() {
    let mut pool = pool_of(4097);
    (2..4097).for_each(|index| _ = pool.remove(index));
    pool.trim();
    pool.cells.reserve_exact(10_000);
    pool.trim();
    assert_eq!((pool.cells.len(), pool.cells.capacity()), (4098, 14_098));
}
