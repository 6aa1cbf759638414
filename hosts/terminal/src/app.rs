//! One frame of the three phases, on any of ratatui's backends.

use std::task::Waker;
use std::time::Duration;
use std::{fmt, io};

use crossterm::event::Event;
use ratatui::backend::Backend;
use ratatui::layout::Size;
use ratatui::{Frame, Terminal};
use reprise::{Composition, Local, NextFrame, Observer, Recomposer, State, clone};

use crate::inspector::InspectorPanel;
use crate::{Cx, Ui};

/// The size of the terminal.
pub static SCREEN: Local<Size> = Local::required("SCREEN");

/// Why a frame or a [`run`](crate::run) failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The terminal could not be set up, read or written.
    #[error("cannot use the terminal: {0}")]
    Terminal(#[from] io::Error),
    /// A composable, an effect or a task failed outside any boundary.
    #[error(transparent)]
    Composition(#[from] reprise::Error),
}

/// Which of the phases after composition a frame had to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Phases {
    /// Nodes were measured and placed.
    pub layout: bool,
    /// The screen was drawn.
    pub draw: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Layout,
    Draw,
}

/// A composition on a terminal, for a caller that brings the events and the time.
/// [`run`](crate::run) is such a caller.
///
/// ```
/// # use std::time::Duration;
/// use ratatui::backend::TestBackend;
/// use reprise_terminal::{App, text};
///
/// let mut app = App::new(TestBackend::new(6, 1), |cx| reprise::named!(text(cx, "too long")))?;
/// app.frame(Duration::ZERO)?;
/// app.backend().assert_buffer_lines(["too l…"]);
/// # Ok::<(), reprise_terminal::Error>(())
/// ```
pub struct App<B: Backend> {
    _composition: Composition<Ui>,
    recomposer: Recomposer<Ui>,
    ui: Ui,
    screen: Screen<B>,
}

struct Screen<B: Backend> {
    terminal: Terminal<B>,
    size: State<Size>,
    /// What layout and draw have read.
    reads: Observer<Phase>,
    inspector: InspectorPanel,
}

impl<B: Backend<Error: Send + Sync + 'static>> App<B> {
    /// An app whose first frame will compose `content`, in a [`boxed`](crate::boxed) that fills
    /// the screen.
    ///
    /// # Errors
    /// If the backend does not tell its size.
    pub fn new(backend: B, mut content: impl FnMut(&mut Cx) + 'static) -> Result<Self, Error> {
        let terminal = Terminal::new(backend).map_err(io::Error::other)?;
        let (recomposer, ui, size) = (Recomposer::new(), Ui::new(), State::default());
        let content = clone!(size, move |cx: &mut Cx| {
            cx.provide(&SCREEN, size.get(), &mut content);
        });
        let reads = Observer::new();
        Ok(Self {
            _composition: recomposer.compose(ui.nodes.root(), content),
            recomposer,
            ui,
            screen: Screen { terminal, size, reads, inspector: InspectorPanel::CLOSED },
        })
    }

    /// Composes, lays out and draws what has changed, all under one snapshot.
    ///
    /// # Errors
    /// If the composition or the backend fails.
    pub fn frame(&mut self, now: Duration) -> Result<Phases, Error> {
        let screen = &mut self.screen;
        screen.size.set(screen.terminal.size().map_err(io::Error::other)?);
        let mut phases = Ok(Phases::default());
        (self.recomposer).frame_and(&mut self.ui, now, |ui, _| phases = screen.present(ui))?;
        phases
    }

    /// Offers an event to the handlers, and returns whether one took it. Run a frame before the
    /// next event, which may belong to a node that this one brings about.
    ///
    /// # Errors
    /// If the backend cannot be cleared after a resize.
    pub fn handle(&mut self, event: &Event) -> Result<bool, Error> {
        match *event {
            // Even if the size is the same again by now, the terminal has rearranged its cells.
            Event::Resize(width, height) => {
                let area = Size { width, height }.into();
                (self.screen.terminal.resize(area)).map_err(io::Error::other)?;
                self.ui.needs_draw = true;
                Ok(true)
            }
            _ if event.is_key_release() => Ok(false),
            _ if self.screen.inspector.handle(event, &self.recomposer)? => {
                self.ui.needs_draw = true;
                Ok(true)
            }
            _ => Ok(self.ui.dispatch(event)),
        }
    }

    /// Uses spare time after a frame to compose the rows that lazy lists will need next.
    /// `is_busy` is asked before each.
    ///
    /// # Errors
    /// If such a row fails.
    pub fn prefetch(&mut self, mut is_busy: impl FnMut() -> bool) -> Result<(), Error> {
        // Once state has changed, the last layout no longer says which rows exist.
        let is_busy = || self.next_frame() == NextFrame::Now || is_busy();
        Ok(self.ui.prefetch_rows(is_busy)?)
    }

    /// When any of the three phases next needs a frame.
    pub fn next_frame(&self) -> NextFrame {
        if self.screen.reads.has_changes() || self.ui.needs_layout || self.ui.needs_draw {
            return NextFrame::Now;
        }
        self.recomposer.next_frame()
    }

    /// Sets whom to wake, from any thread, when [`next_frame`](Self::next_frame) may be sooner.
    pub fn set_waker(&self, waker: &Waker) {
        self.recomposer.set_waker(waker.clone());
        self.screen.reads.set_waker(waker.clone());
    }

    /// The tree of nodes.
    pub fn ui(&self) -> &Ui {
        &self.ui
    }

    /// The backend.
    pub fn backend(&self) -> &B {
        self.screen.terminal.backend()
    }

    /// The backend, to resize it in a test.
    pub fn backend_mut(&mut self) -> &mut B {
        self.screen.terminal.backend_mut()
    }
}

impl<B: Backend<Error: Send + Sync + 'static>> Screen<B> {
    fn present(&mut self, ui: &mut Ui) -> Result<Phases, Error> {
        self.mark_stale_phases(ui);
        let layout = ui.needs_layout;
        if layout {
            let placed = self.reads.observe(Phase::Layout, || {
                let size = self.size.get();
                ui.lay_out(size.width, size.height)
            });
            // The rows that it composed have been laid out too.
            ui.needs_layout = false;
            placed?;
            // Layout writes state, such as the focus, that this frame's draw is about to read.
            self.mark_stale_phases(ui);
        }
        let draw = std::mem::take(&mut ui.needs_draw) | self.inspector.catch_up() | layout;
        if draw {
            let paint = |frame: &mut Frame<'_>| {
                ui.draw(frame);
                self.inspector.draw(frame);
            };
            let draw = || self.terminal.draw(paint).map(drop);
            (self.reads.observe(Phase::Draw, draw)).map_err(io::Error::other)?;
        }
        Ok(Phases { layout, draw })
    }

    fn mark_stale_phases(&self, ui: &mut Ui) {
        for phase in self.reads.take_invalid() {
            match phase {
                Phase::Layout => ui.needs_layout = true,
                Phase::Draw => ui.needs_draw = true,
            }
        }
    }
}

impl<B: Backend> fmt::Debug for App<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App").finish_non_exhaustive()
    }
}
