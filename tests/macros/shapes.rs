//! Functions of every shape can be composables.

use std::fmt::Display;
use std::rc::Rc;

use reprise::{Applier, Composer, State, clone, composable};

use crate::app::{App, Ui, log, slot, text};

#[test]
fn generic_functions() {
    #[composable]
    fn any_tree<A: Applier, T, const N: usize>(cx: &mut Composer<A>, values: [T; N])
    where
        T: Display + Clone + PartialEq + 'static,
    {
        log(format!("{N}x{}", values[0]));
    }

    #[composable]
    fn opaque(cx: &mut Composer<Ui>, value: impl Display) -> impl Display {
        cx.remember(|| value.to_string())
    }

    #[composable]
    fn bound_in_where<F>(cx: &mut Composer<Ui>, label: F)
    where
        F: Fn() -> u8 + 'static,
    {
        log(label().to_string());
    }

    let mut app = App::new(|cx| {
        any_tree(cx, ['a'; 2]);
        bound_in_where(cx, || 7);
        let shown = opaque(cx, "b").to_string();
        text(cx, &shown);
    });
    assert_eq!((app.started.as_str(), app.text().as_str()), ("2xa 7", "b"));
    assert_eq!(app.rerun(), "");
}

#[test]
fn functions_that_return_borrows() {
    #[composable]
    fn first<'a>(cx: &mut Composer<Ui>, items: &'a mut [u8]) -> Result<&'a mut u8, String> {
        let index = cx.remember(|| "0".parse::<usize>().ok()).ok_or("no index")?;
        Ok(&mut items[index])
    }

    let app = App::new(|cx| {
        let shown = format!("{:?}", first(cx, &mut [4, 5]));
        text(cx, &shown);
    });
    assert_eq!(app.text(), "Ok(4)");
}

#[derive(Clone, Debug, PartialEq)]
struct Badge(u8);

impl Badge {
    const PREFIX: &str = "#";

    #[composable]
    fn by_reference(&self, cx: &mut Composer<Ui>, count: &State<u8>) {
        self::log(format!("{}{}{self:?}{{self}}{}", Self::PREFIX, self.0, count.get()));
    }

    #[composable]
    fn by_value(mut self, cx: &mut Composer<Ui>) {
        self.0 += 1;
        log(matches!(self, Self(2)).to_string());
    }

    #[composable]
    fn by_pointer(self: Rc<Self>, cx: &mut Composer<Ui>) {
        assert!(self.0 > 0, "{self:?}");
        debug_assert_ne!("{self}", "{__self}", "{self:?}");
        log("pointer");
    }

    #[composable]
    fn exclusively(&mut self, cx: &mut Composer<Ui>) {
        self.0 += cx.remember(|| 1);
    }
}

#[test]
fn methods() {
    let count = State::new(0);
    let mut app = App::new(clone!(count, move |cx| {
        let mut badge = Badge(0);
        badge.exclusively(cx);
        badge.by_reference(cx, &count);
        badge.clone().by_value(cx);
        Rc::new(badge).by_pointer(cx);
    }));
    assert_eq!(app.started, "#1Badge(1){self}0 true pointer");
    assert_eq!(app.rerun(), "");
    count.set(1);
    assert_eq!(app.frame(), "#1Badge(1){self}1");
}

#[test]
fn methods_of_generic_types() {
    #[derive(Clone, PartialEq)]
    struct List<Item>(Vec<Item>);

    impl<Item: Clone + 'static> List<Item> {
        #[composable]
        fn show(&self, cx: &mut Composer<Ui>, row: impl Fn(&mut Composer<Ui>, &Item) + 'static) {
            for item in &self.0 {
                row(cx, item);
            }
        }
    }

    let app = App::new(|cx| List(vec!["a", "b"]).show(cx, |cx, item| text(cx, item)));
    assert_eq!(app.text(), "a b");
}

