use std::collections::HashSet;
use std::fmt;
use std::panic::Location;

use super::info::{Info, Site};
use crate::snapshot::Cause;

/// A composable wrote a state that it had read in the same run, so it has to run again. If it does
/// so every time, frames never stop.
#[derive(Clone, Copy, Debug)]
pub struct Warning {
    composable: &'static Info,
    cause: Cause,
}

impl Warning {
    /// The name of the composable.
    pub fn composable(&self) -> &'static str {
        self.composable.name
    }

    /// Where the state was made.
    pub fn state_made_at(&self) -> &'static Location<'static> {
        self.cause.made_at
    }

    /// Where it was written.
    pub fn written_at(&self) -> &'static Location<'static> {
        self.cause.written_at
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cause { made_at, written_at, type_name } = self.cause;
        let type_name = type_name();
        write!(
            f,
            "`{}` invalidated itself: at {written_at} it wrote the `{type_name}` made at {made_at}, \
             which it had read. Write from an effect or an event handler instead",
            self.composable(),
        )
    }
}

/// Keeps one warning for each composable and place, so a loop of frames cannot fill memory.
#[derive(Default)]
pub(super) struct Warnings {
    fresh: Vec<Warning>,
    seen: HashSet<(&'static str, Site)>,
}

impl Warnings {
    #[cold]
    pub(super) fn wrote_what_it_read(&mut self, composable: &'static Info, cause: Cause) {
        if self.seen.insert((composable.name, cause.written_at)) {
            self.fresh.push(Warning { composable, cause });
        }
    }

    pub(super) fn take(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.fresh)
    }
}
