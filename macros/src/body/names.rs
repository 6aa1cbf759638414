//! The variables in scope, and which of them are composers or handles.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Pat, Stmt, Type, UnOp};

use super::{peel, variable};
use crate::composable::{Composable, Kind};
use crate::types;

/// Generic types whose clones all lead to one value.
const STATE_TYPES: &[&str] =
    &["Derived", "State", "StateList", "StateMap", "StateSet", "ThreadDerived", "ThreadState"];

/// Methods of the composer that return a handle.
const HANDLE_METHODS: &[&str] = &[
    "clock",
    "collect",
    "context",
    "derived",
    "invalidator",
    "latest",
    "movable",
    "produce_state",
    "saveable",
    "saveable_with",
    "state",
    "state_holder",
    "subcomposer",
    "tasks",
    "thread_state",
    "tree_access",
];

/// What the macro knows a variable to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A `&mut Composer`.
    Composer,
    /// It is named like a composer or made from one, but its type is an alias or is not written.
    LikelyComposer,
    Handle,
    HandleReference,
    Other,
}

#[derive(Clone)]
pub(super) struct Binding {
    pub(super) name: Ident,
    pub(super) role: Role,
    pub(super) mutable: bool,
}

/// The variables in scope, innermost last.
#[derive(Clone, Default)]
pub(super) struct Names(pub(super) Vec<Binding>);

pub(crate) fn is_handle_type(ty: &Type) -> bool {
    types::is_named(ty, STATE_TYPES) && types::first_argument(ty).is_some()
}

fn may_be_composer(ty: &Type) -> bool {
    match types::peel(ty) {
        Type::Reference(it) => it.mutability.is_some(),
        other => matches!(other, Type::Infer(_)),
    }
}

impl Role {
    fn of_type(ty: &Type) -> Self {
        match types::peel(ty) {
            _ if types::is_composer(ty) => Self::Composer,
            _ if is_handle_type(ty) => Self::Handle,
            Type::Reference(it) if it.mutability.is_none() && is_handle_type(&it.elem) => {
                Self::HandleReference
            }
            _ => Self::Other,
        }
    }

    fn is_composer(self) -> bool {
        matches!(self, Self::Composer | Self::LikelyComposer)
    }
}

impl Names {
    /// The composer, and the parameters that come before the input at `end`.
    pub(super) fn of_parameters(composable: &Composable, end: usize) -> Self {
        let mut names = Self::default();
        let has_groups = !matches!(composable.kind, Kind::ReadOnly);
        for parameter in composable.parameters.iter().filter(|it| it.index < end) {
            let role = match Role::of_type(&parameter.ty) {
                _ if has_groups && parameter.passing.handle().is_some() => Role::Handle,
                Role::Composer => Role::Other,
                role => role,
            };
            names.bind(&parameter.pattern, role);
        }
        names.0.push(Binding {
            name: composable.composer.name.clone(),
            role: if has_groups { Role::Composer } else { Role::Other },
            mutable: false,
        });
        names
    }

    pub(super) fn get(&self, name: &Ident) -> Option<&Binding> {
        self.0.iter().rfind(|binding| binding.name == *name)
    }

    /// The composers that are not shadowed, innermost first, each with its depth.
    pub(super) fn composers(&self) -> impl Iterator<Item = (usize, &Binding)> {
        self.0.iter().enumerate().rev().filter(|&(depth, binding)| {
            binding.role.is_composer()
                && self.0[depth + 1..].iter().all(|it| it.name != binding.name)
        })
    }

    /// Whether `call` is one of `methods`, made directly on a composer.
    pub(super) fn is_composer_call(&self, call: &ExprMethodCall, methods: &[&str]) -> bool {
        types::is_one_of(&call.method, methods) && self.role_of(&call.receiver).is_composer()
    }

