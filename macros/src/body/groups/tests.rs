//! Where groups are left out. That they are right where they are needed is tested by running them.

use proc_macro2::TokenStream;
use quote::quote;

use crate::composable::Composable;
use crate::expand::expand;
use crate::settings::Settings;

fn expansion(function: TokenStream) -> String {
    let settings = Settings::parse(quote!(inline)).expect("`inline` is a setting");
    let function = syn::parse2(function).expect("the test gives a function");
    expand(Composable::new(settings, Default::default(), function).expect("it is a composable"))
        .to_string()
}

fn groups(body: TokenStream) -> usize {
    let expansion = expansion(quote!(fn subject(cx: &mut Composer<Ui>) { #body }));
    expansion.matches("__branch").count() + expansion.matches("brancher").count()
}

#[test]
fn code_that_always_runs_once_has_no_group() {
    assert_eq!(groups(quote!(a(cx); { b(cx); } if c(cx) { plain(); })), 0);
    assert_eq!(groups(quote!(a(cx); match b(cx) { _ => plain() })), 0);
    assert_eq!(groups(quote!(a(cx); cx.provide(&LOCAL, 1, |cx| b(cx));)), 0);
    assert_eq!(groups(quote!(a(cx); cx.provide(&LOCAL, 1, |cx| b(cx, || c()?, vec![d]));)), 0);
}

#[test]
fn a_branch_that_only_reads_has_no_group() {
    assert_eq!(groups(quote!(a(cx); if on { cx.local(&LOCAL); })), 0);
}

#[test]
fn code_that_is_alone_in_a_group_gets_no_second_one() {
    assert_eq!(
        groups(quote!(if on {
            a(cx);
            b(cx);
        })),
        0
    );
    assert_eq!(groups(quote!(a(cx); cx.node(make).children(|cx| for _ in all { b(cx) });)), 0);
    assert_eq!(groups(quote!(a(cx); cx.key(1, |cx| b(cx));)), 0);
}

#[test]
fn a_loop_and_each_arm_get_one_group() {
    assert_eq!(groups(quote!(a(cx); for x in all { if x.on { cx.key(x.id, |cx| b(cx)); } })), 1);
    assert_eq!(
        groups(quote!(if one {
            a(cx)
        } else if two {
            a(cx)
        } else {
            a(cx)
        })),
        3
    );
    assert_eq!(groups(quote!(column(cx, |cx| a(cx)))), 1);
}

#[test]
fn a_read_only_composable_is_left_as_it_is() {
    let function = quote!(
        fn subject(cx: &Composer<Ui>) -> u8 {
            if on { a(cx) } else { b(cx) }
        }
    );
    let expected = quote!(
        fn subject(cx: &Composer<Ui>) -> u8 {
            { if on { a(cx) } else { b(cx) } }
        }
    );
    assert_eq!(expansion(function), expected.to_string());
}

#[test]
fn only_a_body_that_is_one_node_stands_for_its_call() {
    let is_wrapper = |body: TokenStream| {
        expansion(quote!(fn subject(cx: &mut Composer<Ui>) { #body })).contains("__wrapper")
    };
    assert!(is_wrapper(quote!(cx.node(make).set(1, set).children(|cx| a(cx));)));
    assert!(!is_wrapper(quote!(cx.node(make); a(cx);)));
    assert!(!is_wrapper(quote!(cx.node(maker(cx));)));
}
