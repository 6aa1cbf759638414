//! The inspector and the stability report.

mod causes;
mod limits;
mod observers;
mod outline;
mod stability;
mod support;
