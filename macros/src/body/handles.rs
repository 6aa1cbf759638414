//! Gives each `move` closure and `async move` block its own clone of the handles that it uses.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Item, Stmt};

use super::names::{Binding, Role};
use super::walk::{Pass, Walk};
use super::{mentions, prefix};

pub(super) struct CloneHandles;

impl Pass for CloneHandles {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) {
        let moves = match expr {
            Expr::Closure(closure) => closure.capture.is_some(),
            Expr::Async(block) => block.capture.is_some(),
            _ => false,
        };
        walk.descend(expr);
        if !moves {
            return;
        }
        let mut handles: Vec<&Binding> = Vec::new();
        for mention in mentions::free_in(expr) {
            if let Some(binding) = walk.names.get(&mention.name)
                && matches!(binding.role, Role::Handle | Role::HandleReference)
                && handles.iter().all(|it| it.name != binding.name)
            {
                handles.push(binding);
            }
        }
        if !handles.is_empty() {
            borrow_again(expr, &handles);
            prefix(expr, handles.into_iter().map(clone).collect());
        }
    }
}

fn clone(handle: &Binding) -> TokenStream {
    let name = &handle.name;
    match handle.role {
        Role::HandleReference => quote!(let #name = ::core::clone::Clone::clone(#name);),
        _ if handle.mutable => quote! {
            #[allow(unused_mut, reason = "only some of the closures may assign to it")]
            let mut #name = ::core::clone::Clone::clone(&#name);
        },
        _ => quote!(let #name = ::core::clone::Clone::clone(&#name);),
    }
}

/// A handle that was a reference outside is one inside too, but to the closure's own clone.
fn borrow_again(expr: &mut Expr, handles: &[&Binding]) {
    let references = handles.iter().filter(|it| it.role == Role::HandleReference);
    let names: Vec<_> = references.map(|it| &it.name).collect();
    if names.is_empty() {
        return;
    }
    let prelude = quote!(#(let #names = &#names;)*);
    match expr {
        Expr::Closure(closure) => prefix(&mut closure.body, prelude),
        Expr::Async(it) => it.block.stmts.insert(0, Stmt::Item(Item::Verbatim(prelude))),
        _ => {}
    }
}
