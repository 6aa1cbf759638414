//! A recorded program, parsed.

use serde_json::Value;

#[derive(Clone)]
pub(super) enum Expr {
    Constant(i64),
    State(usize),
    Derived(usize),
    Local(usize),
    Param(usize),
    Var(usize),
    Add(Box<Expr>, Box<Expr>),
    Div(Box<Expr>, i64),
    Mod(Box<Expr>, i64),
    Eq(Box<Expr>, i64),
    Cond(Box<Expr>, Box<Expr>, Box<Expr>),
}

/// Where an expression gets its variables from.
pub(super) trait Scope {
    /// The value of a state, a derived value, a local, a parameter or a loop variable.
    fn look_up(&self, variable: &Expr) -> i64;
}

pub(super) struct Item {
    pub(super) id: i64,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Text(Expr),
    Node(Vec<Item>),
    If(Expr, Vec<Item>, Vec<Item>),
    For { list: usize, body: Vec<Item> },
    Call(Call),
    Provide { local: usize, value: Expr, call: Call },
    Remember(Vec<Expr>),
    Effect(Vec<Expr>),
    Side(Vec<Expr>),
    Movable { movable: usize, argument: Expr },
}

pub(super) struct Call {
    pub(super) component: usize,
    pub(super) arguments: Vec<Expr>,
}

pub(super) fn number(value: &Value) -> i64 {
    value.as_i64().expect("a number")
}

pub(super) fn index(value: &Value) -> usize {
    number(value).try_into().expect("an index")
}

/// Parses each element of an array. An absent field has none.
pub(super) fn each<'a, T>(array: &'a Value, parse: impl FnMut(&'a Value) -> T) -> Vec<T> {
    array.as_array().into_iter().flatten().map(parse).collect()
}

impl Expr {
    pub(super) fn parse(json: &Value) -> Self {
        let operand = |at: usize| Box::new(Self::parse(&json[at]));
        match json[0].as_str() {
            None => Self::Constant(number(json)),
            Some("state") => Self::State(index(&json[1])),
            Some("derived") => Self::Derived(index(&json[1])),
            Some("local") => Self::Local(index(&json[1])),
            Some("param") => Self::Param(index(&json[1])),
            Some("var") => Self::Var(index(&json[1])),
            Some("add") => Self::Add(operand(1), operand(2)),
            Some("div") => Self::Div(operand(1), number(&json[2])),
            Some("mod") => Self::Mod(operand(1), number(&json[2])),
            Some("eq") => Self::Eq(operand(1), number(&json[2])),
            Some("cond") => Self::Cond(operand(1), operand(2), operand(3)),
            Some(other) => panic!("unknown expression `{other}`"),
        }
    }

    pub(super) fn evaluate(&self, scope: &impl Scope) -> i64 {
        match self {
            Self::Constant(value) => *value,
            Self::Add(a, b) => a.evaluate(scope) + b.evaluate(scope),
            Self::Div(a, k) => a.evaluate(scope) / k,
            Self::Mod(a, k) => a.evaluate(scope) % k,
            Self::Eq(a, k) => i64::from(a.evaluate(scope) == *k),
            Self::Cond(condition, a, b) => match condition.evaluate(scope) {
                0 => b.evaluate(scope),
                _ => a.evaluate(scope),
            },
            variable => scope.look_up(variable),
        }
    }
}

impl Item {
    pub(super) fn parse(json: &Value) -> Self {
        let expr = |at: usize| Expr::parse(&json[at]);
        let exprs = |at: usize| each(&json[at], Expr::parse);
        let body = |at: usize| each(&json[at], Self::parse);
        let call = |at: usize| Call { component: index(&json[at]), arguments: exprs(at + 1) };
        let kind = match json[0].as_str().expect("a kind of item") {
            "text" => Kind::Text(expr(2)),
            "node" => Kind::Node(body(2)),
            "if" => Kind::If(expr(2), body(3), body(4)),
            "for" => Kind::For { list: index(&json[2]), body: body(3) },
            "call" => Kind::Call(call(2)),
            "provide" => Kind::Provide { local: index(&json[2]), value: expr(3), call: call(4) },
            "remember" => Kind::Remember(exprs(2)),
            "effect" => Kind::Effect(exprs(2)),
            "side" => Kind::Side(exprs(2)),
            "movable" => Kind::Movable { movable: index(&json[2]), argument: expr(3) },
            other => panic!("unknown item `{other}`"),
        };
        Self { id: number(&json[1]), kind }
    }
}
