//! Goes through all compositions for the inspector, in document order and without recursion.

use std::rc::Rc;

use foldhash::HashMap;

use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::info::Site;
use crate::composer::layout::{Entry, Group};
use crate::composer::records::{Arguments, Node, Parameter, Recorder, Status};
use crate::composer::runtime::Runtime;
use crate::composer::scope::{Flags, Role, ScopeId};

/// Something still to be listed, with its depth.
enum Pending {
    Scope(ScopeId, Site, usize),
    Inline(Node),
}

impl Runtime {
    pub(crate) fn attach(&self, recorder: &Rc<Recorder>) -> Result<(), Error> {
        let mut core = self.core.try_borrow_mut().map_err(|_| busy())?;
        if core.tools.inspector.strong_count() > 0 {
            return Err(Error::misuse(
                "this recomposer has an inspector already. Use that one, or drop it first",
            ));
        }
        core.tools.inspector = Rc::downgrade(recorder);
        for (scope, node) in core.survey(recorder) {
            recorder.journal().meet(&node);
            if let Some(id) = scope.filter(|&id| core.has_run(id)) {
                core.introduce(recorder, id);
                recorder.journal().adopt(core.table.anchor_of(id));
            }
        }
        Ok(())
    }

    pub(crate) fn survey(&self, recorder: &Recorder) -> Result<Vec<Node>, Error> {
        let mut core = self.core.try_borrow_mut().map_err(|_| busy())?;
        let nodes = core.survey(recorder).into_iter();
        let describe = |(scope, mut node): (Option<ScopeId>, Node)| {
            if let Some(id) = scope {
                node.parameters = core.describe(id, Arguments::with_values(node.info));
            }
            node
        };
        Ok(nodes.map(describe).collect())
    }
}

fn busy() -> Error {
    Error::misuse(
        "the recomposer is in the middle of a pass or a commit, and cannot be inspected. Make this \
         call from an effect, from layout or draw, or between frames",
    )
}

impl Core {
    /// Tells the recorder how the parameters of a scope's composable are compared, unless it knows.
    pub(super) fn introduce(&mut self, recorder: &Recorder, id: ScopeId) {
        let info = self.table[id].info;
        let parameters = || self.describe(id, Arguments::without_values(info));
        recorder.journal().introduce(info, parameters);
    }

    fn describe(&mut self, id: ScopeId, mut arguments: Arguments) -> Vec<Parameter> {
        if let Some(body) = &mut self.table[id].body {
            body.as_mut().describe(&mut arguments);
        }
        arguments.finish()
    }

    fn has_run(&self, id: ScopeId) -> bool {
        let scope = &self.table[id];
        scope.element.is_some() || !scope.is(Flags::STALE)
    }

    /// Every composable, with its scope if it has one. The parameters of those are left empty.
    fn survey(&self, recorder: &Recorder) -> Vec<(Option<ScopeId>, Node)> {
        let mut units = Vec::from_iter(self.units.iter().map(|(_, unit)| unit));
        units.retain(|unit| !unit.ticket.is_disposed());
        units.sort_unstable_by_key(|unit| unit.serial);
        let mut roots_under: HashMap<_, Vec<_>> = HashMap::default();
        for unit in units {
            // A child outlives an anchor that has left, and is then shown at the top.
            let anchor = self.anchor_above(self.table[unit.root].unit);
            let roots = roots_under.entry(anchor).or_default();
            roots.push((unit.root, unit.ticket.site));
        }
        let mut push_roots = |anchor, depth, pending: &mut Vec<_>| {
            let roots = roots_under.remove(&anchor).into_iter().flatten().rev();
            pending.extend(roots.map(|(root, site)| Pending::Scope(root, site, depth)));
        };
        let (mut found, mut pending) = (Vec::new(), Vec::new());
        push_roots(None, 0, &mut pending);
        while let Some(next) = pending.pop() {
            match next {
                Pending::Inline(node) => found.push((None, node)),
                Pending::Scope(id, site, mut depth) => {
                    if self.table[id].role != Role::Chunk {
                        found.push((Some(id), self.node_of(recorder, id, site, depth)));
                        depth += 1;
                    }
                    push_roots(Some(id), depth, &mut pending);
                    let first = pending.len();
                    self.list_calls(recorder, (id, site), depth, &mut pending);
                    pending[first..].reverse();
                }
            }
        }
        found
    }

    fn node_of(&self, recorder: &Recorder, id: ScopeId, site: Site, depth: usize) -> Node {
        let scope = &self.table[id];
        let mut node = Node::new(scope.info, site, depth);
        if scope.is(Flags::FAILED) {
            node.status = Status::Failed;
        } else if scope.is(Flags::DORMANT) {
            node.status = Status::Inactive;
        }
        recorder.journal().fill(self.table.anchor_of(id), &mut node);
        node
    }

    /// Appends the calls that a scope makes, directly or through inline composables.
    fn list_calls(
        &self,
        recorder: &Recorder,
        (id, own_site): (ScopeId, Site),
        depth: usize,
        out: &mut Vec<Pending>,
    ) {
        let (journal, anchor) = (recorder.journal(), self.table.anchor_of(id));
        // Where each inline call around the entry ends.
        let mut ends = Vec::new();
        for (index, entry) in self.table.entries(id).enumerate() {
            while ends.pop_if(|end| *end <= index).is_some() {}
            let depth = depth + ends.len();
            let inline = match *entry {
                Entry::Link { segment, ref data } => {
                    let site = match data {
                        Group::Scope { site, .. } => site,
                        _ => own_site,
                    };
                    out.push(Pending::Scope(segment, site, depth));
                    None
                }
                Entry::Group { data: Group::Inline { site, info }, .. } => {
                    (journal.inline_call(anchor, index + 1, site, depth))
                        .or_else(|| Some(Node::inline(info, site, depth)))
                }
                // A composable that is just one node has no group of its own.
                Entry::Group { data: Group::Node { site, .. }, .. } => {
                    journal.inline_call(anchor, index, site, depth)
                }
                _ => None,
            };
            if let Some(node) = inline {
                out.push(Pending::Inline(node));
                ends.push(index + entry.len());
            }
        }
    }
}
