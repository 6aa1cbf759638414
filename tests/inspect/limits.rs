use reprise::prelude::*;

use crate::support::{Cx, causes, inspected, leaf};

#[test]
fn a_deep_tree_prints_in_proportion_to_its_size() {
    #[composable]
    fn nest(cx: &mut Cx, left: u32) {
        if left > 0 {
            nest(cx, left - 1);
        }
    }
    let (_host, inspector) = inspected(|cx| nest(cx, 20_000));
    let text = inspector.outline().unwrap().to_string();
    assert!(text.lines().all(|line| line.len() < 250));
    let last = text.lines().last().unwrap().trim_start();
    assert!(last.starts_with("[depth 20001] nest(left: 0)"), "{last}");
}

#[test]
fn the_rows_of_a_long_list_are_siblings_in_order() {
    let list = StateList::from_iter(0..5000);
    let (_host, inspector) = inspected(move |cx| cx.items(&list, |id| *id, |cx, id| leaf(cx, *id)));
    let outline = inspector.outline().unwrap();
    let rows = outline.children(1).map(|row| outline.nodes()[row + 1].call().to_string());
    assert!(rows.eq((0..5000).map(|id| format!("leaf(id: {id})"))));
}

#[test]
fn memory_stays_flat_while_scopes_come_and_go() {
    #[composable(inline)]
    fn inline(cx: &mut Cx, id: u32) {
        cx.key(id, |cx| leaf(cx, id));
    }
    let id = State::new(0);
    let (mut host, inspector) = inspected(clone!(id, move |cx| inline(cx, id.get())));
    let mut churn = || {
        for _ in 0..1000 {
            id.update(|id| *id += 1);
            host.frame();
            host.clear_logs();
        }
    };
    churn();
    let growth = allocation_counter::measure(churn).bytes_current;
    assert!(growth < 4096, "{growth} bytes");
    let recent = inspector.recent_runs();
    assert_eq!((recent.len(), recent[1023].number), (1024, 4002));
}

#[test]
fn a_run_keeps_eight_causes() {
    let states = Vec::from_iter((0..10).map(|_| State::new(0)));
    let (mut host, inspector) = inspected(clone!(states, move |_| {
        states.iter().for_each(|state| _ = state.get());
    }));
    states[0].set(1);
    states[1].set(1);
    states[2].set(1);
    states[3].set(1);
    states[4].set(1);
    states[5].set(1);
    states[6].set(1);
    states[7].set(1);
    states[8].set(1);
    host.frame();
    assert_eq!(causes(&inspector, "content").len(), 8);
}
