//! Runs a recorded program as composables. Components are its only restart scopes.

use std::cell::{Cell, RefCell};
use std::panic::RefUnwindSafe;
use std::rc::Rc;

use reprise::Lifecycle;
use reprise::prelude::*;
use reprise::testing::RecordingTree;
use serde_json::Value;

use super::program::{Call, Expr, Item, Kind, Scope, each, index, number};

type Cx = Composer<RecordingTree>;
type Content = Movable<RecordingTree, (Shared, i64)>;
type Log = Rc<RefCell<Vec<String>>>;

/// A program's state, code and logs.
pub(super) struct World {
    globals: Globals,
    lists: Vec<State<Vec<i64>>>,
    /// Each with the default that `None` stands for, since a local's own cannot capture.
    locals: Vec<(Local<Option<i64>>, i64)>,
    /// Each with the component that it calls.
    movables: Vec<(Content, usize)>,
    components: Vec<Vec<Item>>,
    pub(super) frame: Rc<Cell<usize>>,
    pub(super) ran: Log,
    pub(super) events: Log,
}

/// The world as a parameter that never changes.
#[derive(Clone)]
pub(super) struct Shared(pub(super) Rc<World>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl RefUnwindSafe for Shared {}

#[derive(Clone)]
struct Globals {
    states: Vec<State<i64>>,
    derived: Vec<Derived<i64>>,
}

impl Scope for Globals {
    fn look_up(&self, variable: &Expr) -> i64 {
        match *variable {
            Expr::State(at) => self.states[at].get(),
            Expr::Derived(at) => self.derived[at].get(),
            _ => panic!("a derived value uses only states and derived values"),
        }
    }
}

impl World {
    pub(super) fn new(program: &Value) -> Self {
        let states = each(&program["states"], |value| State::new(number(value)));
        let mut globals = Globals { states, derived: Vec::new() };
        for expr in each(&program["derived"], Expr::parse) {
            let lower = globals.clone();
            globals.derived.push(Derived::new(move || expr.evaluate(&lower)));
        }
        let local = |json: &Value| {
            let local = Local::new(|| None);
            let local = if json["kind"] == "static" { local.into_static() } else { local };
            (local, number(&json["default"]))
        };
        let components = each(&program["movables"], index);
        let movable = |at: usize| {
            Movable::new(move |cx: &mut Cx, (world, argument): &(Shared, i64)| {
                component(cx, world, world.0.movables[at].1, &format!("m{at}"), &[*argument]);
            })
        };
        Self {
            globals,
            lists: each(&program["lists"], |list| State::new(each(list, number))),
            locals: each(&program["locals"], local),
            movables: (0..).map(movable).zip(components).collect(),
            components: each(&program["components"], |json| each(&json["body"], Item::parse)),
            frame: Rc::default(),
            ran: Log::default(),
            events: Log::default(),
        }
    }

    pub(super) fn write(&self, write: &Value) {
        let (at, value) = (index(&write[1]), &write[2]);
        match write[0].as_str() {
            Some("state") => self.globals.states[at].set(number(value)),
            Some("list") => self.lists[at].set(each(value, number)),
            _ => panic!("unknown write {write}"),
        }
    }
}

#[composable]
pub(super) fn component(cx: &mut Cx, world: &Shared, which: usize, path: &str, params: &[i64]) {
    world.0.ran.borrow_mut().push(format!("{path}({})", commas(params)));
    let position = Position { world, path, params, vars: &[] };
    position.body(cx, &world.0.components[which]);
}

/// A place in the body of one component instance.
struct Position<'a> {
    world: &'a Shared,
    path: &'a str,
    params: &'a [i64],
    vars: &'a [i64],
}

impl Scope for (&Position<'_>, &Cx) {
    fn look_up(&self, variable: &Expr) -> i64 {
        let (Position { world, params, vars, .. }, cx) = self;
        match *variable {
            Expr::Param(at) => params[at],
            Expr::Var(at) => vars[at],
            Expr::Local(at) => {
                let (local, default) = &world.0.locals[at];
                cx.local(local).unwrap_or(*default)
            }
            _ => world.0.globals.look_up(variable),
        }
    }
}

