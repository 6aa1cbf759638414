//! Values as RON on one line.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The result holds no control character, so neither a tab nor a line break.
pub(super) fn encode(value: &(impl Serialize + ?Sized)) -> Result<String, String> {
    let text = ron::to_string(value).map_err(|error| error.to_string())?;
    // RON escapes them in strings, but not in `char`s.
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            line.extend(character.escape_unicode());
        } else {
            line.push(character);
        }
    }
    Ok(line)
}

pub(super) fn decode<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    ron::from_str(text).map_err(|error| error.code.to_string())
}

/// For the paths of this module, which always encode.
pub(super) fn encode_path(path: &[super::record::Step]) -> String {
    encode(path).expect("a path is a flat list of strings and numbers")
}

/// The text of `value` if it can be read back, and what is wrong with it if anything is.
pub(super) fn encode_checked<T>(value: &T) -> (Option<String>, Option<String>)
where
    T: Serialize + DeserializeOwned + PartialEq,
{
    let text = match encode(value) {
        Ok(text) => text,
        Err(reason) => return (None, Some(reason)),
    };
    #[expect(clippy::eq_op, reason = "a value that holds a NaN equals nothing")]
    let is_comparable = || value == value;
    match decode::<T>(&text) {
        Ok(back) if back == *value || !is_comparable() => (Some(text), None),
        Ok(_) => (Some(text), Some("it reads back as another value".into())),
        Err(reason) => (None, Some(format!("it cannot be read back: {reason}"))),
    }
}
