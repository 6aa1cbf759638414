//! Takes over the terminal, and gives it back however the program ends.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{panic, thread};

use crossterm::cursor::Show;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::execute;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};

use crate::printable;

/// While the terminal is taken over, the reports of the panics so far.
static REPORTS: Mutex<Option<String>> = Mutex::new(None);

fn reports() -> MutexGuard<'static, Option<String>> {
    REPORTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Raw mode and the alternate screen, until it is dropped.
pub(super) struct Takeover(());

impl Takeover {
    pub(super) fn begin() -> io::Result<Self> {
        static HOOKS: Once = Once::new();
        if !io::stdout().is_terminal() {
            return Err(io::Error::other("the output is redirected"));
        }
        HOOKS.call_once(|| {
            hold_back_panics();
            #[cfg(unix)]
            restore_on_signals();
        });
        reports().get_or_insert_default();
        let takeover = Self(());
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        Ok(takeover)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    let Some(reports) = reports().take() else {
        return;
    };
    // Each step is worth trying, and a terminal that fails them cannot be told so.
    _ = execute!(io::stdout(), DisableBracketedPaste, LeaveAlternateScreen, Show);
    _ = terminal::disable_raw_mode();
    for line in reports.lines() {
        _ = writeln!(io::stderr(), "{}", printable(line));
    }
}

/// A hook that restored the terminal would break an app whose error boundary catches the panic.
fn hold_back_panics() {
    let former = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if cfg!(panic = "abort") {
            restore();
        }
        let mut reports = reports();
        let Some(reports) = reports.as_mut() else {
            return former(panic);
        };
        let (thread, backtrace) = (thread::current(), Backtrace::capture());
        let name = thread.name().unwrap_or("<unnamed>");
        reports.push_str(&format!("thread '{name}' {panic}\n"));
        if backtrace.status() == BacktraceStatus::Captured {
            reports.push_str(&backtrace.to_string());
        }
    }));
}

#[cfg(unix)]
fn restore_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])
        .expect("these signals can be caught");
    thread::spawn(move || {
        for signal in &mut signals {
            // Held to the end, so that no frame is drawn on the restored screen.
            let _output = io::stdout().lock();
            restore();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}
