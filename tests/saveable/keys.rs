use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use reprise::prelude::*;
use reprise::testing::{RecordingTree, column};
use reprise::{SaveProblemKind, Subcomposer, clone};

use crate::support::{App, Cx, Tickets, number};

/// Saves the rows 1, 2 and 3, and restores them in another order and with a new one.
fn assert_follows_keys(rows: fn(&mut Cx, &[u32], u32)) {
    let first = App::new(move |cx| rows(cx, &[1, 2, 3], 10));
    let mut second = first.restart(move |cx| rows(cx, &[3, 4, 1], 0));
    assert_eq!(second.show(), "30, 0, 10");
    assert_eq!(second.restart(move |cx| rows(cx, &[2], 0)).show(), "20");
}

#[test]
fn values_follow_keyed_groups() {
    assert_follows_keys(|cx, ids, unit| {
        ids.iter().for_each(|&id| cx.key(id, |cx| number(cx, "n", id * unit)));
    });
    assert_follows_keys(|cx, ids, unit| {
        ids.iter().for_each(|&id| cx.key_ref(&*format!("#{id}"), |cx| number(cx, "n", id * unit)));
    });
}

#[test]
fn values_follow_the_rows_of_a_list() {
    assert_follows_keys(|cx, ids, unit| {
        let list = cx.remember(|| StateList::from(ids.to_vec()));
        cx.items(&list, |id| *id, move |cx, id| number(cx, "n", id * unit));
    });
}

#[test]
fn values_follow_the_keys_of_reusable_content() {
    assert_follows_keys(|cx, ids, unit| {
        ids.iter().for_each(|&id| cx.reusable(id, |cx| number(cx, "n", id * unit)));
    });
}

#[test]
fn values_in_movable_content_follow_the_keys_of_its_places() {
    assert_follows_keys(|cx, ids, unit| {
        let row = cx.movable(|cx, initial| number(cx, "n", *initial));
        ids.iter().for_each(|&id| cx.key(id, |cx| cx.place(&row, id * unit)));
    });
}

