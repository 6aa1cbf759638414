use reprise::{Composer, composable};

struct Widget;

impl Widget {
    #[composable]
    fn method(&self, _cx: &mut Composer<()>, #[default] _width: u8) {}
}

#[composable]
fn read_only(_cx: &Composer<()>, #[default] _width: u8) {}

#[composable]
fn composer_last(#[default] _width: u8, _cx: &mut Composer<()>) {}

#[composable]
fn pattern(_cx: &mut Composer<()>, #[default] (_x, _y): (u8, u8)) {}

#[composable]
fn conditional(_cx: &mut Composer<()>, #[cfg(all())] #[default] _width: u8) {}

#[composable]
fn opaque(_cx: &mut Composer<()>, #[default(1)] _width: impl Into<u8>) {}

#[composable]
fn some(_cx: &mut Composer<()>, #[default(Some(|| {}))] _action: Option<impl Fn() + 'static>) {}

#[composable]
fn twice(_cx: &mut Composer<()>, #[default] #[default(1)] _width: u8) {}

fn main() {}
