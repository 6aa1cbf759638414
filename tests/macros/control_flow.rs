//! Code that may not run never takes the remembered values of the code around it.

use reprise::{Composer, Local, composable};

use crate::app::{App, Ui, column, log, slot, text};

/// Defines a test whose body remembers `extra` only while `on`, and is followed by a value that
/// must stay where it is. Inside a macro all call sites are equal, which leaves just the groups.
macro_rules! keeps_its_neighbour {
    ($($name:ident: |$cx:ident, $on:ident| $body:block)*) => {$(
        #[test]
        fn $name() {
            #[composable]
            fn subject($cx: &mut Composer<Ui>, $on: bool) {
                $body;
                slot($cx, "after");
            }

            let mut app = App::with(false, subject);
            assert_eq!(app.started, "+after");
            for _ in 0..2 {
                assert_eq!(app.set(true), "+extra");
                assert_eq!(app.set(false), "-extra");
            }
        }
    )*};
}

type Cx = Composer<Ui>;

static DEPTH: Local<u8> = Local::new(|| 0);

fn when(cx: &mut Composer<Ui>, on: bool, content: impl FnOnce(&mut Composer<Ui>)) {
    if on {
        content(cx);
    }
}

#[composable]
fn fallible(cx: &mut Composer<Ui>, value: Option<u8>) -> Option<u8> {
    for _ in 0..1 {
        if value.is_none_or(|value| value < 9) {
            value?;
            slot(cx, "extra");
        }
    }
    value
}

keeps_its_neighbour! {
    an_if: |cx, on| { if on { slot(cx, "extra"); } }
    an_else: |cx, on| { if on == (1 > 2) { std::hint::black_box(()); } else { slot(cx, "extra"); } }
    an_if_let: |cx, on| { if let Some(name) = on.then_some("extra") { slot(cx, name); } }
    the_condition_of_an_else_if: |cx, on| { if !on {} else if slot(cx, "extra") { text(cx, "x"); } }
    a_let_chain: |cx, on| {
        if on && let Some(first) = slot(cx, "extra").to_string().get(..1) { text(cx, first); }
    }
    a_match_arm: |cx, on| { match u8::from(on) { 1 | 2 => _ = slot(cx, "extra"), _ => {} } }
    a_match_guard: |cx, on| { match u8::from(on) { 1 if slot(cx, "extra") => text(cx, "x"), _ => {} } }
    the_right_of_and: |cx, on| { let _ = on && slot(cx, "extra"); }
    the_right_of_or: |cx, on| { let _ = !on || slot(cx, "extra"); }
    a_for_loop: |cx, on| { for _ in 0..u8::from(on) { slot(cx, "extra"); } }
    a_while_loop: |cx, on| { let mut left = on; while left { left = !slot(cx, "extra"); } }
    a_plain_loop: |cx, on| { loop { if !on || slot(cx, "extra") { break; } } }
    a_labelled_block: |cx, on| { 'block: { if !on { break 'block; } slot(cx, "extra"); } }
    a_labelled_continue: |cx, on| {
        'rows: for _ in 0..1 { for _ in 0..1 { if !on { continue 'rows; } } slot(cx, "extra"); }
    }
    a_question_mark: |cx, on| { fallible(cx, on.then_some(1)); }
    a_closure_that_takes_the_composer: |cx, on| { when(cx, on, |cx| _ = slot(cx, "extra")); }
    a_closure_that_captures_the_composer: |cx, on| { let _ = on.then(|| slot(cx, "extra")); }
    a_branch_under_a_provider: |cx, on| { cx.provide(&DEPTH, 1, |cx| if on { slot(cx, "extra"); }); }
    a_branch_after_a_headless_alias: |cx, on| {
        let headless = cx.headless();
        headless.remember(|| 0);
        if on { slot(cx, "extra"); }
    }
    a_return_under_a_provider: |cx, on| {
        cx.provide(&DEPTH, 1, |cx| { if !on { return; } slot(cx, "extra"); });
    }
    a_question_mark_under_a_provider: |cx, on| {
        cx.provide(&DEPTH, 1, |cx| { on.then_some(())?; Some(slot(cx, "extra")) });
    }
    a_macro_that_returns_under_a_provider: |cx, on| {
        let _ = cx.provide(&DEPTH, 1, |cx| { anyhow::ensure!(on); Ok(slot(cx, "extra")) });
    }
    a_closure_typed_with_an_alias: |cx, on| { when(cx, on, |cx: &mut Cx| _ = slot(cx, "extra")); }
    a_closure_typed_with_a_blank: |cx, on| { when(cx, on, |cx: &mut _| _ = slot(cx, "extra")); }
    a_branch_on_a_reborrow: |cx, on| { let again = &mut *cx; if on { slot(again, "extra"); } }
    a_branch_on_a_typed_reborrow: |cx, on| { let again: &mut Cx = cx; if on { slot(again, "extra"); } }
    a_branch_inside_a_repeating_vec: |cx, on| { drop(vec![on && slot(cx, "extra"); usize::from(on)]); }
    a_branch_inside_a_macro: |cx, on| { let _ = format!("{}", on && slot(cx, "extra")); }
}

