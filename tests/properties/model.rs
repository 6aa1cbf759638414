//! What a program must show, worked out from scratch and without the runtime.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::ledger::{Holding, serial};
use crate::program::{Block, Kind, Program, Statement, Term};
use crate::stage::label;
use crate::world::World;

/// A hash of the groups, sites, keys and occurrences that lead to something.
pub(crate) type Identity = u64;

pub(crate) struct Expected {
    statement: u32,
    value: Option<u32>,
    pub(crate) node: Identity,
    pub(crate) token: Option<Identity>,
    pub(crate) in_movable: bool,
    /// Whether it may be a node that was deactivated, in a pool or in place.
    pub(crate) may_be_recycled: bool,
    /// Whether other compositions make its children.
    is_host: bool,
    pub(crate) children: Vec<Expected>,
}

#[derive(Default)]
pub(crate) struct Model {
    pub(crate) nodes: Vec<Expected>,
    pub(crate) holdings: Vec<Holding>,
    /// Whether a failure reaches no boundary. The rest then means nothing.
    pub(crate) fails: bool,
    /// Whether a boundary shows its fallback.
    pub(crate) catches: bool,
    /// The blocks that are placed, once for each place.
    placed: Vec<usize>,
}

/// All that a statement inherits.
#[derive(Clone, Copy, Default)]
struct Place {
    argument: u32,
    locals: [u32; 2],
    /// The identity of the group for remembered values, and for nodes, which outlive reuse.
    values: Identity,
    nodes: Identity,
    /// What movable content would be reset or left behind by, if it changed.
    surroundings: Identity,
    in_movable: bool,
    may_be_recycled: bool,
}

struct Evaluation<'a> {
    program: &'a Program,
    world: &'a World,
    /// From an earlier evaluation.
    placed: &'a [usize],
    occurrences: HashMap<Identity, u32>,
    model: Model,
}

