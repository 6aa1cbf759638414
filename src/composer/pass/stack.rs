//! The stack of composables that an error carries.

use crate::composer::core::Core;
use crate::composer::error::{Error, StackFrame};
use crate::composer::layout::{Entry, Group};
use crate::composer::scope::{Role, ScopeId};

impl Core {
    /// The composables around the running code, innermost first.
    pub(super) fn running_stack(&self) -> Vec<StackFrame> {
        let above = self.frames_around(self.anchor_above(self.pass.unit));
        self.stack_frames().chain(above).take(Error::MAX_STACK).collect()
    }

    /// The composables being run or walked through, innermost first.
    pub(super) fn stack_frames(&self) -> impl Iterator<Item = StackFrame> {
        let mut inline = self.pass.inline_calls.iter().rev().peekable();
        let mut levels = self.pass.path.levels.iter().enumerate().rev().peekable();
        std::iter::from_fn(move || {
            let &(depth, level) = levels.peek()?;
            Some(match inline.next_if(|call| call.depth > depth) {
                Some(call) => Some(StackFrame::new(call.info, Some(call.site))),
                None => levels.next().and_then(|_| self.frame_of(level.scope)),
            })
        })
        .flatten()
    }

    /// The restartable composables around a scope that is not running, innermost first.
    pub(in crate::composer) fn stack_of(&self, scope: ScopeId) -> Vec<StackFrame> {
        self.frames_around(Some(scope)).take(Error::MAX_STACK).collect()
    }

    /// From a scope outwards, and on through the parents of its composition.
    fn frames_around(&self, innermost: Option<ScopeId>) -> impl Iterator<Item = StackFrame> {
        let scopes = innermost.into_iter().flat_map(|scope| self.whole_ancestry(scope));
        scopes.filter_map(|scope| self.frame_of(scope))
    }

    fn frame_of(&self, id: ScopeId) -> Option<StackFrame> {
        let site = match self
            .table
            .place_of(id)
            .and_then(|(parent, index)| self.table.entry(parent, index))
        {
            Some(Entry::Link { data: Group::Scope { site, .. }, .. }) => Some(*site),
            _ => None,
        };
        let scope = &self.table[id];
        let site = site.or_else(|| {
            (scope.role == Role::Root).then(|| self.units[scope.unit.index()].ticket.site)
        });
        (scope.role != Role::Chunk).then(|| StackFrame::new(scope.info, site))
    }
}
