//! The `#[composable]` attribute of Reprise.
