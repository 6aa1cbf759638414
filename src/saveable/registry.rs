//! The host's side of saved state.

use std::fmt;
use std::rc::Rc;

use super::format;
use super::problem::{RestoreError, SaveProblem};
use super::record::Records;
use super::shelves::Shelves;
use super::store::{Calls, Report};
use crate::{Composer, Snapshot};

/// A registry is a holder with this one key.
const CONTENT: &str = "";

#[doc = include_str!("../../docs/saved-state.md")]
#[derive(Clone)]
pub struct StateRegistry {
    shelves: Rc<Shelves>,
    report: Report,
}

impl StateRegistry {
    /// An empty registry. `on_problem` hears of every entry that is not saved or not restored.
    pub fn new(on_problem: impl Fn(SaveProblem) + 'static) -> Self {
        Self { shelves: Rc::default(), report: Rc::new(on_problem) }
    }

    /// A registry with the entries of an earlier [`save`](Self::save). `on_problem` hears of damage
    /// now, and of a value that does not fit its type when that is composed.
    ///
    /// # Errors
    /// If `data` is in a newer version of the format, or is not saved state at all.
    pub fn restore(
        data: impl AsRef<[u8]>,
        on_problem: impl Fn(SaveProblem) + 'static,
    ) -> Result<Self, RestoreError> {
        let (records, problems) = format::read(data.as_ref())?;
        problems.into_iter().for_each(&on_problem);
        let registry = Self::new(on_problem);
        registry.shelves.put_away(CONTENT, records);
        Ok(registry)
    }

    /// Runs `content` with its saveable state in this registry, which keeps that state when
    /// `content` leaves. One registry in two places at once fails the frame.
    #[track_caller]
    pub fn provide<A, R>(
        &self,
        cx: &mut Composer<A>,
        content: impl FnOnce(&mut Composer<A>) -> R,
    ) -> R {
        let shown_twice = |_: &str| {
            "a state registry is provided in two places at once. Give each its own registry".into()
        };
        cx.group(|cx| self.shelves.show(cx, CONTENT, self.report.clone(), shown_twice, content))
    }

    /// All saveable state as of one instant, with the restored entries that no call has claimed.
    #[must_use]
    pub fn save(&self) -> String {
        self.write(self.records())
    }

    /// Like [`save`](Self::save), without the [unclaimed](Self::unclaimed) entries.
    #[must_use]
    pub fn save_claimed(&self) -> String {
        let mut records = self.records();
        records.retain(|(_, record)| record.origin.is_none());
        self.write(records)
    }

    /// The paths of the restored entries that no call has claimed so far.
    pub fn unclaimed(&self) -> Vec<String> {
        let records = self.records();
        let origins = records.iter().filter_map(|(_, record)| record.origin.clone());
        origins.map(|(_, path)| path).collect()
    }

    fn records(&self) -> Records {
        Snapshot::take().enter(|| self.shelves.save(CONTENT, Calls::Present))
    }

    fn write(&self, records: Records) -> String {
        let (text, problems) = format::write(records);
        problems.into_iter().for_each(&*self.report);
        text
    }
}

impl PartialEq for StateRegistry {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.shelves, &other.shelves)
    }
}

impl Eq for StateRegistry {}
impl std::panic::RefUnwindSafe for StateRegistry {}

impl fmt::Debug for StateRegistry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateRegistry").finish_non_exhaustive()
    }
}
