//! What a crate that depends on a toolkit sees of its composables.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use runtime::testing::RecordingTree;
use runtime::{Composer, Recomposer, composable};

#[composable(crate = runtime)]
fn form(cx: &mut Composer<RecordingTree>) {
    toolkit::field(cx, "name");
    toolkit::field(cx, "city", width = 7);
    toolkit::field(cx, "zip", decorate = |text| text.to_uppercase());
    toolkit::marker(cx, (1, 2), |sum| format!("at{sum}"));
}

#[test]
fn optional_arguments_work_across_crates_with_the_runtime_renamed() {
    let (mut tree, mut recomposer) = (RecordingTree::default(), Recomposer::new());
    let _app = recomposer.compose(tree.root(), form);
    recomposer.frame(&mut tree, Duration::ZERO).unwrap();
    assert_eq!(tree.to_string(), "root\n  name.\n  city...\n  ZIP.\n  at3\n");
}

/// The text of a function's page, without tags and white space.
fn page(target: &Path, function: &str) -> String {
    let path = target.join(format!("doc/toolkit/fn.{function}.html"));
    let html = std::fs::read_to_string(path).unwrap();
    let texts = html.split('<').filter_map(|tag| tag.split_once('>'));
    let text: String = texts.flat_map(|(_, text)| text.split_whitespace()).collect();
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    (entities.iter()).fold(text, |text, (entity, plain)| text.replace(entity, plain))
}

#[test]
fn rustdoc_shows_signatures_as_written_and_lists_optional_parameters() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let cargo = Command::new(env!("CARGO"))
        .args(["doc", "--offline", "--no-deps", "--target-dir"])
        .arg(target)
        .output()
        .unwrap();
    let complaints = String::from_utf8_lossy(&cargo.stderr);
    assert!(cargo.status.success(), "{complaints}");

    let signature = "pubfnmarker(cx:&mutComposer<RecordingTree>,(x,y):(u8,u8),\
        describe:implFn(u8)->String+'static,)";
    let (marker, field) = (page(target, "marker"), page(target, "field"));
    assert!(marker.contains(signature), "{marker}");
    assert!(field.contains("width:usize=label.len()+1"), "{field}");
}