#[test]
fn trait_methods() {
    trait View {
        #[composable]
        fn view(&self, cx: &mut Composer<Ui>);

        #[composable(inline)]
        fn titled(&self, cx: &mut Composer<Ui>) {
            text(cx, "title");
            self.view(cx);
        }
    }

    impl View for Badge {
        #[composable]
        fn view(&self, cx: &mut Composer<Ui>) {
            slot(cx, &self.0.to_string());
        }
    }

    let mut app = App::with(true, |cx, on| {
        let views: [&dyn View; 3] = [&Badge(1), &Badge(2), &Badge(3)];
        if on {
            views[0].view(cx);
        }
        views[1].view(cx);
        views[2].titled(cx);
    });
    assert_eq!(app.started, "+1 +2 +3");
    assert_eq!(app.set(false), "-1");
}

#[test]
fn mutual_recursion_with_a_closure() {
    #[composable]
    fn even(cx: &mut Composer<Ui>, n: u8, done: impl Fn(&str) + 'static) {
        if n == 0 {
            done("even");
        } else {
            odd(cx, n - 1, move |it| done(it));
        }
    }

    #[composable]
    fn odd(cx: &mut Composer<Ui>, n: u8, done: impl Fn(&str) + 'static) {
        if n == 0 {
            done("odd");
        } else {
            even(cx, n - 1, done);
        }
    }

    assert_eq!(App::new(|cx| even(cx, 5, |it| log(it))).started, "odd");
}

#[test]
fn patterns_as_parameters() {
    #[composable]
    fn patterns(
        _: &mut Composer<Ui>,
        (a, _): (u8, u8),
        Badge(b): &Badge,
        &[c, ..]: &[u64; 2],
        mut r#in: u8,
    ) {
        r#in += 1;
        log(format!("{a}{b}{c}{in}"));
    }

    let mut app = App::with(0, |cx, hidden| {
        patterns(cx, (1, hidden), &Badge(2), &[3; 2], 3);
    });
    assert_eq!(app.started, "1234");
    assert_eq!(app.set(0), "");
    assert_eq!(app.set(1), "1234");
}

#[test]
fn thirty_parameters_from_a_macro() {
    macro_rules! wide {
        ($($name:ident)*) => {{
            #[composable]
            #[allow(clippy::too_many_arguments, reason = "that is the point")]
            fn wide(cx: &mut Composer<Ui>, $($name: u32),*) {
                log([$($name),*].iter().sum::<u32>().to_string());
            }

            App::with([0; 30], |cx, [$($name),*]| wide(cx, $($name),*))
        }};
    }

    let mut app = wide!(
        p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11 p12 p13 p14 p15 p16 p17 p18 p19 p20 p21 p22 p23 p24
        p25 p26 p27 p28 p29
    );
    let mut values = [0; 30];
    for index in 0..30 {
        values[index] = 1;
        assert_eq!(app.set(values), (index + 1).to_string());
        assert_eq!(app.rerun(), "");
    }
}

#[test]
fn attributes_on_functions_and_parameters() {
    /// Documented.
    #[composable]
    #[cfg(test)]
    #[inline]
    fn attributed(
        cx: &mut Composer<Ui>,
        #[cfg(test)] present: &str,
        #[cfg(not(test))] absent: Missing,
        #[cfg(not(test))] absent_closure: impl Fn(Missing) + 'static,
        #[expect(unused_variables, reason = "the attribute must reach the binding")] unused: u8,
    ) {
        #![allow(non_snake_case, reason = "the attribute must reach the body")]
        let Shouted = present.to_uppercase();
        log(Shouted);
    }

    let mut app = App::new(|cx| attributed(cx, "a", 0));
    assert_eq!(app.started, "A");
    assert_eq!(app.rerun(), "");
}

#[test]
fn a_renamed_crate_and_an_aliased_composer() {
    mod toolkit {
        pub(super) use reprise as runtime;
    }

    type Cx = Composer<Ui>;

    #[composable(crate = toolkit::runtime)]
    fn renamed(cx: &mut Cx, name: &str, content: impl Fn(&mut Cx) + 'static) {
        log(name);
        content(cx);
    }

    let mut app = App::with(1, |cx, n: u8| renamed(cx, "a", move |_| log(n.to_string())));
    assert_eq!(app.set(2), "2");
}

#[test]
fn calls_in_an_inline_body_have_their_own_call_sites() {
    #[composable]
    fn caller(cx: &mut Composer<Ui>) -> u32 {
        std::panic::Location::caller().line()
    }

    let app = App::new(|cx| log((line!() - caller(cx)).to_string()));
    assert_eq!(app.started, "3");
}
