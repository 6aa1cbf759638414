//! The terminal is given back however a program ends, and an idle one sleeps.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use reprise::{State, composable};
use reprise_terminal::{Cx, KeyCode, Modifier, column, shortcuts, text};
use rustix::process::{Pid, Signal, kill_process};

use super::pty::{PATIENCE, Pty, in_child};
use super::{be_the_browser, browse, folder};

/// Panics in the place that the last key names.
#[composable]
fn fragile(cx: &mut Cx) {
    let last = cx.state(|| ' ');
    let draw = Modifier::new().draw(move |_| assert!(last.get() != 'd', "broken draw"));
    assert!(last.get() != 'c', "broken composable");
    column(cx, modifier = draw, |cx| {
        text(cx, &format!("ready {}", last.get()));
        cx.boundary(|_| assert!(last.get() != 'b', "broken part"), |cx, _| text(cx, "caught"));
    });
    shortcuts(cx, move |key| match key.code {
        KeyCode::Char('k') => panic!("broken handler"),
        code => {
            code.as_char().inspect(|&letter| last.set(letter)).is_some() && key.modifiers.is_empty()
        }
    });
}

fn start_fragile() -> Pty {
    in_child(|| reprise_terminal::run(&State::new(false), fragile).is_err().into());
    let mut terminal = Pty::spawn(Path::new("."));
    terminal.wait_for("ready");
    terminal
}

#[test]
fn a_panic_restores_the_terminal_and_then_shows_its_message() {
    for (key, code, message) in
        [("c", 1, "broken composable"), ("d", 101, "broken draw"), ("k", 101, "broken handler")]
    {
        let (status, shown) = start_fragile().send(key).finish();
        assert_eq!(status.code(), Some(code));
        assert!(shown.contains(message) && !shown.contains("ready"), "{shown}");
    }
}

#[test]
fn a_panic_that_a_boundary_catches_leaves_the_app_running() {
    let mut terminal = start_fragile();
    terminal.send("b").wait_for("caught").send("x").wait_for("ready x");
    terminal.wait_until("the alternate screen", vt100::Screen::alternate_screen);
    let (_, shown) = terminal.send("k").finish();
    assert!(shown.contains("broken part"), "{shown}");
}

#[test]
fn control_c_quits_even_from_the_filter() {
    be_the_browser();
    let folder = folder(&[]);
    assert!(browse(folder.path()).send("/a\x03").finish().0.success());
}

#[test]
fn a_signal_restores_the_terminal_and_still_ends_the_process() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut terminal = start_fragile();
        kill_process(Pid::from_child(&terminal.child), signal).unwrap();
        assert_eq!(terminal.finish().0.signal(), Some(signal.as_raw()));
    }
}

#[test]
fn an_idle_browser_is_never_scheduled() {
    be_the_browser();
    let names = Vec::from_iter((0..50).map(|number| format!("file {number}")));
    let folder = folder(&Vec::from_iter(names.iter().map(|name| (&**name, "text"))));
    let mut terminal = browse(folder.path());
    terminal.send("?j ").wait_for("15 of 50");
    // A thread's status holds its state, and counts each time that it has run.
    let tasks = format!("/proc/{}/task", terminal.child.id());
    let statuses = || {
        let read = |task: fs::DirEntry| fs::read_to_string(task.path().join("status")).ok();
        String::from_iter(fs::read_dir(&tasks).unwrap().flatten().filter_map(read))
    };
    let deadline = Instant::now() + PATIENCE;
    loop {
        let before = statuses();
        thread::sleep(Duration::from_millis(300));
        if statuses() == before && !before.contains("(running)") {
            break;
        }
        assert!(Instant::now() < deadline, "it keeps waking up");
    }
}
