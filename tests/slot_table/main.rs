//! The public slot table.

mod anchors;
mod editing;
mod model;
mod random_edits;
