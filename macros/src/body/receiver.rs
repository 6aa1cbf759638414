//! Renames `self` in a restartable method, whose body is a closure over the kept receiver.

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprLit, ExprPath, Item, Lit, Macro};

use super::macros;
use crate::parameter::receiver_alias;

pub(crate) fn alias_receiver(body: &mut Block) {
    AliasReceiver.visit_block_mut(body);
}

struct AliasReceiver;

impl VisitMut for AliasReceiver {
    fn visit_expr_path_mut(&mut self, expr: &mut ExprPath) {
        if let Some(name) = expr.path.get_ident().filter(|name| *name == "self") {
            expr.path = receiver_alias(name.span()).into();
        }
    }

    /// Nested items have a `self` of their own, except for a `macro_rules!`.
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Macro(definition) = item {
            self.visit_macro_mut(&mut definition.mac);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let (message, mut index) = (macros::message_index(call), 0);
        let is_known = macros::with_arguments(call, |argument| {
            match argument {
                Expr::Lit(ExprLit { lit: Lit::Str(format), .. }) if message == Some(index) => {
                    let mut token = format.token();
                    in_format_string(&mut token);
                    *argument = Expr::Verbatim(TokenTree::Literal(token).into());
                }
                _ => self.visit_expr_mut(argument),
            }
            index += 1;
        });
        if !is_known {
            call.tokens = in_tokens(call.tokens.clone());
        }
        if macros::has_format_string(call) {
            let mut tokens: Vec<_> = call.tokens.clone().into_iter().collect();
            let is_string = |it: &&mut TokenTree| matches!(it, TokenTree::Literal(literal) if literal.to_string().contains('"'));
            if let Some(TokenTree::Literal(format)) = tokens.iter_mut().find(is_string) {
                in_format_string(format);
            }
            call.tokens = tokens.into_iter().collect();
        }
    }
}

fn in_tokens(tokens: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    for index in 0..tokens.len() {
        let starts_path = matches!(&tokens[index + 1..], [TokenTree::Punct(a), TokenTree::Punct(b), ..]
            if a.as_char() == ':' && b.as_char() == ':');
        match &mut tokens[index] {
            TokenTree::Ident(name) if name == "self" && !starts_path => {
                *name = receiver_alias(name.span());
            }
            TokenTree::Group(group) => {
                let span = group.span();
                *group = Group::new(group.delimiter(), in_tokens(group.stream()));
                group.set_span(span);
            }
            _ => {}
        }
    }
    tokens.into_iter().collect()
}

fn in_format_string(format: &mut Literal) {
    let (written, span) = (format.to_string(), format.span());
    let mut text = written.clone();
    for name in macros::captures(&written).into_iter().rev() {
        if &written[name.clone()] == "self" {
            text.replace_range(name, &receiver_alias(span).to_string());
        }
    }
    if text != written {
        *format = text.parse().expect("only a name inside the literal changed");
        format.set_span(span);
    }
}
