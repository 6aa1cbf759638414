//! Counts what is alive on this thread, and panics on cue wherever the runtime calls user code.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::hash::{Hash, Hasher};
use std::panic::resume_unwind;

use reprise::Lifecycle;

/// The message of the panics that [`hazard`] injects.
pub(crate) const INJECTED: &str = "injected";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hazard {
    Body,
    Remember,
    Calculation,
    Eq,
    Hash,
    Clone,
    Drop,
    Setup,
    Cleanup,
    Applier,
}

/// What is alive on behalf of a statement, with the key that it was made for.
pub(crate) type Holding = (u32, u32);

#[derive(Default)]
pub(crate) struct Ledger {
    serials: u64,
    pub(crate) values: HashSet<u64>,
    /// Remembered tokens, and effects between their setup and their cleanup.
    pub(crate) holdings: BTreeMap<Holding, usize>,
    /// Breaches seen by user code, whose own panic the runtime would catch.
    pub(crate) complaints: Vec<String>,
    /// Hazards count only while the runtime is being driven.
    pub(crate) armed: bool,
    pub(crate) hazards: usize,
    panic_at: Option<usize>,
}

impl Ledger {
    /// Starts an empty ledger, in which the hazard with the number `panic_at` panics.
    pub(crate) fn begin(panic_at: Option<usize>) {
        LEDGER.set(Self { panic_at, ..Self::default() });
        STRUCK.set(None);
    }
}

/// The kind of hazard that has panicked, if one has.
pub(crate) fn injected() -> Option<Hazard> {
    STRUCK.get()
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
static STRUCK: Cell<Option<Hazard>> = const { Cell::new(None) };
}

pub(crate) fn ledger<R>(access: impl FnOnce(&mut Ledger) -> R) -> R {
    LEDGER.with_borrow_mut(access)
}

pub(crate) fn serial() -> u64 {
    ledger(|ledger| {
        ledger.serials += 1;
        ledger.serials
    })
}

pub(crate) fn complain_unless(holds: bool, complaint: &str) {
    if !holds {
        ledger(|ledger| ledger.complaints.push(complaint.to_owned()));
    }
}

/// A place where user code may panic.
pub(crate) fn hazard(hazard: Hazard) {
    let strikes = ledger(|ledger| {
        if !ledger.armed || std::thread::panicking() {
            return false;
        }
        let strikes = ledger.panic_at == Some(ledger.hazards);
        ledger.hazards += 1;
        if strikes {
            STRUCK.set(Some(hazard));
        }
        strikes
    });
    if strikes {
        resume_unwind(Box::new(INJECTED));
    }
}

/// A number that is counted, and whose every trait is a hazard.
#[derive(Debug)]
pub(crate) struct Value {
    pub(crate) number: u32,
    pub(crate) serial: u64,
}

impl Value {
    pub(crate) fn new(number: u32) -> Self {
        let serial = serial();
        ledger(|ledger| ledger.values.insert(serial));
        Self { number, serial }
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        hazard(Hazard::Clone);
        Self::new(self.number)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        hazard(Hazard::Eq);
        self.number == other.number
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hazard(Hazard::Hash);
        self.number.hash(state);
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        complain_unless(
            ledger(|ledger| ledger.values.remove(&self.serial)),
            "a value dropped twice",
        );
        hazard(Hazard::Drop);
    }
}

/// Keeps a holding in the ledger until it is dropped.
pub(crate) struct Token {
    holding: Holding,
    pub(crate) value: Value,
}

impl Token {
    pub(crate) fn new(holding: Holding) -> Self {
        ledger(|ledger| *ledger.holdings.entry(holding).or_default() += 1);
        Self { holding, value: Value::new(0) }
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        ledger(|ledger| *ledger.holdings.entry(self.holding).or_insert(1) -= 1);
    }
}

/// Must hear `remembered` and then `forgotten`, or else `abandoned`, before it is dropped.
pub(crate) struct Witness {
    holding: Holding,
    phase: RefCell<Phase>,
}

enum Phase {
    New,
    Remembered { _token: Token },
    Over,
}

impl Witness {
    pub(crate) fn new(holding: Holding) -> Self {
        Self { holding, phase: RefCell::new(Phase::New) }
    }
}

impl Lifecycle for Witness {
    fn remembered(&self) {
        let before = self.phase.replace(Phase::Remembered { _token: Token::new(self.holding) });
        complain_unless(matches!(before, Phase::New), "remembered out of turn");
        hazard(Hazard::Setup);
    }

    fn forgotten(&self) {
        let before = self.phase.replace(Phase::Over);
        complain_unless(matches!(before, Phase::Remembered { .. }), "forgotten out of turn");
        hazard(Hazard::Cleanup);
    }

    fn abandoned(&self) {
        complain_unless(
            matches!(self.phase.replace(Phase::Over), Phase::New),
            "abandoned out of turn",
        );
        hazard(Hazard::Cleanup);
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        complain_unless(
            matches!(self.phase.get_mut(), Phase::Over),
            "dropped without a last callback",
        );
    }
}
