use reprise::{Composer, composable};

#[composable]
async fn asynchronous(_cx: &mut Composer<()>) {}

#[composable]
const fn constant(_cx: &mut Composer<()>) {}

#[composable]
fn without_composer(_label: &str) {}

mod program {
    #[reprise::composable]
    fn main() {}
}

#[composable]
struct NotAFunction;

#[composable(restartable)]
fn unknown_setting(_cx: &mut Composer<()>) {}

#[composable(inline, no_skip)]
fn conflicting_settings(_cx: &mut Composer<()>) {}

#[composable]
fn undecided(_cx: &mut Composer<()>, #[stable] #[changed] _value: u8) {}

#[composable]
fn compared_closure(_cx: &mut Composer<()>, #[changed] _action: impl Fn() + 'static) {}

fn main() {}
