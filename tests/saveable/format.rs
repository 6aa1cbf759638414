use std::collections::BTreeMap;

use reprise::testing::text;
use reprise::{RestoreError, SaveProblemKind, StateRegistry};
use serde::{Deserialize, Serialize};

use crate::support::{App, Cx, number};

/// Every release must read this file as it is.
const VERSION_1: &str = include_str!("version-1.txt");
const RESTORED: &str = r#"1, 2, 3, 4, 5, 6, Rich { text: "é\n", letter: '\t', ratio: NaN, sizes: {(1, 2): Some(-3)} }"#;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Note {
    #[default]
    Empty,
    Rich {
        text: String,
        letter: char,
        ratio: f64,
        sizes: BTreeMap<(u8, u8), Option<i128>>,
    },
}

fn program(cx: &mut Cx) {
    (0..3).for_each(|_| number(cx, "count", 0));
    cx.key((7, "row"), |cx| number(cx, "count", 0));
    cx.key([1_u8, 2], |cx| number(cx, "count", 0));
    cx.state_holder("tabs").provide(cx, "inbox", |cx| number(cx, "scroll", 0));
    let note = cx.saveable_with("note", (5, "en"), |_| Note::Empty);
    text(cx, format!("{:?}", note.get()));
}

fn refusal(data: impl AsRef<[u8]>) -> Option<RestoreError> {
    StateRegistry::restore(data, drop).err()
}

#[test]
fn version_1_is_read_and_written_exactly() {
    let mut app = App::restored(VERSION_1, program);
    assert_eq!(app.show(), RESTORED);
    assert!(app.registry.save_claimed().lines().eq(VERSION_1.lines()));
    assert_eq!(app.problems(), []);
}

#[test]
fn a_file_that_an_editor_has_saved_reads_the_same() {
    let lines: Vec<_> = VERSION_1.lines().collect();
    for data in [
        format!("\u{feff}{}\r\n\r\n", lines.join("\r\n")),
        lines.join("\r"),
        format!("\n{}", lines.join(" \t\n\n")),
    ] {
        let mut app = App::restored(data, program);
        assert_eq!((app.show(), app.problems()), (RESTORED.into(), vec![]));
    }
}

#[test]
fn newer_versions_and_other_files_are_refused() {
    let newer = refusal(VERSION_1.replace("state 1", "state 2")).unwrap();
    assert_eq!(newer, RestoreError::NewerVersion(2));
    assert!(newer.to_string().contains("version 2, and this program reads up to version 1"));
    for other in [&b""[..], b"{\"count\": 1}", b"\xff\xfer\0e\0"] {
        assert_eq!(refusal(other), Some(RestoreError::NotSavedState));
    }
}

#[test]
fn a_damaged_entry_is_named_and_does_not_shift_its_neighbours() {
    let mut app = App::restored(VERSION_1.replace("()\t2", "()\t8"), program);
    assert_eq!(app.show(), RESTORED.replacen('2', "0", 1));
    let messages: Vec<_> = app.problems().iter().map(ToString::to_string).collect();
    assert_eq!(
        messages,
        [
            r#"saved state [Value("count",1)] at line 5 is damaged: its checksum does not match. The line is left out"#
        ]
    );
}

/// Checks that nothing is made up and that a loss is reported. Returns how many entries are lost.
fn lost_from(data: &[u8]) -> usize {
    let app = App::restored(data, |_| {});
    let saved = app.registry.save();
    let entries: Vec<_> = saved.lines().filter(|line| line.contains('\t')).collect();
    assert!(entries.iter().all(|entry| VERSION_1.lines().any(|line| line == *entry)));
    let lost = 7 - entries.len();
    assert!(lost == 0 || !app.problems().is_empty());
    lost
}

#[test]
fn any_damaged_byte_costs_only_the_lines_that_it_touches() {
    for (at, &byte) in VERSION_1.as_bytes().iter().enumerate() {
        for damage in [byte ^ 1, b'\n', b'\t', b'"', 0xff] {
            let mut data = VERSION_1.as_bytes().to_vec();
            data[at] = damage;
            assert!(lost_from(&data) <= 1 + usize::from(byte == b'\n'), "byte {at}");
        }
    }
}

#[test]
fn a_file_cut_anywhere_keeps_its_whole_lines() {
    for end in "reprise-saved-state 1".len()..VERSION_1.len() {
        let data = &VERSION_1.as_bytes()[..end];
        let breaks = data.iter().filter(|&&byte| byte == b'\n').count();
        assert!(7 - lost_from(data) >= breaks.saturating_sub(1), "cut at {end}");
    }
}

#[test]
fn missing_repeated_and_senseless_lines_are_reported() {
    let entry = VERSION_1.lines().nth(1).unwrap();
    let kinds = |with: &str| App::restored(VERSION_1.replace(entry, with), program).kinds();
    assert_eq!(kinds(""), [SaveProblemKind::Incomplete]);
    assert_eq!(kinds(&format!("{entry}\n{entry}")), [SaveProblemKind::Damaged]);
    for path in ["[]", "[Int(1)]", r#"[Holder("tabs",0),Value("n",0)]"#, "[Other]"] {
        let fields = format!("{path}\t()\t1");
        let sum = crc32fast::hash(format!("1\t{fields}").as_bytes());
        assert_eq!(kinds(&format!("{sum:08x}\t{fields}")), [SaveProblemKind::Damaged]);
    }
}
