//! Layers above the screen.

use reprise::{State, clone, composable};
use reprise_terminal::{
    Align, Cx, Focus, KeyCode, Modifier, Scroll, THEME, Theme, boxed, column, lazy_list,
    panel_on_key, popup, text, text_field,
};

use crate::support::Screen;

#[composable]
fn field(cx: &mut Cx) {
    let (value, focus) = (cx.state(String::new), cx.remember(Focus::default));
    text_field(cx, &value, &focus);
}

#[composable]
fn page(cx: &mut Cx, is_open: &State<bool>, theme: &State<Theme>) {
    cx.provide(&THEME, theme.get(), |cx| {
        column(cx, |cx| {
            field(cx);
            text(cx, "日本語日本語");
            // The popup is far larger than the node that it is called in.
            boxed(cx, modifier = Modifier::new().width(1).height(1), |cx| {
                if is_open.get() {
                    let middle = Modifier::new().width(6).align(Align::Center, Align::Center);
                    popup(cx, modifier = middle, field);
                }
            });
        });
    });
    panel_on_key(cx, KeyCode::F(2), width = 5, |cx| text(cx, "why"));
}

fn start() -> (Screen, State<bool>, State<Theme>) {
    let (is_open, theme) = (State::new(false), State::new(Theme::DARK));
    let screen = Screen::new(12, 3, clone!(is_open, theme, move |cx| page(cx, &is_open, &theme)));
    (screen, is_open, theme)
}

#[test]
fn a_popup_covers_the_screen_takes_the_keys_and_gives_all_back() {
    let (mut screen, is_open, _) = start();
    let node_count = screen.app.ui().node_count();
    screen.write("a");
    is_open.set(true);
    screen.frame();
    screen.write("b");
    assert!(!screen.press(KeyCode::F(2)));
    screen.assert_shows(&["a  ╭────╮", "日 │b   │ 語", "   ╰────╯"]);

    is_open.set(false);
    screen.frame();
    screen.write("c");
    screen.assert_shows(&["ac", "日本語日本語", ""]);
    assert_eq!(screen.app.ui().node_count(), node_count);
}

#[test]
fn a_popup_follows_the_theme_around_its_call() {
    let (mut screen, is_open, theme) = start();
    is_open.set(true);
    for next in [Theme::DARK, Theme::LIGHT] {
        theme.set(next);
        screen.frame();
        let corner = &screen.app.backend().buffer()[(3, 0)];
        assert_eq!((corner.fg, corner.bg), (next.accent, next.surface));
    }
}

#[test]
fn a_panel_opens_on_its_key_and_leaves_the_other_keys_to_the_app() {
    let (mut screen, ..) = start();
    screen.press(KeyCode::F(2));
    screen.write("a");
    screen.assert_shows(&["a      ╭───╮", "日本語 │why│", "       ╰───╯"]);
    screen.press(KeyCode::F(2));
    screen.assert_shows(&["a", "日本語日本語", ""]);
}

#[test]
fn a_popup_of_a_lazy_row_comes_and_goes_with_the_row() {
    #[composable]
    fn list(cx: &mut Cx, scroll: &Scroll) {
        lazy_list(cx, scroll, 100, |cx, index| {
            text(cx, &index.to_string());
            if index == 3 {
                popup(cx, |cx| text(cx, "!"));
            }
        });
    }
    let scroll = Scroll::default();
    let mut screen = Screen::new(7, 3, clone!(scroll, move |cx| list(cx, &scroll)));
    for _ in 0..2 {
        screen.app.prefetch(|| false).unwrap();
        screen.frame();
        screen.assert_shows(&["0", "1", "2"]);
        scroll.scroll_to(1);
        screen.frame();
        screen.assert_shows(&["1 ╭─╮", "2 │!│", "3 ╰─╯"]);
        scroll.scroll_to(0);
        screen.frame();
        screen.assert_shows(&["0", "1", "2"]);
    }
}
