//! Each operation of the snapshot system, alone and beside a second thread that does the same.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::sync::{Barrier, LazyLock};
use std::thread;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};
use futures_lite::{StreamExt, future::block_on};
use reprise::{
    Derived, MutableSnapshot, Observer, Snapshot, State, StateList, StateMap, StateSet,
    ThreadState, state_stream, transact,
};

/// Times the operation that `setup` makes, which gets a new number each time. With two threads,
/// each calls `setup`, so they share whatever it captures.
fn on_one_and_two_threads<F: FnMut(i64) -> R, R>(
    criterion: &mut Criterion,
    name: &str,
    setup: impl Fn() -> F + Sync,
) {
    // The numbers go on from sample to sample, or writes would repeat values and be no change.
    let (mut n, other_n) = (0, AtomicI64::new(0));
    for threads in [1, 2] {
        criterion.bench_function(&format!("{name}/threads={threads}"), |bencher| {
            let (start, done) = (Barrier::new(threads), AtomicBool::new(false));
            thread::scope(|scope| {
                for _ in 1..threads {
                    scope.spawn(|| {
                        let mut operation = setup();
                        start.wait();
                        let mut n = other_n.load(Relaxed);
                        while !done.load(Relaxed) {
                            n -= 1;
                            black_box(operation(n));
                        }
                        other_n.store(n, Relaxed);
                    });
                }
                let mut operation = setup();
                start.wait();
                bencher.iter(|| {
                    n += 1;
                    operation(n)
                });
                done.store(true, Relaxed);
            });
        });
    }
}

fn states(c: &mut Criterion) {
    let (number, text) = (State::new(7_i64), State::new("label".to_owned()));
    on_one_and_two_threads(c, "state_new", || State::new);
    on_one_and_two_threads(c, "state_read", || |_| black_box(&number).get());
    on_one_and_two_threads(c, "state_read_string", || |_| black_box(&text).read().len());
    on_one_and_two_threads(c, "state_write", || {
        let own = State::new(0);
        move |n| black_box(&own).set(n)
    });
    on_one_and_two_threads(c, "state_update_shared", || |_| number.update(|n| *n += 1));
    on_one_and_two_threads(c, "state_update_string", || {
        let own = State::new("label".to_owned());
        move |n| own.update(|text| text.replace_range(..1, ["a", "b"][n as usize % 2]))
    });
    on_one_and_two_threads(c, "state_write_under_old_snapshot", || {
        let held = (State::new(0), Snapshot::take());
        move |n| black_box(&held).0.set(n)
    });
    on_one_and_two_threads(c, "thread_state_write_and_read", || {
        let own = ThreadState::new(0);
        move |n| {
            own.set(n);
            own.get()
        }
    });
}

fn snapshots(c: &mut Criterion) {
    on_one_and_two_threads(c, "snapshot_take", || |_| Snapshot::take());
    on_one_and_two_threads(c, "snapshot_apply", || {
        let states: Vec<_> = (0..10).map(|_| State::new(0)).collect();
        move |n| {
            let snapshot = MutableSnapshot::take();
            snapshot.enter(|| states.iter().for_each(|state| state.set(n)));
            snapshot.apply().unwrap();
        }
    });
    let (from, to) = (State::new(0_i64), State::new(0_i64));
    on_one_and_two_threads(c, "transact_transfer_shared", || {
        |_| {
            transact(|| {
                from.update(|balance| *balance -= 1);
                to.update(|balance| *balance += 1);
            })
        }
    });
}

fn chain(length: usize) -> (State<i64>, Derived<i64>) {
    let source = State::new(0);
    let input = source.clone();
    let first = Derived::new(move || input.get() + 1);
    (source, (1..length).fold(first, |previous, _| Derived::new(move || previous.get() + 1)))
}

fn derived(c: &mut Criterion) {
    on_one_and_two_threads(c, "derived_read_cached", || {
        let (_, end) = chain(100);
        move |_| end.get()
    });
    on_one_and_two_threads(c, "derived_read_after_other_write", || {
        let ((_, end), other) = (chain(100), State::new(0));
        move |n| {
            other.set(n);
            end.get()
        }
    });
    for length in [1, 100] {
        on_one_and_two_threads(c, &format!("derived_chain_{length}"), || {
            let (source, end) = chain(length);
            move |n| {
                source.set(n);
                assert_eq!(end.get(), n + length as i64);
            }
        });
    }
}

