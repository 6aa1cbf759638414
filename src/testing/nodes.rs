//! Ready nodes for a recording tree. They run inline, and are left out of the log of runs.

use std::fmt::Display;

use super::RecordingTree;
use crate::composer::Composer;

/// Emits a node with this label, whose children are the nodes of `content`.
#[track_caller]
pub fn node<R>(
    cx: &mut Composer<RecordingTree>,
    label: impl Display,
    content: impl FnOnce(&mut Composer<RecordingTree>) -> R,
) -> R {
    let label = label.to_string();
    cx.node(RecordingTree::create_unlabelled)
        .set(label.as_str(), |tree, &node, label| tree.set_label(node, label))
        .children(content)
}

/// Emits a node without children, labelled with `value`.
#[track_caller]
pub fn text(cx: &mut Composer<RecordingTree>, value: impl Display) {
    node(cx, value, |_| {});
}

/// Emits a node labelled `column` around `content`.
#[track_caller]
pub fn column<R>(
    cx: &mut Composer<RecordingTree>,
    content: impl FnOnce(&mut Composer<RecordingTree>) -> R,
) -> R {
    node(cx, "column", content)
}

/// Emits a node labelled `row` around `content`.
#[track_caller]
pub fn row<R>(
    cx: &mut Composer<RecordingTree>,
    content: impl FnOnce(&mut Composer<RecordingTree>) -> R,
) -> R {
    node(cx, "row", content)
}