#[test]
fn movable_content_takes_its_value_to_other_keys() {
    let (side, tickets) = (State::new("left"), Tickets::default());
    let mut app = App::new(clone!(side, move |cx| {
        let content = cx.movable(clone!(tickets, move |cx, ()| tickets.show(cx)));
        cx.key(side.get(), |cx| cx.place(&content, ()));
    }));
    side.set("right");
    assert_eq!(app.show(), "1");
    assert_eq!(app.entries(), [r#"[Text("right"),Value("ticket",0)] () 1"#]);
}

#[test]
fn a_scope_that_restarts_alone_knows_its_keys() {
    #[composable]
    fn row(cx: &mut Composer<RecordingTree>, open: &State<bool>) {
        if open.get() {
            number(cx, "n", 1);
        }
    }
    let open = State::new(false);
    let mut app =
        App::new(clone!(open, move |cx| cx.key("a", |cx| cx.key(-2_i8, |cx| row(cx, &open)))));
    open.set(true);
    app.show();
    assert_eq!(app.entries(), [r#"[Text("a"),Int(-2),Value("n",0)] () 1"#]);
}

#[test]
fn values_survive_a_rewrite_of_the_source() {
    let first = App::new(|cx| {
        number(cx, "a", 1);
        cx.key(7_u8, |cx| number(cx, "b", 2));
    });
    let mut second = first.restart(|cx| {
        column(cx, |cx| cx.key(7_u64, |cx| number(cx, "b", 0)));
        number(cx, "new", 0);
        cx.group(|cx| number(cx, "a", 0));
    });
    assert_eq!(second.show(), "column[2], 0, 1");
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tab {
    Inbox,
    Sent,
}

/// Whether a value under `key` comes back in the next start. If not, the save has said so.
fn is_saved_under<K: Clone + Hash + Eq + 'static>(key: K) -> bool {
    let under_key = |initial| {
        clone!(key, move |cx: &mut Cx| {
            cx.key(key.clone(), |cx| number(cx, "n", initial));
        })
    };
    let first = App::new(under_key(1));
    let is_restored = first.restart(under_key(0)).show() == "1";
    assert_eq!(
        first.kinds(),
        Vec::from_iter((!is_restored).then_some(SaveProblemKind::UnstableKey))
    );
    is_restored
}

#[test]
fn only_keys_that_an_edit_cannot_reassign_are_saved() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Id<T>(T);
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Square {
        row: u32,
        column: u32,
    }
    #[derive(Clone, PartialEq, Eq, Hash)]
    #[repr(u8)]
    enum Narrow {
        First,
        Second,
    }

    assert!(is_saved_under(3_isize) && is_saved_under(3_u8) && is_saved_under(true));
    assert!(is_saved_under((1_usize, "a", Some('b'), [1_u16, 2], vec![String::new()])));
    assert!(is_saved_under(std::path::PathBuf::from("a/b")));
    assert!(is_saved_under(Id(7_u32)) && is_saved_under(Id("a")) && is_saved_under(Id([7_u8; 16])));

    assert!(!is_saved_under(Tab::Inbox) && !is_saved_under(Id(Tab::Sent)));
    assert!(!is_saved_under((1, Some(Tab::Inbox))));
    assert!(!is_saved_under(Narrow::First) && !is_saved_under(Narrow::Second));
    assert!(!is_saved_under(Square { row: 1, column: 2 }));
    assert!(!is_saved_under(State::new(0)) && !is_saved_under(std::ptr::null::<u8>()));
}

#[test]
fn reordered_variants_never_get_each_others_values() {
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    enum Reordered {
        Sent,
        Inbox,
    }

    let first = App::new(|cx| {
        cx.key(Tab::Inbox, |cx| number(cx, "n", 1));
        cx.key(1, |cx| number(cx, "n", 2));
    });
    let mut second = first.restart(|cx| {
        cx.key(Reordered::Sent, |cx| number(cx, "n", 0));
        cx.key(Reordered::Inbox, |cx| number(cx, "n", 0));
        cx.key(1, |cx| number(cx, "n", 0));
    });
    assert_eq!(second.show(), "0, 0, 2");
    let [problem] = &first.problems()[..] else { panic!("one value is under the enum") };
    assert_eq!(problem.data(), Some("1"));
    assert!(problem.to_string().contains("keys::Tab`"), "{problem}");
}

#[test]
fn a_holder_keeps_values_under_any_key_within_the_process() {
    let (is_shown, tickets) = (State::new(true), Tickets::default());
    let mut app = App::new(clone!(is_shown, move |cx| {
        let holder = cx.state_holder("screens");
        if is_shown.get() {
            holder.provide(cx, (), |cx| {
                [Tab::Inbox, Tab::Sent].map(|tab| cx.key(tab, |cx| tickets.show(cx)))
            });
        }
    }));
    for (shown, expected) in [(false, ""), (true, "1, 2")] {
        is_shown.set(shown);
        assert_eq!(app.show(), expected);
    }
    assert_eq!(app.problems(), []);
}

/// A lazy list, as its host sees it.
#[derive(Clone, Default)]
pub(crate) struct Lazy(Rc<RefCell<Option<Subcomposer<RecordingTree, u32>>>>);

impl Lazy {
    pub(crate) fn content(&self) -> impl Fn(&mut Cx) + use<> {
        let this = self.clone();
        move |cx| drop(this.0.replace(Some(cx.subcomposer())))
    }

    pub(crate) fn show(
        &self,
        app: &mut App,
        ids: &[u32],
        row: impl Fn(&mut Cx, u32) + Clone + 'static,
    ) -> String {
        let rows = self.0.borrow().clone().unwrap();
        let laid_out = rows.layout(app.host.parts().1, |layout| {
            ids.iter().try_for_each(|&id| {
                layout.compose(id, clone!(row, move |cx| row(cx, id))).map(drop)
            })
        });
        laid_out.unwrap();
        app.host.text()
    }
}

#[test]
fn values_follow_subcomposed_items_through_reuse() {
    let lazy = Lazy::default();
    let mut first = App::new(lazy.content());
    for ids in [[7, 8], [8, 1], [1, 2]] {
        lazy.show(&mut first, &ids, |cx, id| number(cx, "n", id * 10));
    }
    let mut second = first.restart(lazy.content());
    assert_eq!(lazy.show(&mut second, &[7, 2, 1], |cx, _| number(cx, "n", 0)), "0, 20, 10");
}
