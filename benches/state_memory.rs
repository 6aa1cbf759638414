//! The heap that the snapshot system uses. It fails if memory grows where it should stay flat.

use allocation_counter::{AllocationInfo, measure};
use reprise::{Derived, Observer, Snapshot, State, StateList, StateMap};

const ROWS: usize = 100_000;
/// Room for buffers that do not depend on the size of the job.
const SLACK: u64 = 16 << 10;

fn report(name: &str, work: impl FnOnce()) -> AllocationInfo {
    let heap = measure(work);
    println!(
        "{name}: {} allocations, {} bytes at most, {} left",
        heap.count_total, heap.bytes_max, heap.bytes_current
    );
    heap
}

fn old_snapshots() {
    let (number, text) = (State::new(0), State::new(String::new()));
    let heap = report("10M writes to each of two states under an old snapshot", || {
        let old = Snapshot::take();
        for n in 1..=10_000_000_u64 {
            number.set(n);
            text.set(n.to_string());
        }
        assert_eq!(old.enter(|| (number.get(), text.get())), (0, String::new()));
    });
    assert!(heap.bytes_max < SLACK);

    let heap = report("1M short-lived states under an old snapshot", || {
        let _old = Snapshot::take();
        (0..1_000_000).for_each(|n| State::new(-1).set(n));
    });
    assert!(heap.bytes_max < SLACK);

    let states: Vec<_> = (0..ROWS).map(|_| State::new(vec![0_u8; 100])).collect();
    let heap = report("100k states written under a snapshot that then closes", || {
        let _old = Snapshot::take();
        states.iter().for_each(|state| state.set(vec![1; 100]));
    });
    assert!(heap.bytes_current < SLACK as i64);
}

fn readers() {
    let (state, observer) = (State::new(0), Observer::new());
    observer.observe(0, || state.get());
    state.set(1);
    let heap = report("1M writes and runs of a reader that never takes its notices", || {
        for n in 0..1_000_000 {
            state.set(n);
            observer.observe(0, || state.get());
        }
    });
    assert_eq!(heap.count_total, 0);

    let map = StateMap::from_iter([(0, 0)]);
    let heap = report("100k readers of a state, a key and a derived value, then cleared", || {
        for key in 1..ROWS {
            let input = State::new(key);
            observer.observe(key, || (input.get(), map.get(&key), Derived::new(move || key).get()));
            input.set(0);
        }
        observer.observe(ROWS, || State::new(0).get());
        observer.take_invalid();
        observer.retain(|key| *key == ROWS);
    });
    assert!(heap.bytes_current < (ROWS * 48) as i64);
}

fn sizes() {
    let mut states = Vec::with_capacity(ROWS);
    report("100k states of a String", || {
        states.extend((0..ROWS).map(|_| State::new(String::new())))
    });
    let observer = Observer::new();
    (0..ROWS).for_each(|key| observer.observe(key, || ()));
    let heap = report("a reader for each", || {
        for (key, state) in states.iter().enumerate() {
            observer.observe(key, || state.read());
        }
    });
    assert!(heap.bytes_current < (ROWS * 60) as i64);
    let list = StateList::from_iter(0..1000);
    let heap = report("100k list edits with an old copy held", || {
        let _old = list.read();
        (0..ROWS).for_each(|n| list.insert(n % 1000, list.remove(n * 7 % 1000)));
    });
    assert!(heap.bytes_max < 4 * SLACK);
}

fn main() {
    old_snapshots();
    readers();
    sizes();
}
