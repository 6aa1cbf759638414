use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::thread;

use reprise::*;

use crate::support::{Counter, eventually};

#[test]
fn it_has_snapshots_merges_and_readers_like_any_state() {
    let (count, observer) = (ThreadState::with_policy::<Counter>(0), Observer::new());
    observer.observe("reader", || count.get());
    count.set(0);
    assert!(!observer.has_changes());
    let draft = MutableSnapshot::take();
    draft.enter(|| count.update(|n| *n += 1));
    count.update(|n| *n += 1);
    draft.apply().unwrap();
    assert_eq!(
        (format!("{count:?}"), observer.take_invalid()),
        ("ThreadState(2)".into(), vec!["reader"])
    );
}

#[test]
fn applying_a_write_on_another_thread_fails_as_a_whole() {
    let (local, shared, draft) =
        (ThreadState::new(Rc::new(0)), State::new(0), MutableSnapshot::take());
    draft.enter(|| (shared.set(1), local.set(Rc::new(1))));
    let result = thread::spawn(|| draft.apply()).join().unwrap();
    assert!(matches!(result, Err(ApplyError::WrongThread(state)) if state.id == local.id()));
    assert_eq!((*local.get(), shared.get()), (0, 0));
}

#[test]
fn a_value_last_seen_elsewhere_is_dropped_on_its_own_thread() {
    let old = Rc::new(0);
    let state = ThreadState::with_policy::<PointerIdentity>(old.clone());
    let snapshot = Snapshot::take();
    state.set(Rc::new(1));
    thread::spawn(|| drop(snapshot)).join().unwrap();
    assert_eq!(Rc::strong_count(&old), 2);
    eventually(|| {
        state.update(|_| ());
        Rc::strong_count(&old) == 1
    });
    let last = state.get();
    drop(state);
    assert_eq!(Rc::strong_count(&last), 1);
}

#[test]
fn a_thread_derived_tells_its_readers_of_different_results_only() {
    let text = ThreadState::new(Rc::<str>::from("one"));
    let (input, runs) = (text.clone(), Rc::new(RefCell::new(0)));
    let counted = runs.clone();
    let length = ThreadDerived::new(move || {
        *counted.borrow_mut() += 1;
        Rc::new(input.read().len())
    });
    let observer = Observer::new();
    observer.observe((), || length.get());
    text.set("two".into());
    assert!(observer.take_invalid().is_empty());
    text.set("three".into());
    assert_eq!((observer.take_invalid().len(), *length.get(), *runs.borrow()), (1, 5, 3));
    drop((length, observer));
    assert_eq!(Rc::strong_count(&runs), 1);
}

#[test]
fn another_thread_never_runs_a_thread_derived() {
    thread_local!(static LOCAL: OnceCell<ThreadDerived<i32>> = const { OnceCell::new() });
    let input = State::new(1);
    let source = input.clone();
    LOCAL.with(|local| local.set(ThreadDerived::new(move || source.get()))).unwrap();
    let shared = Derived::new(|| LOCAL.with(|local| local.get().map(ThreadDerived::get)));
    assert_eq!(shared.get(), Some(1));
    input.set(2);
    assert_eq!(thread::spawn(move || shared.get()).join().unwrap(), None);
}
