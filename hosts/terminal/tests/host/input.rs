//! Focus, keys and the text field.

use crossterm::event::KeyEventKind;
use reprise::{State, clone, composable};
use reprise_terminal::{
    Cx, Event, Focus, KeyCode, KeyEvent, KeyModifiers, Modifier, column, shortcuts, text_field,
};

use crate::support::{Screen, ran, runs};

#[derive(Clone, Default, PartialEq)]
struct Form {
    values: [State<String>; 3],
    focus: [Focus; 3],
    hides_last: State<bool>,
}

#[composable]
fn form(cx: &mut Cx, form: &Form) {
    ran("form");
    let takes = |name: &'static str, taken: KeyCode| {
        move |key: KeyEvent| {
            ran(name);
            key.code == taken
        }
    };
    shortcuts(cx, takes("shortcut", KeyCode::F(1)));
    column(cx, modifier = Modifier::new().on_key(takes("parent", KeyCode::Enter)), |cx| {
        for index in 0..3 - usize::from(form.hides_last.get()) {
            text_field(cx, &form.values[index], &form.focus[index], placeholder = "…");
        }
    });
}

fn start() -> (Screen, Form) {
    let state = Form::default();
    let screen = Screen::new(6, 3, clone!(state, move |cx| form(cx, &state)));
    assert_eq!(runs(), "form");
    (screen, state)
}

#[test]
fn tab_goes_round_and_the_focus_falls_back_when_its_node_leaves() {
    let (mut screen, form) = start();
    let (next, previous) = (KeyCode::Tab, KeyCode::BackTab);
    for (letter, key) in [("a", next), ("b", next), ("c", next), ("d", previous)] {
        screen.write(letter);
        screen.press(key);
    }
    screen.assert_shows(&["ad", "b", "c"]);
    assert_eq!(form.focus.each_ref().map(Focus::is_held), [false, false, true]);

    form.hides_last.set(true);
    screen.frame();
    assert_eq!(form.focus.each_ref().map(Focus::is_held), [true, false, false]);
}

#[test]
fn a_key_rises_from_the_focus_to_the_shortcuts_until_it_is_taken() {
    let (mut screen, _) = start();
    for (key, is_taken, asked) in [
        (KeyCode::Char('a'), true, ""),
        (KeyCode::Enter, true, "parent"),
        (KeyCode::F(1), true, "parent shortcut"),
        (KeyCode::F(2), false, "parent shortcut"),
    ] {
        assert_eq!((screen.press(key), &*runs()), (is_taken, asked));
    }
    let release = KeyEventKind::Release;
    screen.press(KeyEvent::new_with_kind(KeyCode::Char('a'), KeyModifiers::NONE, release));
    screen.assert_shows(&["a", "…", "…"]);
}

#[test]
fn a_field_edits_whole_characters() {
    let (mut screen, form) = start();
    let control = |letter| KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL);
    screen.write("one 二 e\u{301}🇳🇴");
    for (key, marked) in [
        (KeyCode::Backspace.into(), "one 二 e\u{301}|"),
        (KeyCode::Left.into(), "one 二 |e\u{301}"),
        (control('w'), "one |e\u{301}"),
        (KeyCode::Delete.into(), "one |"),
        (KeyCode::Right.into(), "one |"),
        (KeyCode::Home.into(), "|one "),
        (KeyCode::Backspace.into(), "|one "),
        (KeyCode::Right.into(), "o|ne "),
        (control('u'), "|ne "),
        (control('e'), "ne |"),
    ] {
        screen.press(key);
        screen.write("|");
        assert_eq!(form.values[0].get(), marked);
        screen.press(KeyCode::Backspace);
    }
}

#[test]
fn a_field_scrolls_to_its_cursor_and_shows_a_paste_as_text() {
    let (mut screen, _) = start();
    screen.send(Event::Paste("ab日本\x1b".into()));
    screen.assert_shows(&["日本␛", "…", "…"]);
    screen.app.backend_mut().assert_cursor_position((5, 0));
    screen.press(KeyCode::Home);
    screen.assert_shows(&["ab日本", "…", "…"]);
    screen.app.backend_mut().assert_cursor_position((0, 0));
}

#[test]
fn a_field_survives_its_text_being_replaced() {
    let (mut screen, form) = start();
    screen.write("ab");
    screen.press(KeyCode::Left);
    form.values[0].set("日".into());
    screen.write("x");
    assert_eq!(form.values[0].get(), "x日");
}
