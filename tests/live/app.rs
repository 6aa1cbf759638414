//! The program that the test builds, runs and edits. For each report it runs a frame, and prints the
//! report, the tree and what ran.

use std::sync::mpsc;

use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree as Ui, text};

#[composable]
fn title(cx: &mut Composer<Ui>) {
    text(cx, "Hello");
}

#[composable]
fn numbers(cx: &mut Composer<Ui>) {
    let (small, signed, real): (u8, i8, f32) = (200, -128, 1.5);
    text(cx, format!("{small} {signed} {real} {}", 7 - 3));
    if false && 2_i8.pow(2) > 0 {
        text(cx, "hidden");
    }
}

#[composable]
fn counter(cx: &mut Composer<Ui>, clicks: &State<u32>) {
    let first = cx.remember(|| clicks.get() + 1000);
    text(cx, first);
}

/// None of these would compile as a call.
#[composable]
fn constants(cx: &mut Composer<Ui>) {
    const WIDTH: usize = 11;
    let kept: &'static [Option<u32>] = &[Some(12), Some(0xFFFF_FFFF as u32)];
    let cells: [char; 2] = [65 as char; 2];
    let sum = match std::array::from_fn::<_, 3, _>(|index| index) {
        [0, ..] => const { WIDTH + 2 },
        _ => kept.len(),
    };
    assert!(sum > cells.len(), "a message");
    text(cx, sum);
}

fn main() {
    let clicks = State::new(1);
    let mut host = Host::new(clone!(clicks, move |cx| {
        title(cx);
        numbers(cx);
        counter(cx, &clicks);
        constants(cx);
    }));
    clicks.set(2);
    host.frame();
    host.clear_logs();

    let tokens: proc_macro2::TokenStream = "word".parse().unwrap();
    let (sender, reports) = mpsc::channel();
    let watch = || reprise::live::watch(clone!(sender, move |it| sender.send(it).unwrap())).unwrap();
    let mut watcher = watch();
    // The watcher tokenises too, and must leave the spans of this thread alone.
    let span = tokens.into_iter().next().unwrap().span();
    assert_eq!(span.source_text().as_deref(), Some("word"));
    println!("{}", host.text());
    for report in reports {
        host.frame();
        let mut runs = host.take_runs();
        runs.retain(|&name| name != "text");
        println!("{report} | {} | {}", host.text(), runs.join(" "));
        if host.text().starts_with("Pause") {
            drop(watcher);
            println!("paused");
            std::io::stdin().read_line(&mut String::new()).unwrap();
            watcher = watch();
        }
    }
}
