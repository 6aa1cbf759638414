use std::sync::{Arc, Mutex};
use std::thread;

use reprise::*;

use crate::support::{Counter, Log, eventually, on_own_change, panic_message};

fn draft<R>(block: impl FnOnce() -> R) -> MutableSnapshot {
    let snapshot = MutableSnapshot::take();
    snapshot.enter(block);
    snapshot
}

#[test]
fn a_conflict_names_the_state_and_shows_none_of_the_writes() {
    let (contested, line) = (State::new(0_u8), line!());
    let other = State::new(0);
    let late = draft(|| (other.set(1), contested.set(1)));
    contested.set(2);
    let error = late.apply().unwrap_err();
    assert!(matches!(error, ApplyError::Conflict(state) if state.id == contested.id()));
    assert!(error.to_string().contains(&format!("the `u8` made at {}:{line}", file!())), "{error}");
    assert_eq!((contested.get(), other.get()), (2, 0));
}

#[test]
fn equal_blind_writes_agree_and_are_reported_once() {
    let (state, changes) = (State::new(0), Log::default());
    let _listener = on_own_change(changes.recorder());
    let (first, second) = (draft(|| state.set(1)), draft(|| state.set(*state.peek() + 1)));
    assert_eq!(changes.take(), []);
    assert_eq!((first.apply(), second.apply()), (Ok(()), Ok(())));
    assert_eq!(changes.take(), [state.id()]);
}

#[test]
fn equal_increments_conflict_or_merge_however_the_state_was_read() {
    let increments: [fn(&State<i32>); 6] = [
        |n| n.update(|n| *n += 1),
        |n| n.set(n.get() + 1),
        |n| n.set(untracked(|| n.get()) + 1),
        |n| n.set(Snapshot::take().enter(|| n.get()) + 1),
        |n| transact(|| n.update(|n| *n += 1)),
        |n| n.set(crate::support::derive(n, |n| n + 1).0.get()),
    ];
    for increment in increments {
        for (state, merges) in [(State::new(0), false), (State::with_policy::<Counter>(0), true)] {
            let late = draft(|| increment(&state));
            increment(&state);
            assert_eq!(late.apply().is_ok(), merges);
            assert_eq!(state.get(), if merges { 2 } else { 1 });
        }
    }
}

#[test]
fn a_state_that_was_only_read_does_not_fail_an_apply() {
    let (input, output) = (State::new(1), State::new(0));
    let copy = draft(|| output.set(input.get()));
    input.set(2);
    assert_eq!((copy.apply(), output.get()), (Ok(()), 1));
}

#[test]
fn a_transaction_runs_again_if_anything_it_looked_at_changed() {
    let input = State::new(0);
    let (cached, _) = crate::support::derive(&input, |n| n);
    let peeking = Derived::new({
        let input = input.clone();
        move || *input.peek()
    });
    let looks: [&dyn Fn(); 7] = [
        &|| _ = input.get(),
        &|| _ = input.peek(),
        &|| _ = untracked(|| input.get()),
        &|| _ = Snapshot::take().enter(|| input.peek()),
        &|| _ = cached.peek(),
        &|| input.set(0),
        &|| _ = peeking.get(),
    ];
    for (case, look) in looks.into_iter().enumerate() {
        input.set(0);
        cached.get();
        let (output, mut attempts) = (State::new(0), 0);
        transact(|| {
            attempts += 1;
            look();
            output.set(attempts);
            global(|| input.set(1));
        });
        assert_eq!(output.get(), 2, "case {case}");
    }
}

#[test]
fn a_transaction_that_fails_or_panics_leaves_nothing() {
    let state = State::new(0);
    let write_and_fail = || {
        state.set(1);
        Err::<(), _>("no")
    };
    assert_eq!(try_transact(write_and_fail), Err("no"));
    assert!(panic_message(|| transact(|| write_and_fail().unwrap())).contains("no"));
    assert_eq!(state.get(), 0);
}

#[test]
fn a_large_transaction_keeps_its_last_write_to_each_state() {
    let states: Vec<_> = (0..1000).map(State::new).collect();
    transact(|| {
        (0..2).for_each(|_| states.iter().for_each(|state| transact(|| state.update(|n| *n += 1))))
    });
    assert!(states.iter().map(State::get).eq(2..1002));
}

