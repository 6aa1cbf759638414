//! A key as plain data: what its `Hash` writes, which is all that `Hash + Eq` lets anyone see.
//!
//! A derived `Hash` writes a variant's position and no name, and fields in their declared order.
//! Another build may mean another key by the same parts, so such a label is marked as unstable.

use std::any::type_name;
use std::hash::{Hash, Hasher};

/// One thing that a key's `Hash` has written. Widths and byte order are left out.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum KeyPart {
    Int(i128),
    Text(String),
    Bytes(Vec<u8>),
    /// Ends the parts of a key of this type, which hold only within this process.
    Unstable(&'static str),
}

/// All that one key has written.
#[derive(Clone, Default, PartialEq, Eq)]
pub(in crate::composer) struct Label(pub(super) Vec<KeyPart>);

impl Label {
    /// `None` in a build that cannot save state.
    #[inline]
    pub(in crate::composer) fn of<K: Hash + ?Sized>(key: &K) -> Option<Self> {
        cfg!(feature = "serde").then(|| {
            let mut transcript = Transcript::default();
            key.hash(&mut transcript);
            transcript.into_label(type_name::<K>())
        })
    }
}

/// What an integer may stand for, going by its type.
#[derive(Clone, Copy, Default)]
enum Meaning {
    /// An `isize` is the position of a variant, and so is a narrow integer under a `repr`.
    #[default]
    Position,
    /// A `usize` is the length of a slice, or an address.
    LengthOrAddress,
    Number,
}

#[derive(Default)]
struct Transcript {
    parts: Vec<KeyPart>,
    last_integer: Meaning,
}

impl Transcript {
    fn into_label(mut self, type_name: &'static str) -> Label {
        if !self.is_one_value() && !is_standard(type_name) {
            self.parts.push(KeyPart::Unstable(type_name));
        }
        Label(self.parts)
    }

    /// Whether it has neither a choice of variants nor an order of fields.
    fn is_one_value(&self) -> bool {
        matches!(
            (&self.parts[..], self.last_integer),
            ([] | [KeyPart::Text(_) | KeyPart::Bytes(_)], _)
                | ([KeyPart::Int(_)], Meaning::Number)
                | ([KeyPart::Int(_), KeyPart::Bytes(_)], Meaning::LengthOrAddress)
        )
    }

    fn push_integer(&mut self, value: i128, meaning: Meaning) {
        self.parts.push(KeyPart::Int(value));
        self.last_integer = meaning;
    }
}

/// Whether a type is made of the standard library's alone, which no edit of the program changes.
///
/// The form of a type's name is not promised, so whatever is not recognised counts as the program's.
fn is_standard(type_name: &str) -> bool {
    const PRIMITIVES: [&str; 15] = [
        "bool", "char", "str", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32",
        "i64", "i128", "isize",
    ];
    let mut words = type_name.split(['<', '>', '(', ')', '[', ']', '&', ',', ';', ' ']);
    words.all(|word| match word.split_once("::") {
        Some((krate, _)) => matches!(krate, "core" | "alloc" | "std"),
        // A space leaves an empty word, and an array its length.
        None => PRIMITIVES.contains(&word) || word.bytes().all(|byte| byte.is_ascii_digit()),
    })
}

macro_rules! write_integers {
    ($meaning:ident: $($method:ident $type:ty),+) => {$(
        fn $method(&mut self, value: $type) {
            self.push_integer(value as i128, Meaning::$meaning);
        }
    )+};
}

impl Hasher for Transcript {
    write_integers!(Position: write_isize isize, write_i8 i8, write_i16 i16, write_u16 u16);
    write_integers!(LengthOrAddress: write_usize usize);
    write_integers!(Number: write_i32 i32, write_u32 u32, write_i64 i64, write_u64 u64);
    write_integers!(Number: write_i128 i128, write_u128 u128);

    fn write(&mut self, bytes: &[u8]) {
        self.parts.push(KeyPart::Bytes(bytes.to_vec()));
    }

    /// A string writes its bytes and then `0xff`.
    fn write_u8(&mut self, value: u8) {
        if let (0xff, Some(last)) = (value, self.parts.last_mut())
            && let KeyPart::Bytes(bytes) = last
            && let Ok(text) = str::from_utf8(bytes)
        {
            *last = KeyPart::Text(text.to_owned());
        } else {
            self.push_integer(value.into(), Meaning::Position);
        }
    }

    fn finish(&self) -> u64 {
        self.parts.len() as u64
    }
}
