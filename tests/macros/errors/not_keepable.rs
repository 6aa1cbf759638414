use reprise::{Composer, composable};

struct Connection;

#[derive(Clone)]
struct Opaque;

#[composable]
fn by_value(cx: &mut Composer<()>, _connection: Connection) {}

#[composable]
fn by_reference(cx: &mut Composer<()>, _connection: &Connection) {}

#[composable]
fn vouched(cx: &mut Composer<()>, #[stable] _opaque: Opaque) {}

#[composable]
fn generic<T: Clone>(_cx: &mut Composer<()>, _items: &[T]) {}

fn main() {}
