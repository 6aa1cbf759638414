//! Rows are composed in layout, reused and prefetched.

use std::rc::Rc;

use reprise::{State, clone, composable};
use reprise_terminal::{Cx, Modifier, Scroll, lazy_list, row, scrollbar, text};

use crate::support::{Screen, ran, runs};

#[derive(Clone, Default, PartialEq)]
struct List {
    numbers: State<Vec<usize>>,
    scroll: Scroll,
    followed: State<Option<usize>>,
    suffix: State<&'static str>,
}

#[composable]
fn list(cx: &mut Cx, list: &List) {
    ran("list");
    let List { numbers, scroll, followed, suffix } = list.clone();
    let numbers = Rc::new(numbers.get());
    row(cx, |cx| {
        lazy_list(
            cx,
            &scroll,
            numbers.len(),
            modifier = Modifier::new().weight(1),
            key = clone!(numbers, move |index| numbers[index]),
            follow = move || followed.get(),
            clone!(numbers, move |cx, index| number(cx, numbers[index], &suffix)),
        );
        scrollbar(cx, &scroll);
    });
}

#[composable]
fn number(cx: &mut Cx, number: usize, suffix: &State<&'static str>) {
    ran(number);
    let remembered = cx.remember(|| number);
    text(cx, &format!("{remembered}{}", suffix.get()));
}

fn start(count: usize) -> (Screen, List) {
    let state = List::default();
    state.numbers.set(Vec::from_iter(0..count));
    let screen = Screen::new(8, 3, clone!(state, move |cx| list(cx, &state)));
    assert_eq!(runs(), "list 0 1 2");
    (screen, state)
}

#[test]
fn scrolling_composes_only_the_rows_that_come_into_view_in_one_frame() {
    let (mut screen, list) = start(1_000_000);
    list.scroll.scroll_to(1);
    assert_eq!(screen.settle(), 1);
    assert_eq!(runs(), "3");
    screen.assert_shows(&["1      ▐", "2", "3"]);

    list.scroll.scroll_to(usize::MAX);
    assert_eq!(screen.settle(), 1);
    assert_eq!(runs(), "999997 999998 999999");
    screen.assert_shows(&["999997", "999998", "999999 ▐"]);
}

#[test]
fn rows_that_leave_hand_on_their_nodes_but_not_their_state() {
    let (mut screen, list) = start(1000);
    list.scroll.scroll_to(100);
    screen.frame();
    let made = screen.app.ui().nodes_made();
    for top in [101, 500, 499, 7, 900] {
        list.scroll.scroll_to(top);
        screen.frame();
    }
    assert_eq!(screen.app.ui().nodes_made(), made);
    screen.assert_shows(&["900", "901    ▐", "902"]);
}

#[test]
fn spare_time_composes_the_rows_ahead_in_the_direction_of_travel() {
    let (mut screen, list) = start(1000);
    screen.app.prefetch(|| true).unwrap();
    assert_eq!(runs(), "");
    screen.app.prefetch(|| false).unwrap();
    assert_eq!(runs(), "3 4");
    assert_eq!(screen.settle(), 0);

    list.scroll.scroll_to(2);
    screen.frame();
    assert_eq!(runs(), "");
    screen.assert_shows(&["2      ▐", "3", "4"]);

    for top in [51, 50] {
        list.scroll.scroll_to(top);
        screen.frame();
    }
    runs();
    screen.app.prefetch(|| false).unwrap();
    assert_eq!(runs(), "48 49");
}

#[test]
fn a_prefetched_row_catches_up_with_what_changed_before_it_shows() {
    let (mut screen, list) = start(1000);
    screen.app.prefetch(|| false).unwrap();
    list.suffix.set("!");
    list.numbers.set(vec![4, 3]);
    assert_eq!(screen.settle(), 1);
    screen.assert_shows(&["4!", "3!", ""]);
}

#[test]
fn a_state_that_rows_read_runs_them_and_not_the_list() {
    let (mut screen, list) = start(3);
    list.suffix.set("!");
    assert_eq!(screen.settle(), 1);
    assert_eq!(runs(), "0 1 2");
    screen.assert_shows(&["0!", "1!", "2!"]);
}

#[test]
fn keyed_rows_move_without_running_and_removed_ones_never_run() {
    let (mut screen, list) = start(3);
    list.numbers.set(vec![2, 0]);
    screen.frame();
    assert_eq!(runs(), "list");
    screen.assert_shows(&["2", "0", ""]);

    list.suffix.set("!");
    list.numbers.set(vec![]);
    screen.frame();
    assert_eq!(runs(), "list");
    screen.assert_shows(&["", "", ""]);
}

#[test]
fn the_followed_row_stays_in_view_with_the_least_scrolling() {
    let (mut screen, list) = start(100);
    for (followed, top) in [(2, 0), (3, 1), (50, 48), (49, 48), (10, 10), (12, 10)] {
        list.followed.set(Some(followed));
        assert_eq!(screen.settle(), 1);
        assert_eq!(list.scroll.top(), top);
    }
    screen.resize(8, 1);
    screen.assert_shows(&["12     ▐"]);
}

#[test]
fn tall_rows_are_cut_at_the_bottom_edge() {
    #[composable]
    fn tall(cx: &mut Cx) {
        let scroll = cx.remember(Scroll::default);
        lazy_list(cx, &scroll, 9, row_height = 2, |cx, index| {
            text(cx, &index.to_string());
            text(cx, "-");
        });
    }
    Screen::new(2, 3, tall).assert_shows(&["0", "-", "1"]);
}

#[test]
fn equal_keys_are_an_error_that_says_so() {
    let (mut screen, list) = start(3);
    list.numbers.set(vec![1, 1]);
    let error = screen.app.frame(screen.now).unwrap_err();
    assert!(error.to_string().contains("same key twice"), "{error}");
}
