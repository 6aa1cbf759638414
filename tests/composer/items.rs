//! Keyed lists over a `StateList`.

use std::time::Duration;

use crate::support::*;

#[test]
fn a_keyed_loop_and_items_both_show_their_list() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut tree, mut recomposer) = (RecordingTree::new(), Recomposer::new());
    let (plain, fine) = (State::new(Vec::<u32>::new()), StateList::new());
    let other_root = tree.add_root("other");
    let read = plain.clone();
    let _plain = recomposer.compose(tree.root(), move |cx| {
        for &id in read.read().iter() {
            cx.key(id, |cx| (0..id % 3).for_each(|_| text(cx, id)));
        }
    });
    let read = fine.clone();
    let _fine = recomposer.compose(other_root, move |cx| {
        cx.items(&read, |id| *id, |cx, id: &u32| (0..id % 3).for_each(|_| text(cx, id)));
    });
    for _ in 0..300 {
        for _ in 0..random.usize(1..4) {
            let len = fine.len();
            match random.u32(..100) {
                0 => fine.update(|ids| random.shuffle(ids)),
                1 => fine.truncate(random.usize(..=len)),
                2..6 => fine.extend((0..random.usize(..300)).map(|_| random.u32(..20_000))),
                6..40 if len > 0 => fine.swap(random.usize(..len), random.usize(..len)),
                40..70 if len > 0 => _ = fine.remove(random.usize(..len)),
                _ => fine.insert(random.usize(..=len), random.u32(..20_000)),
            }
        }
        plain.set(fine.to_vec());
        recomposer.frame(&mut tree, Duration::ZERO).unwrap();
        let ids = fine.to_vec();
        let expected: Vec<_> =
            ids.iter().flat_map(|id| (0..id % 3).map(move |_| id.to_string())).collect();
        for root in [tree.root(), other_root] {
            let shown: Vec<_> = tree
                .nodes()
                .children(root)
                .iter()
                .map(|&node| tree.nodes()[node].clone())
                .collect();
            assert_eq!(shown, expected);
        }
        assert_eq!(tree.nodes().len(), 2 + 2 * expected.len());
        tree.take_ops();
    }
}

type Rows = StateList<(u32, char)>;

fn shown_rows(rows: &Rows) -> Scene<()> {
    let rows = rows.clone();
    Scene::new((), move |cx, ()| {
        log("caller");
        cx.items(
            &rows,
            |(id, _)| *id,
            |cx, (id, letter)| {
                watch(cx, id);
                stateful(cx, &letter.to_string());
            },
        );
    })
}

#[test]
fn an_edit_runs_only_its_rows_and_not_the_caller() {
    let rows = Rows::from_iter((0..100).map(|id| (id, 'a')));
    let mut scene = shown_rows(&rows);
    rows.set(50, (50, 'b'));
    scene.frame();
    scene.assert_ops(&["set a#51 to b#51"]);
    rows.remove(10);
    rows.push((100, 'c'));
    scene.frame();
    scene.assert_ops(&[
        "create c#101",
        "remove a#11 from root at 10",
        "insert c#101 into root at 99",
        "release a#11",
    ]);
    scene.assert_runs(&["stateful", "stateful"]);
    assert_log(&["-10", "+100"]);
}

#[test]
fn rows_keep_their_state_when_they_move_and_equal_keys_pair_in_order() {
    let rows = Rows::from_iter([(1, 'a'), (2, 'b'), (1, 'c')]);
    let mut scene = shown_rows(&rows);
    rows.swap(0, 1);
    assert_eq!(scene.shown(), "b#2, a#1, c#3");
    rows.remove(1);
    assert_eq!(scene.shown(), "b#2, c#1");
}

#[test]
fn rows_follow_new_captures_and_another_list() {
    let (first, second) = (StateList::from_iter([1, 2]), StateList::from_iter([2, 3]));
    let mut scene = Scene::new((first.clone(), 'a'), |cx, (list, prefix)| {
        cx.items(&list, |n| *n, move |cx, n| stateful(cx, &format!("{prefix}{n}")));
    });
    assert_eq!(scene.show((first.clone(), 'b')), "b1#1, b2#2");
    assert_eq!(scene.show((second, 'b')), "b2#2, b3#3");
    first.clear();
    scene.assert_idle();
}

#[test]
fn a_removed_row_does_not_run_and_a_failed_one_holds_the_edit_back() {
    let states = [1, 2, 3].map(State::new);
    let list = StateList::from_iter(states.iter().cloned().enumerate());
    let mut scene = Scene::new(
        (),
        clone!(list, move |cx: &mut Cx, ()| {
            cx.items(&list, |(id, _)| *id, |cx, (_, state)| fragile(cx, state));
        }),
    );
    states[0].set(-1);
    list.remove(0);
    assert_eq!(scene.shown(), "2, 3");
    list.insert(1, (0, states[0].clone()));
    list.remove(0);
    scene.fail(());
    assert_eq!(scene.text(), "2, 3");
    states[0].set(4);
    assert_eq!(scene.shown(), "4, 3");
}

#[test]
fn a_panic_in_a_key_leaves_no_row_with_the_locals_of_that_pass() {
    static THEME: Local<char> = Local::new(|| 'a').into_static();
    thread_local!(static BROKEN: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    fn rows(cx: &mut Cx, list: &StateList<u32>) {
        let key_of = |&id: &u32| if id == 1 && BROKEN.get() { panic!("no key") } else { id };
        cx.items(list, key_of, |cx, _| {
            let theme = cx.local(&THEME);
            text(cx, theme);
        });
    }
    let list = StateList::from_iter(0..2);
    let mut scene = Scene::new(false, move |cx, themed| match themed {
        true => cx.provide(&THEME, 'b', |cx| rows(cx, &list)),
        false => rows(cx, &list),
    });
    BROKEN.set(true);
    scene.fail(true);
    BROKEN.set(false);
    assert_eq!(scene.show(false), "a, a");
}

#[test]
fn keys_follow_the_state_that_they_read() {
    let (list, epoch) = (StateList::from_iter(0..20), State::new(0));
    let content = clone!(list, epoch, move |cx: &mut Cx, ()| {
        let key_of = clone!(epoch, move |&id: &u32| (id, (id == 0).then(|| epoch.get())));
        cx.items(&list, key_of, |cx, id| watch(cx, id));
    });
    let mut scene = Scene::new((), content);
    epoch.set(1);
    scene.frame();
    assert_log(&["-0", "+0"]);

    // An edit of another row does not make the list forget what that key has read.
    list.push(20);
    scene.frame();
    epoch.set(2);
    scene.frame();
    assert_log(&["+20", "-0", "+0"]);

    list.push(21);
    epoch.set(3);
    scene.frame();
    assert_log(&["-0", "+0", "+21"]);
}
