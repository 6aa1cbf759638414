//! Closure parameters: their `Fn` bound, and the trampoline that stands in for them.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{BoundLifetimes, PathArguments, ReturnType, Type, TypeParamBound, parse_quote};

use crate::settings::{Support, hidden};
use crate::types;

/// A bound such as `for<'a> Fn(&'a str) -> usize`.
#[derive(Clone)]
pub(crate) struct FnBound {
    binder: Option<BoundLifetimes>,
    /// `Fn`, `FnMut` or `FnOnce`.
    pub(crate) kind: Ident,
    pub(crate) inputs: Vec<Type>,
    output: ReturnType,
}

impl FnBound {
    pub(crate) fn find(bounds: &[TypeParamBound]) -> Option<Self> {
        bounds.iter().find_map(|bound| {
            let TypeParamBound::Trait(bound) = bound else {
                return None;
            };
            let segment = bound.path.segments.last()?;
            let PathArguments::Parenthesized(signature) = &segment.arguments else {
                return None;
            };
            types::is_one_of(&segment.ident, &["Fn", "FnMut", "FnOnce"]).then(|| Self {
                binder: bound.lifetimes.clone(),
                kind: segment.ident.clone(),
                inputs: signature.inputs.iter().cloned().collect(),
                output: signature.output.clone(),
            })
        })
    }

    pub(crate) fn returns_unit(&self) -> bool {
        returns_unit(&self.output)
    }

    /// The bound itself.
    pub(crate) fn bound(&self) -> TokenStream {
        let Self { binder, kind, inputs, output } = self;
        quote!(#binder ::core::ops::#kind(#(#inputs),*) #output)
    }

    /// The function pointer with this signature, after the `leading` inputs.
    pub(crate) fn pointer(&self, leading: &TokenStream) -> TokenStream {
        let (binder, inputs, output) = (&self.binder, &self.inputs, &self.output);
        quote!(#binder fn(#leading #(#inputs),*) #output)
    }

    /// A name for each input.
    pub(crate) fn arguments(&self) -> Vec<Ident> {
        let name = |index| hidden(&format!("argument{index}"));
        (0..self.inputs.len()).map(name).collect()
    }

    /// This signature for an item that cannot see the composable's generics.
    pub(crate) fn detached(&self, may_be_generic: &dyn Fn(&Type) -> bool) -> Detached {
        let mut detach = Detach { may_be_generic, generics: Vec::new() };
        let mut signature = self.clone();
        for input in &mut signature.inputs {
            detach.visit_type_mut(input);
        }
        detach.visit_return_type_mut(&mut signature.output);
        Detached { generics: detach.generics, signature }
    }
}

pub(crate) fn returns_unit(output: &ReturnType) -> bool {
    match output {
        ReturnType::Default => true,
        ReturnType::Type(_, ty) => types::is_unit(ty),
    }
}

/// A closure signature with type parameters of its own.
pub(crate) struct Detached {
    pub(crate) generics: Vec<syn::TypeParam>,
    pub(crate) signature: FnBound,
}

impl Detached {
    /// Defines the function `name`, which wraps a handle in a closure. With `scoped`, it also takes
    /// the function that makes the call.
    pub(crate) fn trampoline(&self, support: &Support, name: &Ident, scoped: bool) -> TokenStream {
        let (generics, bound) = (&self.generics, self.signature.bound());
        let names = generics.iter().map(|generic| &generic.ident);
        let arguments = self.signature.arguments();
        let (handle, enter) = (hidden("handle"), hidden("enter"));
        let handle_type = quote!(#support::Handle<dyn #bound>);
        let (enter_parameter, call) = if scoped {
            let pointer = self.signature.pointer(&quote!(&#handle_type,));
            let call = quote!(#enter(&#handle, #(#arguments),*));
            (quote!(#enter: #pointer), call)
        } else {
            (quote!(), quote!((#handle.read())(#(#arguments),*)))
        };
        quote! {
            #[inline]
            fn #name<#(#generics),*>(#handle: #handle_type, #enter_parameter)
                -> impl ::core::clone::Clone + 'static + #bound
            where
                #(#names: 'static),*
            {
                move |#(#arguments),*| #call
            }
        }
    }

    /// Gives `closure` the signature `written`, so that its arguments need no annotations.
    pub(crate) fn expect(&self, written: &FnBound, closure: &TokenStream) -> TokenStream {
        let (generics, bound) = (&self.generics, self.signature.bound());
        let (pointer, written) = (self.signature.pointer(&quote!()), written.pointer(&quote!()));
        let argument = hidden("closure");
        quote!({
            fn __expect<#(#generics,)* __F: #bound>(
                _: ::core::option::Option<#pointer>,
                #argument: __F,
            ) -> __F {
                #argument
            }
            __expect(::core::option::Option::None::<#written>, #closure)
        })
    }
}

/// Replaces the largest types that may name a generic. Borrows stay spelled out, because a type
/// parameter cannot stand for a type whose lifetime differs from call to call.
struct Detach<'a> {
    may_be_generic: &'a dyn Fn(&Type) -> bool,
    generics: Vec<syn::TypeParam>,
}

impl Detach<'_> {
    fn replace(&mut self, ty: &mut Type, bound: Option<TokenStream>) {
        if types::borrows(ty) {
            visit_mut::visit_type_mut(self, ty);
        } else if (self.may_be_generic)(ty) {
            let name = format_ident!("__T{}", self.generics.len());
            self.generics.push(parse_quote!(#name #bound));
            *ty = parse_quote!(#name);
        }
    }
}

impl VisitMut for Detach<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        self.replace(ty, None);
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        if let Type::TraitObject(_) = types::peel(&reference.elem) {
            // A trait object takes its lifetime from the reference.
            visit_mut::visit_type_mut(self, &mut reference.elem);
        } else {
            self.replace(&mut reference.elem, Some(quote!(: ?::core::marker::Sized)));
        }
    }

    fn visit_type_paren_mut(&mut self, paren: &mut syn::TypeParen) {
        visit_mut::visit_type_mut(self, &mut paren.elem);
    }
}
