//! How each kind of key or property is compared, lent and given.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use reprise::Input;

use crate::support::*;

/// Whether a value remembered under `first` is made again under `second`.
fn differs<K: Input + 'static>(first: K, second: K) -> bool {
    let mut keys = [first, second].into_iter();
    let mut scene =
        Scene::new(0, move |cx, _| cx.remember_with(keys.next().unwrap(), |_| log("made")));
    scene.show(1);
    !take_log().is_empty()
}

#[track_caller]
fn assert_compares<K: Input + 'static>(make: impl Fn() -> K, other: K) {
    assert!(!differs(make(), make()));
    assert!(differs(make(), other));
}

#[test]
fn plain_values_text_and_references_compare_by_value() {
    assert!(!differs((), ()));
    assert_compares(|| true, false);
    assert_compares(|| 'a', 'b');
    assert_compares(|| u128::MAX, 0);
    assert_compares(|| Duration::ZERO, Duration::MAX);
    assert_compares(|| "a", "b");
    assert_compares(|| "long ".repeat(20), "long ".repeat(21));
    assert_compares(|| &[1, 2], &[1, 3]);
    assert_compares(|| &[1, 2][..], &[1][..]);
    assert_compares(|| Path::new("a/b"), Path::new("a"));
    assert_compares(|| OsStr::new("a"), OsStr::new("b"));
    assert_compares(|| State::new(vec![1]).read(), State::new(vec![2]).read());
}

#[test]
fn floats_compare_by_bits() {
    assert_compares(|| f64::NAN, 1.0);
    assert_compares(|| 0.0_f32, -0.0);
}

#[test]
fn handles_and_pointers_compare_by_identity() {
    let (state, list, rc, arc) =
        (State::new(1), StateList::<u8>::new(), Rc::new(1), Arc::<str>::from("a"));
    assert_compares(|| state.clone(), State::new(1));
    assert_compares(|| list.clone(), StateList::new());
    assert_compares(|| rc.clone(), Rc::new(1));
    assert_compares(|| arc.clone(), Arc::from("a"));
}

#[test]
fn options_and_tuples_compare_part_by_part() {
    assert_compares(|| Some("a"), None);
    assert_compares(|| None, Some(1));
    assert_compares(|| (1, Some(("a", 2.0))), (1, Some(("a", 3.0))));
}

#[test]
fn a_setter_is_lent_its_input_and_an_effect_is_given_a_copy() {
    let _host = Host::new(|cx| {
        let input = || {
            (
                1_u8,
                "a",
                &[2_u8][..],
                Path::new("p"),
                OsStr::new("o"),
                Some(Rc::new(3_u8)),
                State::new(4_u8).read(),
            )
        };
        cx.node(|tree| tree.create("node")).set(input(), |_, _, lent| {
            type Loans<'a> =
                (u8, &'a str, &'a [u8], &'a Path, &'a OsStr, Option<&'a Rc<u8>>, &'a u8);
            let lent: Loans<'_> = lent;
            log(format!("{lent:?}"));
        });
        cx.effect(input(), |given| {
            type Copies = (u8, String, Vec<u8>, PathBuf, OsString, Option<Rc<u8>>, u8);
            let given: Copies = given;
            log(format!("{given:?}"));
        });
    });
    assert_log(&[r#"(1, "a", [2], "p", "o", Some(3), 4)"#; 2]);
}

#[test]
fn a_borrowed_input_is_copied_only_when_it_changes() {
    #[derive(PartialEq)]
    struct Counted(i32);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            log("copied");
            Self(self.0)
        }
    }
    let mut scene = Scene::new(0, |cx, n| {
        cx.node(|tree| tree.create("node")).set(&Counted(n / 2), |_, _, _| {});
    });
    scene.show(1);
    assert_log(&[]);
    scene.show(2);
    assert_log(&["copied"]);
}
