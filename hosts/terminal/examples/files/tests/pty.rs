//! Runs the current test again as a child process, on a pseudo-terminal whose screen it keeps.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{self, Child, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use pty_process::{Size, blocking};
use rustix::termios::{LocalModes, tcgetattr};
use vt100::{Parser, Screen};

const IS_CHILD: &str = "REPRISE_PTY_CHILD";
/// Only a failing test waits this long.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

pub(super) const UP: &str = "\x1b[A";
pub(super) const DOWN: &str = "\x1b[B";
pub(super) const LEFT: &str = "\x1b[D";
pub(super) const ESCAPE: &str = "\x1b";

/// The first line of each test. In the child, it runs `main` and exits.
pub(super) fn in_child(main: impl FnOnce() -> u8 + panic::UnwindSafe) {
    if env::var_os(IS_CHILD).is_some() {
        process::exit(panic::catch_unwind(main).map_or(101, i32::from));
    }
}

pub(super) struct Pty {
    pub(super) child: Child,
    pty: Arc<blocking::Pty>,
    output: Receiver<Vec<u8>>,
    parser: Parser,
    /// Every byte that the child has written.
    pub(super) written: Vec<u8>,
}

impl Pty {
    pub(super) fn spawn(folder: &Path) -> Self {
        let (pty, pts) = blocking::open().unwrap();
        pty.resize(Size::new(20, 100)).unwrap();
        let child = blocking::Command::new(env::current_exe().unwrap())
            .args(["--exact", "--nocapture", "--quiet", thread::current().name().unwrap()])
            .envs([(IS_CHILD, "1"), ("RUST_BACKTRACE", "0"), ("NO_COLOR", "")])
            .current_dir(folder)
            .spawn(pts)
            .unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = (&*reader).read(&mut chunk) {
                _ = sender.send(chunk[..length].to_vec());
            }
        });
        let parser = Parser::new(20.try_into().unwrap(), 100.try_into().unwrap(), 0);
        Self { child, pty, output, parser, written: Vec::new() }
    }

    pub(super) fn send(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub(super) fn resize(&mut self, columns: u16, lines: u16) -> &mut Self {
        (self.parser).set_size(lines.try_into().unwrap(), columns.try_into().unwrap());
        self.pty.resize(Size::new(lines, columns)).unwrap();
        self
    }

    #[track_caller]
    pub(super) fn wait_until(&mut self, what: &str, holds: impl Fn(&Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self.parser.screen()) {
            assert!(self.receive(deadline).is_ok(), "no {what:?} on:\n{}", self.contents());
        }
        self
    }

    #[track_caller]
    pub(super) fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    /// Waits until the lines of the list start with these names.
    #[track_caller]
    pub(super) fn wait_for_names(&mut self, names: &[&str]) -> &mut Self {
        self.wait_until(&names.join(", "), |screen| {
            let lines = screen.rows(2, 28).skip(3).take(names.len());
            lines.map(|line| line.trim_end().to_owned()).eq(names.iter().copied())
        })
    }

    /// Waits for the end, checks that the terminal is as it was, and returns what it shows.
    #[track_caller]
    pub(super) fn finish(&mut self) -> (ExitStatus, String) {
        let deadline = Instant::now() + PATIENCE;
        let end = std::iter::repeat_with(|| self.receive(deadline)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "{}", self.contents());
        let screen = self.parser.screen();
        assert!(!(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste()));
        let modes = tcgetattr(&*self.pty).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG));
        (self.child.wait().unwrap(), self.contents())
    }

    fn contents(&self) -> String {
        self.parser.screen().contents()
    }

    fn receive(&mut self, deadline: Instant) -> Result<(), RecvTimeoutError> {
        let time_left = deadline.checked_duration_since(Instant::now());
        let chunk = (self.output).recv_timeout(time_left.ok_or(RecvTimeoutError::Timeout)?)?;
        self.parser.process(&chunk);
        self.written.extend(chunk);
        Ok(())
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