    /// Brings the variables of `pattern` into scope. `role` is that of the whole value.
    pub(super) fn bind(&mut self, pattern: &Pat, role: Role) {
        match pattern {
            Pat::Type(typed) => match Role::of_type(&typed.ty) {
                Role::Other if role.is_composer() && may_be_composer(&typed.ty) => {
                    self.bind(&typed.pat, Role::LikelyComposer);
                }
                Role::Other if role != Role::Handle => self.bind(&typed.pat, Role::Other),
                Role::Other => self.bind(&typed.pat, role),
                written => self.bind(&typed.pat, written),
            },
            Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => self.0.push(Binding {
                name: it.ident.clone(),
                role,
                mutable: it.mutability.is_some(),
            }),
            _ => self.visit_pat_mut(&mut pattern.clone()),
        }
    }

    /// Brings the variables of `let pattern = value` into scope.
    pub(super) fn bind_to(&mut self, pattern: &Pat, value: &Expr) {
        if let (Pat::Tuple(patterns), Expr::Tuple(values)) = (pattern, peel(value))
            && patterns.elems.len() == values.elems.len()
            && !patterns.elems.iter().any(|it| matches!(it, Pat::Rest(_)))
        {
            let roles: Vec<_> = values.elems.iter().map(|it| self.role_of(it)).collect();
            for (pattern, role) in patterns.elems.iter().zip(roles) {
                self.bind(pattern, role);
            }
        } else {
            self.bind(pattern, self.role_of(value));
        }
    }

    fn role_of(&self, value: &Expr) -> Role {
        if let Some(name) = variable(value) {
            return self.get(name).map_or(Role::Other, |binding| binding.role);
        }
        match peel(value) {
            Expr::MethodCall(call) => self.role_of_result(call),
            Expr::Call(call) if is_constructor(&call.func, call.args.len()) => Role::Handle,
            Expr::Reference(it) if it.mutability.is_some() => match peel(&it.expr) {
                Expr::Unary(place) if matches!(place.op, UnOp::Deref(_)) => {
                    let role = self.role_of(&place.expr);
                    if role.is_composer() { role } else { Role::Other }
                }
                _ => Role::Other,
            },
            Expr::Block(block) => match &block.block.stmts[..] {
                // An earlier pass may have put a prelude in front.
                [Stmt::Expr(value, None)] | [Stmt::Item(_), Stmt::Expr(value, None)] => {
                    self.role_of(value)
                }
                _ => Role::Other,
            },
            _ => Role::Other,
        }
    }

    fn role_of_result(&self, call: &ExprMethodCall) -> Role {
        let calculates_handle = |calculation: &Expr| match peel(calculation) {
            Expr::Closure(closure) => {
                matches!(peel(&closure.body), Expr::Call(_) | Expr::Block(_))
                    && Self::default().role_of(&closure.body) == Role::Handle
            }
            function => is_constructor(function, 0),
        };
        let is_handle = match self.role_of(&call.receiver) {
            Role::Handle | Role::HandleReference => call.method == "clone",
            Role::Other => false,
            _ if call.method == "headless" => return Role::Composer,
            _ if types::is_one_of(&call.method, &["remember", "remember_with"]) => {
                call.args.last().is_some_and(calculates_handle)
            }
            _ => types::is_one_of(&call.method, HANDLE_METHODS),
        };
        if is_handle { Role::Handle } else { Role::Other }
    }
}

/// Whether `function`, given that many arguments, is one like `State::new`.
fn is_constructor(function: &Expr, arguments: usize) -> bool {
    let Expr::Path(path) = peel(function) else {
        return false;
    };
    let mut segments = path.path.segments.iter().rev();
    let (Some(function), Some(ty)) = (segments.next(), segments.next()) else {
        return false;
    };
    // Programs have types of their own that are called `State`.
    if ty.ident == "State" && arguments == 0 {
        return false;
    }
    let constructs = types::is_one_of(&function.ident, &["default", "from", "from_iter", "new"])
        || function.ident.to_string().starts_with("with_");
    constructs && types::is_one_of(&ty.ident, STATE_TYPES)
}

impl VisitMut for Names {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.0.push(Binding {
            name: pattern.ident.clone(),
            role: Role::Other,
            mutable: pattern.mutability.is_some(),
        });
        visit_mut::visit_pat_ident_mut(self, pattern);
    }
}
