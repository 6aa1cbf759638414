//! What expansions of the macros, and the signatures of hidden items, refer to. Not a public API.

pub use crate::composer::params::Params;
pub use crate::composer::{Copied, Group, Info, Kept, Site, Text};
