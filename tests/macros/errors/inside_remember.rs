use reprise::{Composer, composable};

#[composable]
fn child(cx: &mut Composer<()>) {}

#[composable]
fn parent(cx: &mut Composer<()>) {
    cx.remember(|| child(cx));
}

fn main() {}
