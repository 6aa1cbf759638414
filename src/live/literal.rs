//! What a literal in a composable expands to.

use std::any::type_name;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::watcher;
use crate::snapshot::State;

/// The live literals of one composable, with the text of its file as it was compiled.
#[derive(Debug)]
pub struct Literals {
    /// The file's absolute path.
    pub path: &'static str,
    /// Its text.
    pub source: &'static str,
    /// The literals.
    pub literals: &'static [Literal],
}

inventory::collect!(Literals);

/// One literal in the source.
#[derive(Debug)]
pub struct Literal {
    /// Its line and column in the compiled text, both from 1.
    pub(super) place: (usize, usize),
    /// Whether a minus sign before it is part of it.
    pub(super) negated: bool,
    /// `None` while the file has the compiled value.
    edited: OnceLock<State<Option<Value>>>,
    misfit_reported: AtomicBool,
}

/// The value of an edited literal.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// It is leaked, since a string literal is `'static`.
    Text(&'static str),
    /// In decimal, to be parsed as the type that the literal turns out to have.
    Number(String),
    /// `true` or `false`.
    Flag(bool),
}

impl Literal {
    /// A literal that has not been edited.
    pub const fn new(line: usize, column: usize, negated: bool) -> Self {
        Self {
            place: (line, column),
            negated,
            edited: OnceLock::new(),
            misfit_reported: AtomicBool::new(false),
        }
    }

    pub(super) fn edited(&self) -> &State<Option<Value>> {
        self.edited.get_or_init(|| State::new(None))
    }

    pub(super) fn set(&self, value: Option<Value>) {
        self.misfit_reported.store(false, Ordering::Relaxed);
        self.edited().set(value);
    }

    fn read<T: LiteralType>(&'static self) -> Option<T> {
        let value = T::from_value(self.edited().read().as_ref()?);
        if value.is_none() && !self.misfit_reported.swap(true, Ordering::Relaxed) {
            watcher::report_misfit(self, type_name::<T>());
        }
        value
    }
}

/// The current value of a literal. In a release build `table` is empty.
#[inline(always)]
pub fn live<T: LiteralType, const N: usize>(
    compiled: T,
    table: &'static [Literal; N],
    index: usize,
) -> T {
    table.get(index).and_then(Literal::read).unwrap_or(compiled)
}

/// A type that a literal can have.
pub trait LiteralType: Sized {
    /// `None` if the value does not fit.
    fn from_value(value: &Value) -> Option<Self>;
}

impl LiteralType for &str {
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }
}

impl LiteralType for bool {
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Flag(flag) = value { Some(*flag) } else { None }
    }
}

macro_rules! numbers {
    ($fits:expr; $($type:ty),+) => {$(
        impl LiteralType for $type {
            fn from_value(value: &Value) -> Option<Self> {
                let fits: fn(&Self) -> bool = $fits;
                if let Value::Number(digits) = value { digits.parse().ok().filter(fits) } else { None }
            }
        }
    )+};
}

numbers!(|_| true; u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
numbers!(|number| number.is_finite(); f32, f64);