impl Position<'_> {
    fn body(&self, cx: &mut Cx, items: &[Item]) {
        for item in items {
            cx.key(item.id, |cx| self.item(cx, item));
        }
    }

    fn item(&self, cx: &mut Cx, &Item { id, ref kind }: &Item) {
        let world = &*self.world.0;
        let frame = world.frame.clone();
        let make = move |tree: &mut RecordingTree| tree.create(format!("{id}@{}", frame.get()));
        let subject = |values: &[i64]| Subject {
            name: format!("{}#{id}({})", self.path, commas(values)),
            events: world.events.clone(),
        };
        match kind {
            Kind::Text(value) => {
                let value = self.value(cx, value);
                cx.node(make).set(value, show_value);
            }
            Kind::Node(body) => cx.node(make).children(|cx| self.body(cx, body)),
            Kind::If(condition, then, otherwise) => {
                let taken = if self.value(cx, condition) == 0 { otherwise } else { then };
                self.body(cx, taken);
            }
            Kind::For { list, body } => {
                for &element in world.lists[*list].read().iter() {
                    let path = &format!("{}/{id}:{element}", self.path);
                    let vars = &[self.vars, &[element]].concat();
                    cx.key(element, |cx| Position { path, vars, ..*self }.body(cx, body));
                }
            }
            Kind::Call(call) => self.call(cx, id, call)(cx),
            Kind::Provide { local, value, call } => {
                let (value, call) = (self.value(cx, value), self.call(cx, id, call));
                cx.provide(&world.locals[*local].0, Some(value), call);
            }
            Kind::Remember(keys) => {
                let keys = self.values(cx, keys);
                cx.remember_lifecycle(&keys[..], subject);
            }
            Kind::Effect(keys) => {
                let keys = self.values(cx, keys);
                let subject = subject(&keys);
                cx.effect(&keys[..], move |_| {
                    subject.log("E+");
                    move || subject.log("E-")
                });
            }
            Kind::Side(values) => {
                let subject = subject(&self.values(cx, values));
                cx.side_effect(move || subject.log("S="));
            }
            Kind::Movable { movable, argument } => {
                let argument = self.value(cx, argument);
                cx.place(&world.movables[*movable].0, (self.world.clone(), argument));
            }
        }
    }

    /// Evaluates the arguments here, for a call that may be made under another provider.
    fn call(&self, cx: &Cx, id: i64, call: &Call) -> impl FnOnce(&mut Cx) + use<> {
        let (world, which) = (self.world.clone(), call.component);
        let (path, arguments) = (format!("{}/{id}", self.path), self.values(cx, &call.arguments));
        move |cx| component(cx, &world, which, &path, &arguments)
    }

    fn value(&self, cx: &Cx, expr: &Expr) -> i64 {
        expr.evaluate(&(self, cx))
    }

    fn values(&self, cx: &Cx, exprs: &[Expr]) -> Vec<i64> {
        exprs.iter().map(|expr| self.value(cx, expr)).collect()
    }
}

/// Labels a text `id@born=value`.
fn show_value(tree: &mut RecordingTree, &node: &reprise::NodeId, value: i64) {
    let label = &tree.nodes()[node];
    let identity = label.split_once('=').map_or(&label[..], |(identity, _)| identity);
    tree.set_label(node, format!("{identity}={value}"));
}

/// Something that logs events under its name.
#[derive(Clone)]
struct Subject {
    name: String,
    events: Log,
}

impl Subject {
    fn log(&self, tag: &str) {
        self.events.borrow_mut().push(format!("{tag}{}", self.name));
    }
}

impl Lifecycle for Subject {
    fn remembered(&self) {
        self.log("R+");
    }

    fn forgotten(&self) {
        self.log("R-");
    }

    /// No recording has this event, so it fails the comparison.
    fn abandoned(&self) {
        self.log("R!");
    }
}

fn commas(values: &[i64]) -> String {
    values.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
}
