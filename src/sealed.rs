//! Keeps a public trait from being implemented outside this crate.

/// The type of a constant that such a trait requires. Other crates cannot name it.
#[derive(Debug)]
#[expect(unnameable_types, reason = "that is what seals the traits")]
pub struct Sealed;
