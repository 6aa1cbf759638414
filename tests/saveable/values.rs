use std::collections::BTreeMap;
use std::fmt::Debug;

use reprise::prelude::*;
use reprise::testing::text;
use reprise::{SaveProblemKind, Saver};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::support::{App, Cx, number};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Awkward {
    #[serde(skip_deserializing)]
    WriteOnly,
    #[serde(skip)]
    Secret(u32),
}

fn assert_comes_back<T>(value: T)
where
    T: Serialize + DeserializeOwned + Clone + Debug + PartialEq + Send + Sync + 'static,
{
    let expected = format!("{value:?}");
    let first = App::new(move |cx| drop(cx.saveable("v", || value.clone())));
    let second = first.restart(move |cx| {
        let restored = cx.saveable::<T>("v", || panic!("{expected} was not restored"));
        assert_eq!(format!("{:?}", restored.get()), expected);
    });
    assert_eq!([first.problems(), second.problems()], [[], []]);
}

#[test]
fn values_that_json_would_lose_come_back() {
    assert_comes_back([
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        -0.0,
        5e-324,
        f64::MAX,
        0.1 + 0.2,
    ]);
    assert_comes_back((u64::MAX, u128::MAX, i128::MIN));
    assert_comes_back(BTreeMap::from([((1, true), ()), ((2, false), ())]));
    assert_comes_back([None, Some(None), Some(Some(()))]);
}

#[test]
fn any_text_comes_back_as_a_value_a_name_or_a_key() {
    let awkward = "\t\n\r\0\"'\\ é\u{85}\u{2028}\u{feff}🦀\nend 0\n";
    assert_comes_back((awkward.to_owned(), awkward.chars().collect::<Vec<_>>()));
    let content = move |initial| {
        move |cx: &mut Cx| {
            let holder = cx.state_holder(awkward);
            holder.provide(cx, awkward, |cx| cx.key(awkward, |cx| number(cx, awkward, initial)));
        }
    };
    assert_eq!(App::new(content(1)).restart(content(0)).show(), "1");
}

#[test]
fn collections_come_back() {
    let content = |n: u8| {
        move |cx: &mut Cx| {
            let list = cx.saveable_by("list", (), Saver::list(), |()| StateList::from(vec![n, 9]));
            let set = cx.saveable_by("set", (), Saver::set(), |()| StateSet::from_iter([n]));
            let map =
                cx.saveable_by("map", (), Saver::map(), |()| StateMap::from_iter([((n, n), n)]));
            text(cx, format!("{:?} {:?} {:?}", list.read(), set.read(), map.read()));
        }
    };
    assert_eq!(App::new(content(1)).restart(content(0)).show(), "[1, 9] {1} {(1, 1): 1}");
}

#[test]
fn values_that_do_not_come_back_are_reported_and_the_rest_saved() {
    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Length {
        Metres(u8),
        Feet(u8),
    }
    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    struct Chain(Option<Box<Chain>>);

    let app = App::new(|cx| {
        cx.saveable("a", || Awkward::Secret(1));
        cx.saveable("b", || Awkward::WriteOnly);
        cx.saveable("c", || (0..500).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner)))));
        cx.saveable("d", || [Length::Metres(1), Length::Feet(2)]);
        number(cx, "e", 5);
    });
    assert_eq!(app.entries(), [r#"[Value("d",0)] () (1,2)"#, r#"[Value("e",0)] () 5"#]);
    let unsavable = SaveProblemKind::Unsavable;
    assert_eq!(app.kinds(), [unsavable, unsavable, unsavable, SaveProblemKind::Altered]);
}

#[test]
fn a_value_of_another_type_is_reported_with_its_data() {
    let first = App::new(|cx| {
        cx.saveable("a", || "seven".to_owned());
        number(cx, "b", 2);
    });
    let mut second = first.restart(|cx| ["a", "b"].iter().for_each(|name| number(cx, name, 0)));
    assert_eq!(second.show(), "0, 2");
    let [problem] = &second.problems()[..] else { panic!("expected one problem") };
    assert_eq!(problem.data(), Some("\"seven\""));
    let message = problem.to_string();
    assert!(
        message.starts_with(r#"saved state [Value("a",0)] at line 2 does not fit: as `u32`"#),
        "{message}"
    );
}

#[test]
fn a_saver_may_refuse_a_value() {
    let mut app = App::new(|cx| number(cx, "n", 300)).restart(|cx| {
        let saver = Saver::new(|n: &u8| u32::from(*n), u8::try_from);
        let value = cx.saveable_by("n", (), saver, |()| 1);
        text(cx, value);
    });
    assert_eq!((app.show(), app.kinds()), ("1".into(), vec![SaveProblemKind::Mismatched]));
}
