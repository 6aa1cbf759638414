//! Runs a program through the composer's public API.

use std::panic::resume_unwind;
use std::rc::Rc;

use reprise::{Composer, Local, NodeBuilder, State, composable};

use crate::ledger::{Hazard, Token, Value, Witness, complain_unless, hazard, serial};
use crate::program::{Block, Kind, Statement, Term};
use crate::stage::{Node, Stage};
use crate::world::{Row, STATES, world};

/// The message of the failures that a program asks for.
pub(crate) const PLANNED: &str = "planned";

type Cx = Composer<Stage>;

static DYNAMIC: Local<Option<Value>> = Local::new(|| None);
static STATIC: Local<Option<Value>> = Local::new(|| None).into_static();
static PURE_ITEMS: Local<Option<Rc<Statement>>> = Local::new(|| None);

pub(crate) fn run(cx: &mut Cx, block: &Block, argument: u32) {
    for statement in block {
        hazard(Hazard::Body);
        // `execute` passes its caller's site on, so each arm stands for one place in a source file.
        match statement.site {
            0 => execute(cx, statement, argument),
            1 => execute(cx, statement, argument),
            2 => execute(cx, statement, argument),
            3 => execute(cx, statement, argument),
            4 => execute(cx, statement, argument),
            5 => execute(cx, statement, argument),
            6 => execute(cx, statement, argument),
            7 => execute(cx, statement, argument),
            8 => execute(cx, statement, argument),
            9 => execute(cx, statement, argument),
            10 => execute(cx, statement, argument),
            _ => execute(cx, statement, argument),
        }
    }
    hazard(Hazard::Body);
}

#[composable]
pub(crate) fn call(cx: &mut Composer<Stage>, statement: &Rc<Statement>, argument: Value) {
    run(cx, &statement.body, argument.number);
}

#[composable(inline)]
fn inline(cx: &mut Composer<Stage>, body: &Block, argument: u32) {
    run(cx, body, argument);
}

#[composable]
fn wrapper(cx: &mut Composer<Stage>, content: impl Fn(&mut Composer<Stage>) + 'static) {
    content(cx);
}

/// The sum of the terms that are not state, and the states that are left to add.
fn split(cx: &Cx, statement: &Statement, argument: u32) -> (u32, Vec<State<u32>>) {
    let (mut sum, mut states) = (0, Vec::new());
    let local = |local| cx.local::<Option<Value>>(local).map_or(0, |value| value.number);
    for term in &statement.terms {
        match *term {
            Term::One => sum += 1,
            Term::Argument => sum += argument,
            Term::DynamicLocal => sum += local(&DYNAMIC),
            Term::StaticLocal => sum += local(&STATIC),
            Term::State(state) => states.push(world().states[state].clone()),
        }
    }
    (sum, states)
}

fn add(sum: u32, states: &[State<u32>]) -> u32 {
    hazard(Hazard::Calculation);
    sum + states.iter().map(State::get).sum::<u32>()
}

fn evaluate(cx: &Cx, statement: &Statement, argument: u32) -> u32 {
    let (sum, states) = split(cx, statement, argument);
    add(sum, &states)
}

#[track_caller]
fn node<'a>(cx: &'a mut Cx, statement: &Statement) -> NodeBuilder<'a, Stage> {
    cx.node(Stage::make).set(statement.id, |stage, node, id| stage.edit(node).statement = id)
}

fn show(stage: &mut Stage, node: &Node, value: &Value) {
    stage.edit(node).value = Some(value.number);
}

