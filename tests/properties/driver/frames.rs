//! Frames, layouts and slices. Each must leave a whole tree.

use std::rc::Rc;
use std::time::Duration;

use reprise::{Composer, NextFrame, NodeId};

use super::{Driver, Handle, MAX_FRAMES, armed, excuse, is_poisoned};
use crate::interpreter::call;
use crate::ledger::Value;
use crate::program::{Kind, Statement};
use crate::script::edit;
use crate::stage::Stage;
use crate::world::world;

impl Driver<'_> {
    /// Runs a frame, and returns whether it came to its end.
    pub(super) fn frame(&mut self, budget: Option<&mut dyn FnMut() -> bool>) -> bool {
        let (before, batches) = (self.stage.text(&self.top(), false), self.stage.tree.batches());
        if !self.recomposer.is_paused() {
            let is_exact =
                !self.program.may_lag() && !self.program.has(|kind| kind == Kind::Boundary);
            self.promised = (is_exact && self.handle.is_some()).then(|| self.model().text(false));
        }
        let Self { recomposer, stage, .. } = self;
        excuse(armed(|| match budget {
            Some(budget) => recomposer.frame_within(stage, Duration::ZERO, budget),
            None => recomposer.frame(stage, Duration::ZERO),
        }));
        self.tally.frames += 1;
        self.check_records();
        if self.recomposer.is_paused() {
            assert_eq!(self.stage.tree.batches(), batches, "a paused frame has shown something");
            return false;
        }
        let after = self.stage.text(&self.top(), false);
        if let Some(promised) = self.promised.take().filter(|_| after != before && !is_poisoned()) {
            assert_eq!(after, promised, "a frame is neither the last one nor the new one");
        }
        true
    }

    /// A frame and the layout after it.
    fn whole_frame(&mut self) {
        let (pause_at, mut asked) = (self.pause_at, self.tally.pause_points);
        let mut budget = || {
            asked += 1;
            pause_at == Some(asked - 1)
        };
        while !self.frame(pause_at.map(|_| &mut budget as _)) {
            self.meddled = true;
            let mut rng = fastrand::Rng::with_seed(pause_at.unwrap_or(0) as u64);
            (0..2).for_each(|_| world().apply(edit(&mut rng)));
        }
        self.tally.pause_points = asked;
        if self.program.has(|kind| matches!(kind, Kind::Subcompose(_))) {
            self.visit(Self::lay_out);
            self.check_records();
        }
    }

    /// Goes through the active nodes, parents first.
    pub(super) fn visit(&mut self, mut visit: impl FnMut(&mut Self, NodeId)) {
        let mut pending = self.top();
        while let Some(node) = pending.pop().filter(|_| !is_poisoned()) {
            if self.stage.properties.contains_key(&node) {
                visit(self, node);
                pending.extend(
                    (!is_poisoned()).then(|| self.stage.children(node)).into_iter().flatten(),
                );
            }
        }
    }

    fn lay_out(&mut self, node: NodeId) {
        let Some((subcomposer, statement)) = self.stage.properties[&node].layout.clone() else {
            return;
        };
        let Kind::Subcompose(list) = statement.kind else { unreachable!() };
        let rows = world().distinct_rows(list);
        subcomposer.set_pool_size(2);
        excuse(armed(|| {
            subcomposer.layout(&mut self.stage, |layout| {
                for &(key, payload) in &rows {
                    excuse(layout.compose(key, item(&statement, payload)));
                }
                Ok(())
            })
        }));
    }

    pub(super) fn prefetch(&mut self, key: u32, slices: usize) {
        self.visit(|this, node| {
            if let Some((subcomposer, statement)) = &this.stage.properties[&node].layout {
                (this.meddled, this.prefetched) = (true, true);
                let slice =
                    || excuse(armed(|| subcomposer.prefetch(key, item(statement, 0), || true)));
                _ = (0..slices).all(|_| slice() == Some(false));
            }
        });
    }

    pub(super) fn resume(&mut self, count: usize) {
        let batches = self.stage.tree.batches();
        if let Some(Handle::Paused(paused)) = &mut self.handle {
            _ = (0..count).all(|_| {
                !paused.is_complete() && excuse(armed(|| paused.resume(|| true))).is_some()
            });
        }
        assert_eq!(self.stage.tree.batches(), batches, "resuming has shown something");
    }

    fn apply_paused(&mut self) {
        self.resume(usize::MAX);
        if let Some(Handle::Paused(paused)) = &mut self.handle
            && paused.is_complete()
        {
            let mut apply = || excuse(armed(|| paused.apply(&mut self.stage)));
            if let Some(composition) = apply().or_else(apply) {
                self.handle = Some(Handle::Live(composition));
            }
        }
    }

    /// Returns how many frames it took.
    pub(super) fn settle(&mut self) -> usize {
        let caught = self.stage.properties.values().filter_map(|node| node.caught.as_ref());
        caught.for_each(|caught| caught.reset());
        self.apply_paused();
        for frames in 1..MAX_FRAMES {
            self.whole_frame();
            if is_poisoned() || self.recomposer.next_frame() == NextFrame::Never {
                return frames;
            }
        }
        assert!(self.model().fails, "the frames do not settle");
        MAX_FRAMES
    }
}

fn item(statement: &Rc<Statement>, payload: u32) -> impl FnMut(&mut Composer<Stage>) + 'static {
    let statement = statement.clone();
    move |cx| call(cx, &statement, Value::new(payload))
}
