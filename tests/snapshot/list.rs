use std::collections::HashSet;
use std::fmt::Debug;
use std::ops::Range;

use fastrand::Rng;
use reprise::*;

use crate::support::panic_message;

fn splices<const N: usize>(pairs: [(Range<usize>, Range<usize>); N]) -> [Splice; N] {
    pairs.map(|(old, new)| Splice { old, new })
}

/// Makes one random edit to both.
fn edit(random: &mut Rng, list: &StateList<u32>, model: &mut Vec<u32>) {
    let most = [2, 50, 900][random.usize(..3)];
    let values: Vec<_> = (0..random.usize(..most)).map(|_| random.u32(..)).collect();
    let start = random.usize(..=model.len());
    let range = start..model.len().min(start + random.usize(..most));
    let (value, other) = (random.u32(..), random.usize(..model.len().max(1)));
    match random.u8(..40) {
        0 => (list.reverse(), model.reverse()).0,
        1 => (list.sort_by_key(|n| n % 7), model.sort_by_key(|n| n % 7)).0,
        2 => (list.truncate(range.end), model.truncate(range.end)).0,
        3 => (list.replace_all(values.clone()), *model = values).0,
        4 => (list.update(|values| values.rotate_left(start)), model.rotate_left(start)).0,
        5..=7 => {
            (
                list.retain(|n| !n.is_multiple_of(most as u32)),
                model.retain(|n| !n.is_multiple_of(most as u32)),
            )
                .0
        }
        8..=11 => (list.extend(values.clone()), model.extend(values)).0,
        12..=14 => assert_eq!(list.pop(), model.pop()),
        15..=17 => (list.push(value), model.push(value)).0,
        18..=20 => (list.insert(start, value), model.insert(start, value)).0,
        21..=23 if start < model.len() => assert_eq!(list.remove(start), model.remove(start)),
        24..=26 if start < model.len() => (list.set(start, value), model[start] = value).0,
        27..=29 if start < model.len() => (list.swap(start, other), model.swap(start, other)).0,
        _ => assert!(model.splice(range.clone(), values.clone()).eq(list.splice(range, values))),
    }
}

fn assert_changes_lead_from(old: &FrozenList<u32>, new: &FrozenList<u32>) {
    let changes = new.changes_since(old);
    assert!(changes.iter().all(|splice| !splice.old.is_empty() || !splice.new.is_empty()));
    assert!(changes.is_sorted_by(|a, b| a.old.end < b.old.start && a.new.end < b.new.start));
    let mut patched = old.to_vec();
    for Splice { old, new: range } in changes {
        patched.splice(range.start..range.start + old.len(), new.range(range).copied());
    }
    assert_eq!(patched, new.to_vec());
}

#[test]
fn random_edits_match_a_vec_and_changes_lead_between_any_two_copies() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let (list, mut model, mut copies) = (StateList::new(), Vec::new(), Vec::new());
        for _ in 0..80 {
            let fork = MutableSnapshot::take().enter(|| {
                edit(&mut random, &list, &mut model.clone());
                list.read()
            });
            copies.extend([list.read(), fork]);
            edit(&mut random, &list, &mut model);
            let now = list.read();
            assert_eq!(now.to_vec(), model);
            let start = random.usize(..=model.len());
            let range = start..random.usize(start..=model.len());
            assert!(now.range(range.clone()).rev().eq(model[range].iter().rev()));
            assert_eq!(
                (list.get(start), list.last()),
                (model.get(start).copied(), model.last().copied())
            );
            for copy in copies.iter().rev().take(2).chain(random.choice(&copies)) {
                assert_changes_lead_from(copy, &now);
                assert_changes_lead_from(&now, copy);
            }
        }
    }
}

#[test]
fn changes_name_just_the_elements_that_were_edited() {
    let list = StateList::from_iter(0..10_000);
    let changes_of = |edit: &dyn Fn()| {
        let before = list.read();
        edit();
        list.read().changes_since(&before)
    };
    assert_eq!(
        changes_of(&|| list.swap(1, 9998)),
        splices([(1..2, 1..2), (9998..9999, 9998..9999)])
    );
    assert_eq!(changes_of(&|| list.swap(3, 5)), splices([(3..4, 3..4), (5..6, 5..6)]));
    assert_eq!(changes_of(&|| _ = list.remove(500)), splices([(500..501, 500..500)]));
    assert_eq!(changes_of(&|| list.extend(0..1000)), splices([(9999..9999, 9999..10_999)]));
    assert_eq!(changes_of(&|| (list.push(1), list.pop()).0), []);
    assert_eq!(changes_of(&|| list.replace_all(0..1000)), splices([(0..10_999, 0..1000)]));
    assert_eq!(
        changes_of(&|| list.retain(|n| !(100..900).contains(n))),
        splices([(100..900, 100..100)])
    );
    assert_eq!(changes_of(&|| list.clear()), splices([(0..200, 0..0)]));
}

