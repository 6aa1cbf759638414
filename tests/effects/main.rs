//! Effects, tasks, the frame clock, waking and presenters, through the public API.

mod clock;
mod effects;
mod errors;
mod frames;
mod presenters;
mod support;
mod task_scopes;
mod tasks;
mod threads;
mod waking;
mod writes;
