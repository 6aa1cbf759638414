//! The inspector's panel, which F12 opens in a build with the `inspect` feature.
//!
//! It is drawn straight over the app and is no part of the composition. So it never shows up in
//! itself, and never asks for a frame.

#[cfg(feature = "inspect")]
mod panel;
#[cfg(feature = "inspect")]
mod views;

#[cfg(not(feature = "inspect"))]
pub(crate) use absent::InspectorPanel;
#[cfg(feature = "inspect")]
pub(crate) use panel::InspectorPanel;

#[cfg(not(feature = "inspect"))]
mod absent {
    use crossterm::event::Event;
    use ratatui::Frame;
    use reprise::{Error, Recomposer};

    use crate::Ui;

    pub(crate) struct InspectorPanel;

    impl InspectorPanel {
        pub(crate) const CLOSED: Self = Self;

        pub(crate) fn handle(&mut self, _: &Event, _: &Recomposer<Ui>) -> Result<bool, Error> {
            Ok(false)
        }

        pub(crate) fn catch_up(&mut self) -> bool {
            false
        }

        pub(crate) fn draw(&mut self, _: &mut Frame<'_>) {}
    }
}
