use std::thread;

use fastrand::Rng;
use futures_lite::{StreamExt, future::block_on};
use reprise::*;

fn on_four_threads(work: impl Fn(usize) + Sync) {
    let work = &work;
    thread::scope(|scope| (0..4).for_each(|worker| _ = scope.spawn(move || work(worker))));
}

#[test]
fn concurrent_updates_and_inserts_lose_nothing() {
    let (count, list, map) = (State::new(0), StateList::new(), StateMap::new());
    on_four_threads(|worker| {
        for n in 0..500 {
            count.update(|count| *count += 1);
            transact(|| count.set(count.get() + 1));
            list.push((worker, n));
            let draft = MutableSnapshot::take();
            draft.enter(|| map.insert((worker, n), ()));
            draft.apply().unwrap();
        }
    });
    assert_eq!((count.get(), list.len(), map.len()), (4000, 2000, 2000));
}

#[test]
fn every_read_returns_a_value_that_was_written() {
    let (number, text) = (State::new(0), State::new("0000".to_owned()));
    on_four_threads(|worker| {
        for _ in 0..3000 {
            number.set(worker as u64 * 0x0101_0101_0101_0101);
            text.set(worker.to_string().repeat(4));
            assert!([0, 1, 2, 3].map(|it| it * 0x0101_0101_0101_0101).contains(&number.get()));
            assert!(["0000", "1111", "2222", "3333"].contains(&text.read().as_str()));
        }
    });
}

#[test]
fn transfers_keep_their_total_while_a_stream_watches() {
    let accounts: Vec<_> = (0..6).map(|_| State::new(100)).collect();
    let (inputs, finished) = (accounts.clone(), State::new(0));
    let derived_total = Derived::new(move || inputs.iter().map(State::get).sum::<i32>());
    thread::scope(|scope| {
        scope.spawn(|| {
            on_four_threads(|worker| {
                let mut random = Rng::with_seed(worker as u64);
                for _ in 0..1000 {
                    let [from, to] = [(); 2].map(|()| &accounts[random.usize(..accounts.len())]);
                    transact(|| {
                        let amount = from.get().min(30);
                        from.update(|balance| *balance -= amount);
                        to.update(|balance| *balance += amount);
                    });
                    assert_eq!(derived_total.get(), 600);
                }
                finished.update(|n| *n += 1);
            })
        });
        let mut frames = state_stream(|| {
            assert!(accounts.iter().all(|account| account.get() >= 0));
            assert_eq!(
                (accounts.iter().map(State::get).sum::<i32>(), derived_total.get()),
                (600, 600)
            );
            finished.get()
        });
        assert_eq!(block_on(frames.find(|finished| *finished == 4)), Some(4));
    });
}
