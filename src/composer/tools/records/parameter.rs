//! One parameter: how it is compared, and its value as text.

use std::fmt::{self, Debug, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::composer::{Info, discard_panic};
use crate::snapshot::untracked;

/// A value is cut off after about this many bytes, so a large one costs no more than a small one.
const MAX_VALUE_BYTES: usize = 120;

/// A parameter of one call. It prints as `name: value`, with `_` for a value that is not `Debug`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Its `Debug` form on one line, cut off with `…` after 120 bytes. Control characters are escaped.
    pub value: Option<String>,
    /// False for an optional parameter that the caller left out.
    pub is_given: bool,
    /// How it is compared with the argument of the call before.
    pub compared: Compared,
    /// Its place in [`Info::parameters`].
    pub(super) index: usize,
}

/// How an argument is compared with the one of the call before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compared {
    /// With `PartialEq`.
    Value,
    /// By the address in an `Rc` or `Arc`.
    Address,
    /// By address, and with `PartialEq` if the addresses differ.
    AddressThenValue,
    /// It is a closure behind a stable handle. A new one runs only the scopes that called it.
    Handle,
    /// It counts as changed on every call.
    Never(Obstacle),
    /// An inline composable compares nothing.
    Inline,
}

/// Why a parameter cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// It is marked `#[changed]`.
    Marked,
    /// It is neither `PartialEq` nor a pointer to something immutable.
    NoEquality,
    /// It is `PartialEq`, but is not known to be [`Stable`](crate::Stable).
    Mutable,
}

/// Collects the parameters of one call.
#[derive(Debug)]
pub struct Arguments {
    names: &'static [&'static str],
    wants_values: bool,
    parameters: Vec<Parameter>,
}

impl Arguments {
    pub(crate) fn with_values(info: &Info) -> Self {
        Self { wants_values: true, ..Self::without_values(info) }
    }

    /// Runs none of the user's code.
    pub(crate) fn without_values(info: &Info) -> Self {
        Self { names: info.parameters, wants_values: false, parameters: Vec::new() }
    }

    /// Adds the parameter at `index`.
    pub fn add(
        &mut self,
        index: usize,
        is_given: bool,
        value: Option<&dyn Debug>,
        compared: Compared,
    ) {
        self.parameters.push(Parameter {
            name: self.names[index],
            value: value.filter(|_| self.wants_values).map(print),
            is_given,
            compared,
            index,
        });
    }

    pub(crate) fn finish(self) -> Vec<Parameter> {
        self.parameters
    }
}

/// Looking must not change the program: it records no read, and lets no panic out.
fn print(value: &dyn Debug) -> String {
    let mut line = Line(String::new());
    match untracked(|| catch_unwind(AssertUnwindSafe(|| write!(line, "{value:?}")))) {
        Ok(Ok(())) => line.0,
        Ok(Err(fmt::Error)) => line.0 + "…",
        Err(payload) => {
            discard_panic(payload);
            "<its Debug panicked>".to_owned()
        }
    }
}

/// Refuses more text once it is full.
struct Line(String);

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            match character {
                _ if self.0.len() >= MAX_VALUE_BYTES => return Err(fmt::Error),
                '"' | '\'' | '\\' => self.0.push(character),
                // A hand-written `Debug` may pass on line breaks and terminal commands.
                _ => self.0.extend(character.escape_debug()),
            }
        }
        Ok(())
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.value.as_deref().unwrap_or("_"))
    }
}

impl fmt::Display for Compared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value => "by value",
            Self::Address => "by address",
            Self::AddressThenValue => "by address, then by value",
            Self::Handle => "a closure behind a stable handle",
            Self::Inline => "not compared",
            Self::Never(Obstacle::Marked) => "always changed: it is marked `#[changed]`",
            Self::Never(Obstacle::NoEquality) => {
                "always changed: it is neither `PartialEq` nor a pointer to something immutable"
            }
            Self::Never(Obstacle::Mutable) => {
                "always changed: it may be mutable inside. If not, mark it `#[stable]`"
            }
        })
    }
}
