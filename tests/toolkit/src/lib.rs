//! Composables for another crate to call, in a crate that has renamed the runtime.

#![warn(clippy::pedantic)]

use runtime::testing::{RecordingTree, text};
use runtime::{Composer, composable};

/// Shows `label`, padded and then decorated.
#[composable(crate = runtime)]
pub fn field(
    cx: &mut Composer<RecordingTree>,
    label: &str,
    #[default(label.len() + 1)] width: usize,
    #[default(str::to_owned)] decorate: impl Fn(&str) -> String + 'static,
) {
    text(cx, decorate(&format!("{label:.<width$}")));
}

/// Shows a point.
#[composable(crate = runtime)]
pub fn marker(
    cx: &mut Composer<RecordingTree>,
    (x, y): (u8, u8),
    describe: impl Fn(u8) -> String + 'static,
) {
    text(cx, describe(x + y));
}
