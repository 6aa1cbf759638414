#![doc = include_str!("../../docs/tools.md")]

mod inspector;

pub use crate::composer::records::{
    Blame, Cause, Compared, Composable, Node, Obstacle, Outline, Parameter, ParameterUse, Run,
    StabilityReport, Status, Write,
};
#[doc(inline)]
pub use crate::composer::{Info, Kind};
pub use inspector::Inspector;
