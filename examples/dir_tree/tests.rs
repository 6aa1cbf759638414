use std::{
    fs,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
    time::Duration,
};

use reprise::testing::Conformance;
use tempfile::TempDir;

use crate::{Options, is_closed_pipe, outline::Outline, run};

/// Makes a folder `top` with these files, inside a temporary one.
fn folder_with(files: &[(&str, &str)]) -> (TempDir, PathBuf) {
    let temporary = TempDir::new().unwrap();
    let top = temporary.path().join("top");
    fs::create_dir(&top).unwrap();
    for (name, content) in files {
        let path = top.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    (temporary, top)
}

fn once(path: &Path) -> Options {
    Options { path: path.to_owned(), watch: false }
}

/// The printed lines, without the last one, which has the timings.
fn tree_of(path: &Path) -> Vec<String> {
    let mut out = Vec::new();
    run(&once(path), &mut out).unwrap();
    let mut lines: Vec<String> = out.lines().map(Result::unwrap).collect();
    let summary = lines.pop().unwrap();
    assert!(summary.starts_with(&format!("{} entries, read in ", lines.len())), "{summary}");
    lines
}

#[test]
fn prints_entries_in_order_with_their_sizes() {
    let (_guard, top) = folder_with(&[("z", "1"), ("sub/b", "123"), ("sub/a", "12")]);
    assert_eq!(tree_of(&top), ["top/  6 B", "  sub/  5 B", "    a  2 B", "    b  3 B", "  z  1 B"]);
}

#[test]
fn a_path_that_is_no_folder_is_named_in_the_error() {
    let (_guard, top) = folder_with(&[("file", "")]);
    for name in ["missing", "file"] {
        let error = run(&once(&top.join(name)), &mut io::sink()).unwrap_err().to_string();
        assert!(error.starts_with("cannot read the folder") && error.ends_with(name), "{error}");
    }
}

#[test]
fn a_closed_pipe_is_told_from_other_errors() {
    let (_guard, top) = folder_with(&[]);
    let (_, mut writer) = io::pipe().unwrap();
    assert!(is_closed_pipe(&run(&once(&top), &mut writer).unwrap_err()));
    assert!(!is_closed_pipe(&run(&once(&top.join("missing")), &mut writer).unwrap_err()));
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_and_link_loops_are_shown_as_text() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt, os::unix::fs::symlink};

    let (_guard, top) = folder_with(&[("a\n\u{1b}[2J", ""), ("it's हिंदी", "")]);
    fs::write(top.join(OsStr::from_bytes(b"b\xff")), "").unwrap();
    symlink(".", top.join("loop")).unwrap();
    let expected = [r"  a\n\u{1b}[2J  0 B", r"  b\xff  0 B", "  it's हिंदी  0 B", "  loop -> ."];
    assert_eq!(tree_of(&top)[1..], expected);
}

/// Uses a path that is too long, since permissions would not stop a privileged user.
#[cfg(target_os = "linux")]
#[test]
fn an_unreadable_folder_does_not_stop_the_rest() {
    let half = vec!["d".repeat(200); 12].join("/");
    let (_guard, top) =
        folder_with(&[(&format!("a/{half}/f"), ""), (&format!("b/{half}/f"), ""), ("z", "1")]);
    fs::rename(top.join("b"), top.join("a").join(half).join("b")).unwrap();
    let lines = tree_of(&top);
    assert_eq!(lines.iter().filter(|line| line.contains("(unreadable: ")).count(), 1);
    assert_eq!(lines.last().unwrap(), "  z  1 B");
}

#[test]
fn the_outline_is_a_conforming_applier() {
    Conformance::new(Outline::new_line, |outline, &line| outline.children(line).to_vec())
        .node_count(Outline::entries)
        .check(&mut Outline::new(), &Outline::ROOT)
        .unwrap();
}

#[test]
fn watching_prints_just_the_edits_of_each_change() {
    let (outside, top) = folder_with(&[("keep", "1"), ("sub/a", "12")]);
    let (reader, mut writer) = io::pipe().unwrap();
    let options = Options { path: top.clone(), watch: true };
    let program = thread::spawn(move || run(&options, &mut writer));
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap()))
    });

    let next_line = || lines.recv_timeout(Duration::from_secs(30)).unwrap();
    let expect = |edits: &[&str]| {
        let mut printed: Vec<String> = edits.iter().map(|_| next_line()).collect();
        printed.sort();
        assert_eq!(printed, edits);
    };
    // A rename is atomic, so each step is one change however slow the machine is.
    let put = |name: &str, content: &str| {
        let staged = outside.path().join("staged");
        fs::write(&staged, content).unwrap();
        fs::rename(staged, top.join(name)).unwrap();
    };
    while !next_line().contains("entries") {}

    put("sub/b", "");
    expect(&["insert top/sub/b  0 B"]);
    put("sub/a", "1234");
    expect(&["update top/  5 B", "update top/sub/  4 B", "update top/sub/a  4 B"]);
    fs::remove_file(top.join("sub/b")).unwrap();
    expect(&["remove top/sub/b  0 B"]);

    fs::create_dir(top.join("old")).unwrap();
    expect(&["insert top/old/  0 B"]);
    fs::rename(top.join("old"), top.join("new")).unwrap();
    expect(&["insert top/new/  0 B", "remove top/old/  0 B"]);
    put("new/c", "");
    expect(&["insert top/new/c  0 B"]);

    fs::rename(&top, outside.path().join("moved")).unwrap();
    expect(&["remove top/  5 B"]);
    assert!(program.join().unwrap().unwrap_err().to_string().ends_with("is gone"));
}
