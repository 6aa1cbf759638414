//! The state that a program reads.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use reprise::{Movable, State, StateList};

use crate::interpreter;
use crate::ledger::{Hazard, Value, hazard};
use crate::program::Program;
use crate::stage::Stage;

pub(crate) const STATES: usize = 4;
/// The first few states each have an echo, which only the program writes. The echoes come last.
pub(crate) const ECHOED: usize = 2;
pub(crate) const LISTS: usize = 3;
pub(crate) const WIDE_LIST: usize = 2;

/// Not counted, since a list's old version may be freed by whichever thread last has a snapshot open.
pub(crate) struct Row {
    pub(crate) key: u32,
    /// What the body gets as its argument.
    pub(crate) payload: u32,
}

impl Clone for Row {
    fn clone(&self) -> Self {
        hazard(Hazard::Clone);
        Self { ..*self }
    }
}

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        hazard(Hazard::Eq);
        (self.key, self.payload) == (other.key, other.payload)
    }
}

pub(crate) struct World {
    pub(crate) states: Vec<State<u32>>,
    pub(crate) lists: Vec<StateList<Row>>,
    /// One for each block of the program.
    pub(crate) movables: Vec<Movable<Stage, Value>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Edit {
    Set {
        state: usize,
        value: u32,
    },
    /// The seed decides the places and the rows.
    List {
        list: usize,
        how: ListEdit,
        seed: u8,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ListEdit {
    Insert(usize),
    Remove(usize),
    Change,
    Swap,
    Move,
    Reverse,
    Shuffle,
}

thread_local! {
    // Closures reach it from here, so that some can capture nothing.
    static WORLD: RefCell<Option<Rc<World>>> = const { RefCell::new(None) };
}

pub(crate) fn world() -> Rc<World> {
    WORLD.with_borrow(|world| world.clone().expect("a run is under way"))
}

impl World {
    pub(crate) fn begin(program: &Program) {
        let movable = |block| {
            Movable::new(move |cx, value: &Value| interpreter::run(cx, &block, value.number))
        };
        WORLD.set(Some(Rc::new(Self {
            states: (0..STATES + ECHOED).map(|_| State::new(0)).collect(),
            lists: (0..LISTS).map(|_| StateList::new()).collect(),
            movables: program.0.iter().cloned().map(movable).collect(),
        })));
    }

    pub(crate) fn end() {
        WORLD.take();
    }

    /// Everything that a program can read.
    pub(crate) fn contents(&self) -> impl PartialEq + use<> {
        let states: Vec<_> = self.states.iter().map(State::get).collect();
        (states, (0..LISTS).map(|list| self.rows(list)).collect::<Vec<_>>())
    }

    /// The key and the payload of each row.
    pub(crate) fn rows(&self, list: usize) -> Vec<(u32, u32)> {
        let rows = self.lists[list].peek();
        rows.iter().map(|row| (row.key, row.payload)).collect()
    }

    /// Those rows whose key has not come before.
    pub(crate) fn distinct_rows(&self, list: usize) -> Vec<(u32, u32)> {
        let (mut rows, mut seen) = (self.rows(list), std::collections::HashSet::new());
        rows.retain(|&(key, _)| seen.insert(key));
        rows
    }

    pub(crate) fn apply(&self, edit: Edit) {
        match edit {
            Edit::Set { state, value } => self.states[state].set(value),
            Edit::List { list, how, seed } => {
                self.edit_list(list, how, &mut Rng::with_seed(seed.into()))
            }
        }
    }

    fn edit_list(&self, index: usize, how: ListEdit, rng: &mut Rng) {
        let (list, len) = (&self.lists[index], self.lists[index].len());
        // Duplicate keys are the rule in a short list, and the exception in the wide one.
        let (keys, max_len) =
            if index == WIDE_LIST { (len as u32 * 20 + 2000, 1200) } else { (5, 5) };
        let (here, there) = (rng.usize(..len.max(1)), rng.usize(..len.max(1)));
        match how {
            ListEdit::Insert(count) => {
                let place = rng.usize(..=len);
                let row = |_| Row { key: rng.u32(..keys), payload: rng.u32(..8) };
                list.splice(place..place, (0..count.min(max_len - len)).map(row));
            }
            _ if len == 0 => {}
            ListEdit::Remove(count) => drop(list.drain(here..len.min(here + count))),
            ListEdit::Change => {
                let key = list.get(if rng.u8(..4) == 0 { there } else { here }).unwrap().key;
                list.set(here, Row { key, payload: rng.u32(..8) });
            }
            ListEdit::Swap => list.swap(here, there),
            ListEdit::Move => list.insert(there, list.remove(here)),
            ListEdit::Reverse => list.reverse(),
            ListEdit::Shuffle => list.update(|rows| rng.shuffle(rows)),
        }
    }
}
