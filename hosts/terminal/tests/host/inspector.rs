//! The inspector's panel.

use reprise::{NextFrame, State, clone, composable};
use reprise_terminal::{Cx, KeyCode, KeyEvent, KeyModifiers, text};

use crate::support::Screen;

#[composable]
fn label(cx: &mut Cx, value: &str) {
    text(cx, value);
}

fn alt(code: KeyCode) -> KeyEvent {
    KeyEvent::new(code, KeyModifiers::ALT)
}

fn opened(height: u16, value: &State<&'static str>) -> Screen {
    let mut screen = Screen::new(100, height, clone!(value, move |cx| label(cx, value.get())));
    assert!(screen.press(KeyCode::F(12)));
    screen
}

#[test]
fn shows_why_a_scope_ran_in_the_same_frame_and_then_rests() {
    let value = State::new("one");
    let mut screen = opened(8, &value);
    assert_eq!(screen.app.next_frame(), NextFrame::Never);
    assert_eq!(screen.lines()[6], "  label  ran 0, skipped 0, 0ns  value: \"one\"");

    let ((), written) = (value.set("two\x1b"), line!());
    assert_eq!(screen.settle(), 1);
    let lines = screen.lines();
    assert!(lines[5].ends_with(&format!("← state written at inspector.rs:{written}")));
    assert!(lines[6].ends_with(r#"← `value` changed  value: "two\u{1b}""#));
    assert_eq!(lines[7], "", "the panel is not among the scopes");

    screen.press(KeyCode::F(12));
    screen.assert_shows(&["two␛", "", "", "", "", "", "", ""]);
    assert!(!screen.press(alt(KeyCode::Right)));
}

#[test]
fn follows_a_run_that_changes_no_node() {
    let count = State::new(0);
    let mut screen = Screen::new(100, 4, clone!(count, move |_| _ = count.get()));
    screen.press(KeyCode::F(12));
    count.set(1);
    screen.settle();
    assert!(screen.lines()[3].starts_with(" content  ran 1,"));
}

#[test]
fn alt_and_the_arrows_change_the_view_and_scroll_within_it() {
    let value = State::new("one");
    let mut screen = opened(4, &value);
    value.set("two");
    screen.settle();
    let mut line_after = |code| {
        assert!(screen.press(alt(code)));
        screen.lines().remove(3)
    };
    assert!(line_after(KeyCode::Down).starts_with("  label"));
    assert!(line_after(KeyCode::Down).starts_with("  label"));
    assert!(line_after(KeyCode::Up).starts_with(" content"));
    line_after(KeyCode::Right);
    line_after(KeyCode::PageDown);
    assert!(line_after(KeyCode::PageDown).starts_with("   text  ran 1, inline"));
    assert_eq!(line_after(KeyCode::Right), " 2 label  ← `value` changed");
    assert!(line_after(KeyCode::Right).contains("): inline, because it is marked"));
    assert!(!screen.press(KeyCode::Down));
    for (width, height) in [(1, 1), (0, 0)] {
        screen.resize(width, height);
    }
}
