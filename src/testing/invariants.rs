use crate::invariant::BrokenInvariant;
use crate::recomposer::Recomposer;

/// Checks a recomposer's own records, in time linear in their size: that the slot table is well
/// formed, that every invalid scope will be reached, that the record of the host's tree agrees with
/// the table, and that no scope or node handle has leaked.
///
/// Call it between frames, paused ones included.
///
/// ```
/// use reprise::testing::{Host, check_invariants, text};
///
/// let host = Host::new(|cx| text(cx, "hello"));
/// assert_eq!(check_invariants(host.recomposer()), Ok(()));
/// ```
///
/// # Errors
/// With the first fault found, which is one in this crate and not in your composables.
pub fn check_invariants<A>(recomposer: &Recomposer<A>) -> Result<(), BrokenInvariant> {
    recomposer.runtime.check()
}
