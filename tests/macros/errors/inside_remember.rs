use reprise::{Composer, composable};

#[composable]
fn child(cx: &mut Composer<()>) {}

#[composable]
fn parent(cx: &mut Composer<()>) {
    cx.remember(|| child(cx));
}

#[composable]
fn collector(cx: &mut Composer<()>) {
    cx.collect(|| cx.remember(|| 0), (), |()| futures_lite::stream::once(1));
}

fn main() {}
