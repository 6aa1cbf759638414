//! The saveable calls of one piece of content, and the records that wait for theirs.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};

use super::problem::SaveProblem;
use super::record::{Path, Records, Step, prefixed};
use crate::{Composer, Input, Lifecycle, Local, untracked};

pub(super) static STORE: Local<Option<Provided>> = Local::new(|| None).into_static();

#[derive(Clone)]
pub(super) struct Provided(pub(super) Rc<Store>);

impl PartialEq for Provided {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

pub(super) type Report = Rc<dyn Fn(SaveProblem)>;

/// Which calls to save.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Calls {
    Present,
    /// Also those that the commit under way has forgotten.
    PresentOrLeaving,
}

pub(super) struct Store {
    /// By address: a path that ends in a name with the number 0.
    waiting: RefCell<BTreeMap<Path, Queue>>,
    /// In order of registration.
    seats: RefCell<BTreeMap<u64, Weak<Seat>>>,
    registrations: Cell<u64>,
    pub(super) report: Report,
}

/// The records of one address. The nth call to ask gets number n, so the gap that a damaged line
/// leaves does not shift its neighbours.
#[derive(Default)]
struct Queue {
    records: BTreeMap<u32, Records>,
    next: u32,
    /// Numbers whose calls were abandoned.
    returned: BTreeSet<u32>,
    /// How many numbers have gone to calls that were committed.
    settled: u32,
}

impl Store {
    pub(super) fn new(records: Records, report: Report) -> Self {
        let mut waiting = BTreeMap::<Path, Queue>::new();
        for (mut address, record) in records {
            let (end, number) = (address.iter_mut().enumerate())
                .find_map(|(at, step)| Some((at + 1, std::mem::take(step.number_mut()?))))
                .expect("a path ends in a name");
            let rest = address.split_off(end);
            let queue = waiting.entry(address).or_default();
            queue.records.entry(number).or_default().push((rest, record));
        }
        Self {
            waiting: RefCell::new(waiting),
            seats: RefCell::default(),
            registrations: Cell::new(0),
            report,
        }
    }

    /// The values of `calls`, and after them the records that still wait.
    pub(super) fn save(&self, calls: Calls) -> Records {
        let seats: Vec<_> = (self.seats.borrow().values().filter_map(Weak::upgrade))
            .filter(|seat| calls == Calls::PresentOrLeaving || !seat.is_leaving.get())
            .collect();
        let (mut saved, mut counts) = (Records::new(), BTreeMap::<&Path, u32>::new());
        for seat in &seats {
            let (source, count) =
                (seat.source.borrow().clone(), counts.entry(&seat.address).or_default());
            let records = source.map(|source| untracked(|| source(calls)));
            saved.extend(numbered(&seat.address, *count, records.unwrap_or_default()));
            *count += 1;
        }
        for (address, queue) in self.waiting.borrow().iter() {
            let present = counts.get(address).copied().unwrap_or(0);
            let mut free = present;
            for (number, records) in &queue.records {
                let number = present.saturating_add(number.saturating_sub(queue.settled)).max(free);
                saved.extend(numbered(address, number, records.clone()));
                free = number.saturating_add(1);
            }
        }
        saved
    }
}

fn numbered(address: &Path, number: u32, records: Records) -> Records {
    let mut path = address.clone();
    if let Some(last) = path.last_mut().and_then(Step::number_mut) {
        *last = number;
    }
    prefixed(path, records).collect()
}

pub(super) type Source = Rc<dyn Fn(Calls) -> Records>;

/// The place of one call in a store.
///
/// It stays there until it is dropped, which a commit does after all its effects. So content that
/// leaves is saved whole, in whichever order its parts are forgotten.
pub(super) struct Seat {
    pub(super) store: Rc<Store>,
    pub(super) address: Path,
    source: RefCell<Option<Source>>,
    claimed: Cell<Option<u32>>,
    registration: Cell<Option<u64>>,
    is_leaving: Cell<bool>,
}

impl Seat {
    fn new(store: Rc<Store>, address: Path) -> Self {
        Self {
            store,
            address,
            source: RefCell::new(None),
            claimed: Cell::new(None),
            registration: Cell::new(None),
            is_leaving: Cell::new(false),
        }
    }

    /// The records that wait for this call. It gets them once, and only while it is new.
    fn claim(&self) -> Option<Records> {
        if self.registration.get().is_some() || self.claimed.get().is_some() {
            return None;
        }
        let mut waiting = self.store.waiting.borrow_mut();
        let queue = waiting.get_mut(&self.address)?;
        let number = queue.returned.pop_first().unwrap_or(queue.next);
        queue.next = queue.next.max(number + 1);
        self.claimed.set(Some(number));
        queue.records.get(&number).cloned()
    }

    /// Ends the claim, if there is one, with `end`.
    fn end_claim(&self, end: impl FnOnce(&mut Queue, u32)) {
        let mut waiting = self.store.waiting.borrow_mut();
        if let (Some(number), Some(queue)) = (self.claimed.take(), waiting.get_mut(&self.address)) {
            end(queue, number);
            if queue.records.is_empty() {
                waiting.remove(&self.address);
            }
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        if let Some(registration) = self.registration.get() {
            self.store.seats.borrow_mut().remove(&registration);
        }
    }
}

/// Lists a seat in its store once its call is committed.
#[derive(Clone)]
struct Registration(Rc<Seat>);

impl Lifecycle for Registration {
    fn remembered(&self) {
        let (seat, store) = (&self.0, &self.0.store);
        let registration = store.registrations.replace(store.registrations.get() + 1);
        seat.registration.set(Some(registration));
        store.seats.borrow_mut().insert(registration, Rc::downgrade(seat));
        seat.end_claim(|queue, number| {
            queue.records.remove(&number);
            queue.settled += 1;
        });
    }

    fn forgotten(&self) {
        self.0.is_leaving.set(true);
    }

    fn abandoned(&self) {
        self.0.end_claim(|queue, number| {
            queue.returned.insert(number);
        });
    }
}

/// Remembers what `make` returns for as long as `inputs` stay the same, and has the nearest store
/// save it through `source`. `make` gets the records that were saved for this call, if any.
#[track_caller]
pub(super) fn remember_saved<A, K: Input, T: Clone + 'static>(
    cx: &mut Composer<A>,
    (step, name): (fn(String, u32) -> Step, &str),
    inputs: K,
    make: impl FnOnce(K, Option<(&Seat, Records)>) -> T,
    source: impl FnOnce(T) -> Source,
) -> T {
    cx.group(|cx| {
        let place = cx.local(&STORE).zip(cx.core.key_path().cloned());
        let seat = place.map(|(store, keys)| {
            let seat = cx.remember_with((&store, &keys, name), |_| {
                let mut address: Path = keys.parts().map(Step::from).collect();
                address.reverse();
                address.push(step(name.to_owned(), 0));
                Rc::new(Seat::new(store.0.clone(), address))
            });
            cx.remember_lifecycle(seat.clone(), Registration).0
        });
        let value = cx.remember_with(inputs, |inputs| {
            make(inputs, seat.as_deref().and_then(|seat| Some((seat, seat.claim()?))))
        });
        if let Some(seat) = seat {
            let (source, is_listed) = (source(value.clone()), seat.registration.get().is_some());
            let set_source = move || drop(seat.source.replace(Some(source)));
            // Until the commit, a save must see the value that is on show.
            if is_listed {
                cx.side_effect(set_source);
            } else {
                set_source();
            }
        }
        value
    })
}
