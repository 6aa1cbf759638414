//! The generated app in Reprise.

use std::hint::black_box;
use std::time::Duration;

use reprise::{Composer, Recomposer, Tree, composable};

type Ui = Tree<String>;

include!(concat!(env!("OUT_DIR"), "/reprise.rs"));

#[composable(inline)]
fn text(cx: &mut Composer<Ui>, value: &str) {
    cx.node(|ui| ui.add(String::new()))
        .set(value, |ui, node, value| value.clone_into(&mut ui[*node]));
}

#[composable]
fn column(cx: &mut Composer<Ui>, content: impl FnOnce(&mut Composer<Ui>)) {
    cx.node(|ui| ui.add(String::new())).children(content);
}

#[composable]
fn button(cx: &mut Composer<Ui>, label: &str, on_click: impl Fn() + 'static) {
    if black_box(false) {
        on_click();
    }
    text(cx, label);
}

fn main() -> Result<(), reprise::Error> {
    let (mut ui, mut recomposer) = (Ui::default(), Recomposer::new());
    let _app = recomposer.compose(ui.root(), |cx| part0(cx, 0, "app", || {}));
    for _ in 0..2 {
        recomposer.frame(black_box(&mut ui), Duration::ZERO)?;
    }
    Ok(())
}
