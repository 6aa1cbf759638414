use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use reprise::inspect::{Cause, Inspector, Node};
use reprise::testing::{Host, RecordingTree};
use reprise::{Composer, composable};

pub(crate) type Cx = Composer<RecordingTree>;
pub(crate) type Log = Rc<RefCell<Vec<String>>>;

/// A host after its first frame, which the inspector has seen.
#[track_caller]
pub(crate) fn inspected(content: impl FnMut(&mut Cx) + 'static) -> (Host, Inspector) {
    let mut host = Host::unstarted(content);
    let inspector = Inspector::attach_with_clock(host.recomposer(), || Duration::ZERO).unwrap();
    host.frame();
    (host, inspector)
}

#[track_caller]
pub(crate) fn node(inspector: &Inspector, name: &str) -> Node {
    inspector.outline().unwrap().find(name).unwrap().clone()
}

#[track_caller]
pub(crate) fn causes(inspector: &Inspector, name: &str) -> Vec<Cause> {
    node(inspector, name).causes
}

/// Each call, after a dot for each level.
pub(crate) fn calls(inspector: &Inspector) -> Vec<String> {
    let line = |node: &Node| format!("{}{}", ".".repeat(node.depth), node.call());
    inspector.outline().unwrap().nodes().iter().map(line).collect()
}

#[composable]
pub(crate) fn leaf(cx: &mut Cx, id: u32) {
    reprise::testing::text(cx, id);
}
