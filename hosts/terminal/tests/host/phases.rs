//! Each phase runs for its own reads alone.

use std::time::Duration;

use reprise::{NextFrame, State, clone, composable};
use reprise_terminal::{Color, Cx, Modifier, Phases, Style, animate, text};

use crate::support::{Screen, ran, runs};

const DRAW: Phases = Phases { layout: false, draw: true };
const LAYOUT_AND_DRAW: Phases = Phases { layout: true, draw: true };

#[derive(Clone, Default, PartialEq)]
struct Inputs {
    label: State<String>,
    x: State<i32>,
    color: State<Color>,
}

#[composable]
fn label(cx: &mut Cx, inputs: &Inputs) {
    ran("compose");
    let Inputs { label, x, color } = inputs.clone();
    let modifier = Modifier::new()
        .offset(move || {
            ran("layout");
            (x.get(), 0)
        })
        .style_with(move || {
            ran("draw");
            Style::new().fg(color.get())
        });
    text(cx, &label.read(), modifier = modifier);
}

fn start() -> (Screen, Inputs) {
    let inputs = Inputs::default();
    inputs.label.set("hi".into());
    let screen = Screen::new(8, 1, clone!(inputs, move |cx| label(cx, &inputs)));
    assert_eq!(runs(), "compose layout draw");
    (screen, inputs)
}

#[test]
fn a_state_read_in_a_composable_runs_all_three_phases_in_one_frame() {
    let (mut screen, inputs) = start();
    inputs.label.set("hello".into());
    assert_eq!(screen.settle(), 1);
    assert_eq!(runs(), "compose layout draw");
    screen.assert_shows(&["hello"]);
}

#[test]
fn an_offset_closure_runs_layout_and_no_composable() {
    let (mut screen, inputs) = start();
    inputs.x.set(3);
    assert_eq!(screen.settle(), 1);
    assert_eq!(runs(), "layout draw");
    screen.assert_shows(&["   hi"]);
}

#[test]
fn a_colour_closure_runs_draw_alone() {
    let (mut screen, inputs) = start();
    inputs.color.set(Color::Red);
    assert_eq!(screen.app.next_frame(), NextFrame::Now);
    assert_eq!(screen.frame(), DRAW);
    assert_eq!(runs(), "draw");
    assert_eq!(screen.app.backend().buffer()[(0, 0)].fg, Color::Red);
}

#[test]
fn a_frame_without_a_change_runs_nothing() {
    let (mut screen, _) = start();
    assert_eq!(screen.frame(), Phases::default());
    assert_eq!(runs(), "");
}

#[test]
fn text_of_the_same_width_needs_no_layout() {
    #[composable]
    fn number(cx: &mut Cx, value: &State<u32>) {
        text(cx, &value.get().to_string());
    }
    let value = State::new(8);
    let mut screen = Screen::new(8, 1, clone!(value, move |cx| number(cx, &value)));
    value.set(9);
    assert_eq!(screen.frame(), DRAW);
    value.set(10);
    assert_eq!(screen.frame(), LAYOUT_AND_DRAW);
}

#[test]
fn an_animated_offset_runs_no_composable_and_comes_to_rest() {
    #[composable]
    fn slider(cx: &mut Cx, target: &State<f32>) {
        ran("compose");
        let x = animate(cx, 0.0, target.get(), Duration::from_millis(100));
        text(cx, "*", modifier = Modifier::new().offset(move || (x.get() as i32, 0)));
    }
    let target = State::new(8.0);
    let mut screen = Screen::new(9, 1, clone!(target, move |cx| slider(cx, &target)));
    screen.assert_shows(&["        *"]);
    assert_eq!(runs(), "compose");

    target.set(0.0);
    screen.frame();
    screen.frame();
    screen.now += Duration::from_millis(50);
    assert_eq!(screen.app.next_frame(), NextFrame::Display);
    assert_eq!(screen.frame(), LAYOUT_AND_DRAW);
    screen.assert_shows(&[" *"]);
    screen.settle();
    screen.assert_shows(&["*"]);
    assert_eq!(runs(), "compose");
}
