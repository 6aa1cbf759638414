//! Nodes and remembered values follow their identity from one step to the next.

use std::collections::{HashMap, HashSet};

use reprise::NodeId;

use crate::model::{Expected, Identity};
use crate::stage::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Thing {
    Node(NodeId),
    Token(u64),
}

/// What must have been kept, besides that nothing has changed hands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeps {
    /// Passes that no model describes may have removed anything.
    Nothing,
    /// Content that was then discarded may have claimed movable content.
    AllButMovables,
    All,
}

#[derive(Default)]
pub(crate) struct Identities {
    things: HashMap<Identity, Thing>,
    seen: HashSet<Thing>,
}

impl Identities {
    /// Compares with the last call. The stage's `nodes` have the shape of `expected`.
    pub(crate) fn follow(
        &mut self,
        stage: &Stage,
        nodes: Vec<NodeId>,
        expected: &[Expected],
        keeps: Keeps,
    ) {
        let before = std::mem::take(self);
        let mut pending: Vec<_> = nodes.into_iter().zip(expected).collect();
        while let Some((node, expected)) = pending.pop() {
            pending.extend(stage.children(node).into_iter().zip(&expected.children));
            let properties = &stage.properties[&node];
            let statement = properties.statement;
            let roams = expected.in_movable || expected.may_be_recycled;
            assert!(
                roams || properties.insertions == 1,
                "#{statement} was inserted again, not moved"
            );
            let token = expected.token.zip(properties.token.map(Thing::Token));
            let things = token.map(|token| (token, expected.in_movable));
            for ((identity, thing), roams) in
                things.into_iter().chain([((expected.node, Thing::Node(node)), roams)])
            {
                let former = before.things.get(&identity);
                let must_keep =
                    keeps == Keeps::All || (keeps == Keeps::AllButMovables && !expected.in_movable);
                if former != Some(&thing) {
                    assert!(former.is_none() || !must_keep, "#{statement} has lost its {former:?}");
                    assert!(
                        roams || !before.seen.contains(&thing),
                        "#{statement} has another's {thing:?}"
                    );
                }
                self.things.insert(identity, thing);
                assert!(self.seen.insert(thing), "#{statement} shares its {thing:?}");
            }
        }
    }
}
