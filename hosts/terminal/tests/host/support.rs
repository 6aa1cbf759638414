//! An app on a test backend, and a log of what ran.

use std::cell::RefCell;
use std::time::Duration;

use ratatui::backend::TestBackend;
use ratatui::buffer::CellWidth;
use reprise::NextFrame;
use reprise_terminal::{App, Cx, Event, KeyCode, KeyEvent, Phases};

thread_local! {
    static RUNS: RefCell<Vec<String>> = RefCell::default();
}

pub(crate) fn ran(what: impl ToString) {
    RUNS.with_borrow_mut(|runs| runs.push(what.to_string()));
}

/// What has run since the last call.
pub(crate) fn runs() -> String {
    RUNS.take().join(" ")
}

pub(crate) struct Screen {
    pub(crate) app: App<TestBackend>,
    pub(crate) now: Duration,
}

impl Screen {
    pub(crate) fn new(width: u16, height: u16, content: impl FnMut(&mut Cx) + 'static) -> Self {
        let app = App::new(TestBackend::new(width, height), content).unwrap();
        let mut screen = Self { app, now: Duration::ZERO };
        screen.settle();
        screen
    }

    pub(crate) fn frame(&mut self) -> Phases {
        self.app.frame(self.now).unwrap()
    }

    /// Runs frames at 16 ms each until none is needed, and counts them.
    pub(crate) fn settle(&mut self) -> usize {
        let mut frames = 0;
        while self.app.next_frame() != NextFrame::Never {
            assert!(frames < 100, "the app does not come to rest");
            self.frame();
            self.now += Duration::from_millis(16);
            frames += 1;
        }
        frames
    }

    pub(crate) fn send(&mut self, event: Event) -> bool {
        let is_taken = self.app.handle(&event).unwrap();
        self.frame();
        is_taken
    }

    pub(crate) fn press(&mut self, key: impl Into<KeyEvent>) -> bool {
        self.send(Event::Key(key.into()))
    }

    pub(crate) fn write(&mut self, text: &str) {
        text.chars().for_each(|letter| _ = self.press(KeyCode::Char(letter)));
    }

    pub(crate) fn resize(&mut self, width: u16, height: u16) {
        self.app.backend_mut().resize(width, height);
        self.send(Event::Resize(width, height));
    }

    #[track_caller]
    pub(crate) fn assert_shows(&self, expected: &[&str]) {
        assert_eq!(self.lines(), expected);
    }

    /// The text alone, without the blanks that end a line.
    pub(crate) fn lines(&self) -> Vec<String> {
        let buffer = self.app.backend().buffer();
        let lines = buffer.content.chunks(buffer.area.width.into()).map(|mut cells| {
            let mut line = String::new();
            // The backend keeps stale cells under a wide character.
            while let Some(cell) = cells.first() {
                line.push_str(cell.symbol());
                cells = &cells[cell.cell_width().into()..];
            }
            line.trim_end().to_owned()
        });
        lines.collect()
    }
}
