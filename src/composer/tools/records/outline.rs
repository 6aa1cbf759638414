//! The compositions as a tree of composables.

use std::fmt;
use std::panic::Location;
use std::time::Duration;

use super::{Cause, Parameter, counted, write_joined};
use crate::composer::{Info, Kind, Site};
use crate::indent::indent;

/// The composables of all compositions at one moment. It prints with one line for each.
#[derive(Clone, Debug)]
pub struct Outline {
    pub(crate) nodes: Vec<Node>,
}

/// One call of a composable. Counts and time start when the inspector is attached.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// Its name and the place of its definition.
    pub info: &'static Info,
    /// How it runs. Unlike `info.kind`, this also takes the types of its arguments into account.
    pub kind: Kind,
    /// Where it is called.
    pub called_at: &'static Location<'static>,
    /// How many nodes are around it.
    pub depth: usize,
    /// The arguments of its latest call.
    pub parameters: Vec<Parameter>,
    /// Whether it is in use.
    pub status: Status,
    /// How often its body ran.
    pub runs: u64,
    /// How often it was called and did not run.
    pub skips: u64,
    /// The time in its body over all runs, without that in the composables which it called.
    pub time: Duration,
    /// The [number](super::Run::number) of its latest run. An inline composable has none.
    pub last_run: Option<u64>,
    /// The causes of that run.
    pub causes: Vec<Cause>,
}

/// Whether a restart scope is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It runs when its inputs change.
    Active,
    /// It is deactivated, and waits to be reused.
    Inactive,
    /// Its last run failed outside any boundary.
    Failed,
}

impl Outline {
    /// All nodes in document order: each is followed by those below it.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The indices of the nodes directly below the one at `index`.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let depth = self.nodes[index].depth;
        (index + 1..self.nodes.len())
            .take_while(move |&below| self.nodes[below].depth > depth)
            .filter(move |&below| self.nodes[below].depth == depth + 1)
    }

    /// The first call of the composable with this name.
    pub fn find(&self, name: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.info.name == name)
    }
}

impl Node {
    pub(crate) fn new(info: &'static Info, called_at: Site, depth: usize) -> Self {
        Self {
            info,
            kind: info.kind,
            called_at,
            depth,
            parameters: Vec::new(),
            status: Status::Active,
            runs: 0,
            skips: 0,
            time: Duration::ZERO,
            last_run: None,
            causes: Vec::new(),
        }
    }

    pub(crate) fn inline(info: &'static Info, called_at: Site, depth: usize) -> Self {
        let kind = match info.kind {
            kind @ Kind::Inline(_) => kind,
            _ => Kind::Inline("it takes a reference to something mutable, which cannot be copied"),
        };
        Self { kind, ..Self::new(info, called_at, depth) }
    }

    /// Prints as its name, followed by the arguments that were given.
    pub fn call(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            f.write_str(self.info.name)?;
            let mut given = self.parameters.iter().filter(|it| it.is_given).peekable();
            if given.peek().is_some() {
                f.write_str("(")?;
                write_joined(f, given, ", ")?;
                f.write_str(")")?;
            }
            Ok(())
        })
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}, ", self.call(), counted(self.runs, "run"))?;
        match self.kind {
            Kind::Inline(_) => f.write_str("inline")?,
            _ => counted(self.skips, "skip").fmt(f)?,
        }
        let status = match self.status {
            Status::Active => "",
            Status::Inactive => ", inactive",
            Status::Failed => ", failed",
        };
        write!(f, ", {:.1?}{status}] at {}", self.time, self.called_at)?;
        if !self.causes.is_empty() {
            f.write_str(" <- ")?;
        }
        write_joined(f, &self.causes, "; ")
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for node in &self.nodes {
            indent(f, node.depth)?;
            writeln!(f, "{node}")?;
        }
        Ok(())
    }
}
