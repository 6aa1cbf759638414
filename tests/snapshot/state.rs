use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, mpsc};
use std::thread;

use reprise::*;

use crate::support::{Log, eventually, on_own_change, panic_message};

#[test]
fn every_primitive_keeps_its_extreme_values() {
    fn round_trip<T: Copy + PartialEq + Debug + Send + Sync + 'static>(first: T, second: T) {
        let state = State::new(first);
        let before = Snapshot::take();
        state.set(second);
        assert_eq!((before.enter(|| state.get()), state.get()), (first, second));
    }
    macro_rules! extremes {
        ($($type:ty),*) => { $(round_trip(<$type>::MIN, <$type>::MAX);)* };
    }
    extremes!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, char);
    round_trip(false, true);
    round_trip((), ());
    round_trip(Some(1_u8), None);
}

#[test]
fn handles_are_one_pointer_and_compare_by_identity() {
    fn check<H: Clone + Eq + Hash + Debug + UnwindSafe + RefUnwindSafe>(make: fn() -> H) {
        let handle = make();
        assert_eq!(size_of::<H>(), size_of::<usize>());
        assert_eq!(handle, handle.clone());
        assert_ne!(handle, make());
    }
    check(State::<String>::default);
    check(ThreadState::<std::cell::Cell<u8>>::default);
    check(|| Derived::new(|| 1));
    check(|| ThreadDerived::new(|| 1));
    check(StateList::<u8>::new);
    check(StateMap::<u8, u8>::new);
    check(StateSet::<u8>::new);
}

#[test]
fn the_policy_decides_what_is_a_change() {
    struct Incomparable;
    let (equal, never) = (State::new(1), State::with_policy::<NeverEqual>(Incomparable));
    let pointer = State::with_policy::<PointerIdentity>(Arc::new(1));
    let changes = Log::default();
    let _listener = on_own_change(changes.recorder());

    equal.set(1);
    equal.update(|n| *n *= 1);
    pointer.set(pointer.get());
    assert_eq!(changes.take(), []);
    never.set(Incomparable);
    pointer.set(Arc::new(1));
    assert_eq!(changes.take(), [never.id(), pointer.id()]);
}

