//! Pairs the places that wait for an instance with the instances that have lost their place.

use std::mem;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::place::Instances;
use super::transfer::Located;
use crate::composer::core::Core;
use crate::composer::pass::Round;
use crate::composer::scope::{Flags, ScopeId};
use crate::composer::tools::Why;
use crate::slot_table::Anchor;

/// What one composition has asked for in the round under way.
#[derive(Default)]
pub(in crate::composer) struct Vacancies {
    open: Vec<(Anchor, Rc<Instances>)>,
    exhausted: Vec<Exhausted>,
    /// Set with the first entry. Behind a pointer, it is linked only into programs that move content.
    fill: Option<fn(&mut Core, &mut Round) -> bool>,
}

impl Vacancies {
    pub(super) fn open(&mut self, place: Anchor, instances: Rc<Instances>) {
        self.open.push((place, instances));
        self.fill = Some(Core::fill_vacancies);
    }

    pub(super) fn any_open(&self) -> bool {
        !self.open.is_empty()
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.open.is_empty() && self.exhausted.is_empty()
    }

    fn exhaust(&mut self, instances: Rc<Instances>) {
        if !instances.exhausted.replace(true) {
            self.exhausted.push(Exhausted(instances));
            self.fill = Some(Core::fill_vacancies);
        }
    }
}

/// While it lives, new places of this content make their own instances without waiting. Otherwise
/// content that places itself would cost a walk from the root for each level.
struct Exhausted(Rc<Instances>);

impl Drop for Exhausted {
    fn drop(&mut self) {
        self.0.exhausted.set(false);
    }
}

type Vacancy = (Located, Rc<Instances>);
/// For each content, its instances that can be claimed, the oldest last.
type Offers = HashMap<*const Instances, Vec<Located>>;

impl Core {
    /// Fills the vacancies of a round whose passes are over. Returns whether that made more work.
    #[inline]
    pub(in crate::composer) fn place_movables(&mut self, round: &mut Round) -> bool {
        round
            .units
            .iter()
            .map(|id| &self.units[id.index()].changes.vacancies)
            .find_map(|vacancies| vacancies.fill.filter(|_| !vacancies.is_empty()))
            .is_some_and(|fill| fill(self, round))
    }

    fn fill_vacancies(&mut self, round: &mut Round) -> bool {
        let vacancies = self.take_vacancies(round);
        if vacancies.is_empty() {
            for id in &round.units {
                self.units[id.index()].changes.vacancies = Vacancies::default();
            }
            return false;
        }
        let mut offers = self.offers(&vacancies, round);
        let (mut left, mut ready) = (Vec::new(), Vec::new());
        for (place, instances) in vacancies {
            let tree_of =
                |scope: &Located| Rc::as_ptr(&self.units[scope.unit.index()].ticket.target);
            let offered = offers.entry(Rc::as_ptr(&instances)).or_default();
            match offered
                .iter()
                .rposition(|instance| tree_of(instance) == tree_of(&place))
                // Two places that are both leaving would take it from each other for ever.
                .filter(|_| self.remover_of(place.unit).is_none())
            {
                Some(found) => {
                    self.transfer(offered.remove(found), place);
                    ready.push(place);
                }
                None => left.push((place, instances)),
            }
        }
        // What has moved may yet let go of what the others want. Otherwise they start afresh.
        let any_moved = !ready.is_empty();
        for (place, instances) in left {
            let vacancies = &mut self.units[place.unit.index()].changes.vacancies;
            if any_moved {
                vacancies.open(self.table.anchor_of(place.scope), instances);
            } else {
                vacancies.exhaust(instances);
                ready.push(place);
            }
        }
        for place in ready.iter().rev() {
            self.force(place.scope, Why::Moved);
            if round.unfinished.last() != Some(&place.unit) {
                round.unfinished.push(place.unit);
            }
        }
        self.unblock(round.is_frame);
        true
    }

    /// The places that are still there and still vacant, each once.
    fn take_vacancies(&mut self, round: &Round) -> Vec<Vacancy> {
        let (mut vacancies, mut seen) = (Vec::new(), HashSet::default());
        for listed_by in &round.units {
            for (place, instances) in
                mem::take(&mut self.units[listed_by.index()].changes.vacancies.open)
            {
                let is_vacant = |&place: &ScopeId| {
                    self.table.len_of(place) == 0 && !self.table[place].is(Flags::DORMANT)
                };
                let Some(scope) =
                    self.live_scope(place).filter(|place| is_vacant(place) && seen.insert(*place))
                else {
                    continue;
                };
                match self.owner_of(scope) {
                    (unit, true) => vacancies.push((Located { scope, unit }, instances)),
                    // If the content around it is claimed later, it asks again.
                    (_, false) => self.force(scope, Why::Moved),
                }
            }
        }
        vacancies
    }

    fn offers(&self, vacancies: &[Vacancy], round: &Round) -> Offers {
        let mut offers = Offers::default();
        for (_, instances) in vacancies {
            offers.entry(Rc::as_ptr(instances)).or_insert_with(|| {
                let anchors = instances.anchors.borrow();
                anchors.iter().rev().filter_map(|&anchor| self.claimable(anchor, round)).collect()
            });
        }
        // An instance inside another one that is wanted may be going along with it.
        let wanted: HashSet<ScopeId> =
            offers.values().flatten().map(|instance| instance.scope).collect();
        for offered in offers.values_mut() {
            offered.retain(|instance| {
                !self.whole_ancestry(instance.scope).skip(1).any(|outer| wanted.contains(&outer))
            });
        }
        offers
    }
}
