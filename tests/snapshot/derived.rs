use std::sync::{Arc, OnceLock};
use std::thread;

use reprise::*;

use crate::support::{Log, Tally, derive, panic_message};

fn plus_one(input: Derived<i32>) -> Derived<i32> {
    Derived::new(move || input.get() + 1)
}

/// Reads `yes` or `no`, as `flag` says.
fn choice(flag: &State<bool>, yes: &Derived<i32>, no: &Derived<i32>) -> Derived<i32> {
    let (flag, yes, no) = (flag.clone(), yes.clone(), no.clone());
    Derived::new(move || if flag.get() { yes.get() } else { no.get() })
}

fn on_a_small_stack(test: fn()) {
    thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn it_calculates_on_first_read_and_then_only_after_a_change() {
    let (input, unrelated) = (State::new(1), State::new(0));
    let (nothing, runs) = derive(&input, |_| None::<u8>);
    assert_eq!(runs.take(), 0);
    assert_eq!((nothing.get(), nothing.get(), runs.take()), (None, None, 1));
    unrelated.set(1);
    assert_eq!((nothing.get(), runs.take()), (None, 0));
    input.set(2);
    assert_eq!(runs.take(), 0);
    assert_eq!((nothing.get(), runs.take()), (None, 1));
}

#[test]
fn untracked_inputs_do_not_refresh_it() {
    let input = State::new(1);
    let hidden = input.clone();
    let stale = Derived::new(move || untracked(|| hidden.get()) + *hidden.peek());
    assert_eq!(stale.get(), 2);
    input.set(5);
    assert_eq!(stale.get(), 2);
}

#[test]
fn each_snapshot_gets_its_own_result() {
    let input = State::new(1);
    let end = plus_one(derive(&input, |n| n * 10).0);
    let (old, draft) = (Snapshot::take(), MutableSnapshot::take());
    draft.enter(|| input.set(2));
    input.set(3);
    for _ in 0..2 {
        assert_eq!((old.enter(|| end.get()), draft.enter(|| end.get()), end.get()), (11, 21, 31));
    }
}

#[test]
fn a_cache_hit_reports_the_derived_value_and_then_its_inputs() {
    let (input, reads) = (State::new(1), Log::default());
    let (inner, runs) = derive(&input, |n| n);
    let outer = plus_one(inner.clone());
    outer.get();
    Snapshot::take().on_read(reads.recorder()).enter(|| outer.get());
    assert_eq!((reads.take(), runs.take()), (vec![outer.id(), inner.id(), input.id()], 1));
}

#[test]
fn stacked_diamonds_calculate_each_value_once() {
    let (input, runs) = (State::new(0), Tally::default());
    let mut level = [(); 3].map(|()| derive(&input, |n| n).0);
    for _ in 0..40 {
        level = [(); 3].map(|()| {
            let (below, runs) = (level.clone(), runs.clone());
            Derived::new(move || {
                runs.bump();
                let values = below.each_ref().map(Derived::get);
                assert!(values.iter().all(|value| *value == values[0]), "a glitch");
                values[0] + 1
            })
        });
    }
    let observer = Observer::new();
    assert_eq!((observer.observe((), || level[0].get()), runs.take()), (40, 39 * 3 + 1));
    input.set(1);
    assert_eq!((observer.take_invalid().len(), level[0].get(), runs.take()), (1, 41, 39 * 3 + 1));
}

#[test]
fn readers_hear_only_of_a_different_result_calculated_once() {
    let input = State::new(1);
    let (is_even, runs) = derive(&input, |n| n % 2 == 0);
    let observer = Observer::new();
    (0..3).for_each(|key| _ = observer.observe(key, || is_even.get()));
    observer.observe(3, || (is_even.get(), input.get()));
    runs.take();
    input.set(3);
    assert_eq!(runs.take(), 0);
    assert_eq!((observer.take_invalid(), runs.take()), (vec![3], 1));
    observer.forget(&0);
    observer.forget(&3);
    input.set(4);
    assert_eq!((observer.take_invalid(), runs.take()), (vec![1, 2], 1));
}

#[test]
fn an_identity_policy_counts_a_new_equal_object() {
    let input = State::new(1);
    let source = input.clone();
    let boxed = Derived::with_policy::<PointerIdentity>(move || Arc::new(source.get() > 0));
    let observer = Observer::new();
    observer.observe("reader", || boxed.get());
    input.set(2);
    assert_eq!(observer.take_invalid(), ["reader"]);
}

#[test]
fn a_branch_switch_with_the_same_result_moves_the_subscription() {
    let (flag, left, right) = (State::new(true), State::new(1), State::new(1));
    let chosen = choice(&flag, &derive(&left, |n| n).0, &derive(&right, |n| n).0);
    let observer = Observer::new();
    observer.observe("reader", || chosen.get());
    flag.set(false);
    assert!(observer.take_invalid().is_empty());
    left.set(2);
    assert!(!observer.has_changes());
    right.set(2);
    assert_eq!(observer.take_invalid(), ["reader"]);
}

#[test]
fn a_guarded_value_is_not_calculated_once_its_guard_is_off() {
    let (flag, divisor) = (State::new(true), State::new(1));
    let guarded = choice(&flag, &derive(&divisor, |n| 6 / n).0, &Derived::new(|| -1));
    assert_eq!(guarded.get(), 6);
    transact(|| (flag.set(false), divisor.set(0)));
    assert_eq!(guarded.get(), -1);
}

#[test]
fn an_unchanged_inner_result_spares_the_outer_calculation() {
    let (input, runs) = (State::new(1), Tally::default());
    let (sign, counted) = (derive(&input, i32::signum).0, runs.clone());
    let outer = Derived::with_policy::<NeverEqual>(move || (counted.bump(), sign.get()).1);
    let observer = Observer::new();
    observer.observe((), || outer.get());
    input.set(2);
    assert_eq!((observer.take_invalid().len(), runs.take()), (0, 1));
    input.set(-2);
    assert_eq!((observer.take_invalid().len(), outer.get(), runs.take()), (1, -1, 1));
}

#[test]
fn a_reader_is_told_even_if_someone_else_refreshed_the_value() {
    let input = State::new(1);
    let (shared, _) = derive(&input, |n| n);
    let observer = Observer::new();
    observer.observe("slow", || shared.get());
    input.set(2);
    observer.observe("quick", || shared.get());
    assert_eq!(observer.take_invalid(), ["slow"]);
}

#[test]
fn a_calculation_can_read_the_same_states_in_a_long_loop() {
    let states: Vec<_> = (0..3).map(State::new).collect();
    let inputs = states.clone();
    let sum = Derived::new(move || inputs.iter().cycle().take(6000).map(State::get).sum::<i32>());
    for (state, expected) in states.iter().zip([8000, 10_000, 12_000]) {
        sum.get();
        state.update(|n| *n += 1);
        assert_eq!(sum.get(), expected);
    }
}

#[test]
fn a_cycle_is_a_clear_panic_that_ends_with_its_cause() {
    let (flag, knot) = (State::new(false), Arc::new(OnceLock::<Derived<i32>>::new()));
    let back = Arc::downgrade(&knot);
    let looped = Derived::new(move || back.upgrade().unwrap().get().unwrap().get());
    let end = knot.get_or_init(|| plus_one(choice(&flag, &looped, &Derived::new(|| 0))));
    assert_eq!(end.get(), 1);
    flag.set(true);
    assert!(panic_message(|| end.get()).contains("depends on itself"));
    flag.set(false);
    assert_eq!(end.get(), 1);
}

#[test]
fn writing_in_a_calculation_panics() {
    let state = State::new(0);
    assert!(panic_message(|| Derived::new(move || state.set(1)).get()).contains("calculation"));
}

#[test]
fn a_reader_whose_calculation_panicked_hears_when_the_cause_is_gone() {
    let (flag, divisor) = (State::new(true), State::new(1));
    let end = plus_one(choice(&flag, &derive(&divisor, |n| 6 / n).0, &Derived::new(|| 0)));
    let observer = Observer::new();
    let cures: [&dyn Fn(); 2] = [&|| divisor.set(1), &|| flag.set(false)];
    for cure in cures {
        observer.observe("reader", || end.get());
        divisor.set(0);
        panic_message(|| observer.take_invalid());
        assert_eq!(observer.take_invalid(), ["reader"]);
        panic_message(|| observer.observe("reader", || end.get()));
        cure();
        assert_eq!(observer.take_invalid(), ["reader"]);
    }
}

#[test]
fn a_chain_of_100_000_refreshes_and_drops_on_a_small_stack() {
    on_a_small_stack(|| {
        let (input, alive) = (State::new(0), Arc::new(()));
        let (source, held) = (input.clone(), alive.clone());
        let mut end = Derived::new(move || (&held, source.get()).1);
        for _ in 0..100_000 {
            end = plus_one(end);
            end.get();
        }
        let observer = Observer::new();
        observer.observe((), || end.get());
        input.set(1);
        assert_eq!((observer.take_invalid().len(), end.get()), (1, 100_001));
        drop(end);
        observer.clear();
        assert_eq!(Arc::strong_count(&alive), 1);
    });
}

#[test]
fn a_first_calculation_past_the_depth_limit_is_a_clear_panic() {
    on_a_small_stack(|| {
        let chain = |length| (1..length).fold(Derived::new(|| 1), |end, _| plus_one(end));
        assert_eq!(chain(256).get(), 256);
        assert!(panic_message(|| chain(257).get()).contains("more than 256 deep"));
        assert!(panic_message(|| chain(100_000).get()).contains("more than 256 deep"));
    });
}

#[test]
fn threads_in_different_snapshots_share_a_long_chain() {
    let input = State::new(0);
    let chain = (0..600).fold(derive(&input, |n| n).0, |end, _| (end.get(), plus_one(end)).1);
    thread::scope(|scope| {
        for offset in [0, 1000] {
            let (input, chain) = (&input, &chain);
            scope.spawn(move || {
                for n in offset..offset + 30 {
                    MutableSnapshot::take().enter(|| {
                        input.set(n);
                        assert_eq!(chain.get(), n + 600);
                    });
                }
            });
        }
    });
}

#[test]
fn a_calculation_sees_one_moment_of_a_snapshot_that_another_thread_writes() {
    let (input, draft) = (State::new(1), Arc::new(MutableSnapshot::take()));
    let (source, shared) = (input.clone(), Arc::downgrade(&draft));
    let pair = Derived::new(move || {
        let (first, draft) = (source.get(), shared.upgrade().unwrap());
        thread::scope(|scope| drop(scope.spawn(|| draft.enter(|| source.set(2)))));
        (first, source.get())
    });
    let before = draft.enter(Snapshot::take);
    assert_eq!(draft.enter(|| pair.get()), (1, 1));
    assert_eq!(before.enter(|| pair.get()), (1, 1));
    assert_eq!(draft.enter(|| pair.get()), (2, 2));
}

#[test]
fn a_reader_in_an_old_snapshot_hears_of_what_another_reader_was_told() {
    let (input, observer) = (State::new(1), Observer::new());
    let end = plus_one(derive(&input, |n| n).0);
    let old = Snapshot::take();
    observer.observe("new", || end.get());
    input.set(2);
    assert_eq!(observer.take_invalid(), ["new"]);
    assert_eq!(observer.observe("new", || end.get()), 3);
    assert_eq!(old.enter(|| observer.observe("old", || end.get())), 2);
    assert_eq!(observer.take_invalid(), ["old"]);
}

#[test]
fn a_result_outlasts_its_snapshot_unless_that_wrote_its_inputs() {
    let (input, other) = (State::new(1), State::new(1));
    let (tens, runs) = derive(&input, |n| n * 10);
    let after_writing = |state: &State<i32>| {
        let draft = MutableSnapshot::take();
        draft.enter(|| (state.set(2), tens.get()));
        draft.apply().unwrap();
        runs.take();
        (Snapshot::take().enter(|| tens.get()), tens.get(), runs.take())
    };
    assert_eq!(after_writing(&other), (10, 10, 0));
    assert_eq!(after_writing(&input), (20, 20, 1));
}
