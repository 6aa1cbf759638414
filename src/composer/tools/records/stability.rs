//! Which composables can skip, which do, and what keeps the others from it.

use std::fmt;
use std::time::Duration;

use super::{Compared, Parameter, counted, write_joined};
use crate::composer::{Info, Kind};

/// Fewer calls than this say nothing about a composable's habits.
const TELLING_CALLS: u64 = 3;

/// Every composable that an inspector has seen. It prints those that never skip first.
#[derive(Clone, Debug)]
pub struct StabilityReport {
    pub(crate) composables: Vec<Composable>,
}

/// What is known of one composable, over all its calls.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Composable {
    /// Its name and place.
    pub info: &'static Info,
    /// Whether it is skippable, only restartable, or inline and why.
    pub kind: Kind,
    /// Its parameters, without the composer.
    pub parameters: Vec<ParameterUse>,
    /// How often its body ran.
    pub runs: u64,
    /// How often it was called and did not run.
    pub skips: u64,
    /// How often it was called where it had run before: its chances to skip.
    pub repeat_calls: u64,
    /// The time in its body, without that in the composables which it called.
    pub time: Duration,
}

/// What is known of one parameter, over all calls.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParameterUse {
    /// Its name.
    pub name: &'static str,
    /// How it is compared.
    pub compared: Compared,
    /// In how many repeat calls it counted as changed.
    pub changes: u64,
    index: usize,
    /// An optional parameter that nobody gives stands in nobody's way.
    was_given: bool,
}

/// Why a composable never skips.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blame {
    /// It is marked `no_skip`.
    NoSkip,
    /// These parameters cannot be compared.
    Uncompared(Vec<&'static str>),
    /// It has had at least three chances, and these parameters differed most often.
    Differing(Vec<&'static str>),
}

impl StabilityReport {
    /// The composables, by file and line. The runtime's own scopes are left out.
    pub fn composables(&self) -> &[Composable] {
        &self.composables
    }

    /// The first composable with this name.
    pub fn find(&self, name: &str) -> Option<&Composable> {
        self.composables.iter().find(|it| it.info.name == name)
    }

    /// The composables that never skip, except those whose signature alone makes them inline.
    pub fn never_skipping(&self) -> impl Iterator<Item = (&Composable, Blame)> {
        (self.composables.iter()).filter_map(|it| Some((it, it.blame()?)))
    }
}

impl Composable {
    pub(super) fn new(info: &'static Info) -> Self {
        Self {
            info,
            kind: info.kind,
            parameters: Vec::new(),
            runs: 0,
            skips: 0,
            repeat_calls: 0,
            time: Duration::ZERO,
        }
    }

    pub(super) fn learn(&mut self, parameters: &[Parameter]) {
        let unused = |it: &Parameter| ParameterUse {
            name: it.name,
            compared: it.compared,
            changes: 0,
            index: it.index,
            was_given: it.is_given,
        };
        self.parameters = parameters.iter().map(unused).collect();
    }

    /// Counts a repeat call, and returns the names of the parameters whose bits are in `changed`.
    pub(super) fn count_call(&mut self, changed: u128) -> impl Iterator<Item = &'static str> {
        self.repeat_calls += 1;
        let differs = move |it: &&mut ParameterUse| changed.unbounded_shr(it.index as u32) & 1 == 1;
        self.parameters.iter_mut().filter(differs).map(|it| {
            (it.changes, it.was_given) = (it.changes + 1, true);
            it.name
        })
    }

    /// Why it never skips. `None` if it has skipped, may yet, or is inline by its signature.
    pub fn blame(&self) -> Option<Blame> {
        let names = |is_to_blame: &dyn Fn(&ParameterUse) -> bool| {
            let culprits = self.parameters.iter().filter(|it| is_to_blame(it));
            Some(Vec::from_iter(culprits.map(|it| it.name))).filter(|names| !names.is_empty())
        };
        if self.info.kind == Kind::NoSkip {
            return Some(Blame::NoSkip);
        }
        if self.skips > 0 {
            return None;
        }
        let most = self.parameters.iter().map(|it| it.changes).max()?;
        let is_telling = self.repeat_calls >= TELLING_CALLS && most > 0;
        names(&|it| it.was_given && matches!(it.compared, Compared::Never(_)))
            .map(Blame::Uncompared)
            .or_else(|| names(&|it| is_telling && it.changes == most).map(Blame::Differing))
    }
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (names, fault) = match self {
            Self::NoSkip => return f.write_str("it is marked `no_skip`"),
            Self::Uncompared(names) => (names, " cannot be compared"),
            Self::Differing(names) => (names, " kept changing"),
        };
        write_joined(f, names.iter().map(|name| format!("`{name}`")), " and ")?;
        f.write_str(fault)
    }
}

impl fmt::Display for Composable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.info;
        write!(f, "{} ({}:{}): ", info.name, info.file, info.line)?;
        match self.kind {
            Kind::Inline(reason) => write!(f, "inline, because {reason}")?,
            Kind::NoSkip => f.write_str("restartable")?,
            Kind::Content => f.write_str("content, restartable, skippable")?,
            Kind::Skippable | Kind::BuiltIn => f.write_str("restartable, skippable")?,
        }
        let (runs, skips) = (counted(self.runs, "run"), counted(self.skips, "skip"));
        write!(f, " [{runs}, {skips}, {:.1?}]", self.time)?;
        for parameter in self.parameters.iter().filter(|it| it.compared != Compared::Inline) {
            write!(f, "\n  {}: {}", parameter.name, parameter.compared)?;
            if parameter.changes > 0 {
                let calls = counted(self.repeat_calls, "repeat call");
                write!(f, " [changed in {} of {calls}]", parameter.changes)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for StabilityReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut gap = "";
        for (composable, blame) in self.never_skipping() {
            writeln!(f, "{} never skips: {blame}", composable.info.name)?;
            gap = "\n";
        }
        f.write_str(gap)?;
        (self.composables.iter()).try_for_each(|composable| writeln!(f, "{composable}"))
    }
}
