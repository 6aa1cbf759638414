use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use fastrand::Rng;
use reprise::*;

/// Below 20, every four keys share a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key(u16);

impl Key {
    fn hash_class(self) -> u16 {
        if self.0 < 20 { self.0 / 4 } else { self.0 }
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash_class().hash(hasher);
    }
}

#[test]
fn random_edits_match_a_hash_map_and_tell_only_the_readers_of_changed_keys() {
    let mut random = Rng::with_seed(3);
    let (map, mut model, observer) = (StateMap::new(), HashMap::new(), Observer::new());
    let keys = || (0..120).map(Key);
    keys().for_each(|key| _ = observer.observe(key.0, || map.get(&key)));
    for _ in 0..1500 {
        let (before, copy) = (model.clone(), map.read());
        let (key, value) = (Key(random.u16(..120)), random.u8(..3));
        match random.u8(..100) {
            0 => (map.clear(), model.clear()).0,
            1..=3 => (map.retain(|_, v| *v != value), model.retain(|_, v| *v != value)).0,
            4..=9 => {
                let entries = keys().skip(key.0.into()).take(30).map(|key| (key, value));
                (map.extend(entries.clone()), model.extend(entries)).0
            }
            10..=19 => assert_eq!(map.update(key, Option::take), model.remove(&key)),
            20..=39 => assert_eq!(map.remove(&key), model.remove(&key)),
            _ => assert_eq!(map.insert(key, value), model.insert(key, value)),
        }
        let contents = |copy: FrozenMap<Key, u8>| {
            copy.iter().map(|(k, v)| (*k, *v)).collect::<HashMap<_, _>>()
        };
        assert_eq!(
            (map.len(), &contents(map.read()), &contents(copy)),
            (model.len(), &model, &before)
        );

        let changed: Vec<_> =
            keys().filter(|key| before.get(key) != model.get(key)).map(Key::hash_class).collect();
        let mut invalid = observer.take_invalid();
        invalid.sort_unstable();
        assert!(
            keys()
                .filter(|key| changed.contains(&key.hash_class()))
                .map(|key| key.0)
                .eq(invalid.clone())
        );
        for key in invalid.into_iter().map(Key) {
            assert_eq!(observer.observe(key.0, || map.get(&key)), model.get(&key).copied());
        }
    }
}

#[test]
fn edits_to_different_keys_merge() {
    let map = StateMap::from_iter([("kept", 0), ("edited", 0), ("removed", 0), ("theirs", 0)]);
    let (draft, observer) = (MutableSnapshot::take(), Observer::new());
    draft.enter(|| (map.insert("edited", 1), map.remove("removed"), map.insert("added", 1)));
    map.insert("theirs", 2);
    for key in ["kept", "theirs", "added"] {
        observer.observe(key, || map.get(key));
    }
    draft.apply().unwrap();
    assert_eq!(
        map.read(),
        StateMap::from_iter([("kept", 0), ("edited", 1), ("added", 1), ("theirs", 2)]).read()
    );
    assert_eq!(observer.take_invalid(), ["added"]);
}

#[test]
fn edits_to_one_key_conflict() {
    let edits: [fn(&StateMap<u8, u8>); 3] = [
        |map| map.update(0, |n| *n.get_or_insert(0) += 1),
        |map| _ = map.insert(0, 7),
        |map| map.clear(),
    ];
    for (mine, theirs) in edits.iter().flat_map(|mine| edits.map(|theirs| (mine, theirs))) {
        let (map, draft) = (StateMap::from_iter([(0, 0), (1, 1)]), MutableSnapshot::take());
        draft.enter(|| mine(&map));
        theirs(&map);
        assert!(draft.apply().is_err());
    }
    let (set, draft) = (StateSet::new(), MutableSnapshot::take());
    assert!(draft.enter(|| set.insert(1)) && set.insert(1));
    assert!(draft.apply().is_err());
}

#[test]
fn a_derived_value_of_one_key_is_right_in_every_snapshot() {
    let (map, runs) = (StateMap::from_iter([("a", 1)]), crate::support::Tally::default());
    let (input, counted) = (map.clone(), runs.clone());
    let a = Derived::new(move || (counted.bump(), input.get("a")).1);
    assert_eq!((a.get(), map.insert("b", 1), a.get(), runs.take()), (Some(1), None, Some(1), 1));
    let (old, draft) = (Snapshot::take(), MutableSnapshot::take());
    draft.enter(|| map.remove("a"));
    map.insert("a", 2);
    for _ in 0..2 {
        assert_eq!(
            (a.get(), old.enter(|| a.get()), draft.enter(|| a.get())),
            (Some(2), Some(1), None)
        );
    }
}

#[test]
fn a_set_tracks_each_value_and_ignores_edits_that_change_nothing() {
    let (set, observer) = (StateSet::from_iter(["a".to_owned()]), Observer::new());
    observer.observe("b", || set.contains("b"));
    observer.observe("all", || set.len());
    let before = set.read();
    assert!(!set.insert("a".to_owned()) && !set.remove("z") && !observer.has_changes());
    set.extend(["c".to_owned()]);
    assert_eq!(observer.take_invalid(), ["all"]);
    observer.forget(&"all");
    set.insert("b".to_owned());
    set.retain(|value| value != "a");
    assert_eq!((observer.take_invalid(), set.len()), (vec!["b"], 2));
    assert!(before.iter().eq(["a"]));
}

#[test]
fn copies_and_snapshots_keep_the_contents_of_their_moment() {
    let (map, set) = (StateMap::from_iter([(1, 'a')]), StateSet::from_iter([1]));
    let (entries, values, before) = (map.read(), set.read(), Snapshot::take());
    map.insert(1, 'b');
    set.insert(2);
    assert_eq!(Vec::from_iter(&entries), [(&1, &'a')]);
    assert_eq!(Vec::from_iter(&values), [&1]);
    assert_eq!(before.enter(|| (map.get(&1), set.len())), (Some('a'), 1));
}

#[test]
fn iterators_know_how_much_is_left() {
    let (map, set) = (StateMap::from_iter((0..100).map(|n| (n, n))), StateSet::from_iter(0..100));
    let (map, set) = (map.read(), set.read());
    let (mut entries, mut values) = (map.iter(), set.iter());
    for left in (1..=100).rev() {
        assert_eq!((entries.len(), values.len(), values.clone().count()), (left, left, left));
        assert!(entries.next().is_some() && values.next().is_some());
    }
    assert_eq!((entries.len(), entries.next(), values.next()), (0, None, None));
}

#[test]
fn frozen_copies_can_be_collected() {
    let pairs = [("a", 1), ("b", 2), ("a", 3)];
    let map = FrozenMap::from_iter(pairs);
    assert_eq!((map.len(), map.get("a")), (2, Some(&3)));
    assert_eq!(map, StateMap::from_iter(pairs).read());
    assert_eq!(FrozenSet::from_iter([1, 2, 1]), StateSet::from_iter([2, 1]).read());
}
