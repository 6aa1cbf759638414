//! The declarative macros that go with `#[composable]`.

/// Gives a closure or an `async` block its own clones of the variables that are listed.
///
/// Inside a `#[composable]`, `move` closures already get their own clone of each handle that the
/// macro can see. This covers the rest: other types, fields, and code outside composables. Write
/// `name = place` to clone a field.
///
/// ```
/// use reprise::{State, clone};
///
/// struct Form {
///     label: String,
/// }
///
/// let form = Form { label: "Clicks".to_owned() };
/// let count = State::new(2);
/// let describe = clone!(count, label = form.label, move || format!("{label}: {}", count.get()));
///
/// count.set(3);
/// assert_eq!(describe(), "Clicks: 3");
/// assert_eq!(form.label, "Clicks");
/// ```
#[macro_export]
macro_rules! clone {
    ($name:ident = $place:expr, $($rest:tt)+) => {{
        let $name = $place.clone();
        $crate::clone!($($rest)+)
    }};
    ($name:ident, $($rest:tt)+) => {
        $crate::clone!($name = $name, $($rest)+)
    };
    ($user:expr $(,)?) => {
        $user
    };
}

/// Allows named arguments in an expression that is not inside a `#[composable]`.
///
/// ```
/// use reprise::{Composer, composable, named};
///
/// #[composable]
/// fn ticker(cx: &mut Composer<()>, symbol: &str, #[default(2)] decimals: usize) {
///     println!("{symbol} {:.decimals$}", 1.0);
/// }
///
/// fn plain_function(cx: &mut Composer<()>) {
///     ticker(cx, "EUR");
///     named!(ticker(cx, "JPY", decimals = 0));
/// }
/// ```
#[macro_export]
macro_rules! named {
    ($($expression:tt)+) => {
        $crate::macro_support::named_arguments!($crate, $($expression)+)
    };
}
