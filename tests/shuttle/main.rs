//! Races in the snapshot system, under schedules that `shuttle` picks. A deadlock, and so also a
//! lost wake-up, fails a test.

#[expect(dead_code, reason = "the snapshot system uses a part of it")]
#[path = "../../src/capacity.rs"]
mod capacity;
#[path = "../../src/prefetch.rs"]
mod prefetch;
#[expect(
    unused,
    unnameable_types,
    unreachable_pub,
    reason = "this is the library's own source, of which the races need a part"
)]
mod snapshot;
#[path = "../../src/sorting.rs"]
mod sorting;

use std::future;
use std::task::Poll;

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, Runner, thread};
use snapshot::*;

fn explore(race: fn()) {
    const SEED: u64 = 7;
    const SCHEDULES: usize = 400;

    let config = || {
        let mut config = Config::new();
        config.stack_size = 1 << 18;
        config.silence_warnings = true;
        config
    };
    Runner::new(RandomScheduler::new_from_seed(SEED, SCHEDULES), config()).run(race);
    Runner::new(PctScheduler::new_from_seed(SEED, 3, SCHEDULES), config()).run(race);
}

/// Runs `work` on another thread with its own handles.
fn spawn<H: Clone + Send + 'static, R: Send + 'static>(
    handles: &H,
    work: fn(H) -> R,
) -> thread::JoinHandle<R> {
    let handles = handles.clone();
    thread::spawn(move || work(handles))
}

fn transfer((from, to): (State<i32>, State<i32>)) {
    transact(|| {
        from.update(|balance| *balance -= 1);
        to.update(|balance| *balance += 1);
    });
}

/// Runs frames as a recomposer does, sleeping between them, until `scope` is satisfied.
fn frames_until(mut scope: impl FnMut() -> bool) {
    let subscriber = Subscriber::new();
    let mut is_due = true;
    shuttle::future::block_on(future::poll_fn(|context| {
        subscriber.set_waker(Some(context.waker().clone()));
        while is_due || subscriber.has_notices() {
            let pin = subscriber.pin();
            let _entered = pin.enter();
            let mut is_unsure = false;
            subscriber.take_invalid(&pin, |_, stale| match stale {
                Stale::Changed(_) => is_due = true,
                Stale::Maybe => is_unsure = true,
            });
            if is_due || is_unsure && subscriber.revalidate(0).is_some() {
                let _observation = subscriber.observe(0);
                if scope() {
                    return Poll::Ready(());
                }
            }
            is_due = false;
            subscriber.take_own_writes(|_, _| is_due = true);
        }
        Poll::Pending
    }));
}

#[test]
fn no_kind_of_increment_is_lost() {
    explore(|| {
        let count = State::new(0);
        let updater = spawn(&count, |count| count.update(|n| *n += 1));
        let transactor = spawn(&count, |count| transact(|| count.set(count.get() + 1)));
        let draft = MutableSnapshot::take();
        draft.enter(|| count.update(|n| *n += 1));
        let applied = draft.apply().is_ok();
        updater.join().unwrap();
        transactor.join().unwrap();
        assert_eq!(count.get(), 2 + i32::from(applied));
    });
}

#[test]
fn an_update_that_waits_is_woken_whether_the_one_before_it_writes_or_not() {
    explore(|| {
        let text = State::new(String::new());
        let others = ["", "b"].map(|more| {
            spawn(&(text.clone(), more), |(text, more)| text.update(|all| *all += more))
        });
        text.update(|all| *all += "a");
        others.into_iter().for_each(|other| other.join().unwrap());
        assert!(["ab", "ba"].contains(&text.read().as_str()));
    });
}

#[test]
fn a_set_is_not_lost_under_an_update() {
    explore(|| {
        let state = State::new(0);
        let setter = spawn(&state, |state| state.set(10));
        let seen = state.update(|n| std::mem::replace(n, *n + 1));
        setter.join().unwrap();
        assert_eq!(state.get(), if seen == 10 { 11 } else { 10 });
    });
}

#[test]
fn writers_in_one_shared_snapshot_lose_nothing() {
    explore(|| {
        let shared = (std::sync::Arc::new(MutableSnapshot::take()), State::new(0));
        let setter = spawn(&shared, |(draft, state)| draft.enter(|| state.set(10)));
        let nested =
            spawn(&shared, |(draft, state)| draft.enter(|| transact(|| state.update(|n| *n += 1))));
        let (draft, state) = &shared;
        draft.enter(|| state.update(|n| *n += 2));
        setter.join().unwrap();
        nested.join().unwrap();
        assert!(draft.enter(|| state.get()) >= 10);
    });
}

