//! What expansions of the macros, and the signatures of hidden items, refer to. Not a public API.

pub use reprise_macros::named_arguments;

pub use crate::composer::params::Params;
pub use crate::composer::params::argument::{
    Argument, Keepable, Kept as KeptArgument, NoSkip, Value, owned, value,
};
pub use crate::composer::params::borrowed::{
    Counted, Flat, Own, Reference, Referent, Sharing, Storage, Store, Uncopied, borrowed, reference,
};
pub use crate::composer::params::branch::{OnComposer, OnReference, OnValue, Open, Passed};
pub use crate::composer::params::call::call;
pub use crate::composer::params::closure::{
    Closure, ClosureTypes, Handle, KeptClosure, closure, content, handle, remembered_handle,
    type_of, wrapper,
};
pub use crate::composer::params::closure_cell::{ClosureCell, Offer, Place, Typed, place};
pub use crate::composer::params::named::{
    Caller, Expected, NamedArguments, default_value, expected, expected_caller,
};
pub use crate::composer::params::rule::{
    ByAddress, ByAddressThenValue, ByValue, Changed, Compares, Lock, Pointer, Probe, Rule, probe,
    vouched,
};
pub use crate::composer::params::shared::{Loans, Shared};
#[cfg(feature = "inspect")]
pub use crate::composer::records::arguments::*;
pub use crate::composer::{Copied, Group, Info, Kept, Kind, Site, Text};
#[cfg(feature = "live-literals")]
pub use {crate::live::support::*, inventory::submit};

/// Runs the body of an inline composable. As a closure, the body does not inherit
/// `#[track_caller]`, so the calls in it have call sites of their own.
#[inline(always)]
pub fn run<R>(body: impl FnOnce() -> R) -> R {
    body()
}