/// Diamonds on top of one another: each has two values of the one below, and their mean.
fn diamonds(count: usize) -> (State<i64>, Derived<i64>) {
    let (source, bottom) = chain(1);
    let top = (0..count).fold(bottom, |below, _| {
        let [left, right] = [below.clone(), below].map(|below| Derived::new(move || below.get()));
        Derived::new(move || (left.get() + right.get()) / 2)
    });
    (source, top)
}

fn derived_diamonds(c: &mut Criterion) {
    on_one_and_two_threads(c, "derived_diamonds_33", || {
        let (source, top) = diamonds(33);
        move |n| {
            source.set(n);
            assert_eq!(top.get(), n + 1);
        }
    });
    on_one_and_two_threads(c, "derived_diamonds_33_observed", || {
        let ((source, top), observer) = (diamonds(33), Observer::new());
        move |n| {
            source.set(n);
            observer.take_invalid();
            assert_eq!(observer.observe((), || top.get()), n + 1);
        }
    });
}

fn observers(c: &mut Criterion) {
    for readers in [1, 10_000] {
        on_one_and_two_threads(c, &format!("observer_write_and_rerun_{readers}"), || {
            let (state, observer) = (State::new(0), Observer::new());
            (0..readers).for_each(|key| _ = observer.observe(key, || state.get()));
            move |n| {
                state.set(n);
                for key in observer.take_invalid() {
                    observer.observe(key, || state.get());
                }
            }
        });
    }
    on_one_and_two_threads(c, "stream_write_and_next", || {
        let state = State::new(0);
        let input = state.clone();
        let mut stream = state_stream(move || input.get());
        move |n| {
            state.set(n);
            block_on(stream.next())
        }
    });
}

fn collections(c: &mut Criterion) {
    for len in [1_000, 1_000_000] {
        let list = LazyLock::new(|| StateList::from_iter(0..len as i64));
        let name = |operation| format!("{operation}_in_{len}");
        on_one_and_two_threads(c, &name("list_get"), || |_| list.get(len / 2));
        on_one_and_two_threads(c, &name("list_remove_and_insert"), || {
            |_| list.insert(len / 2, list.remove(len / 2))
        });
        on_one_and_two_threads(c, &name("list_swap_and_diff"), || {
            |_| {
                let before = list.read();
                list.swap(1, len - 2);
                list.read().changes_since(&before)
            }
        });
        let map = LazyLock::new(|| StateMap::from_iter((0..len).map(|key| (key, 0))));
        on_one_and_two_threads(c, &name("map_get"), || |n| map.get(&(n as usize % len)));
        on_one_and_two_threads(c, &name("map_insert"), || |n| map.insert(n as usize % len, n));
    }
    let set = StateSet::from_iter(i64::MIN..i64::MIN + 1000);
    on_one_and_two_threads(c, "set_insert_and_remove", || |n| (set.insert(n), set.remove(&n)));
}

/// Throughput that stays level as the size grows shows linear time.
fn bulk_edits(c: &mut Criterion) {
    let mut group = c.benchmark_group("list_bulk");
    group.sample_size(10);
    for len in [10_000, 1_000_000] {
        group.throughput(Throughput::Elements(len));
        let mut bench = |name, edit: &dyn Fn(&StateList<u64>)| {
            let list = LazyLock::new(|| StateList::from_iter(0..len));
            group.bench_function(BenchmarkId::new(name, len), |bencher| {
                bencher.iter(|| edit(&list))
            });
        };
        bench("push", &|_| {
            let list = StateList::new();
            (0..len).for_each(|n| list.push(n));
        });
        bench("replace_all", &|list| list.replace_all(0..len));
        bench("reverse", &|list| list.reverse());
        bench("replace_all_and_retain_half", &|list| {
            list.replace_all(0..len);
            list.retain(|n| n % 2 == 0);
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .sample_size(30)
        .configure_from_args();
    for group in [states, snapshots, derived, derived_diamonds, observers, collections, bulk_edits]
    {
        group(&mut criterion);
    }
    criterion.final_summary();
}
