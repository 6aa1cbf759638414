//! State and derived values for types that cannot leave their thread.

mod derived;
mod home;
mod state;

pub use derived::ThreadDerived;
pub(crate) use home::drop_returned;
pub use state::ThreadState;
