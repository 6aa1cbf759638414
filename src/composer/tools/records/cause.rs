//! Why a scope runs.

use std::fmt;
use std::panic::Location;

use super::write_joined;
use crate::composer::Info;
use crate::snapshot::{self, Subject};

/// One run of a restart scope. It prints as its name and its causes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Counts the runs since the inspector was attached, from 1.
    pub number: u64,
    /// What runs.
    pub info: &'static Info,
    /// At least one, and at most eight, in the order in which they arose.
    pub causes: Vec<Cause>,
}

/// A reason for a run. It prints as a short clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// It has just entered the composition.
    First,
    /// The argument for this parameter differed, or cannot be compared.
    Parameter(&'static str),
    /// A state or a collection that it read was written.
    State(Write),
    /// A derived state that it read has another result. The write is to one of that state's inputs.
    Derived(Write),
    /// A local that it read was given another value by the provider at this place.
    Local(&'static Location<'static>),
    /// A static local above it has changed, or a provider has come or gone.
    Locals,
    /// A closure parameter that it called was replaced.
    Closure,
    /// A [`Latest`](crate::Latest) that it read was given a value at this place.
    Latest(&'static Location<'static>),
    /// Its [`Invalidator`](crate::Invalidator) was called at this place.
    Invalidated(&'static Location<'static>),
    /// A [`memo`](crate::Composer::memo) in it, or a parameter's default, has another result.
    Memo,
    /// It is marked `no_skip`, and its caller ran.
    NoSkip,
    /// It is one of the runtime's own scopes, and was given another element, key or closure.
    Input,
    /// It is the root of a composition that was given content.
    Content,
    /// It was deactivated, and is used again.
    Reused,
    /// Movable content has come to it or left it.
    Moved,
    /// A [`boundary`](crate::Composer::boundary) in it has caught an error, or was reset.
    Boundary,
    /// It had failed, and the host asked for another try.
    Retry,
    /// A failure cut its last run short.
    Interrupted,
    /// It was due before the inspector was attached, or a derived state that it read panics.
    Unknown,
}

/// A write to a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Write {
    /// The type of the value that was read.
    pub type_name: &'static str,
    /// Where the state that was read was made.
    pub made_at: &'static Location<'static>,
    /// Where the write is.
    pub written_at: &'static Location<'static>,
}

impl Write {
    pub(crate) fn of(cause: snapshot::Cause) -> Self {
        Self {
            type_name: (cause.type_name)(),
            made_at: cause.made_at,
            written_at: cause.written_at,
        }
    }
}

impl Cause {
    pub(crate) fn of_write(cause: snapshot::Cause) -> Self {
        let signals = [
            (Subject::CLOSURE, Self::Closure),
            (Subject::LOCAL, Self::Local(cause.written_at)),
            (Subject::LATEST, Self::Latest(cause.written_at)),
            (Subject::LOCALS, Self::Locals),
            (Subject::INVALIDATOR, Self::Invalidated(cause.written_at)),
            (Subject::BOUNDARY, Self::Boundary),
        ];
        let signal = (signals.iter()).find(|(subject, _)| subject.name() == (cause.type_name)());
        signal.map_or(Self::State(Write::of(cause)), |&(_, cause)| cause)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Parameter(name) => return write!(f, "`{name}` changed"),
            Self::State(write) => return write!(f, "state {write}"),
            Self::Derived(write) => return write!(f, "derived state with an input {write}"),
            Self::Local(place) => return write!(f, "a local changed at {place}"),
            Self::Latest(place) => return write!(f, "a `Latest` was replaced at {place}"),
            Self::Invalidated(place) => return write!(f, "invalidated at {place}"),
            Self::First => "first run",
            Self::Locals => "the locals around it were replaced",
            Self::Closure => "a closure that it calls was replaced",
            Self::Memo => "a memo's result changed",
            Self::NoSkip => "it is `no_skip`, and its caller ran",
            Self::Input => "its input changed",
            Self::Content => "new content",
            Self::Reused => "reused",
            Self::Moved => "movable content came or left",
            Self::Boundary => "its boundary caught an error, or was reset",
            Self::Retry => "retry after a failure",
            Self::Interrupted => "a failure cut its last run short",
            Self::Unknown => "cause unknown",
        })
    }
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "written at {} (`{}`, made at {})", self.written_at, self.type_name, self.made_at)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.info.name)?;
        write_joined(f, &self.causes, "; ")
    }
}
