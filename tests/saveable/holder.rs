use std::cell::OnceCell;
use std::rc::Rc;

use reprise::prelude::*;
use reprise::testing::{Host, column};
use reprise::{StateHolder, clone};

use crate::keys::Lazy;
use crate::support::{App, Cx, Tickets, number};

#[derive(Clone, Default)]
struct Tabs {
    current: State<u32>,
    holder: Rc<OnceCell<StateHolder>>,
}

impl Tabs {
    fn of(&self, content: impl Fn(&mut Cx) + 'static) -> impl Fn(&mut Cx) + 'static {
        let tabs = self.clone();
        move |cx| {
            let holder = cx.state_holder("tabs");
            tabs.holder.get_or_init(|| holder).provide(cx, tabs.current.get(), &content);
        }
    }

    fn of_tickets(&self) -> impl Fn(&mut Cx) + use<> {
        let tickets = Tickets::default();
        let content: Box<dyn Fn(&mut Cx)> = Box::new(self.of(move |cx| tickets.show(cx)));
        content
    }

    fn visit<const N: usize>(&self, app: &mut App, tabs: [u32; N]) -> [String; N] {
        tabs.map(|tab| {
            self.current.set(tab);
            app.show()
        })
    }
}

#[test]
fn content_that_returns_has_its_state_also_after_a_restart() {
    let tabs = Tabs::default();
    let mut app = App::new(tabs.of_tickets());
    assert_eq!(tabs.visit(&mut app, [1, 2, 0, 1]), ["2", "3", "1", "2"]);
    let tabs = Tabs::default();
    let mut app = app.restart(Tabs::default().of_tickets()).restart(tabs.of_tickets());
    assert_eq!(tabs.visit(&mut app, [2, 1]), ["3", "2"]);
}

#[test]
fn a_removed_key_starts_afresh_whether_it_was_away_or_shown() {
    let tabs = Tabs::default();
    let mut app = App::new(tabs.of_tickets());
    tabs.visit(&mut app, [1]);
    [0, 1].iter().for_each(|tab| tabs.holder.get().unwrap().remove(tab));
    assert_eq!(app.entries(), [""; 0]);
    assert_eq!(tabs.visit(&mut app, [1, 0, 1, 0]), ["2", "3", "4", "3"]);
}

#[test]
fn one_key_in_two_places_is_an_error() {
    let mut host = Host::unstarted(|cx| {
        let holder = cx.state_holder("tabs");
        (0..2).for_each(|_| holder.provide(cx, "inbox", |_| {}));
    });
    let error = host.try_frame().unwrap_err();
    assert!(error.message().contains("\"inbox\" in two places"), "{error}");
}

#[test]
fn a_key_that_moves_within_a_frame_keeps_its_state() {
    let (wide, tickets) = (State::new(false), Tickets::default());
    let mut app = App::new(clone!(wide, move |cx| {
        let holder = cx.state_holder("panes");
        cx.key(wide.get(), |cx| column(cx, |cx| holder.provide(cx, "list", |cx| tickets.show(cx))));
    }));
    wide.set(true);
    assert_eq!(app.show(), "column[1]");
    assert_eq!(app.entries().len(), 1);
}

#[test]
fn holders_nest() {
    let (outer, inner, tickets) = (Tabs::default(), State::new(0), Tickets::default());
    let mut app = App::new(outer.of(clone!(inner, move |cx| {
        cx.state_holder("pages").provide(cx, inner.get(), |cx| tickets.show(cx));
    })));
    inner.set(1);
    assert_eq!(outer.visit(&mut app, [0, 1, 0]), ["2", "3", "2"]);
    inner.set(0);
    assert_eq!(app.show(), "1");
}

#[test]
fn subcomposed_items_are_saved_with_the_content_around_them() {
    let (tabs, lazy) = (Tabs::default(), Lazy::default());
    let mut app = App::new(tabs.of(lazy.content()));
    lazy.show(&mut app, &[1, 2], |cx, id| number(cx, "n", id));
    tabs.visit(&mut app, [1, 0]);
    assert_eq!(lazy.show(&mut app, &[2, 1], |cx, _| number(cx, "n", 0)), "2, 1");
}

#[test]
fn items_that_scroll_away_keep_their_state_in_a_holder() {
    let (lazy, tickets, holder) = (Lazy::default(), Tickets::default(), Rc::new(OnceCell::new()));
    let mut app = App::new(clone!(lazy, holder, move |cx| {
        holder.set(cx.state_holder("rows")).unwrap();
        lazy.content()(cx);
    }));
    let row = move |cx: &mut Cx, id| holder.get().unwrap().provide(cx, id, |cx| tickets.show(cx));
    let shown = [[1, 2], [3, 4], [5, 1], [2, 3]].map(|ids| lazy.show(&mut app, &ids, row.clone()));
    assert_eq!(shown, ["1, 2", "3, 4", "5, 1", "2, 3"]);
}

#[test]
fn a_value_that_cannot_be_saved_is_still_held() {
    let (tabs, made) = (Tabs::default(), std::cell::Cell::new(0));
    let mut app = App::new(tabs.of(move |cx| {
        let value =
            cx.saveable("n", || crate::values::Awkward::Secret(made.replace(made.get() + 1)));
        reprise::testing::text(cx, format!("{:?}", value.get()));
    }));
    assert_eq!(tabs.visit(&mut app, [1, 0]), ["Secret(1)", "Secret(0)"]);
    assert_eq!((app.entries().len(), app.problems().len()), (0, 2));
}

#[test]
fn a_child_composition_on_another_tree_is_saved_with_the_content_around_it() {
    let (tabs, tickets) = (Tabs::default(), Tickets::default());
    let dialog = Rc::new(std::cell::RefCell::new(None));
    let mut app = App::new(tabs.of(clone!(dialog, move |cx: &mut Cx| {
        let (context, tree) = (cx.context(), reprise::testing::RecordingTree::new());
        let (root, tickets) = (tree.root(), tickets.clone());
        let child =
            cx.remember(|| Rc::new(context.compose_owned(tree, root, move |cx| tickets.show(cx))));
        dialog.replace(Some(Rc::downgrade(&child)));
    })));
    let seen = [0, 1, 0].map(|tab| {
        tabs.visit(&mut app, [tab]);
        dialog.borrow().as_ref().unwrap().upgrade().unwrap().tree().text()
    });
    assert_eq!(seen, ["1", "2", "1"]);
}
