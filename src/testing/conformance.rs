//! Checks a host's applier against a model.

use std::{
    collections::BTreeMap,
    error::Error,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

use super::script::{Call, Model, ROOT, Script};
use crate::applier::{Applier, Insertions, Move, Permutation, Removals};
use crate::composer::panic_message;

const BATCHES: usize = 1000;
const MOST_STEPS_IN_A_BATCH: usize = 8;

type NewNode<'a, A> = dyn FnMut(&mut A) -> <A as Applier>::Node + 'a;
type Children<'a, A> = dyn Fn(&A, &<A as Applier>::Node) -> Vec<<A as Applier>::Node> + 'a;
type NodeCount<'a, A> = dyn Fn(&A) -> usize + 'a;

/// A check that an [`Applier`] does what the runtime expects.
///
/// It makes a few thousand seeded random calls: inserts, removals, moves, reorders, reattachments
/// and releases. After each `end_changes` it compares the children of every node with a model.
///
/// ```
/// use reprise::{Tree, testing::Conformance};
///
/// let mut tree = Tree::new("root");
/// let root = tree.root();
/// Conformance::<Tree<&str>>::new(|tree| tree.add("node"), |tree, node| tree.children(*node).to_vec())
///     .node_count(|tree| tree.len())
///     .check(&mut tree, &root)?;
/// # Ok::<(), reprise::testing::Nonconformance>(())
/// ```
#[must_use = "nothing is checked until `check` is called"]
pub struct Conformance<'a, A: Applier> {
    new_node: Box<NewNode<'a, A>>,
    children: Box<Children<'a, A>>,
    node_count: Option<Box<NodeCount<'a, A>>>,
    seed: u64,
}

impl<'a, A: Applier<Node: PartialEq>> Conformance<'a, A> {
    /// `new_node` makes a detached node that can have children. `children` lists a node's children.
    pub fn new(
        new_node: impl FnMut(&mut A) -> A::Node + 'a,
        children: impl Fn(&A, &A::Node) -> Vec<A::Node> + 'a,
    ) -> Self {
        Self {
            new_node: Box::new(new_node),
            children: Box::new(children),
            node_count: None,
            seed: 0,
        }
    }

    /// Also checks that `release` frees one node, and nothing else does. `count` gives the number
    /// of nodes that exist, attached or not.
    pub fn node_count(mut self, count: impl Fn(&A) -> usize + 'a) -> Self {
        self.node_count = Some(Box::new(count));
        self
    }

    /// Chooses another sequence of calls.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Runs the check below `root`, which must have no children. If it passes, it has released
    /// every node that it made.
    ///
    /// # Errors
    ///
    /// At the first batch of calls that panics or leaves the tree wrong.
    pub fn check(self, applier: &mut A, root: &A::Node) -> Result<(), Nonconformance> {
        let mut script = Script::new(self.seed);
        let mut trial = Trial {
            count_at_start: self.node_count.as_ref().map_or(0, |count| count(applier)),
            check: self,
            applier,
            nodes: BTreeMap::from([(ROOT, root.clone())]),
        };
        trial.batch(&[], script.model())?;
        // Single steps come first, so that most faults are pinned on one call.
        let longer = (2..=MOST_STEPS_IN_A_BATCH).cycle().take(BATCHES / 2);
        for steps in [1; BATCHES / 2].into_iter().chain(longer) {
            trial.batch(&script.steps(steps), script.model())?;
        }
        trial.batch(&script.clean_up(), script.model())
    }
}

impl<A: Applier> fmt::Debug for Conformance<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conformance").field("seed", &self.seed).finish_non_exhaustive()
    }
}

/// A check under way.
struct Trial<'a, 'b, A: Applier> {
    check: Conformance<'a, A>,
    applier: &'b mut A,
    /// The handle of each node of the model.
    nodes: BTreeMap<usize, A::Node>,
    count_at_start: usize,
}

impl<A: Applier<Node: PartialEq>> Trial<'_, '_, A> {
    fn batch(&mut self, calls: &[Call], expected: &Model) -> Result<(), Nonconformance> {
        let mut made = 0;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.applier.begin_changes();
            for call in calls {
                made += 1;
                self.make(call);
            }
            self.applier.end_changes();
            self.compare(expected)
        }));
        let outcome =
            outcome.unwrap_or_else(|panic| Err(format!("it panicked: {}", panic_message(panic))));
        outcome.map_err(|fault| Nonconformance {
            fault,
            calls: calls[..made].iter().map(Call::to_string).collect(),
        })
    }

    fn make(&mut self, call: &Call) {
        let Self { applier, nodes, .. } = self;
        match *call {
            Call::Create(node) => drop(nodes.insert(node, (self.check.new_node)(applier))),
            Call::Insert { parent, index, child } => {
                applier.insert(&nodes[&parent], index, &nodes[&child])
            }
            Call::Remove { parent, index, count } => applier.remove(&nodes[&parent], index, count),
            Call::MoveRange { parent, span: Move { from, to, count } } => {
                applier.move_range(&nodes[&parent], from, to, count);
            }
            Call::Reorder { parent, ref sources } => {
                let order =
                    Permutation::from_sources(sources).expect("a shuffled range is a permutation");
                applier.reorder(&nodes[&parent], &order);
            }
            Call::InsertMany { parent, ref children } => {
                let children = children.iter().map(|(index, child)| (*index, nodes[child].clone()));
                applier.insert_many(&nodes[&parent], &Insertions(children.collect()));
            }
            Call::RemoveMany { parent, ref runs } => {
                applier.remove_many(&nodes[&parent], &Removals(runs.clone()))
            }
            Call::Release(node) => {
                applier.release(&nodes[&node]);
                nodes.remove(&node);
            }
            Call::Deactivate(node) => applier.deactivate(&nodes[&node]),
            Call::Reuse(node) => applier.reuse(&nodes[&node]),
        }
    }

    fn compare(&self, model: &Model) -> Result<(), String> {
        if let Some(count) = &self.check.node_count {
            let (found, expected) = (count(self.applier), self.count_at_start + model.len() - 1);
            if found != expected {
                return Err(format!("{found} nodes exist, but {expected} should"));
            }
        }
        for (parent, expected) in model {
            let found = (self.check.children)(self.applier, &self.nodes[parent]);
            if !found.iter().eq(expected.iter().map(|child| &self.nodes[child])) {
                let found = Vec::from_iter(found.iter().map(|child| self.name(child))).join(", ");
                return Err(format!(
                    "node {parent} has the children [{found}], but should have {expected:?}"
                ));
            }
        }
        Ok(())
    }

    fn name(&self, handle: &A::Node) -> String {
        let known = self.nodes.iter().find(|(_, node)| *node == handle);
        known.map_or_else(|| "unknown".to_owned(), |(number, _)| number.to_string())
    }
}

/// How an applier failed its [`Conformance`] check, and the calls that led there.
#[derive(Clone, PartialEq, Eq)]
pub struct Nonconformance {
    fault: String,
    calls: Vec<String>,
}

impl fmt::Display for Nonconformance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the applier does not conform: {}", self.fault)?;
        if !self.calls.is_empty() {
            write!(f, "\nafter these calls, in which node 0 is the root:")?;
        }
        self.calls.iter().try_for_each(|call| write!(f, "\n  {call}"))
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing test print.
impl fmt::Debug for Nonconformance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for Nonconformance {}
