use reprise::{Composer, composable};

#[composable]
fn number(cx: &mut Composer<reprise::Tree<u32>>) {}

#[composable]
fn words(cx: &mut Composer<reprise::Tree<String>>) {
    number(cx);
}

fn main() {}
