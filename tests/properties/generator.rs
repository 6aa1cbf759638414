//! Random programs. Each draws on a random subset of the features, so that some are dense in any pair.

use std::rc::Rc;

use fastrand::Rng;

use crate::program::{Block, Kind, Program, Statement, Term};
use crate::world::{ECHOED, STATES, WIDE_LIST};

const BLOCKS: usize = 4;
/// Loops nest only until a statement may run this many times.
const MAX_COPIES: usize = 60;

const BASICS: &[Kind] = &[Kind::Node, Kind::Remember, Kind::Call, Kind::When, Kind::Unless];
const FEATURES: &[&[Kind]] = &[
    &[Kind::BoundNode, Kind::UndoneNode],
    &[Kind::Lifecycle, Kind::Effect, Kind::SideEffect, Kind::Task],
    &[Kind::Inline, Kind::Group, Kind::Key, Kind::Repeat],
    &[Kind::Wrapper],
    &[Kind::Derived],
    &[Kind::Memo],
    &[Kind::Keyed(0), Kind::Keyed(1), Kind::Keyed(WIDE_LIST)],
    &[Kind::Items(0), Kind::PureItems(1), Kind::Items(WIDE_LIST), Kind::PureItems(WIDE_LIST)],
    &[Kind::Subcompose(0), Kind::Subcompose(1)],
    &[Kind::ProvideDynamic, Kind::ProvideStatic],
    &[Kind::Reusable, Kind::Active, Kind::UnreusableNode],
    &[Kind::Place(1), Kind::Place(1), Kind::Place(2), Kind::Place(3)],
    &[Kind::Child],
    &[Kind::Boundary, Kind::Boundary, Kind::Fail, Kind::Panic],
    &[Kind::EchoInBody(0), Kind::EchoInEffect(1)],
];

struct Generator<'a> {
    rng: &'a mut Rng,
    kinds: Vec<Kind>,
    block: usize,
    statements_left: usize,
}

/// A program of up to about `size` statements.
pub(crate) fn program(rng: &mut Rng, size: usize, wide: bool) -> Program {
    let max_cost = size * if wide { MAX_COPIES } else { 8 };
    loop {
        let program = draft(rng, size, wide);
        if cost(&program.0[0], &program) <= max_cost {
            return program;
        }
    }
}

/// Roughly the most statements that one composition of `block` runs.
fn cost(block: &Block, program: &Program) -> usize {
    let cost_of = |statement: &Rc<Statement>| match statement.kind {
        Kind::Place(block) => cost(&program.0[block], program),
        kind => copies_of(kind) * cost(&statement.body, program),
    };
    block.len() + block.iter().map(cost_of).sum::<usize>()
}

fn draft(rng: &mut Rng, size: usize, wide: bool) -> Program {
    let share = rng.usize(2..=8);
    let features = FEATURES.iter().filter(|_| rng.usize(..10) < share);
    let mut kinds: Vec<_> = features.copied().flatten().chain(BASICS).copied().collect();
    kinds.retain(|&kind| wide || copies_of(kind) < MAX_COPIES);
    let mut generator = Generator { rng, kinds, block: 0, statements_left: size };
    let mut blocks = vec![Block::new()];
    while generator.statements_left > 0 && blocks[0].len() < 6 {
        blocks[0].extend(generator.block(5, 1));
    }
    for block in 1..BLOCKS {
        (generator.block, generator.statements_left) = (block, size / 6 + 1);
        blocks.push(generator.block(2, MAX_COPIES / 6));
    }
    Program::numbered(blocks)
}

fn copies_of(kind: Kind) -> usize {
    match kind {
        Kind::Keyed(WIDE_LIST) | Kind::Items(WIDE_LIST) | Kind::PureItems(WIDE_LIST) => MAX_COPIES,
        Kind::Keyed(_) | Kind::Items(_) | Kind::PureItems(_) | Kind::Subcompose(_) => 4,
        Kind::Repeat => 3,

        _ => 1,
    }
}

fn has_body(kind: Kind) -> bool {
    use Kind::*;
    !matches!(
        kind,
        Remember
            | Lifecycle
            | Effect
            | SideEffect
            | Task
            | Place(_)
            | Fail
            | Panic
            | EchoInBody(_)
            | EchoInEffect(_)
    )
}

impl Generator<'_> {
    fn block(&mut self, depth: usize, copies: usize) -> Block {
        (0..self.rng.usize(1..=3)).map(|_| Rc::new(self.statement(depth, copies))).collect()
    }

    fn statement(&mut self, depth: usize, copies: usize) -> Statement {
        self.statements_left = self.statements_left.saturating_sub(1);
        let is_leaf = depth == 0 || self.statements_left == 0;
        let kind = loop {
            let kind = self.kinds[self.rng.usize(..self.kinds.len())];
            if copies * copies_of(kind) <= MAX_COPIES
                && !matches!(kind, Kind::Place(block) if block <= self.block)
                && !(is_leaf && has_body(kind) && kind != Kind::Node)
            {
                break kind;
            }
        };
        let depth = if copies_of(kind) == MAX_COPIES { depth.min(2) } else { depth };
        let body = match has_body(kind) && !is_leaf {
            true => self.block(depth - 1, copies * copies_of(kind)),
            false => Block::new(),
        };
        let terms = (0..self.rng.usize(1..=2)).map(|_| self.term()).collect();
        Statement { kind, terms, body, id: 0, site: 0 }
    }

    fn term(&mut self) -> Term {
        let has_locals = self.kinds.contains(&Kind::ProvideDynamic);
        let has_echoes = self.kinds.contains(&Kind::EchoInBody(0));
        match self.rng.u32(..10) {
            0 => Term::One,
            1..=2 => Term::Argument,
            3 if has_locals => Term::DynamicLocal,
            4 if has_locals => Term::StaticLocal,
            5..=6 if has_echoes => Term::State(STATES + self.rng.usize(..ECHOED)),
            _ => Term::State(self.rng.usize(..STATES)),
        }
    }
}