#[test]
fn both_arms_of_an_if_have_their_own_state() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, on: bool) {
        if on {
            slot(cx, "yes");
        } else {
            slot(cx, "no");
        }
    }

    let mut app = App::with(true, subject);
    assert_eq!(app.set(false), "+no -yes");
    assert_eq!(app.set(true), "+yes -no");
}

#[test]
fn the_else_of_a_let_has_its_own_state() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, name: Option<&'static str>) {
        let Some(name) = name else {
            slot(cx, "missing");
            return;
        };
        slot(cx, name);
    }

    let mut app = App::with(None, subject);
    assert_eq!(app.set(Some("found")), "+found -missing");
    assert_eq!(app.set(None), "+missing -found");
}

#[composable]
fn holder(cx: &mut Composer<Ui>, name: &str) {
    slot(cx, name);
}

#[test]
fn toggling_the_middle_of_three_calls_touches_only_the_middle() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, on: bool) {
        holder(cx, "a");
        if on {
            holder(cx, "b");
        }
        holder(cx, "c");
    }

    let mut app = App::with(true, subject);
    assert_eq!(app.started, "+a +b +c");
    assert_eq!(app.set(false), "-b");
    assert_eq!(app.set(true), "+b");
}

#[test]
fn returning_from_the_content_of_a_node_closes_its_groups() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, early: bool) {
        column(cx, |cx| {
            for name in ["a", "b"] {
                text(cx, name);
                if early {
                    text(cx, "early");
                    return;
                }
            }
            slot(cx, "late");
        });
        slot(cx, "after");
        text(cx, "end");
    }

    let mut app = App::with(false, subject);
    for _ in 0..2 {
        assert_eq!(app.set(true), "-late");
        assert_eq!(app.text(), "column a early end");
        assert_eq!(app.set(false), "+late");
        assert_eq!(app.text(), "column a b end");
    }
}

fn row(cx: &mut Composer<Ui>, name: char) {
    slot(cx, &name.to_string());
    text(cx, &name.to_string());
}

fn reorders_without_losing_state(subject: fn(&mut Composer<Ui>, &'static str), shown: &str) {
    let mut app = App::with("ab-cd", subject);
    assert_eq!(app.set("dc-ba"), "");
    assert_eq!(app.text(), shown);
}

#[test]
fn keys_under_a_condition_match_across_iterations() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, names: &'static str) {
        text(cx, "top");
        for name in names.chars() {
            if name == '-' {
                text(cx, "|");
            } else {
                cx.key(name, |cx| row(cx, name));
                text(cx, ",");
            }
        }
    }

    reorders_without_losing_state(subject, "top d , c , | b , a ,");
}

#[test]
fn keys_in_an_inner_loop_match_across_the_outer_one() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, names: &'static str) {
        for section in names.split('-') {
            text(cx, "|");
            for name in section.chars() {
                cx.key(name, |cx| row(cx, name));
            }
        }
    }

    reorders_without_losing_state(subject, "| d c | b a");
}

#[test]
fn keys_match_across_the_calls_of_a_closure() {
    fn each(cx: &mut Composer<Ui>, names: &str, content: impl Fn(&mut Composer<Ui>, char)) {
        names.chars().for_each(|name| content(cx, name));
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>, names: &'static str) {
        names.chars().for_each(|name| cx.key(name, |cx| row(cx, name)));
        each(cx, names, |cx, name| cx.key(name, |cx| row(cx, name)));
    }

    reorders_without_losing_state(subject, "d c - b a d c - b a");
}

#[test]
fn a_plain_helper_next_to_a_key_keeps_its_own_arm() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, on: bool) {
        for id in 0..1 {
            if on {
                cx.key(id, |cx| text(cx, "on"));
                slot(cx, "yes");
            } else {
                cx.key(id, |cx| text(cx, "off"));
                slot(cx, "no");
            }
        }
    }

    let mut app = App::with(true, subject);
    assert_eq!(app.set(false), "+no -yes");
}