#[test]
fn a_read_only_snapshot_refuses_writes_even_to_its_own_state() {
    Snapshot::take().enter(|| {
        assert!(panic_message(|| State::new(0).set(1)).contains("read-only"));
        assert!(panic_message(MutableSnapshot::take).contains("read-only"));
    });
}

#[test]
fn children_outlive_their_parent_but_cannot_apply_to_it() {
    let state = State::new(0);
    let parent = draft(|| state.set(1));
    let (reader, writer) = parent.enter(|| (Snapshot::take(), draft(|| state.set(2))));
    parent.apply().unwrap();
    state.set(3);
    assert_eq!(reader.enter(Snapshot::take).enter(|| state.get()), 1);
    assert_eq!(writer.apply(), Err(ApplyError::ParentClosed));
    assert_eq!(state.get(), 3);
}

#[test]
fn nesting_past_the_limit_is_a_clear_panic() {
    let mut nest = vec![MutableSnapshot::take()];
    while nest.len() < 256 {
        nest.push(nest[nest.len() - 1].enter(MutableSnapshot::take));
    }
    assert!(panic_message(|| nest[255].enter(MutableSnapshot::take)).contains("256 deep"));
}

#[test]
fn a_snapshot_can_be_written_and_applied_on_other_threads() {
    let state = State::new(0);
    let shared = MutableSnapshot::take();
    thread::scope(|scope| {
        scope.spawn(|| shared.enter(|| (0..500).for_each(|_| state.update(|n| *n += 1))));
        scope.spawn(|| {
            shared.enter(|| (0..500).for_each(|_| transact(|| state.update(|n| *n += 1))))
        });
    });
    assert_eq!(state.get(), 0);
    thread::spawn(|| shared.apply()).join().unwrap().unwrap();
    assert_eq!(state.get(), 1000);
}

#[test]
fn state_made_in_a_snapshot_shows_its_initial_value_everywhere() {
    let (older, unapplied) = (Snapshot::take(), MutableSnapshot::take());
    let (state, list) = unapplied.enter(|| (State::new(1), StateList::from(vec![1])));
    unapplied.enter(|| (state.set(2), list.push(2)));
    assert_eq!((state.get(), older.enter(|| state.get()), list.len()), (1, 1, 1));
}

#[test]
fn a_global_block_steps_out_and_back_even_when_it_panics() {
    let state = State::new(0);
    MutableSnapshot::take().enter(|| {
        state.set(1);
        assert_eq!(global(|| state.update(|n| std::mem::replace(n, 5))), 0);
        panic_message(|| global(|| panic!("outside")));
        assert_eq!(state.get(), 1);
    });
    assert_eq!(state.get(), 5);
}

#[test]
fn observers_hear_nested_snapshots_innermost_first() {
    let (state, events) = (State::new(0), Arc::new(Mutex::new(Vec::new())));
    let say = |event| {
        let events = events.clone();
        move |_| events.lock().unwrap().push(event)
    };
    let outer = MutableSnapshot::take().on_read(say("outer read")).on_write(say("outer write"));
    let inner =
        outer.enter(MutableSnapshot::take).on_read(say("inner read")).on_write(say("inner write"));
    inner.enter(|| {
        state.set(state.get() + 1);
        state.set(untracked(|| state.get()).min(*state.peek()));
    });
    assert_eq!(*events.lock().unwrap(), ["inner read", "outer read", "inner write", "outer write"]);
    assert!(panic_message(|| inner.on_read(|_| ())).contains("already has"));
}

#[test]
fn a_version_lives_exactly_while_a_snapshot_sees_it() {
    let values = [0, 1, 2, 3].map(Arc::new);
    let are_held = |expected: [bool; 4]| {
        eventually(|| values.each_ref().map(|value| Arc::strong_count(value) > 1) == expected)
    };
    let (state, unrelated) = (State::new(values[0].clone()), State::new(0));
    let oldest = Snapshot::take();
    unrelated.set(1);
    let also_old = Snapshot::take();
    state.set(values[1].clone());
    state.set(values[2].clone());
    let newer = Snapshot::take();
    state.set(values[3].clone());
    are_held([true, false, true, true]);
    drop(also_old);
    drop(newer);
    are_held([true, false, false, true]);
    assert_eq!(*oldest.enter(|| state.get()), 0);
    drop(oldest);
    are_held([false, false, false, true]);
}
