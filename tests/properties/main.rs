//! Seeded random programs, run through the public API and compared with a model.
//!
//! A `program` is run by the `interpreter` on a `stage`, while a `script` edits its `world`. After
//! each step the `driver` holds the stage, and the `ledger` of values and effects, to the `model`.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `REPRISE_SCALE` | Runs this many times as much. |
//! | `REPRISE_SEED` | The first seed, which a failure prints. |
//!
//! Over ten million frames:
//!
//! ```text
//! REPRISE_SCALE=1000 cargo test --release --test properties -- --nocapture
//! ```

mod driver;
mod generator;
mod identity;
mod interpreter;
mod ledger;
mod model;
mod moves;
mod program;
mod random_programs;
mod script;
mod search;
mod stage;
mod world;
