//! What one sweep over waiting children has found out about the compositions above them.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use crate::composer::core::Core;
use crate::composer::scope::ScopeId;
use crate::composer::unit::UnitId;

/// A walk to the root that is shorter than this is not worth remembering.
const LONG_WALK: usize = 256;

/// Keeps a sweep linear when there is a child at each level of a deep tree. It holds only while
/// nothing is composed or committed.
#[derive(Default)]
pub(in crate::composer) struct Survey {
    owners: HashMap<ScopeId, (UnitId, bool), FixedState>,
    /// The last composition found to hold back changes.
    holding_back: Option<UnitId>,
}

impl Survey {
    /// As [`Core::owner_of`].
    pub(super) fn owner_of(&mut self, core: &Core, scope: ScopeId) -> (UnitId, bool) {
        let (mut steps, mut top) = (0, scope);
        let known = core.ancestry(scope).find_map(|outer| {
            (steps, top) = (steps + 1, outer);
            self.owners.get(&outer).copied()
        });
        let owner = known.unwrap_or_else(|| core.owner_of(top));
        if known.is_some() || steps > LONG_WALK {
            self.owners.extend(core.ancestry(scope).take(steps).map(|outer| (outer, owner)));
        }
        owner
    }

    /// As [`Core::holds_back_changes`].
    pub(super) fn holds_back_changes(&mut self, core: &Core, id: UnitId) -> bool {
        if self.holding_back != Some(id) && core.holds_back_changes(id) {
            self.holding_back = Some(id);
        }
        self.holding_back == Some(id)
    }
}