#[test]
fn an_iterator_can_be_eaten_from_both_ends() {
    let copy = FrozenList::from_iter(0..100);
    let (mut iter, mut expected) = (copy.range(10..=90), 10..=90);
    while iter.len() > 0 {
        assert_eq!(
            (iter.next().copied(), iter.next_back().copied()),
            (expected.next(), expected.next_back())
        );
    }
    assert!(expected.is_empty());
}

/// Uses both up by the same random steps.
fn assert_steps_match<T: PartialEq + Debug>(
    random: &mut Rng,
    mut iter: impl DoubleEndedIterator<Item = T> + ExactSizeIterator,
    mut model: impl DoubleEndedIterator<Item = T> + ExactSizeIterator,
) {
    let most = [2, 20, 300][random.usize(..3)];
    while model.len() > 0 {
        let count = if random.u8(..50) == 0 { usize::MAX } else { random.usize(..most) };
        match random.u8(..3) {
            0 => assert_eq!(iter.next(), model.next()),
            1 => assert_eq!(iter.next_back(), model.next_back()),
            _ => assert_eq!(iter.nth(count), model.nth(count)),
        }
        assert_eq!(iter.len(), model.len());
    }
    assert_eq!([iter.nth(1), iter.next(), iter.next_back()], [None, None, None]);
}

#[test]
fn skipping_mixed_with_steps_from_both_ends_matches_a_vec() {
    let (mut random, list, mut model) = (Rng::with_seed(1), StateList::new(), Vec::new());
    for _ in 0..100 {
        edit(&mut random, &list, &mut model);
        assert_steps_match(&mut random, list.iter(), model.iter().copied());
        for most in [5, 40, 40, 40, usize::MAX] {
            let start = random.usize(..=model.len());
            let range = start..start + random.usize(..=most.min(model.len() - start));
            assert_steps_match(&mut random, list.read().range(range.clone()), model[range].iter());
        }
    }
}

#[test]
fn equal_copies_hash_alike_whatever_edits_made_them() {
    let list = StateList::from_iter(50..100);
    (0..50).rev().for_each(|value| list.insert(0, value));
    let copies = HashSet::from([list.read(), (0..100).collect(), (0..99).collect()]);
    assert_eq!(copies.len(), 2);
}

#[test]
fn an_edit_that_changes_nothing_tells_nobody() {
    let (list, empty, observer) =
        (StateList::from_iter(0..100), StateList::<u8>::new(), Observer::new());
    observer.observe((), || (list.first(), empty.is_empty()));
    list.set(3, 3);
    list.swap(3, 3);
    list.extend([]);
    list.drain(3..3);
    list.retain(|_| true);
    list.truncate(100);
    list.sort();
    empty.clear();
    assert!(empty.pop().is_none() && !observer.has_changes());
    list.set(99, 0);
    assert_eq!(observer.take_invalid().len(), 1);
}

#[test]
fn a_bad_index_panics_and_leaves_the_list_whole() {
    let list = StateList::from(vec![1, 2]);
    let edits: [&dyn Fn(); 5] = [
        &|| list.insert(3, 0),
        &|| _ = list.remove(2),
        &|| list.set(2, 0),
        &|| list.swap(0, 2),
        &|| _ = list.remove(usize::MAX),
    ];
    for edit in edits {
        assert!(panic_message(edit).contains("out of range for a list of 2"));
    }
    assert_eq!(list.to_vec(), [1, 2]);
}

#[test]
fn two_snapshots_that_edit_one_list_conflict() {
    let (list, draft) = (StateList::from(vec![1, 2]), MutableSnapshot::take());
    draft.enter(|| list.set(0, 8));
    list.set(1, 9);
    assert!(draft.apply().is_err() && list.contains(&1));
}

#[test]
fn iterating_subscribes_and_does_not_follow_later_edits() {
    let (list, observer) = (StateList::from(vec![1, 2]), Observer::new());
    let elements = observer.observe("reader", || IntoIterator::into_iter(&list));
    list.clear();
    assert_eq!(Vec::from_iter(elements), [1, 2]);
    assert_eq!(observer.take_invalid(), ["reader"]);
}
