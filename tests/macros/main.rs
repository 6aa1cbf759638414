//! What `#[composable]` promises. Everything here is also linted as a strict user would lint it.

#![warn(clippy::pedantic)]
#![allow(
    clippy::needless_pass_by_value,
    reason = "how a parameter is passed is what these tests are about"
)]

mod app;
mod closures;
mod control_flow;
mod handles;
mod mutable_referents;
mod optional;
mod propagation;
mod restarting;
mod shapes;
mod shared_bodies;
mod stability;

#[test]
fn mistakes_get_errors_that_say_what_to_do() {
    trybuild::TestCases::new().compile_fail("tests/macros/errors/*.rs");
}
