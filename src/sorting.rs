//! One sort for many types. Each type and key that `std` sorts by costs several KB of code.

use smallvec::SmallVec;

/// Sorts stably, and calls `key` once for each item.
pub(crate) fn sort_by_number<T>(items: &mut [T], key: impl Fn(&T) -> u64) {
    let mut order: SmallVec<[(u64, usize); 8]> = items.iter().map(key).zip(0..).collect();
    order.sort_unstable();
    for start in 0..items.len() {
        // Goes round one cycle, and marks each place as settled by making it its own source.
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut order[place].1, place);
            if source == start {
                break;
            }
            items.swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::sort_by_number;

    #[test]
    fn it_agrees_with_the_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..200 {
            let mut items = Vec::from_iter((0..len).map(|index| (random.u64(..20), index)));
            let mut expected = items.clone();
            expected.sort_by_key(|&(key, _)| key);
            sort_by_number(&mut items, |&(key, _)| key);
            assert_eq!(items, expected);
        }
    }
}
