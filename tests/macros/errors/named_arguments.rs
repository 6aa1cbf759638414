use reprise::{Composer, composable};

#[composable]
fn button(cx: &mut Composer<()>, #[default(true)] enabled: bool) {
    let _ = enabled;
}

#[composable]
fn unknown(cx: &mut Composer<()>) {
    button(cx, enable = false);
}

#[composable]
fn repeated(cx: &mut Composer<()>) {
    button(cx, enabled = false, enabled = true);
}

#[composable]
fn mistyped(cx: &mut Composer<()>) {
    button(cx, enabled = 'n');
}

fn main() {}
