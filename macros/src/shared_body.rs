//! Compiles a body once, and not once for each closure that is passed to it.
//!
//! A closure has all the generics of the function around it, `impl Fn` parameters included. So the
//! call moves into a nested function, which takes those parameters with their types erased.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprCall};

use crate::closure::FnBound;
use crate::composable::{Composable, Kind};
use crate::parameter::{Parameter, plain_name};
use crate::settings::hidden;
use crate::{body, types};

/// The call site and closure types, as the nested function names them.
pub(crate) fn identity() -> TokenStream {
    let (site, closures) = (hidden("site"), hidden("closures"));
    quote!(#site, #closures)
}

impl Composable {
    /// Whether the body can move into a nested function, and gains by it.
    ///
    /// A nested function cannot see `Self` or the generics of an `impl`, and a macro cannot see
    /// whether there is an `impl` around it. The signs that there is none are a lack of indentation,
    /// and recursion by the bare name.
    pub(crate) fn has_shared_body(&self) -> bool {
        let is_erasable = |it: &Parameter| {
            it.conditions.is_empty()
                && it.passing.handle().is_some() == types::mentions(&it.ty, &|name| name == "impl")
        };
        matches!(self.kind, Kind::Restartable { .. })
            && self.closures().next().is_some()
            && self.function.sig.receiver().is_none()
            && self.parameters.iter().all(is_erasable)
            && !types::mentions(&self.composer.ty, &|name| name == "impl")
            && (proc_macro::Span::call_site().column() == 1 || self.recurs_with_new_closure())
            && !types::mentions(&self.function, &|name| name == "Self")
    }

    /// Without a shared body, each level of such a recursion would be instantiated anew, forever.
    fn recurs_with_new_closure(&self) -> bool {
        let mut search = Recursion { composable: self, is_found: false };
        self.function.body.clone().iter_mut().for_each(|body| search.visit_block_mut(body));
        search.is_found
    }

    fn closures(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|it| it.passing.handle().is_some())
    }

    /// Defines the nested function around `call`, and calls it after `unpack`.
    pub(crate) fn through_shared_body(
        &self,
        unpack: Option<&TokenStream>,
        call: &TokenStream,
    ) -> TokenStream {
        let (support, cx, composer) = (&self.support, &self.composer.name, &self.composer.ty);
        let (site, closures) = (hidden("site"), hidden("closures"));
        let generics = &self.function.sig.generics;
        let where_clause = &generics.where_clause;
        let explicit = generics.params.iter().filter_map(|it| match it {
            syn::GenericParam::Type(it) => Some(&it.ident),
            syn::GenericParam::Const(it) => Some(&it.ident),
            syn::GenericParam::Lifetime(_) => None,
        });
        let names: Vec<_> = self.parameters.iter().map(|it| &it.argument).collect();
        let types = self.parameters.iter().map(|it| self.erased_type(it));
        let erased = self.closures().map(|it| &it.argument);
        let erasures = self.parameters.iter().filter_map(|it| self.erasure(it));
        quote! {
            #[allow(clippy::too_many_arguments, reason = "the written signature answers for that")]
            fn __body #generics(
                #cx: &mut #composer,
                #site: #support::Site,
                #closures: #support::ClosureTypes,
                #(#names: #types),*
            ) #where_clause {
                #call
            }
            #unpack
            let #closures = #support::ClosureTypes::of((#(#support::type_of(&#erased),)*));
            #(#erasures)*
            __body::<#(#explicit),*>(#cx, ::core::panic::Location::caller(), #closures, #(#names),*)
        }
    }

    /// The type in which the nested function takes `parameter`.
    fn erased_type(&self, parameter: &Parameter) -> TokenStream {
        let (support, ty) = (&self.support, &parameter.ty);
        let given = match parameter.passing.handle().map(FnBound::bound) {
            Some(bound) => quote!(&mut dyn #support::Place<dyn #bound>),
            None => quote!(#ty),
        };
        match parameter.may_be_absent() {
            true => quote!(::core::option::Option<#given>),
            false => given,
        }
    }

    /// Rebinds a closure parameter to its erased type.
    fn erasure(&self, parameter: &Parameter) -> Option<TokenStream> {
        let (support, name) = (&self.support, &parameter.argument);
        let place = self.place(parameter.passing.handle()?, &quote!(#name));
        Some(match parameter.may_be_absent() {
            true => quote! {
                let mut #name = ::core::option::Option::map(#name, |#name| #place);
                let #name = #name.as_mut().map(#support::Offer::place);
            },
            false => quote!(let #name = &mut #place;),
        })
    }
}

/// Looks for a call of the composable's bare name that does not just hand its closures on, as an
/// associated function may to a free one of the same name.
struct Recursion<'a> {
    composable: &'a Composable,
    is_found: bool,
}

impl VisitMut for Recursion<'_> {
    fn visit_expr_call_mut(&mut self, call: &mut ExprCall) {
        let name = &self.composable.function.sig.ident;
        let is_own = matches!(&*call.func, Expr::Path(it) if it.qself.is_none()
            && it.path.segments.len() == 1
            && it.path.segments[0].ident == *name);
        let is_handed_on = |closure: &Parameter| {
            let mut variables = call.args.iter().filter_map(body::variable);
            variables.any(|it| Some(it) == plain_name(&closure.pattern))
        };
        self.is_found |= is_own && !self.composable.closures().all(is_handed_on);
        visit_mut::visit_expr_call_mut(self, call);
    }
}
