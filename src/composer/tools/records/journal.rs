//! What an inspector remembers: a record for each live scope and each composable, and the latest runs.

use std::collections::VecDeque;
use std::time::Duration;
use std::{mem, ptr};

use foldhash::HashMap;

use super::{Cause, Composable, Node, Parameter, Run};
use crate::composer::{Info, Kind, Site};
use crate::slot_table::Anchor;

const MAX_CAUSES: usize = 8;
const MAX_RECENT_RUNS: usize = 1024;

#[derive(Default)]
pub(crate) struct Journal {
    /// A scope has a record from its first run until it is freed.
    scopes: HashMap<Anchor, Record>,
    composables: HashMap<*const Info, Composable>,
    pub(crate) recent: VecDeque<Run>,
    pub(crate) run_count: u64,
}

#[derive(Default)]
struct Record {
    runs: u64,
    skips: u64,
    time: Duration,
    last_run: Option<u64>,
    last_causes: Vec<Cause>,
    next_causes: Vec<Cause>,
    /// It was called, and whether that is a skip depends on its derived states.
    is_in_doubt: bool,
    was_cut_short: bool,
    /// Those of its latest run, in order.
    inline_calls: Vec<InlineCall>,
    /// While it runs, the tallies of the run before that no call has taken over yet.
    earlier_calls: HashMap<(Site, *const Info), Vec<(u64, Duration)>>,
}

struct InlineCall {
    /// The index of the first entry of its body.
    start: usize,
    node: Node,
}

/// A body that is running: a scope's own, or that of one of its inline calls.
#[derive(Clone, Copy)]
pub(super) struct Body {
    scope: Anchor,
    inline_call: Option<usize>,
    pub(super) info: &'static Info,
}

impl Record {
    fn add_cause(&mut self, cause: Cause) {
        if self.next_causes.len() < MAX_CAUSES && !self.next_causes.contains(&cause) {
            self.next_causes.push(cause);
        }
    }
}

fn composable<'a>(
    all: &'a mut HashMap<*const Info, Composable>,
    info: &'static Info,
) -> &'a mut Composable {
    all.entry(info).or_insert_with(|| Composable::new(info))
}

impl Journal {
    /// Takes in a scope that ran before the inspector came.
    pub(crate) fn adopt(&mut self, scope: Anchor) {
        self.scopes.entry(scope).or_default();
    }

    pub(crate) fn forget(&mut self, scope: Anchor) {
        self.scopes.remove(&scope);
        if self.scopes.len() < self.scopes.capacity() / 8 {
            self.scopes.shrink_to_fit();
        }
    }

    /// Takes in a composable. `parameters` is asked until they are known.
    pub(crate) fn introduce(
        &mut self,
        info: &'static Info,
        parameters: impl FnOnce() -> Vec<Parameter>,
    ) {
        let composable = composable(&mut self.composables, info);
        if composable.parameters.is_empty() && !info.parameters.is_empty() {
            composable.learn(&parameters());
        }
    }

    /// Takes in the composable of a call that was there before the inspector.
    pub(crate) fn meet(&mut self, node: &Node) {
        composable(&mut self.composables, node.info).kind = node.kind;
    }

    /// A scope that has yet to run needs no other cause.
    pub(crate) fn add_cause(&mut self, scope: Anchor, cause: Cause) {
        if let Some(record) = self.scopes.get_mut(&scope) {
            record.add_cause(cause);
        }
    }

    /// `runs` is `None` while that is in doubt.
    pub(crate) fn add_call(
        &mut self,
        scope: Anchor,
        info: &'static Info,
        changed: u128,
        runs: Option<bool>,
    ) {
        let Some(record) = self.scopes.get_mut(&scope) else {
            return;
        };
        let composable = composable(&mut self.composables, info);
        for name in composable.count_call(changed) {
            record.add_cause(Cause::Parameter(name));
        }
        record.is_in_doubt = runs.is_none();
        if runs == Some(false) {
            record.skips += 1;
            composable.skips += 1;
        } else if info.kind == Kind::NoSkip {
            record.add_cause(Cause::NoSkip);
        }
    }

    pub(crate) fn settle_doubt(
        &mut self,
        scope: Anchor,
        info: &'static Info,
        cause: Option<Cause>,
    ) {
        let Some(record) = self.scopes.get_mut(&scope) else {
            return;
        };
        match (cause, mem::take(&mut record.is_in_doubt)) {
            (Some(cause), _) => record.add_cause(cause),
            (None, true) => {
                record.skips += 1;
                composable(&mut self.composables, info).skips += 1;
            }
            (None, false) => {}
        }
    }

