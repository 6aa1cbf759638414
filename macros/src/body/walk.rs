//! A traversal that knows Rust's scopes and control flow, for the passes to hook into.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprClosure, ExprMethodCall, Item, Local, Macro, Pat};

use super::names::{Names, Role};
use super::{block_expr, is_closure, macros, variable};
use crate::parameter::plain_name;

/// Methods of the composer that run their last argument in a group of its own.
const GROUP_METHODS: &[&str] = &["active", "group", "items", "key", "key_ref", "memo", "reusable"];

/// Methods of the composer that run their last argument once, in their caller's group.
const PROVIDERS: &[&str] = &["provide", "provide_all", "provide_computed", "provide_default"];

/// Code that does not simply run once whenever the code around it does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Region {
    /// It may not run.
    Branch,
    /// The body of a closure that has no composer of its own.
    Closure,
    /// A body that is handed a composer.
    Content(Content),
}

/// What is known of how a body that is handed a composer is run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    /// In a group that no other code runs in.
    Alone,
    /// Exactly once, beside other code.
    Once,
    /// Any number of times, beside other code.
    Unknown,
}

/// One rewrite or analysis. Each hook decides when to go on into the code that it is given.
pub(super) trait Pass: Sized {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) {
        walk.descend(expr);
    }

    fn region(walk: &mut Walk<Self>, _region: Region, expr: &mut Expr) {
        Self::expr(walk, expr);
    }

    /// A name that is, or in a macro may be, the use of a variable.
    fn mention(_walk: &mut Walk<Self>, _name: &Ident) {}
}

pub(super) struct Walk<P> {
    pub(super) pass: P,
    pub(super) names: Names,
    /// Set while going from a call like `cx.key(..)` to its content.
    next_content: Option<Content>,
}

impl<P: Pass> Walk<P> {
    pub(super) fn run(pass: P, names: &Names, region: Region, expr: &mut Expr) -> P {
        let mut walk = Self { pass, names: names.clone(), next_content: None };
        P::region(&mut walk, region, expr);
        walk.pass
    }

    /// Visits what is inside `expr`.
    pub(super) fn descend(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(_) => variable(expr).into_iter().for_each(|it| P::mention(self, it)),
            Expr::If(it) => {
                self.scoped(|walk| {
                    walk.visit_expr_mut(&mut it.cond);
                    walk.branch_block(&mut it.then_branch);
                });
                if let Some((_, otherwise)) = &mut it.else_branch {
                    P::region(self, Region::Branch, otherwise);
                }
            }
            Expr::Let(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.names.bind(&it.pat, Role::Other);
            }
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.visit_expr_mut(&mut it.left);
                match &mut *it.right {
                    binding @ Expr::Let(_) => self.visit_expr_mut(binding),
                    operand => P::region(self, Region::Branch, operand),
                }
            }
            Expr::While(it) => self.scoped(|walk| visit_mut::visit_expr_while_mut(walk, it)),
            Expr::ForLoop(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.scoped(|walk| {
                    walk.names.bind(&it.pat, Role::Other);
                    walk.visit_block_mut(&mut it.body);
                });
            }
            Expr::Closure(it) => self.closure(it),
            Expr::MethodCall(it) => self.method_call(it),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let depth = self.names.0.len();
        inside(self);
        self.names.0.truncate(depth);
    }

    fn branch_block(&mut self, block: &mut Block) {
        let stmts = std::mem::take(&mut block.stmts);
        let brace_token = block.brace_token;
        let mut expr = block_expr(Block { brace_token, stmts });
        P::region(self, Region::Branch, &mut expr);
        let Expr::Block(rewritten) = expr else {
            unreachable!("passes wrap a block in another block, or not at all");
        };
        *block = rewritten.block;
    }

    /// Every part of a guard is conditional, the first included.
    fn guard(&mut self, guard: &mut Expr) {
        match guard {
            Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => {
                self.guard(&mut it.left);
                self.guard(&mut it.right);
            }
            Expr::Let(it) => {
                P::region(self, Region::Branch, &mut it.expr);
                self.names.bind(&it.pat, Role::Other);
            }
            _ => P::region(self, Region::Branch, guard),
        }
    }

    fn method_call(&mut self, call: &mut ExprMethodCall) {
        let has_group = self.names.is_composer_call(call, GROUP_METHODS)
            || call.method == "children" && self.starts_with_node(&call.receiver);
        let content = if has_group {
            Some(Content::Alone)
        } else {
            self.names.is_composer_call(call, PROVIDERS).then_some(Content::Once)
        };
        self.visit_expr_mut(&mut call.receiver);
        let count = call.args.len();
        for (index, argument) in call.args.iter_mut().enumerate() {
            self.next_content = content.filter(|_| index + 1 == count && is_closure(argument));
            self.visit_expr_mut(argument);
        }
    }

    fn starts_with_node(&self, chain: &Expr) -> bool {
        matches!(chain, Expr::MethodCall(call)
            if self.names.is_composer_call(call, &["node"]) || self.starts_with_node(&call.receiver))
    }

    fn closure(&mut self, closure: &mut ExprClosure) {
        let content = self.next_content.take();
        self.scoped(|walk| {
            let depth = walk.names.0.len();
            for (index, input) in closure.inputs.iter().enumerate() {
                let role = match walk.is_named_like_composer(input) {
                    _ if content.is_some() && index == 0 => Role::Composer,
                    true => Role::LikelyComposer,
                    false => Role::Other,
                };
                walk.names.bind(input, role);
            }
            let region = match walk.names.composers().next() {
                Some((bound_at, _)) if bound_at >= depth => {
                    Region::Content(content.unwrap_or(Content::Unknown))
                }
                _ => Region::Closure,
            };
            P::region(walk, region, &mut closure.body);
        });
    }

    fn is_named_like_composer(&self, input: &Pat) -> bool {
        let untyped = if let Pat::Type(typed) = input { &typed.pat } else { input };
        plain_name(untyped).is_some_and(|name| {
            name == "cx" || self.names.composers().any(|(_, outer)| outer.name == *name)
        })
    }
}

impl<P: Pass> VisitMut for Walk<P> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        P::expr(self, expr);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|walk| visit_mut::visit_block_mut(walk, block));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|walk| {
            walk.names.bind(&arm.pat, Role::Other);
            if let Some((_, guard)) = &mut arm.guard {
                walk.guard(guard);
            }
            P::region(walk, Region::Branch, &mut arm.body);
        });
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        let Some(init) = &mut local.init else {
            return self.names.bind(&local.pat, Role::Other);
        };
        self.visit_expr_mut(&mut init.expr);
        if let Some((_, otherwise)) = &mut init.diverge {
            P::region(self, Region::Branch, otherwise);
        }
        self.names.bind_to(&local.pat, &init.expr);
    }

    /// Of all items, only a `macro_rules!` can use the variables around it.
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Macro(definition) = item {
            self.visit_macro_mut(&mut definition.mac);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let known = macros::with_arguments(call, |argument| self.visit_expr_mut(argument));
        macros::for_each_name(call.tokens.clone(), !known, &mut |name| P::mention(self, name));
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}
