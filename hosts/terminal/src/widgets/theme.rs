//! Colours, handed down as a composition local.

use ratatui::style::Color;
use reprise::Local;

/// The colours that widgets use. It is [`Theme::DARK`] unless another is provided.
pub static THEME: Local<Theme> = Local::new(|| Theme::DARK);

/// A set of colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    /// Behind everything.
    pub background: Color,
    /// Behind popups and bars.
    pub surface: Color,
    /// Behind what is selected.
    pub selection: Color,
    /// Ordinary text.
    pub text: Color,
    /// Text of less importance.
    pub muted: Color,
    /// Borders and tracks.
    pub outline: Color,
    /// What has the focus, or leads somewhere.
    pub accent: Color,
    /// Matches and warnings.
    pub highlight: Color,
}

impl Theme {
    /// Light on dark, from the 256 colours that nearly every terminal has.
    pub const DARK: Self = Self {
        background: Color::Indexed(234),
        surface: Color::Indexed(236),
        selection: Color::Indexed(238),
        text: Color::Indexed(253),
        muted: Color::Indexed(246),
        outline: Color::Indexed(240),
        accent: Color::Indexed(75),
        highlight: Color::Indexed(215),
    };

    /// Dark on light.
    pub const LIGHT: Self = Self {
        background: Color::Indexed(231),
        surface: Color::Indexed(254),
        selection: Color::Indexed(153),
        text: Color::Indexed(235),
        muted: Color::Indexed(242),
        outline: Color::Indexed(249),
        accent: Color::Indexed(26),
        highlight: Color::Indexed(166),
    };
}
