//! The event loop on the process's own terminal.

mod takeover;

use std::io::{self, BufWriter};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crossterm::event::{Event, EventStream, KeyCode, KeyEvent, KeyModifiers};
use futures_core::Stream;
use ratatui::backend::CrosstermBackend;
use reprise::{NextFrame, State, clone};

use crate::{App, Cx, Error};
use takeover::Takeover;

const DISPLAY_FRAME: Duration = Duration::from_millis(16);
const PREFETCH_BUDGET: Duration = Duration::from_millis(2);
/// Enough for most frames to reach the terminal in one piece.
const OUTPUT_BUFFER: usize = 64 * 1024;
const INTERRUPT: Event = Event::Key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL));

/// Shows `content` on the whole terminal until `quit` is set, or no handler takes a Ctrl-C. It
/// sleeps while nothing changes.
///
/// The terminal is restored when this returns or unwinds, and before a signal ends the process.
/// The messages of panics are held back until then, since the screen would swallow them.
///
/// From the first call on, `SIGHUP`, `SIGINT`, `SIGQUIT` and `SIGTERM` end the process, even one
/// that has its own handlers for them.
///
/// # Errors
/// If the output is not a terminal, or a frame fails.
pub fn run(quit: &State<bool>, mut content: impl FnMut(&mut Cx) + 'static) -> Result<(), Error> {
    let _takeover = Takeover::begin()?;
    let backend = CrosstermBackend::new(BufWriter::with_capacity(OUTPUT_BUFFER, io::stdout()));
    let content = clone!(quit, move |cx: &mut Cx| {
        // The read makes a write from any thread wake the loop.
        if !quit.get() {
            content(cx);
        }
    });
    let mut app = App::new(backend, content)?;
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    app.set_waker(&waker);
    let (mut events, start) = (EventStream::new(), Instant::now());
    while !quit.get() {
        let now = start.elapsed();
        app.frame(now)?;
        app.prefetch(|| start.elapsed() > now + PREFETCH_BUDGET)?;
        while !quit.get() {
            let polled = Pin::new(&mut events).poll_next(&mut Context::from_waker(&waker));
            if let Poll::Ready(event) = polled {
                let event = event.unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))?;
                if !app.handle(&event)? && event == INTERRUPT {
                    return Ok(());
                }
                break;
            }
            let due = match app.next_frame() {
                NextFrame::Now => break,
                NextFrame::Display => now + DISPLAY_FRAME,
                NextFrame::At(time) => time,
                NextFrame::Never => Duration::MAX,
            };
            match due.checked_sub(start.elapsed()) {
                Some(time_left) => thread::park_timeout(time_left),
                None => break,
            }
        }
    }
    Ok(())
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
