//! The crate-private side, as a recomposer uses it.

use std::thread;

use super::*;

/// A subscriber inside one of its pins.
struct Frame<'a> {
    subscriber: &'a Subscriber,
    _entered: PinGuard,
    pin: Pin,
}

impl Subscriber {
    fn frame(&self) -> Frame<'_> {
        let pin = self.pin();
        Frame { subscriber: self, _entered: pin.enter(), pin }
    }

    fn run<R>(&self, reader: Reader, block: impl FnOnce() -> R) -> R {
        let _observation = self.observe(reader);
        block()
    }

    fn own(&self) -> Vec<Reader> {
        let mut readers = Vec::new();
        self.take_own_writes(|reader, _| readers.push(reader));
        readers
    }
}

impl Frame<'_> {
    fn invalid(&self) -> Vec<Reader> {
        let mut readers = Vec::new();
        self.subscriber.take_invalid(&self.pin, |reader, _| readers.push(reader));
        readers
    }
}

fn on_another_thread(block: impl FnOnce() + Send) {
    thread::scope(|scope| drop(scope.spawn(block)));
}

#[test]
fn a_cause_names_the_state_and_the_write() {
    let (subscriber, state, made) = (Subscriber::new(), State::new(0_u8), line!());
    subscriber.run(0, || state.get());
    let ((), written) = (transact(|| state.set(1)), line!());
    let mut causes = Vec::new();
    subscriber.take_invalid(&subscriber.pin(), |_, stale| causes.push(stale));
    let [Stale::Changed(cause)] = causes[..] else { panic!("{causes:?}") };
    assert_eq!(
        ((cause.type_name)(), cause.made_at.line(), cause.written_at.line()),
        ("u8", made, written)
    );
}

#[test]
fn a_write_in_a_pass_commits_at_once_and_reports_only_those_who_read_before_it() {
    let (subscriber, state) = (Subscriber::new(), State::new(0));
    (0..3).for_each(|reader| _ = subscriber.run(reader, || state.get()));
    let _frame = subscriber.frame();
    subscriber.run(1, || {
        state.get();
        subscriber.run(2, || {
            state.set(1);
            assert_eq!(subscriber.own(), [0, 1]);
            assert_eq!((state.get(), Snapshot::take().enter(|| state.get())), (1, 1));
        });
    });
    on_another_thread(|| assert_eq!(state.get(), 1));
    assert!(!subscriber.has_own_writes() && !subscriber.has_notices());
}

#[test]
fn a_pass_does_not_see_its_write_over_a_later_change() {
    let (subscriber, state) = (Subscriber::new(), State::new(0));
    let frame = subscriber.frame();
    subscriber.run(0, || state.get());
    on_another_thread(|| state.set(10));
    state.update(|n| *n += 1);
    assert_eq!((state.get(), subscriber.own(), frame.invalid()), (0, vec![], vec![]));
    drop(frame);
    assert_eq!((state.get(), subscriber.frame().invalid()), (11, vec![0]));
}

#[test]
fn a_pass_sees_its_transaction_whole_or_not_at_all() {
    let (subscriber, a, b) = (Subscriber::new(), State::new(0), State::new(0));
    let bump_both = || transact(|| [&a, &b].map(|state| state.update(|n| *n += 1)));
    let _frame = subscriber.frame();
    subscriber.run(0, || a.get());
    bump_both();
    assert_eq!(
        (a.get(), b.get(), subscriber.own(), subscriber.has_notices()),
        (1, 1, vec![0], false)
    );
    on_another_thread(|| b.set(10));
    bump_both();
    assert_eq!(
        (a.get(), b.get(), subscriber.own(), subscriber.has_notices()),
        (1, 1, vec![], true)
    );
    assert_eq!(global(|| (a.get(), b.get())), (2, 11));
}

#[test]
fn a_write_in_a_pass_refreshes_a_derived_value_in_that_pass() {
    let (subscriber, state) = (Subscriber::new(), State::new(1));
    let input = state.clone();
    let is_even = Derived::new(move || input.get() % 2 == 0);
    let _frame = subscriber.frame();
    subscriber.run(0, || is_even.get());
    for (value, differs) in [(3, false), (4, true)] {
        state.set(value);
        assert_eq!((subscriber.own(), subscriber.revalidate(0).is_some()), (vec![0], differs));
    }
    assert!(is_even.get() && !subscriber.has_notices());
}

#[test]
fn a_paused_pass_reads_its_old_pin_and_is_followed_by_another_frame() {
    let (subscriber, state) = (Subscriber::new(), State::new(0));
    subscriber.run(0, || state.get());
    let paused = subscriber.pin();
    state.set(1);
    assert_eq!(subscriber.frame().invalid(), [0]);
    let resumed = paused.enter();
    drop(paused);
    assert_eq!(subscriber.run(1, || state.get()), 0);
    drop(resumed);
    assert_eq!(subscriber.frame().invalid(), [1]);
}

#[test]
fn a_trigger_reaches_its_own_pass_directly_and_others_whatever_their_pin() {
    let (composer, layout, trigger) = (Subscriber::new(), Subscriber::new(), Trigger::new());
    trigger.notify();
    composer.run(0, || trigger.track());
    layout.run(1, || trigger.track());
    let old = layout.frame();
    let _frame = composer.frame();
    trigger.notify();
    assert_eq!((composer.own(), composer.has_notices()), (vec![0], false));
    assert_eq!((old.invalid(), layout.has_notices()), (vec![1], false));
}

#[test]
fn a_derived_value_follows_a_trigger_within_one_pin() {
    let source = std::rc::Rc::new((Trigger::new(), std::cell::Cell::new(0)));
    let input = source.clone();
    let inner = ThreadDerived::new(move || (input.0.track(), input.1.get()).1);
    let (outer, subscriber) = (ThreadDerived::new(move || inner.get()), Subscriber::new());
    let _frame = subscriber.frame();
    assert_eq!(subscriber.run(0, || outer.get()), 0);
    source.1.set(1);
    source.0.notify();
    assert_eq!((subscriber.own(), outer.get()), (vec![0], 1));
}

#[test]
fn readers_that_survive_a_trim_keep_their_dependencies() {
    let (subscriber, states) = (Subscriber::new(), Vec::from_iter((0..5000).map(State::new)));
    (0..).zip(&states).for_each(|(reader, state)| _ = subscriber.run(reader, || state.get()));
    let input = states[4999].clone();
    let derived = Derived::new(move || input.get());
    subscriber.run(2000, || derived.get());
    states[4000].set(-1);
    (0..5000).filter(|reader| reader % 1000 != 0).for_each(|reader| subscriber.forget(reader));
    subscriber.trim();
    subscriber.run(1, || states[3000].get());
    [1, 3000, 4999].iter().for_each(|&index| states[index].set(-1));
    assert_eq!(subscriber.frame().invalid(), [4000, 3000, 1, 2000]);
    assert!(subscriber.revalidate(2000).is_some());
    (0..5000).for_each(|reader| subscriber.forget(reader));
    states.iter().for_each(|state| state.set(-2));
    assert!(!subscriber.has_notices());
}
