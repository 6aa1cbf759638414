use std::sync::Arc;
use std::thread;

use reprise::*;

use crate::support::{Tally, derive, panic_message};

#[test]
fn a_read_belongs_to_the_innermost_key_which_is_reported_once() {
    let (a, b) = (State::new(0), State::new(0));
    let (observer, other) = (Observer::new(), Observer::new());
    observer.observe("outer", || {
        a.get();
        observer.observe("inner", || (b.get(), b.get()));
        other.observe("other", || b.get());
        a.get()
    });
    (1..4).for_each(|n| b.set(n));
    assert_eq!((observer.take_invalid(), other.take_invalid()), (vec!["inner"], vec!["other"]));
    a.set(1);
    assert_eq!(observer.take_invalid(), ["outer"]);
    assert!(observer.take_invalid().is_empty() && !other.has_changes());
}

#[test]
fn observing_again_replaces_the_dependencies_even_after_a_panic() {
    let (a, b) = (State::new(0), State::new(0));
    let observer = Observer::new();
    observer.observe("key", || a.get());
    panic_message(|| observer.observe("key", || panic!("{}", b.get())));
    a.set(1);
    assert!(!observer.has_changes());
    b.set(1);
    assert_eq!(observer.take_invalid(), ["key"]);
    observer.clear();
    b.set(2);
    assert!(observer.take_invalid().is_empty());
    observer.observe("key", || b.get());
    b.set(3);
    assert_eq!(observer.take_invalid(), ["key"]);
}

#[test]
fn a_key_that_has_seen_the_change_is_not_reported() {
    let (state, observer) = (State::new(0), Observer::new());
    (0..2).for_each(|key| _ = observer.observe(key, || state.get()));
    state.set(1);
    observer.observe(0, || state.get());
    assert_eq!(observer.take_invalid(), [1]);
}

#[test]
fn a_key_that_changes_what_it_has_read_is_reported() {
    let (state, observer) = (State::new(0), Observer::new());
    observer.observe("reads first", || (state.set(state.get() + 1), state.get()));
    assert_eq!(observer.take_invalid(), ["reads first"]);
    observer.clear();
    observer.observe("writes first", || (state.update(|n| *n += 1), state.get()));
    assert!(observer.take_invalid().is_empty());
}

#[test]
fn untracked_mutes_outer_observations_but_not_new_ones() {
    let (state, observer) = (State::new(0), Observer::new());
    observer.observe("through a snapshot", || Snapshot::take().enter(|| state.get()));
    observer.observe("muted", || {
        untracked(|| {
            untracked(|| state.get());
            observer.observe("new", || state.get());
            Snapshot::take().enter(|| state.get())
        });
        *state.peek()
    });
    state.set(1);
    assert_eq!(observer.take_invalid(), ["through a snapshot", "new"]);
}

#[test]
fn inside_a_snapshot_later_changes_wait() {
    let (early, late, observer) = (State::new(0), State::new(0), Observer::new());
    observer.observe("early", || early.get());
    observer.observe("late", || late.get());
    early.set(1);
    let frame = Snapshot::take();
    late.set(1);
    assert_eq!(frame.enter(|| observer.take_invalid()), ["early"]);
    assert_eq!(observer.take_invalid(), ["late"]);
}

#[test]
fn reading_an_old_version_is_reported_afterwards() {
    let (state, observer) = (State::new(0), Observer::new());
    let (derived, _) = derive(&state, |n| n);
    let old = Snapshot::take();
    state.set(1);
    for _ in 0..2 {
        old.enter(|| {
            (
                observer.observe("state", || state.get()),
                observer.observe("derived", || derived.get()),
            )
        });
        let mut invalid = observer.take_invalid();
        invalid.sort_unstable();
        assert_eq!(invalid, ["derived", "state"]);
    }
}

#[test]
fn the_waker_hears_once_and_only_of_what_was_read() {
    let (read, unread, wakes) = (State::new(0), State::new(0), Tally::default());
    let observer = Observer::new();
    observer.set_waker(wakes.waker());
    observer.observe((), || read.get());
    unread.set(1);
    assert_eq!(wakes.take(), 0);
    for round in 1..3 {
        thread::scope(|scope| _ = scope.spawn(|| (0..5).for_each(|n| read.set(round * 10 + n))));
        assert_eq!((wakes.take(), observer.take_invalid().len()), (1, 1));
    }
    drop(observer);
    read.set(0);
    assert_eq!(wakes.take(), 0);
}

#[test]
fn a_key_forgotten_while_it_runs_leaves_nothing_behind() {
    let (value, other, observer) = (Arc::new(0), State::new(0), Observer::new());
    observer.observe("gone", || {
        observer.forget(&"gone");
        observer.observe("kept", || other.get());
        State::new(value.clone()).get()
    });
    assert_eq!(Arc::strong_count(&value), 1);
    other.set(1);
    assert_eq!(observer.take_invalid(), ["kept"]);
}