#[test]
fn a_helper_next_to_a_key_keeps_its_arm_as_a_method_under_a_question_mark_or_at_the_end() {
    struct Helper(&'static str);

    impl Helper {
        fn show(&self, cx: &mut Cx) -> Option<()> {
            slot(cx, self.0).then_some(())
        }
    }

    #[composable]
    fn subject(cx: &mut Cx, on: bool) -> Option<()> {
        for id in 0..1 {
            let _ = if on {
                cx.key(id, |cx| text(cx, "on"));
                Helper("a").show(cx)?;
                slot(cx, "b")
            } else {
                cx.key(id, |cx| text(cx, "off"));
                Helper("c").show(cx)?;
                slot(cx, "d")
            };
        }
        None
    }

    let mut app = App::with(true, |cx, on| _ = subject(cx, on));
    assert_eq!(app.set(false), "+c +d -b -a");
}

#[test]
fn equal_keys_pair_up_in_order() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, rows: &'static [(u8, char)]) {
        for &(key, name) in rows {
            cx.key(key, |cx| row(cx, name));
        }
    }

    let mut app = App::with(&[(1, 'a'), (1, 'b')][..], subject);
    assert_eq!(app.set(&[(0, 'x'), (1, 'a'), (2, 'y'), (1, 'b')]), "+x +y");
    assert_eq!(app.text(), "x a y b");
}

#[test]
fn a_new_key_rebuilds_only_its_block_and_a_new_parent_is_new_content() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, parent: u8) {
        cx.key(parent, |cx| cx.key(0, |cx| slot(cx, "inner")));
        slot(cx, "after");
    }

    let mut app = App::with(0, subject);
    assert_eq!(app.set(1), "+inner -inner");
}

#[test]
fn a_loop_of_keyed_remembers_grows_and_shrinks_alone() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, keys: &'static [(u8, u8)]) {
        for &key in keys {
            cx.remember_with(key, |(a, b)| log(format!("{a}{b}")));
        }
        slot(cx, "after");
    }

    let mut app = App::with(&[(0, 0)][..], subject);
    assert_eq!(app.set(&[(0, 0), (1, 0), (2, 0)]), "10 20");
    assert_eq!(app.set(&[(0, 0), (1, 1)]), "11");
}

#[test]
fn nested_keyed_groups_with_and_without_nodes_match_a_fresh_composition() {
    #[composable]
    fn level(cx: &mut Composer<Ui>, seed: u64, depth: u8) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut keys = [0, 1, 2, 3];
        random.shuffle(&mut keys);
        for &key in &keys[random.usize(..2)..] {
            let seed = random.u64(..3);
            cx.key(key, |cx| match random.u8(..4) {
                0 => {}
                1 if depth > 0 => level(cx, seed, depth - 1),
                2 if depth > 0 => column(cx, |cx| level(cx, seed, depth - 1)),
                _ => text(cx, &format!("{depth}{key}")),
            });
        }
        text(cx, "end");
    }

    let start = |seed| App::with(seed, |cx, seed| level(cx, seed, 3));
    let mut app = start(0);
    for seed in 1..200 {
        app.set(seed);
        assert_eq!(app.text(), start(seed).text());
    }
}

#[test]
fn a_branch_can_yield_a_node_to_build_on() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, wide: bool) {
        let node = if wide {
            cx.node(|ui| ui.add("wide".to_owned()))
        } else {
            cx.node(|ui| ui.add("narrow".to_owned()))
        };
        node.children(|cx| text(cx, "child"));
    }

    let mut app = App::with(true, subject);
    app.set(false);
    assert_eq!(app.text(), "narrow child");
}

#[test]
fn other_things_may_be_called_cx() {
    fn draw(paint: impl FnOnce(&mut String)) -> String {
        let mut canvas = String::new();
        paint(&mut canvas);
        canvas
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>, on: bool) {
        let drawn = draw(|cx| {
            if on {
                cx.push('a');
            }
            cx.push('b');
        });
        let doubled: i32 = [1, 2].into_iter().map(|cx| if on { cx * 2 } else { cx }).sum();
        let counted = {
            let mut cx = 0;
            if on {
                cx += 1;
            }
            cx
        };
        text(cx, &format!("{drawn} {doubled} {counted}"));
    }

    assert_eq!(App::with(true, subject).text(), "ab 6 1");
}

#[test]
fn another_thing_called_cx_can_lend_a_part_of_itself() {
    fn edit(pair: &mut (u8, u8), part: impl FnOnce(&mut (u8, u8)) -> &mut u8) {
        *part(pair) += 1;
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        let mut pair = (0, 5);
        edit(&mut pair, |cx| &mut cx.0);
        edit(&mut pair, |cx: &mut (u8, u8)| &mut cx.1);
        text(cx, &format!("{pair:?}"));
    }

    assert_eq!(App::new(subject).text(), "(1, 6)");
}