#[track_caller]
fn execute(cx: &mut Cx, statement: &Rc<Statement>, argument: u32) {
    let Statement { kind, ref body, id, .. } = **statement;
    let value = |cx: &Cx| evaluate(cx, statement, argument);
    let content = |cx: &mut Cx| run(cx, body, argument);
    let owned = statement.clone();
    match kind {
        Kind::Node | Kind::UnreusableNode => {
            let value = Value::new(value(cx));
            node(cx, statement).reusable(kind == Kind::Node).set(&value, show).children(content);
        }
        Kind::BoundNode => {
            let (sum, states) = split(cx, statement, argument);
            let set = |stage: &mut Stage, node: &Node, value| stage.edit(node).value = Some(value);
            node(cx, statement).bind(move || add(sum, &states), set).children(content);
        }
        Kind::UndoneNode => {
            let value = Value::new(value(cx));
            let mut node = node(cx, statement);
            if value.number % 2 == 1 {
                node =
                    node.set_with_undo(&value, show, |stage, node| stage.edit(node).value = None);
            }
            node.children(content);
        }
        Kind::Remember => {
            let token = cx.remember_with(&Value::new(value(cx) % 3), |key| {
                hazard(Hazard::Remember);
                Rc::new(Token::new((id, key.number)))
            });
            node(cx, statement)
                .set(token.value.serial, |stage, node, token| stage.edit(node).token = Some(token));
        }
        Kind::Lifecycle => drop(cx.remember_lifecycle(&Value::new(value(cx) % 3), |key| {
            hazard(Hazard::Remember);
            Rc::new(Witness::new((id, key.number)))
        })),
        Kind::Effect => cx.effect(value(cx) % 3, move |key| {
            hazard(Hazard::Setup);
            let running = Running(Some(Token::new((id, key))));
            move || running.clean_up()
        }),
        Kind::SideEffect => {
            let captured = Value::new(value(cx));
            cx.side_effect(move || {
                hazard(Hazard::Setup);
                drop(captured);
            });
        }
        Kind::Task => cx.launch(value(cx) % 3, async move |key| {
            hazard(Hazard::Setup);
            let _token = Token::new((id, key));
            std::future::pending::<()>().await;
        }),
        Kind::Call => call(cx, statement, Value::new(value(cx))),
        Kind::Inline => inline(cx, body, value(cx)),
        Kind::Wrapper => {
            let value = Value::new(value(cx));
            wrapper(cx, move |cx| run(cx, &owned.body, value.number));
        }
        Kind::Derived => {
            let (sum, states) = split(cx, statement, argument);
            let derived = cx.derived(sum, move |sum| add(sum, &states) / 2);
            cx.group(|cx| run(cx, body, derived.get()));
        }
        Kind::Memo => {
            let result = cx.memo(&Value::new(argument), move |cx, argument| {
                run(cx, &owned.body, argument.number);
                Value::new(evaluate(cx, &owned, argument.number) / 2)
            });
            node(cx, statement).set(&result, show);
        }
        Kind::When | Kind::Unless => {
            if (value(cx) % 2 == 1) == (kind == Kind::When) {
                content(cx);
            }
        }
        Kind::Group => cx.group(content),
        Kind::Key => cx.key(Value::new(value(cx) % 3), content),
        Kind::Repeat => {
            let count = value(cx) % 4;
            cx.group(|cx| (0..count).for_each(|index| run(cx, body, index)));
        }
        Kind::Keyed(list) => {
            for row in world().lists[list].read().iter() {
                cx.key(Value::new(row.key), |cx| run(cx, body, row.payload));
            }
        }
        Kind::Items(list) => cx.items(&world().lists[list], key_of, move |cx, row| {
            run(cx, &owned.body, argument + row.payload);
        }),
        Kind::PureItems(list) => cx.group(|cx| {
            cx.provide(&PURE_ITEMS, Some(owned), |cx| {
                cx.items(&world().lists[list], key_of, |cx, row| {
                    let statement = cx.local(&PURE_ITEMS).expect("it was just provided");
                    run(cx, &statement.body, row.payload);
                });
            });
        }),
        Kind::Subcompose(_) => drop(node(cx, statement).subcomposer(|stage, node, subcomposer| {
            stage.edit(node).layout = Some((subcomposer, owned));
        })),
        Kind::ProvideDynamic => cx.provide(&DYNAMIC, Some(Value::new(value(cx))), content),
        Kind::ProvideStatic => cx.provide(&STATIC, Some(Value::new(value(cx))), content),
        Kind::Reusable => cx.reusable(&Value::new(value(cx) % 3), content),
        Kind::Active => cx.active(value(cx) % 2 == 0, content),
        Kind::Place(block) => cx.place(&world().movables[block], Value::new(value(cx))),
        Kind::Child => {
            let value = Value::new(value(cx));
            cx.group(|cx| {
                let root = cx.remember(serial);
                node(cx, statement)
                    .set(root, |stage, node, root| stage.edit(node).portal = Some(root));
                cx.child_composition(Node::Root(root), move |cx| {
                    run(cx, &owned.body, value.number)
                });
            });
        }
        Kind::Boundary => cx.boundary(content, |cx, caught| {
            let caught = Rc::new(caught.clone());
            node(cx, statement).set(caught, |stage, node, caught| {
                stage.edit(node).caught = Some((**caught).clone());
            });
        }),
        Kind::Fail | Kind::Panic => match (value(cx) % 4, kind) {
            (3, Kind::Fail) => cx.fail(PLANNED),
            (3, _) => resume_unwind(Box::new(PLANNED)),
            _ => {}
        },
        Kind::EchoInBody(state) => echo(state, world().states[state].get()),
        Kind::EchoInEffect(state) => {
            cx.effect(world().states[state].get(), move |value| echo(state, value))
        }
    }
}

fn key_of(row: &Row) -> Value {
    Value::new(row.key)
}

fn echo(state: usize, value: u32) {
    world().states[STATES + state].set(value);
}

/// An effect between its setup and its cleanup.
struct Running(Option<Token>);

impl Running {
    fn clean_up(mut self) {
        self.0.take();
        hazard(Hazard::Cleanup);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        complain_unless(self.0.is_none(), "a setup had no cleanup");
    }
}
