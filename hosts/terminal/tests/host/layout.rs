//! Sizes, places and text.

use reprise::{State, clone, composable, named};
use reprise_terminal::{Align, Color, Cx, Modifier, SCREEN, boxed, column, row, text, text_width};

use crate::support::Screen;

fn line(width: u16, value: &'static str) -> Screen {
    Screen::new(width, 1, move |cx| named!(text(cx, value)))
}

#[composable]
fn page(cx: &mut Cx) {
    column(cx, modifier = Modifier::new().border(Color::Reset).padding(1, 0), |cx| {
        row(cx, modifier = Modifier::new().gap(1), |cx| {
            text(cx, "a", modifier = Modifier::new().width(2));
            text(cx, "middle", modifier = Modifier::new().weight(1));
            text(cx, &cx.local(&SCREEN).width.to_string());
        });
        boxed(cx, modifier = Modifier::new().weight(1), |cx| {
            text(cx, "under");
            text(cx, "^", modifier = Modifier::new().align(Align::Start, Align::Start));
            text(cx, "end", modifier = Modifier::new().align(Align::End, Align::End));
        });
    });
}

#[test]
fn rows_columns_and_boxes_share_the_room_and_follow_a_resize() {
    let mut screen = Screen::new(18, 5, page);
    screen.assert_shows(&[
        "╭────────────────╮",
        "│ a  middle   18 │",
        "│ ^nder          │",
        "│            end │",
        "╰────────────────╯",
    ]);
    screen.resize(14, 4);
    screen.assert_shows(&["╭────────────╮", "│ a  mid… 14 │", "│ ^nder  end │", "╰────────────╯"]);
}

#[test]
fn nothing_is_left_over_from_a_screen_too_small_to_use() {
    let mut screen = Screen::new(18, 5, page);
    let before = screen.app.backend().to_string();
    for size in 0..25 {
        screen.resize(size % 5, size / 5);
    }
    screen.resize(18, 5);
    assert_eq!(screen.app.backend().to_string(), before);
}

#[test]
fn a_wide_character_is_shown_whole_or_not_at_all() {
    line(6, "日本語").assert_shows(&["日本語"]);
    line(5, "日本語").assert_shows(&["日本…"]);
    line(4, "日本語").assert_shows(&["日 …"]);
    line(3, "e\u{301}🦀").assert_shows(&["e\u{301}🦀"]);
}

#[test]
fn centred_text_that_does_not_fit_ends_in_an_ellipsis() {
    let middle = || Modifier::new().align(Align::Center, Align::Center);
    Screen::new(5, 3, move |cx| named!(text(cx, "too long", modifier = middle())))
        .assert_shows(&["", "too …", ""]);
}

#[test]
fn control_and_invisible_characters_are_spelled_out() {
    line(20, "a\x1b[2J\r\n\t\x7f\0").assert_shows(&["a␛[2J␍␊␉␡␀"]);
    line(30, "\u{301}\u{9b}\u{202e}\u{2028}").assert_shows(&[r"\u{301}\u{9b}\u{202e}\u{2028}"]);
}

#[test]
fn a_parent_clips_what_an_offset_moves_out_of_it() {
    #[composable]
    fn window(cx: &mut Cx, x: i32) {
        row(cx, modifier = Modifier::new().padding(1, 0), |cx| {
            text(cx, "日本c", modifier = Modifier::new().offset(move || (x, 0)));
        });
    }
    for (offset, shown) in [(-1, "  本c"), (2, "   日"), (i32::MAX, ""), (i32::MIN, "")] {
        Screen::new(7, 1, move |cx| window(cx, offset)).assert_shows(&[shown]);
    }
}

#[test]
fn keyed_children_move_and_inactive_ones_take_no_room() {
    #[composable]
    fn letters(cx: &mut Cx, order: &State<&'static str>) {
        row(cx, |cx| {
            cx.active(order.get().len() > 2, |cx| text(cx, ">"));
            for letter in order.get().chars() {
                cx.key(letter, |cx| text(cx, &letter.to_string()));
            }
        });
    }
    let order = State::new("abc");
    let mut screen = Screen::new(7, 1, clone!(order, move |cx| letters(cx, &order)));
    for (next, shown) in [("cdab", ">cdab"), ("bc", "bc"), ("abc", ">abc")] {
        order.set(next);
        screen.frame();
        screen.assert_shows(&[shown]);
    }
}

#[test]
fn a_column_that_is_too_long_is_cut_at_the_bottom() {
    #[composable]
    fn lines(cx: &mut Cx) {
        column(cx, |cx| {
            text(cx, "top");
            column(cx, modifier = Modifier::new().weight(1), |cx| {
                for number in 0..9 {
                    row(cx, |cx| text(cx, &number.to_string()));
                }
            });
            text(cx, "end");
        });
    }
    Screen::new(3, 5, lines).assert_shows(&["top", "0", "1", "2", "end"]);
    Screen::new(3, 1, lines).assert_shows(&["top"]);
}

#[test]
fn a_cluster_of_three_columns_does_not_hide_what_is_drawn_over_its_end() {
    #[composable]
    fn covered(cx: &mut Cx) {
        text(cx, "क्षा");
        text(cx, "x", modifier = Modifier::new().offset(|| (2, 0)));
    }
    line(4, "क्षा").assert_shows(&["क्षा"]);
    Screen::new(4, 1, covered).assert_shows(&["क्षx"]);
}

#[test]
fn a_cluster_of_any_length_is_measured() {
    assert_eq!(text_width(&"\u{301}".repeat(50_000)), 50_000 * r"\u{301}".len());
    assert_eq!(text_width(&"\u{1100}".repeat(32_769)), 65_538);
}