fn mix(parts: impl Hash) -> Identity {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Model {
    /// Nodes last for one `mounting`, and remembered values for one `usage` of it.
    pub(crate) fn of(program: &Program, world: &World, mounting: u64, usage: u64) -> Self {
        let values = mix((mounting, usage));
        let top = Place { nodes: mounting, values, surroundings: values, ..Place::default() };
        let evaluate = |placed| {
            let (occurrences, model) = Default::default();
            let mut evaluation = Evaluation { program, world, placed, occurrences, model };
            evaluation.block(&program.0[0], top);
            evaluation.model
        };
        let first = evaluate(&[]);
        if first.placed.is_empty() { first } else { evaluate(&first.placed) }
    }

    pub(crate) fn text(&self, deep: bool) -> String {
        text(&self.nodes, deep)
    }

    pub(crate) fn counted_holdings(&self) -> BTreeMap<Holding, usize> {
        let mut counts = BTreeMap::new();
        self.holdings.iter().for_each(|&holding| *counts.entry(holding).or_default() += 1);
        counts
    }
}

fn text(nodes: &[Expected], deep: bool) -> String {
    let describe = |node: &Expected| {
        let children = if deep || !node.is_host { &node.children[..] } else { &[] };
        label(node.statement, node.value, &text(children, deep))
    };
    nodes.iter().map(describe).collect::<Vec<_>>().join(" ")
}

impl Place {
    fn with(self, argument: u32) -> Self {
        Self { argument, ..self }
    }

    /// A place whose remembered values last only as long as `key` does.
    fn reset_by(self, key: u32) -> Self {
        let values = mix((self.values, key));
        Self { values, surroundings: values, ..self }
    }

    /// A place whose nodes are not reused.
    fn unreusable(self) -> Self {
        Self { nodes: self.values, ..self }
    }
}

impl Evaluation<'_> {
    fn block(&mut self, block: &Block, place: Place) {
        block.iter().for_each(|statement| self.statement(statement, place));
    }

    /// Inside the next group that `statement` opens with `key`.
    fn inside(&mut self, statement: &Statement, key: u32, place: Place) -> Place {
        let count = self.occurrences.entry(mix((place.values, statement.id, key))).or_default();
        *count += 1;
        let step = |outer| mix((outer, statement.id, key, *count));
        Place { values: step(place.values), nodes: step(place.nodes), ..place }
    }

    /// Adds a node whose children are what `content` adds.
    fn node(
        &mut self,
        statement: &Statement,
        value: Option<u32>,
        inside: Place,
        content: impl FnOnce(&mut Self),
    ) -> &mut Expected {
        let first = self.model.nodes.len();
        content(self);
        let children = self.model.nodes.split_off(first);
        self.model.nodes.push_mut(Expected {
            statement: statement.id,
            value,
            node: inside.nodes,
            token: None,
            in_movable: inside.in_movable,
            may_be_recycled: inside.may_be_recycled,
            is_host: matches!(statement.kind, Kind::Child | Kind::Subcompose(_)),
            children,
        })
    }

    fn value(&self, statement: &Statement, place: Place) -> u32 {
        let term = |term: &Term| match *term {
            Term::One => 1,
            Term::State(state) => self.world.states[state].get(),
            Term::Argument => place.argument,
            Term::DynamicLocal => place.locals[0],
            Term::StaticLocal => place.locals[1],
        };
        statement.terms.iter().map(term).sum()
    }

    fn statement(&mut self, statement: &Statement, place: Place) {
        let Statement { kind, ref body, id, .. } = *statement;
        let value = self.value(statement, place);
        let key = if kind == Kind::Key { value % 3 } else { u32::MAX };
        let inside = self.inside(statement, key, place);
        match kind {
            Kind::Node | Kind::BoundNode | Kind::UndoneNode | Kind::UnreusableNode => {
                let value = Some(value).filter(|value| kind != Kind::UndoneNode || value % 2 == 1);
                let inside =
                    if kind == Kind::UnreusableNode { inside.unreusable() } else { inside };
                self.node(statement, value, inside, |this| this.block(body, inside));
            }
            Kind::Remember => {
                self.model.holdings.push((id, value % 3));
                self.node(statement, None, inside, |_| {}).token =
                    Some(mix((inside.values, value % 3)));
            }
            Kind::Lifecycle | Kind::Effect | Kind::Task => {
                self.model.holdings.push((id, value % 3))
            }
            Kind::SideEffect | Kind::EchoInBody(_) | Kind::EchoInEffect(_) => {}
            Kind::Call | Kind::Inline | Kind::Wrapper => self.block(body, inside.with(value)),
            Kind::Derived => self.block(body, inside.with(value / 2)),
            Kind::Memo => {
                self.block(body, inside);
                self.node(statement, Some(value / 2), inside, |_| {});
            }
            Kind::When | Kind::Unless => {
                if (value % 2 == 1) == (kind == Kind::When) {
                    self.block(body, place);
                }
            }
            Kind::Group | Kind::Key => self.block(body, inside),
            Kind::Repeat => (0..value % 4).for_each(|index| self.block(body, inside.with(index))),
            Kind::Keyed(list) | Kind::Items(list) | Kind::PureItems(list) => {
                let parent = if kind == Kind::Keyed(list) { place } else { inside };
                let base = if kind == Kind::Items(list) { place.argument } else { 0 };
                for (key, payload) in self.world.rows(list) {
                    let row = self.inside(statement, key, parent);
                    self.block(body, row.with(base + payload));
                }
            }
            Kind::Subcompose(list) => {
                self.node(statement, None, inside, |this| {
                    for (key, payload) in this.world.distinct_rows(list) {
                        let item = inside.reset_by(key).unreusable().with(payload);
                        this.block(body, Place { may_be_recycled: true, ..item });
                    }
                });
            }
            Kind::ProvideDynamic => {
                self.block(body, Place { locals: [value, place.locals[1]], ..place })
            }
            Kind::ProvideStatic => {
                self.block(body, Place { locals: [place.locals[0], value], ..place })
            }
            Kind::Reusable => self.block(body, inside.reset_by(value % 3)),
            Kind::Active if value.is_multiple_of(2) => {
                self.block(body, Place { may_be_recycled: true, ..inside.reset_by(0) })
            }
            Kind::Active => {}
            Kind::Place(block) => self.place(block, inside.with(value)),
            Kind::Child => {
                self.node(statement, None, inside, |this| {
                    this.block(body, inside.unreusable().with(value))
                });
            }
            Kind::Boundary => self.boundary(statement, inside),
            Kind::Fail | Kind::Panic => self.model.fails |= value % 4 == 3,
        }
    }

    /// Content with one place is known by itself, and content with several by its place.
    fn place(&mut self, block: usize, inside: Place) {
        self.model.placed.push(block);
        let is_alone = self.placed.iter().filter(|&&placed| placed == block).count() == 1;
        let values = if is_alone { mix((block, inside.surroundings)) } else { inside.values };
        let inside = Place { values, nodes: values, in_movable: true, ..inside };
        self.block(&self.program.0[block], inside);
    }

    fn boundary(&mut self, statement: &Statement, inside: Place) {
        let Model { nodes, holdings, placed, fails, .. } = &mut self.model;
        let (lengths, failed) =
            ([nodes.len(), holdings.len(), placed.len()], std::mem::take(fails));
        self.block(&statement.body, inside);
        if std::mem::replace(&mut self.model.fails, failed) {
            self.model.nodes.truncate(lengths[0]);
            self.model.holdings.truncate(lengths[1]);
            self.model.placed.truncate(lengths[2]);
            self.model.catches = true;
            // The host resets it at every step, so the fallback may or may not be made again.
            let fallback = Place { nodes: mix(serial()), may_be_recycled: true, ..inside };
            self.node(statement, None, fallback, |_| {});
        }
    }
}
