//! A small language with one kind of statement for each feature of the composer.

use std::fmt;
use std::rc::Rc;

/// The number of call sites that the interpreter has for the statements of one group.
pub(crate) const SITES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A node that shows the value, around the body.
    Node,
    UnreusableNode,
    BoundNode,
    /// A node that has its property only while the value is odd.
    UndoneNode,
    /// A node that shows a token, which is remembered with the value as its key.
    Remember,
    Lifecycle,
    Effect,
    SideEffect,
    Task,
    /// Each of these runs the body with the value as its argument.
    Call,
    Inline,
    Wrapper,
    Derived,
    /// Runs the body in a scope of its own, then shows the value as that scope returned it.
    Memo,
    /// Runs the body if the value is odd, without a group of its own.
    When,
    Unless,
    Group,
    Key,
    Repeat,
    /// Each of these runs the body for the rows of a list.
    Keyed(usize),
    Items(usize),
    /// `items` with closures that capture nothing.
    PureItems(usize),
    Subcompose(usize),
    ProvideDynamic,
    ProvideStatic,
    Reusable,
    Active,
    Place(usize),
    Child,
    Boundary,
    /// Each of these fails if the value is 3, modulo 4.
    Fail,
    Panic,
    /// Each of these copies a state to its echo.
    EchoInBody(usize),
    EchoInEffect(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Term {
    One,
    State(usize),
    Argument,
    DynamicLocal,
    StaticLocal,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Statement {
    pub(crate) kind: Kind,
    /// Their sum is the statement's value.
    pub(crate) terms: Vec<Term>,
    pub(crate) body: Block,
    /// Unique in the program.
    pub(crate) id: u32,
    /// Unique in its group.
    pub(crate) site: usize,
}

pub(crate) type Block = Vec<Rc<Statement>>;

/// Block 0 is the content, and the others are movable. A block places only later ones.
#[derive(Clone)]
pub(crate) struct Program(pub(crate) Vec<Block>);

impl Kind {
    /// Whether the body runs in the group of the statement itself.
    pub(crate) fn shares_group(self) -> bool {
        matches!(self, Self::When | Self::Unless | Self::ProvideDynamic | Self::ProvideStatic)
    }
}

impl Program {
    /// Gives out ids and sites. Statements for which their group has no site left are dropped.
    pub(crate) fn numbered(mut blocks: Vec<Block>) -> Self {
        fn number(block: &mut Block, ids: &mut u32, sites: &mut usize) {
            block.retain_mut(|statement| {
                let statement = Rc::make_mut(statement);
                (statement.id, statement.site) = (*ids, *sites);
                *ids += 1;
                *sites += 1;
                let own = &mut 0;
                let sites = if statement.kind.shares_group() { &mut *sites } else { own };
                number(&mut statement.body, ids, sites);
                statement.site < SITES
            });
        }
        let mut ids = 0;
        blocks.iter_mut().for_each(|block| number(block, &mut ids, &mut 0));
        Self(blocks)
    }

    pub(crate) fn has(&self, is_wanted: impl Fn(Kind) -> bool) -> bool {
        let mut pending: Vec<_> = self.0.iter().flatten().collect();
        while let Some(statement) = pending.pop() {
            if is_wanted(statement.kind) {
                return true;
            }
            pending.extend(&statement.body);
        }
        false
    }

    /// Whether one change may take more than one frame to show.
    pub(crate) fn may_lag(&self) -> bool {
        let child = self.has(|kind| kind == Kind::Child);
        let items = self.has(|kind| matches!(kind, Kind::Subcompose(_)));
        self.has(|kind| matches!(kind, Kind::EchoInBody(_) | Kind::EchoInEffect(_)))
            || child && items
            || (child || items) && self.has(|kind| matches!(kind, Kind::Fail | Kind::Panic))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn print(block: &Block, depth: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            block.iter().try_for_each(|statement| {
                let Statement { kind, terms, body, id, .. } = &**statement;
                writeln!(f, "{}#{id} {kind:?} {terms:?}", "  ".repeat(depth))?;
                print(body, depth + 1, f)
            })
        }
        for (index, block) in self.0.iter().enumerate().filter(|(_, block)| !block.is_empty()) {
            writeln!(f, "block {index}:")?;
            print(block, 1, f)?;
        }
        Ok(())
    }
}