#[test]
fn a_borrowed_value_outlasts_a_write() {
    let name = State::new("old".to_owned());
    let (first, second) = (name.read(), name.peek());
    name.set("new".to_owned());
    assert_eq!(format!("{first} {second:?} {name:?}"), r#"old "old" State("new")"#);
}

#[test]
fn a_read_does_not_wait_for_an_update_on_another_thread() {
    let name = State::new("old".to_owned());
    name.update(|value| {
        value.push('!');
        assert_eq!(thread::scope(|scope| scope.spawn(|| name.get()).join().unwrap()), "old");
        assert_eq!(name.get(), "old");
    });
    assert_eq!(name.get(), "old!");
}

#[test]
fn writing_inside_an_update_panics_and_loses_nothing() {
    let (a, b) = (State::new(1), State::new(2));
    for inner in [&a, &b] {
        let message = panic_message(|| a.update(|_| inner.set(9)));
        assert!(message.contains("`update`") && message.contains("state.rs"), "{message}");
        assert!(panic_message(|| a.update(|_| transact(|| inner.set(9)))).contains("`update`"));
    }
    a.update(|n| *n += 10);
    assert_eq!((a.get(), b.get()), (11, 2));
}

#[test]
fn writing_inside_a_comparison_or_a_merge_panics() {
    struct Meddler;
    impl Policy<i32> for Meddler {
        fn equivalent(_: &i32, new: &i32) -> bool {
            if *new < 0 {
                State::new(0).set(1);
            }
            false
        }
        fn merge(_: &i32, _: &i32, _: &i32) -> Option<i32> {
            State::new(0).set(1);
            None
        }
    }
    let state = State::with_policy::<Meddler>(0);
    assert!(panic_message(|| state.set(-1)).contains("comparison"));
    let draft = MutableSnapshot::take();
    draft.enter(|| state.set(1));
    state.set(2);
    assert!(panic_message(|| draft.apply()).contains("merge"));
    assert_eq!(state.update(|n| *n), 2);
}

#[test]
fn the_destructor_of_a_replaced_value_reads_and_writes_other_state_at_once() {
    #[derive(PartialEq)]
    struct Counted(u8, State<u32>);
    impl Drop for Counted {
        fn drop(&mut self) {
            self.1.set(self.1.get() + 1);
        }
    }
    let drops = State::new(0);
    let value = |n| std::sync::Arc::new(Counted(n, drops.clone()));
    let (state, confined) = (State::new(value(0)), ThreadState::new(value(0)));
    let (list, map) = (StateList::from(vec![value(0)]), StateMap::from_iter([(0, value(0))]));
    let edits: [&dyn Fn(); 9] = [
        &|| state.set(value(1)),
        &|| state.update(|old| *old = value(2)),
        &|| confined.set(value(1)),
        &|| confined.update(|old| *old = value(2)),
        &|| list.set(0, value(1)),
        &|| list.clear(),
        &|| drop(map.insert(0, value(1))),
        &|| map.update(0, |old| *old = Some(value(2))),
        &|| map.retain(|_, _| false),
    ];
    for (count, edit) in (1..).zip(edits) {
        edit();
        assert_eq!(drops.get(), count);
    }
}

#[test]
fn the_destructor_of_a_discarded_value_can_use_state() {
    #[derive(Clone)]
    struct Noisy(u8, State<u32>);
    impl PartialEq for Noisy {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }
    impl Drop for Noisy {
        fn drop(&mut self) {
            global(|| self.1.update(|drops| *drops += 1));
        }
    }
    let drops = State::new(0);
    let noisy = |n| Noisy(n, drops.clone());
    let state = State::new(noisy(0));

    state.set(noisy(1));
    state.set(noisy(1));
    state.update(|_| ());
    let old = Snapshot::take();
    state.set(noisy(2));
    drop(old);
    transact(|| (3..5).for_each(|n| transact(|| state.set(noisy(n)))));
    let (loser, agreeing) = (MutableSnapshot::take(), MutableSnapshot::take());
    loser.enter(|| state.set(noisy(5)));
    agreeing.enter(|| state.set(noisy(6)));
    state.set(noisy(6));
    assert!(loser.apply().is_err() && agreeing.apply().is_ok());
    drop(state);
    eventually(|| drops.get() == 10);
}

#[test]
fn a_change_listener_can_write_and_stops_when_dropped() {
    let (first, second) = (State::new(0), State::new(0));
    let observer = Observer::new();
    observer.observe("second", || second.get());
    let (source, copy) = (first.clone(), second.clone());
    let listener = on_own_change(move |_| copy.set(source.get()));
    first.set(1);
    assert_eq!((second.get(), observer.take_invalid()), (1, vec!["second"]));
    drop(listener);
    first.set(2);
    assert_eq!(second.get(), 1);
}

#[test]
fn state_works_in_the_destructor_of_a_thread_local() {
    struct Farewell(State<i32>, ThreadState<i32>, mpsc::Sender<i32>);
    impl Drop for Farewell {
        fn drop(&mut self) {
            self.1.update(|n| *n += 1);
            transact(|| self.0.set(self.1.get()));
            let state = self.0.clone();
            self.2.send(Derived::new(move || state.get()).get()).unwrap();
        }
    }
    thread_local!(static FAREWELL: std::cell::Cell<Option<Farewell>> = const { std::cell::Cell::new(None) });
    let (sender, result) = mpsc::channel();
    thread::spawn(|| {
        FAREWELL.set(None);
        FAREWELL.set(Some(Farewell(State::new(0), ThreadState::new(1), sender)));
    });
    assert_eq!(result.recv(), Ok(2));
}

#[test]
fn debug_printing_records_no_read_and_calculates_nothing() {
    let state = State::new(1);
    let (derived, runs) = crate::support::derive(&state, |n| n);
    let (list, map, set) =
        (StateList::from(vec![1]), StateMap::from_iter([(1, 2)]), StateSet::from_iter([1]));
    let (observer, reads) = (Observer::new(), Log::default());
    let text = Snapshot::take().on_read(reads.recorder()).enter(|| {
        observer.observe((), || format!("{state:?} {derived:?} {list:?} {map:?} {set:?}"))
    });
    assert_eq!(
        text,
        "State(1) Derived { cached: None } StateList([1]) StateMap({1: 2}) StateSet({1})"
    );
    state.set(2);
    list.clear();
    map.clear();
    set.clear();
    assert_eq!((reads.take(), runs.take(), observer.take_invalid()), (vec![], 0, vec![]));
}
