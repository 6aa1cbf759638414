//! A name for `!`, which is the output of a closure that loops for ever or only panics.

pub(super) type Never = <fn() -> ! as Function>::Output;

#[expect(unnameable_types, reason = "only a way to spell `!` in stable Rust")]
pub trait Function {
    type Output;
}

impl<R> Function for fn() -> R {
    type Output = R;
}
