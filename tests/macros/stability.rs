//! One test for each row of the stability rules.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use reprise::{Composer, Stable, State, composable};

use crate::app::{App, Ui, log, text};

/// Passes `first` twice and then `second`, and says for the last two calls whether the callee ran.
macro_rules! runs {
    ($(#[$attr:meta])* $ty:ty, $first:expr, $second:expr) => {{
        #[composable]
        fn callee(cx: &mut Composer<Ui>, $(#[$attr])* _value: $ty) {
            log("ran");
        }

        let values = [$first, $second];
        let mut app = App::with(0, move |cx, index: usize| callee(cx, Pass::pass(&values[index])));
        [app.set(0) == "ran", app.set(1) == "ran"]
    }};
}

trait Pass<'a, As> {
    fn pass(&'a self) -> As;
}

struct Val<T>(T);
struct Ref<T>(T);

impl<T: Clone> Pass<'_, T> for Val<T> {
    fn pass(&self) -> T {
        self.0.clone()
    }
}

impl<'a, T> Pass<'a, &'a T> for Ref<T> {
    fn pass(&'a self) -> &'a T {
        &self.0
    }
}

const ONLY_ON_CHANGE: [bool; 2] = [false, true];
const NEVER: [bool; 2] = [false, false];
const ALWAYS: [bool; 2] = [true, true];

#[derive(Clone)]
struct Opaque;

#[derive(Clone, PartialEq)]
struct Nested(Vec<Option<Rc<RefCell<u8>>>>);

