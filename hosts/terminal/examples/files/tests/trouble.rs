//! Names, files and folders that could go wrong.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use rustix::fs::{CWD, Mode, mkfifoat};
use rustix::process::{Uid, geteuid};

use super::pty::{LEFT, Pty, in_child};
use super::{be_the_browser, browse, folder};

#[test]
fn wide_names_keep_the_columns_in_line() {
    be_the_browser();
    let folder = folder(&[("a🦀", "1"), ("日本語", "22"), (&"語".repeat(40), "333")]);
    let mut terminal = browse(folder.path());
    terminal.wait_for("a🦀").wait_for("日本語").wait_for("語…");
    terminal.wait_until("sizes in line", |screen| {
        screen.rows(36, 3).skip(3).take(3).eq(["1 B", "2 B", "3 B"])
    });
    terminal.send("/本").wait_for_names(&["日本語", ""]);
    terminal.wait_until("the cursor", |screen| screen.cursor_position() == (2, 6));
}

#[test]
fn a_match_is_marked_in_whole_characters_whatever_their_case() {
    be_the_browser();
    let folder = folder(&[("İİe\u{301}x", ""), ("other", "")]);
    let mut terminal = browse(folder.path());
    terminal.send("/İE").wait_for_names(&["İİe\u{301}x", ""]);
    terminal.wait_until("two bold letters", |screen| {
        (2..6).map(|column| screen.cell(3, column).unwrap().bold()).eq([false, true, true, false])
    });
}

#[test]
fn control_characters_in_names_and_files_are_shown_as_text() {
    be_the_browser();
    let folder = folder(&[("a\x1b]0;x\x07\n", "\x1b]0;y\x07\u{9b}2J\u{202e}")]);
    fs::write(folder.path().join(OsStr::from_bytes(b"b\xff")), b"caf\xe9").unwrap();
    let mut terminal = browse(folder.path());
    terminal.wait_for("a␛]0;x␇␊").wait_for(r"␛]0;y␇\u{9b}2J\u{202e}");
    terminal.send("j").wait_for("1  caf").send("q").finish();
    let written = String::from_utf8(terminal.written.clone()).unwrap();
    assert!(written.contains('\u{fffd}'));
    assert!(!written.contains("\x1b]") && !written.contains(['\x07', '\u{9b}', '\u{202e}']));
}

#[test]
fn what_cannot_be_read_says_why_and_can_be_left() {
    in_child(|| {
        // Root may read anything. Threads inherit the user of the one that starts them.
        if geteuid().is_root() {
            rustix::thread::set_thread_uid(Uid::from_raw(65534)).unwrap();
        }
        crate::command(&[])
    });
    let folder = folder(&[("locked/", ""), ("open", "anyone"), ("secret", "nobody")]);
    let allow =
        |name, mode| fs::set_permissions(folder.path().join(name), Permissions::from_mode(mode));
    for (name, mode) in [(".", 0o755), ("locked", 0), ("open", 0o644), ("secret", 0)] {
        allow(name, mode).unwrap();
    }
    let mut terminal = browse(folder.path());
    terminal.send("\r").wait_for("/locked").wait_until("the reason", |screen| {
        screen.rows(0, 50).any(|line| line.contains("Permission denied"))
    });
    terminal.send(LEFT).wait_for("1 of 3").send("j").wait_for("anyone");
    terminal.send("j").wait_for("Permission denied");
    allow("locked", 0o755).unwrap();
}

#[test]
fn links_that_loop_or_dangle_are_listed_and_explained() {
    be_the_browser();
    let folder = folder(&[("empty/", "")]);
    for (target, name) in [(".", "here"), ("loop", "loop"), ("gone", "stray")] {
        symlink(target, folder.path().join(name)).unwrap();
    }
    let mut terminal = browse(folder.path());
    terminal.wait_for_names(&["empty/", "here@/", "loop@", "stray@"]);
    terminal.send("j").wait_for("2 of 4");
    terminal.send("\r").wait_for("/here ").wait_for("1 of 4");
    terminal.send("jj").wait_for("symbolic link");
    terminal.send("j").wait_for("No such file");
}

#[test]
fn the_preview_reads_no_pipe_or_device_and_only_the_start_of_a_huge_file() {
    be_the_browser();
    let folder = folder(&[("b", "\x7fELF\0\x01"), ("e", ""), ("f", &"word ".repeat(200_000))]);
    mkfifoat(CWD, folder.path().join("a"), Mode::RWXU).unwrap();
    symlink("/dev/null", folder.path().join("c")).unwrap();
    File::create(folder.path().join("d")).unwrap().set_len(100_000_000_000).unwrap();
    let mut terminal = browse(folder.path());
    terminal.wait_for("Not a regular file");
    terminal.send("j").wait_for("0000  7f 45 4c 46 00 01        ·ELF··");
    terminal.send("j").wait_for("Not a regular file");
    terminal.send("j").wait_for("100 GB").wait_for("binary, first 4.0 kB");
    terminal.send("j").wait_for("Empty file");
    terminal.send("j").wait_for("text, first 256 kB").wait_for("1  word word");
}

#[test]
fn a_missing_path_is_an_error_that_names_it() {
    in_child(|| crate::command(&["no\x1b[2Jwhere".into()]));
    let folder = folder(&[]);
    let (status, shown) = Pty::spawn(folder.path()).finish();
    assert_eq!(status.code(), Some(1));
    assert!(shown.contains("files: no␛[2Jwhere: No such file"), "{shown}");
}
