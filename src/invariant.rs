//! What the invariant checkers share.

use std::error::Error;
use std::fmt;

/// What an invariant checker found wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenInvariant(pub(crate) String);

impl fmt::Display for BrokenInvariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "broken invariant: {}", self.0)
    }
}

impl Error for BrokenInvariant {}

/// Returns a [`BrokenInvariant`] with the message unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::invariant::BrokenInvariant(format!($($message)+)));
        }
    }};
}

pub(crate) use ensure;
