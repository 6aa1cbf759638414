//! How composition behaves, through the public API.

mod bindings;
mod boundaries;
mod children;
mod derived;
mod errors;
mod frames;
mod held_moves;
mod hosting;
mod inputs;
mod interplay;
mod items;
mod lifecycle;
mod limits;
mod locals;
mod long_lists;
mod memo;
mod movable;
mod nodes;
mod paused;
mod portal;
mod properties;
mod reuse;
mod runaway;
mod subcomposer;
mod support;
mod uncommitted;