    pub(super) fn begin_run(&mut self, scope: Anchor, info: &'static Info) -> (Run, Body) {
        let record = self
            .scopes
            .entry(scope)
            .or_insert_with(|| Record { next_causes: vec![Cause::First], ..Record::default() });
        let mut causes = mem::take(&mut record.next_causes);
        if causes.contains(&Cause::Reused) {
            // What its former use was due for is of no interest.
            causes = vec![Cause::Reused];
        } else if causes.is_empty() {
            causes.push(match info.kind {
                _ if record.was_cut_short => Cause::Interrupted,
                Kind::BuiltIn => Cause::Input,
                _ => Cause::Unknown,
            });
        }
        self.run_count += 1;
        record.runs += 1;
        (record.last_run, record.is_in_doubt) = (Some(self.run_count), false);
        record.last_causes.clone_from(&causes);
        for InlineCall { node, .. } in record.inline_calls.drain(..).rev() {
            let place = (node.called_at, ptr::from_ref(node.info));
            (record.earlier_calls.entry(place).or_default()).push((node.runs, node.time));
        }
        composable(&mut self.composables, info).runs += 1;
        let number = self.run_count;
        let run = Run { number, info, causes };
        if self.recent.len() == MAX_RECENT_RUNS {
            self.recent.pop_front();
        }
        self.recent.push_back(run.clone());
        let inline_call = None;
        (run, Body { scope, inline_call, info })
    }

    pub(super) fn begin_inline_call(
        &mut self,
        scope: Anchor,
        start: usize,
        site: Site,
        info: &'static Info,
    ) -> Body {
        let record = self.scopes.entry(scope).or_default();
        // A boundary steps back over content that has failed.
        while record.inline_calls.pop_if(|call| call.start > start).is_some() {}
        let earlier = record.earlier_calls.get_mut(&(site, ptr::from_ref(info)));
        let (runs, time) = earlier.and_then(Vec::pop).unwrap_or_default();
        let mut node = Node::inline(info, site, 0);
        (node.runs, node.time) = (runs + 1, time);
        let inline_call = Some(record.inline_calls.len());
        let composable = composable(&mut self.composables, info);
        (composable.kind, composable.runs) = (node.kind, composable.runs + 1);
        record.inline_calls.push(InlineCall { start, node });
        Body { scope, inline_call, info }
    }

    pub(super) fn describe(&mut self, body: Body, parameters: Vec<Parameter>) {
        self.introduce(body.info, || parameters.clone());
        if let Some(node) = self.inline_node(body) {
            node.parameters = parameters;
        }
    }

    pub(super) fn end_run(&mut self, body: Body, own_time: Duration, is_cut_short: bool) {
        composable(&mut self.composables, body.info).time += own_time;
        if let Some(node) = self.inline_node(body) {
            node.time += own_time;
        } else if let Some(record) = self.scopes.get_mut(&body.scope) {
            record.time += own_time;
            record.earlier_calls = HashMap::default();
            if record.inline_calls.len() < record.inline_calls.capacity() / 4 {
                record.inline_calls.shrink_to_fit();
            }
            record.was_cut_short = is_cut_short;
        }
    }

    fn inline_node(&mut self, body: Body) -> Option<&mut Node> {
        let index = body.inline_call?;
        let record = self.scopes.get_mut(&body.scope)?;
        Some(&mut record.inline_calls.get_mut(index)?.node)
    }

    /// Copies what is known of a scope into its node.
    pub(crate) fn fill(&self, scope: Anchor, node: &mut Node) {
        if let Some(record) = self.scopes.get(&scope) {
            (node.runs, node.skips, node.time) = (record.runs, record.skips, record.time);
            (node.last_run, node.causes) = (record.last_run, record.last_causes.clone());
        }
    }

    /// The node of the inline call from `site` whose body starts at the entry `start` of a scope.
    pub(crate) fn inline_call(
        &self,
        scope: Anchor,
        start: usize,
        site: Site,
        depth: usize,
    ) -> Option<Node> {
        let calls = &self.scopes.get(&scope)?.inline_calls;
        let from_start = calls[calls.partition_point(|call| call.start < start)..].iter();
        let call = (from_start.take_while(|call| call.start == start))
            .find(|call| call.node.called_at == site)?;
        Some(Node { depth, ..call.node.clone() })
    }

    pub(crate) fn composables(&self) -> Vec<Composable> {
        let written = (self.composables.values()).filter(|it| it.info.kind != Kind::BuiltIn);
        let mut composables = Vec::from_iter(written.cloned());
        composables.sort_by_key(|it| (it.info.file, it.info.line, it.info.name));
        composables
    }
}
