//! What a person does with the browser.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use reprise::State;

use super::pty::{DOWN, ESCAPE, LEFT, Pty, UP, in_child};
use super::{be_the_browser, browse, folder};
use crate::browser::{Entry, Files, Kind, Place, browser};

const SAMPLE: &[(&str, &str)] = &[
    ("art/", ""),
    ("src/", ""),
    ("src/main.rs", "fn main() {\r\n\tgreet();\r\n}"),
    ("apple.txt", "crisp"),
    ("Banana.txt", "long and yellow"),
    ("cherry.md", "red"),
];

#[test]
fn keys_move_open_and_return_to_the_folder_that_was_left() {
    be_the_browser();
    let folder = folder(SAMPLE);
    let mut terminal = browse(folder.path());
    terminal.wait_for_names(&["art/", "src/", "apple.txt", "Banana.txt", "cherry.md", ""]);
    terminal.send("G").wait_for("5 of 5").wait_for("1  red");
    terminal.send(&UP.repeat(3)).wait_for("2 of 5").wait_for("main.rs");
    terminal.send("\r").wait_for_names(&["main.rs", ""]).wait_for("2      greet(); ");
    terminal.send(LEFT).wait_for("2 of 5");
    terminal.send("g").wait_for("1 of 5").send("l").wait_for("0 of 0").wait_for("Empty folder");
    assert!(terminal.send("q").finish().0.success());
}

#[test]
fn typing_filters_and_the_selection_stays_on_its_entry() {
    be_the_browser();
    let folder = folder(SAMPLE);
    let mut terminal = browse(folder.path());
    terminal.send("/.TXT").wait_for_names(&["apple.txt", "Banana.txt", ""]);
    terminal.send("q").wait_for("No name matches");
    terminal.send("\x7f").wait_for("1 of 2 matching, 5 in all");
    terminal.send("\r").send(DOWN).wait_for("long and yellow");
    terminal.send(ESCAPE).wait_for("4 of 5");
}

#[test]
fn sorting_keeps_folders_first() {
    be_the_browser();
    let folder = folder(SAMPLE);
    for (name, days) in [("apple.txt", 2), ("Banana.txt", 3)] {
        let modified = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
        File::open(folder.path().join(name)).unwrap().set_modified(modified).unwrap();
    }
    let mut terminal = browse(folder.path());
    terminal.wait_for("15 B     3 d");
    terminal.send("s").wait_for_names(&["art/", "src/", "Banana.txt", "apple.txt", "cherry.md"]);
    terminal.send("r").wait_for_names(&["src/", "art/", "cherry.md", "apple.txt", "Banana.txt"]);
    terminal.send("/.").wait_for("of 3 matching").send("\rs").wait_for("newest first");
    terminal.send("r").wait_for_names(&["Banana.txt", "apple.txt", "cherry.md"]);
}

#[test]
fn tab_gives_the_keys_to_the_preview() {
    be_the_browser();
    let lines = String::from_iter((1..=500).map(|number| format!("line {number}\n")));
    let folder = folder(&[("long", &lines), ("short", "brief")]);
    let mut terminal = browse(folder.path());
    terminal.wait_for("line 1").send("\tG").wait_for("500  line 500");
    terminal.send("\x1b[Zj").wait_for("1  brief");
}

#[test]
fn help_takes_one_key_and_the_theme_changes() {
    be_the_browser();
    let folder = folder(SAMPLE);
    let mut terminal = browse(folder.path());
    terminal.send("?").wait_for("Reverse the order");
    terminal.send("qjt").wait_for("2 of 5").wait_until("a light screen", |screen| {
        let is_light = screen.cell(19, 0).unwrap().bgcolor() == vt100::Color::Idx(231);
        is_light && !screen.contents().contains("Reverse the order")
    });
}

#[test]
fn a_resize_keeps_the_selection_in_view_and_drops_the_preview_if_it_must() {
    be_the_browser();
    let folder = folder(SAMPLE);
    let mut terminal = browse(folder.path());
    terminal.send("G").wait_for("1  red");
    terminal.resize(50, 8).wait_for(&format!("╰{}╯", "─".repeat(48)));
    terminal.wait_for_names(&["Banana.txt", "cherry.md"]);
    terminal.resize(120, 30).wait_for(&format!("╰{0}╯╰{0}╯", "─".repeat(58))).wait_for("1  red");
}

#[test]
fn a_file_as_the_argument_is_selected_in_its_folder() {
    in_child(|| crate::command(&["Banana.txt".into()]));
    let folder = folder(SAMPLE);
    browse(folder.path()).wait_for("4 of 5").wait_for("long and yellow");
}

#[test]
fn a_folder_that_never_finishes_shows_progress_and_keys_still_work() {
    struct Stalling;

    impl Files for Stalling {
        fn list(&self, _: &Path) -> io::Result<Box<dyn Iterator<Item = io::Result<Entry>>>> {
            let entry =
                |number| Ok(Entry::new(format!("{number}").into(), Kind::Special, false, None));
            let stall = std::iter::from_fn(|| {
                loop {
                    std::thread::park()
                }
            });
            Ok(Box::new((0..4000).map(entry).chain(stall)))
        }

        fn read(&self, _: &Path, _: u64) -> io::Result<Vec<u8>> {
            Err(io::ErrorKind::Unsupported.into())
        }
    }

    in_child(|| {
        let (files, quit): (Arc<dyn Files>, _) = (Arc::new(Stalling), State::new(false));
        let (start, set_by_key) = (Place::inside(Path::new("slow")), quit.clone());
        reprise_terminal::run(&quit, move |cx| browser(cx, &files, &start, &set_by_key))
            .is_err()
            .into()
    });
    let mut terminal = Pty::spawn(Path::new("."));
    terminal.wait_for("⠋ Reading: 4,000 entries").wait_for("⠙ Reading");
    assert!(terminal.send("q").finish().0.success());
}