#[test]
fn transactions_do_not_skew() {
    explore(|| {
        let leave = |(me, other): (State<bool>, State<bool>)| transact(|| me.set(!*other.peek()));
        let (a, b) = (State::new(true), State::new(true));
        let first = spawn(&(a.clone(), b.clone()), leave);
        leave((b.clone(), a.clone()));
        first.join().unwrap();
        assert!(a.get() || b.get());
    });
}

#[test]
fn opposite_transfers_neither_deadlock_nor_tear_a_frame() {
    explore(|| {
        let (a, b) = (State::new(0), State::new(0));
        let there = spawn(&(a.clone(), b.clone()), |pair| (transfer(pair.clone()), transfer(pair)));
        let back = spawn(&(b.clone(), a.clone()), transfer);
        frames_until(|| {
            assert_eq!(a.get() + b.get(), 0);
            b.get() == 1
        });
        there.join().unwrap();
        back.join().unwrap();
        assert_eq!((a.get(), b.get()), (-1, 1));
    });
}

#[test]
fn a_reader_outside_any_snapshot_never_sees_half_an_apply() {
    explore(|| {
        let pair = (State::new(0), State::new(String::new()));
        let writer =
            spawn(&pair, |(number, text)| transact(|| (number.set(1), text.set("1".into()))));
        let seen = [pair.0.get() == 1, pair.1.get() == "1", pair.0.get() == 1];
        assert!(seen.is_sorted());
        writer.join().unwrap();
    });
}

#[test]
fn a_snapshot_keeps_its_value_while_others_open_and_close() {
    explore(|| {
        let state = State::new("0".to_owned());
        let look =
            |state: State<String>| Snapshot::take().enter(|| assert_eq!(state.get(), state.get()));
        let other = spawn(&state, look);
        let writer = spawn(&state, |state| ["1", "2"].map(|text| state.set(text.into())));
        look(state);
        other.join().unwrap();
        writer.join().unwrap();
    });
}

#[test]
fn the_last_write_of_a_burst_always_wakes_the_frame() {
    explore(|| {
        let counter = State::new(0);
        let writer = spawn(&counter, |counter| (1..=3).for_each(|n| counter.set(n)));
        let presenter = spawn(&counter, |counter| frames_until(|| counter.get() == 3));
        frames_until(|| counter.get() == 3);
        writer.join().unwrap();
        presenter.join().unwrap();
    });
}

#[test]
fn a_derived_value_that_switches_inputs_misses_no_write() {
    explore(|| {
        let inputs = (State::new(false), State::new(0));
        let (flag, value) = inputs.clone();
        let inner = Derived::new(move || if flag.get() { value.get() } else { 0 });
        let outer = Derived::new(move || inner.get() * 2);
        let writer = spawn(&(inputs, outer.clone()), |((flag, value), outer)| {
            flag.set(true);
            value.set(1);
            assert_eq!(outer.get(), 2);
        });
        frames_until(|| outer.get() == 2);
        writer.join().unwrap();
    });
}

#[test]
fn snapshots_that_overwrite_one_cache_each_get_their_own_result() {
    explore(|| {
        let input = State::new(0);
        let [left, right] = [1, 2].map(|factor| {
            let input = input.clone();
            Derived::new(move || input.get() * factor)
        });
        let top = Derived::new(move || match left.get() {
            2 => 6,
            left => left + right.get(),
        });
        top.get();
        let check = |(input, top, n): (State<i32>, Derived<i32>, i32)| {
            MutableSnapshot::take().enter(|| {
                input.set(n);
                assert_eq!((top.get(), top.get()), (3 * n, 3 * n));
            });
        };
        let others = [1, 2].map(|n| spawn(&(input.clone(), top.clone(), n), check));
        check((input, top, 3));
        others.into_iter().for_each(|other| other.join().unwrap());
    });
}

#[test]
fn a_pass_and_a_worker_both_keep_their_map_entries() {
    explore(|| {
        let map = StateMap::new();
        let worker = spawn(&map, |map| map.insert("worker", 1));
        frames_until(|| {
            if !map.contains_key("pass") {
                map.insert("pass", 1);
                return false;
            }
            map.contains_key("worker")
        });
        worker.join().unwrap();
        assert_eq!(map.len(), 2);
    });
}

#[test]
fn listeners_and_subscribers_come_and_go_during_writes() {
    explore(|| {
        let state = State::new(0);
        let writer = spawn(&state, |state| (1..=2).for_each(|n| state.set(n)));
        let echo = State::new(0);
        let listener = on_change(move |_| echo.set(1));
        frames_until(|| state.get() >= 0);
        drop(listener);
        frames_until(|| state.get() == 2);
        writer.join().unwrap();
    });
}
