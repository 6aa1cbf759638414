use std::cell::Cell;
use std::rc::Rc;

use reprise::inspect::{Blame, Compared, Kind, Obstacle, StabilityReport};
use reprise::prelude::*;

use crate::support::{Cx, inspected, node};

#[derive(Clone)]
struct Plain;

/// The report after four frames, in each of which `content` gets another number.
fn report_of(content: impl Fn(&mut Cx, u32) + 'static) -> StabilityReport {
    let round = State::new(0);
    let (mut host, inspector) = inspected(clone!(round, move |cx| content(cx, round.get())));
    for next in 1..4 {
        round.set(next);
        host.frame();
    }
    inspector.stability()
}

#[test]
fn says_how_each_parameter_is_compared() {
    #[composable]
    #[expect(clippy::too_many_arguments, reason = "one for each comparison")]
    fn all(
        cx: &mut Cx,
        _value: &str,
        _address: Rc<Plain>,
        _both: Rc<u8>,
        #[cfg(any())] _absent: u8,
        _closure: impl Fn() + 'static,
        _plain: Plain,
        _cell: Cell<u8>,
        #[changed] _marked: u8,
    ) {
    }
    let report =
        report_of(|cx, _| all(cx, "", Rc::new(Plain), Rc::new(0), || (), Plain, Cell::new(0), 0));
    let all = report.find("all").unwrap();
    let expected = [
        ("_value", Compared::Value, 0),
        ("_address", Compared::Address, 3),
        ("_both", Compared::AddressThenValue, 0),
        ("_closure", Compared::Handle, 0),
        ("_plain", Compared::Never(Obstacle::NoEquality), 3),
        ("_cell", Compared::Never(Obstacle::Mutable), 3),
        ("_marked", Compared::Never(Obstacle::Marked), 3),
    ];
    assert_eq!(
        Vec::from_iter(all.parameters.iter().map(|it| (it.name, it.compared, it.changes))),
        expected
    );
    assert_eq!(all.blame(), Some(Blame::Uncompared(vec!["_plain", "_cell", "_marked"])));
}

#[test]
fn points_out_only_those_that_never_skip() {
    #[composable]
    fn fresh(cx: &mut Cx, _same: u8, _new: Rc<Plain>) {}
    #[composable(no_skip)]
    fn eager(cx: &mut Cx) {}
    #[composable]
    fn sometimes(cx: &mut Cx, _half: u32) {}
    #[composable]
    fn optional(cx: &mut Cx, _round: u32, #[default(Plain)] plain: Plain) {
        let _ = plain;
    }
    #[composable]
    fn returns(cx: &mut Cx) -> u8 {
        0
    }
    let report = report_of(|cx, round| {
        fresh(cx, 0, Rc::new(Plain));
        eager(cx);
        sometimes(cx, round / 2);
        cx.key(round, |cx| optional(cx, round));
        returns(cx);
    });
    let found = Vec::from_iter(report.never_skipping().map(|(it, blame)| (it.info.name, blame)));
    assert_eq!(found, [("fresh", Blame::Differing(vec!["_new"])), ("eager", Blame::NoSkip)]);
    let sometimes = report.find("sometimes").unwrap();
    assert_eq!((sometimes.runs, sometimes.skips, sometimes.repeat_calls), (2, 2, 3));
    let returns = report.find("returns").unwrap();
    assert_eq!((returns.kind, returns.runs), (Kind::Inline("it returns a value"), 4));
    assert_eq!(report.composables().len(), 5);
}

#[test]
fn a_mutable_referent_makes_a_composable_inline_and_takes_the_blame() {
    #[derive(Debug, PartialEq)]
    struct Tally(Cell<u8>);
    #[composable]
    fn count(cx: &mut Cx, _step: u8, _tally: &Tally) {}
    let (_host, inspector) = inspected(|cx| count(cx, 1, &Tally(Cell::new(2))));
    let call = node(&inspector, "count").call().to_string();
    assert_eq!(call, "count(_step: 1, _tally: Tally(Cell { value: 2 }))");
    let report = inspector.stability();
    let count = report.find("count").unwrap();
    assert!(matches!(count.kind, Kind::Inline(reason) if reason.contains("mutable")));
    assert_eq!(count.blame(), Some(Blame::Uncompared(vec!["_tally"])));
}

#[test]
fn prints_the_culprits_first() {
    let line = line!() + 2;
    #[composable]
    fn chart(cx: &mut Cx, _title: &str, _data: Plain) {}
    #[composable]
    fn edit(cx: &mut Cx, _text: &mut String) {}
    let report = report_of(|cx, _| {
        chart(cx, "Sales", Plain);
        edit(cx, &mut String::new());
    });
    let expected = format!(
        "chart never skips: `_data` cannot be compared

chart ({file}:{line}): restartable, skippable [4 runs, 0 skips, 0.0ns]
  _title: by value
  _data: always changed: it is neither `PartialEq` nor a pointer to something immutable [changed in 3 of 3 repeat calls]
edit ({file}:{}): inline, because `_text` is a `&mut` [4 runs, 0 skips, 0.0ns]
",
        line + 2,
        file = file!(),
    );
    assert_eq!(report.to_string(), expected);
}
