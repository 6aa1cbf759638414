//! Tries a property on many seeds, and cuts a failing case down to what matters.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Once;

use fastrand::Rng;

use crate::driver::{Faults, Tally, drive, is_poisoned};
use crate::ledger::{injected, ledger};
use crate::program::{Block, Program};
use crate::script::Action;

/// A search reports this many failures at most.
const MAX_FAILURES: usize = 4;

#[derive(Clone)]
pub(crate) struct Case {
    pub(crate) program: Program,
    pub(crate) script: Vec<Action>,
}

fn variable(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("the variable holds a number"))
}

/// `count`, times `REPRISE_SCALE`.
pub(crate) fn scaled(count: u64) -> u64 {
    count * variable("REPRISE_SCALE", 1)
}

/// `count` seeds, scaled, from `REPRISE_SEED` on.
pub(crate) fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = variable("REPRISE_SEED", 0);
    first..first + scaled(count)
}

/// Checks `property`, which returns the number of frames that it ran, on `cases` seeds.
pub(crate) fn search(
    cases: u64,
    generate: impl Fn(&mut Rng) -> Case,
    property: impl Fn(&Case) -> usize,
) {
    let mut frames = 0;
    let mut failures = Vec::new();
    for seed in seeds(cases) {
        let case = generate(&mut Rng::with_seed(seed));
        match attempt(&case, &property) {
            Ok(count) => frames += count,
            Err(failure) => {
                let (Case { program, script }, failure) = shrink(case, failure, &property);
                let script: String =
                    script.iter().map(|action| format!("  {action:?}\n")).collect();
                eprintln!(
                    "REPRISE_SEED={seed} fails. Cut down:\n{program}script:\n{script}{failure}"
                );
                failures.push(seed);
                if failures.len() == MAX_FAILURES {
                    break;
                }
            }
        }
    }
    assert!(failures.is_empty(), "these seeds fail: {failures:?}");
    println!("{frames} frames");
}

thread_local! {
    /// While a case runs, the reports of its panics.
    static REPORTS: RefCell<Option<String>> = const { RefCell::new(None) };
    /// What the property was trying, for the report.
    static FAULTS: Cell<Faults> = Cell::default();
}

/// Runs a case once.
pub(crate) fn run(case: &Case, faults: Faults) -> Tally {
    FAULTS.set(faults);
    let tally = drive(&case.program, &case.script, faults);
    // The runtime catches panics, its own included, and a boundary may hide them.
    let is_quiet = REPORTS.with_borrow(|reports| reports.as_ref().is_none_or(String::is_empty));
    assert!(is_quiet, "that panic was caught");
    tally
}

fn is_tree(file: &str) -> bool {
    ["recording.rs", "tree.rs", "stage.rs"].iter().any(|name| file.ends_with(name))
}

fn attempt(case: &Case, property: &impl Fn(&Case) -> usize) -> Result<usize, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            REPORTS.with_borrow_mut(|reports| match reports {
                // A tree whose applier has panicked may well find the later calls wrong.
                Some(_)
                    if is_poisoned() && info.location().is_some_and(|at| is_tree(at.file())) => {}
                Some(reports) => *reports += &format!("{info}\n"),
                None => usual(info),
            });
        }));
    });
    REPORTS.set(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| property(case)));
    ledger(|ledger| ledger.armed = false);
    let injected = injected();
    let reports = REPORTS.take().unwrap_or_default();
    match outcome {
        Ok(frames) => Ok(frames),
        _ if reports.is_empty() => {
            Err(format!("{:?} {injected:?}\nthe panic escaped", FAULTS.get()))
        }
        _ => Err(format!("{:?} {injected:?}\n{reports}", FAULTS.get())),
    }
}

fn shrink(
    mut case: Case,
    mut failure: String,
    property: &impl Fn(&Case) -> usize,
) -> (Case, String) {
    loop {
        let (mut index, mut shrunk) = (0, false);
        while let Some(smaller) = simplifications(&case).into_iter().nth(index) {
            match attempt(&smaller, property) {
                Err(still) => (case, failure, shrunk) = (smaller, still, true),
                Ok(_) => index += 1,
            }
        }
        if !shrunk {
            return (case, failure);
        }
    }
}

fn simplifications(case: &Case) -> Vec<Case> {
    let mut cases = Vec::new();
    let Case { program, script } = case;
    for len in (1..4).rev().map(|halvings| script.len() >> halvings).filter(|&len| len > 0) {
        cases.push(Case { program: program.clone(), script: script[..len].to_vec() });
    }
    for (index, block) in program.0.iter().enumerate() {
        for simpler in simpler_blocks(block) {
            let mut blocks = program.0.clone();
            blocks[index] = simpler;
            cases.push(Case { program: Program::numbered(blocks), script: script.clone() });
        }
    }
    for index in (0..script.len()).rev() {
        for count in [2, 1] {
            let script =
                [&script[..index], script.get(index + count..).unwrap_or_default()].concat();
            cases.push(Case { program: program.clone(), script });
        }
    }
    cases
}

/// Each lacks one statement, has one replaced by its body, or has one with fewer terms.
fn simpler_blocks(block: &Block) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (index, statement) in block.iter().enumerate() {
        let mut replace =
            |by: &[_]| blocks.push([&block[..index], by, &block[index + 1..]].concat());
        replace(&[]);
        if !statement.body.is_empty() {
            replace(&statement.body);
        }
        for term in 0..statement.terms.len() {
            let mut simpler = statement.clone();
            Rc::make_mut(&mut simpler).terms.remove(term);
            replace(&[simpler]);
        }
        for body in simpler_blocks(&statement.body) {
            let mut simpler = statement.clone();
            Rc::make_mut(&mut simpler).body = body;
            replace(&[simpler]);
        }
    }
    blocks
}