#[test]
fn comparable_types_compare_by_value() {
    assert_eq!(runs!(u8, Val(1), Val(2)), ONLY_ON_CHANGE);
    assert_eq!(runs!(Vec<u8>, Val(vec![1]), Val(vec![1])), NEVER);
    assert_eq!(runs!(&Vec<u8>, Ref(vec![1]), Ref(vec![1])), NEVER);
    assert_eq!(runs!(&Vec<u8>, Ref(vec![1]), Ref(vec![2])), ONLY_ON_CHANGE);
    assert_eq!(runs!(&[u8; 99], Ref([1; 99]), Ref([2; 99])), ONLY_ON_CHANGE);
    assert_eq!(runs!(Rc<u8>, Val(Rc::new(1)), Val(Rc::new(1))), NEVER);
    assert_eq!(runs!(Option<&'static str>, Val(Some("a")), Val(None)), ONLY_ON_CHANGE);
}

#[test]
fn pointers_to_other_types_compare_by_address() {
    assert_eq!(runs!(Rc<Opaque>, Val(Rc::new(Opaque)), Val(Rc::new(Opaque))), ONLY_ON_CHANGE);
    assert_eq!(runs!(&Arc<Opaque>, Ref(Arc::new(Opaque)), Ref(Arc::new(Opaque))), ONLY_ON_CHANGE);
}

#[test]
fn states_compare_by_identity() {
    assert_eq!(runs!(State<u8>, Val(State::new(1)), Val(State::new(1))), ONLY_ON_CHANGE);
    assert_eq!(runs!(&State<u8>, Ref(State::new(1)), Ref(State::new(1))), ONLY_ON_CHANGE);
}

#[test]
fn types_that_cannot_be_compared_count_as_changed() {
    assert_eq!(runs!(Opaque, Val(Opaque), Val(Opaque)), ALWAYS);
    assert_eq!(runs!(&Opaque, Ref(Opaque), Ref(Opaque)), ALWAYS);
}

#[test]
fn a_cell_or_trait_object_at_any_depth_counts_as_changed() {
    let cell = || Val(Rc::new(Cell::new(1)));
    let nested = || Ref(Nested(vec![Some(Rc::default())]));
    let object = || Val(Rc::new(1) as Rc<dyn Debug>);
    assert_eq!(runs!(Rc<Cell<u8>>, cell(), cell()), ALWAYS);
    assert_eq!(runs!(&Nested, nested(), nested()), ALWAYS);
    assert_eq!(runs!(Rc<dyn Debug>, object(), object()), ALWAYS);
}

#[test]
fn a_lock_or_atomic_directly_inside_a_pointer_counts_as_changed() {
    assert_eq!(runs!(Arc<Mutex<u8>>, Val(Arc::default()), Val(Arc::default())), ALWAYS);
    assert_eq!(runs!(&Arc<RwLock<u8>>, Ref(Arc::default()), Ref(Arc::default())), ALWAYS);
    assert_eq!(runs!(Rc<AtomicU32>, Val(Rc::default()), Val(Rc::default())), ALWAYS);
}

#[test]
fn with_a_deeper_lock_the_same_instance_skips() {
    let deep = || Val(Arc::new((Mutex::new(1),)));
    assert_eq!(runs!(Arc<(Mutex<u8>,)>, deep(), deep()), ONLY_ON_CHANGE);
}

#[test]
fn a_stable_type_is_trusted_wherever_it_appears() {
    #[derive(Clone, PartialEq)]
    struct Cached(Cell<u8>);
    impl Stable for Cached {}

    #[derive(Clone, PartialEq)]
    struct Outer(Vec<Cached>);

    trait Service: Stable {}
    impl Service for u8 {}

    let outer = |n| Val(Outer(vec![Cached(Cell::new(n))]));
    let service = || Val(Rc::new(1_u8) as Rc<dyn Service>);
    assert_eq!(runs!(Outer, outer(1), outer(2)), ONLY_ON_CHANGE);
    assert_eq!(runs!(Rc<dyn Service>, service(), service()), ONLY_ON_CHANGE);
}

#[test]
fn attributes_decide_for_one_parameter() {
    let lock = || Val(Arc::new(Mutex::new(1)));
    let nested = || Val(Nested(vec![None]));
    assert_eq!(runs!(#[stable] Arc<Mutex<u8>>, lock(), lock()), ONLY_ON_CHANGE);
    assert_eq!(
        runs!(
            #[stable]
            Nested,
            nested(),
            nested()
        ),
        NEVER
    );
    assert_eq!(
        runs!(
            #[changed]
            u8,
            Val(1),
            Val(1)
        ),
        ALWAYS
    );
    assert_eq!(
        runs!(
            #[changed]
            &String,
            Ref(String::new()),
            Ref(String::new())
        ),
        ALWAYS
    );
}

#[test]
fn a_type_parameter_goes_by_its_bounds() {
    #[derive(Clone, PartialEq)]
    struct Labelled<T: Clone>(T);

    #[composable]
    fn comparable<T: Clone + PartialEq + 'static>(
        cx: &mut Composer<Ui>,
        _one: T,
        _many: &[T],
        _wrapped: Labelled<T>,
        _opaque: impl Clone + PartialEq + 'static,
    ) {
        log("comparable");
    }

    #[composable]
    fn incomparable<T: Clone + 'static>(cx: &mut Composer<Ui>, _value: T) {
        log("incomparable");
    }

    #[composable]
    fn in_a_cell<T: PartialEq + 'static>(cx: &mut Composer<Ui>, _value: Rc<RefCell<T>>) {
        log("cell");
    }

    let cell = Rc::new(RefCell::new(1));
    let mut app = App::with(1, move |cx, n: u8| {
        comparable(cx, n, &[n], Labelled(n), n);
        incomparable(cx, n);
        in_a_cell(cx, cell.clone());
    });
    assert_eq!(app.set(1), "incomparable cell");
    assert_eq!(app.set(2), "comparable incomparable cell");
}

#[test]
fn no_skip_runs_with_its_caller_and_still_restarts_alone() {
    #[composable(no_skip)]
    fn callee(cx: &mut Composer<Ui>, count: &State<u8>) {
        log(format!("callee{}", count.get()));
    }

    let count = State::new(0);
    let mut app = App::new(reprise::clone!(count, move |cx| {
        log("root");
        callee(cx, &count);
    }));
    assert_eq!(app.rerun(), "root callee0");
    count.set(1);
    assert_eq!(app.frame(), "callee1");
}

#[test]
fn writes_through_a_borrowed_cell_reach_the_caller() {
    #[composable]
    fn bump(cx: &mut Composer<Ui>, cell: &Cell<u32>) {
        cell.set(cell.get() + 1);
    }

    #[composable]
    fn bump_atomic(cx: &mut Composer<Ui>, atomic: &AtomicU32) {
        atomic.fetch_add(1, Ordering::Relaxed);
    }

    let app = App::new(|cx| {
        let (cell, atomic) = (Cell::new(0), AtomicU32::new(0));
        bump(cx, &cell);
        bump_atomic(cx, &atomic);
        text(cx, &format!("{} {atomic:?}", cell.get()));
    });
    assert_eq!(app.text(), "1 1");
}

#[test]
fn text_of_any_length_follows_its_argument() {
    #[composable]
    fn label(cx: &mut Composer<Ui>, value: &str) {
        log("ran");
        text(cx, value);
    }

    let mut app = App::with(String::new(), |cx, value| label(cx, &value));
    for length in [3, 24, 25, 64, 65, 500, 66, 64, 0] {
        let value = "x".repeat(length);
        assert_eq!(app.set(value.clone()), "ran");
        assert_eq!(app.rerun(), "");
        assert_eq!(app.text(), value);
    }
}

#[test]
fn a_skipped_call_allocates_nothing() {
    #[composable]
    fn callee(
        cx: &mut Composer<Ui>,
        _short: &str,
        _long: &str,
        _path: &Path,
        _list: &[String],
        _action: impl Fn() -> usize + 'static,
    ) {
        log("ran");
    }

    let (long, list) = ("x".repeat(200), ["a".to_owned()]);
    let mut app = App::with(0, move |cx, n: usize| {
        for _ in 0..100 {
            callee(cx, "short", &long, Path::new("/a"), &list, move || n);
        }
    });
    // The first frames grow the runtime's buffers.
    assert_eq!((1..6).map(|n| app.allocations(n)).min(), Some(0));
}

#[test]
fn small_arguments_are_kept_without_allocating() {
    #[composable]
    fn bare(cx: &mut Composer<Ui>) {}

    #[composable]
    fn row(cx: &mut Composer<Ui>, _id: u32, _label: &State<String>, _selected: bool) {}

    #[composable]
    fn caption(cx: &mut Composer<Ui>, _text: &str) {}

    #[composable]
    fn point(cx: &mut Composer<Ui>, _at: &(f64, f64)) {}

    /// Allocations for each new call, without those that all calls share.
    fn cost(call: impl Fn(&mut Composer<Ui>) + 'static) -> u64 {
        App::with(0, move |cx, count| (0..count).for_each(|_| call(cx))).allocations(1000) / 1000
    }

    let label = State::new(String::new());
    assert_eq!(cost(move |cx| row(cx, 1, &label, true)), cost(bare));
    assert_eq!(cost(|cx| caption(cx, "twenty-four bytes at most".split_at(24).0)), cost(bare));
    assert_eq!(cost(|cx| point(cx, &(1.0, 2.0))), cost(bare));
}
