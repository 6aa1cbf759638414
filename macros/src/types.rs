//! What can be told about a type from its spelling.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Lifetime, PathArguments, PathSegment, Type, TypeParamBound};

/// Looks through parentheses, and the invisible ones around a `macro_rules!` fragment.
pub(crate) fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        _ => ty,
    }
}

/// The `Vec<u8>` of `std::vec::Vec<u8>`.
pub(crate) fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match peel(ty) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

/// The name of a type that is written as one identifier.
pub(crate) fn bare_name(ty: &Type) -> Option<&Ident> {
    match peel(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

pub(crate) fn is_one_of(ident: &Ident, names: &[&str]) -> bool {
    names.contains(&ident.to_string().as_str())
}

pub(crate) fn is_named(ty: &Type, names: &[&str]) -> bool {
    last_segment(ty).is_some_and(|segment| is_one_of(&segment.ident, names))
}

/// The `u8` of `Vec<u8>`.
pub(crate) fn first_argument(ty: &Type) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &last_segment(ty)?.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    }
}

pub(crate) fn is_unit(ty: &Type) -> bool {
    matches!(peel(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

/// Whether `ty` is `&mut Composer<_>`.
pub(crate) fn is_composer(ty: &Type) -> bool {
    matches!(peel(ty), Type::Reference(reference)
        if reference.mutability.is_some() && is_named(&reference.elem, &["Composer"]))
}

pub(crate) fn is_static(lifetime: Option<&Lifetime>) -> bool {
    lifetime.is_some_and(|lifetime| lifetime.ident == "static")
}

pub(crate) fn is_static_bound(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Lifetime(lifetime) if is_static(Some(lifetime)))
}

/// Whether any identifier in `syntax` passes `test`.
pub(crate) fn mentions(syntax: &impl ToTokens, test: &impl Fn(&Ident) -> bool) -> bool {
    fn search(tokens: TokenStream, test: &impl Fn(&Ident) -> bool) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(ident) => test(&ident),
            TokenTree::Group(group) => search(group.stream(), test),
            _ => false,
        })
    }
    search(syntax.to_token_stream(), test)
}

/// Whether a value of `ty` may hold a borrow.
pub(crate) fn borrows(ty: &Type) -> bool {
    let mut borrows = false;
    let mut ty = ty.clone();
    for_each_lifetime(&mut ty, |_| borrows = true);
    let mut opaque = OpaqueBorrow(false);
    opaque.visit_type_mut(&mut ty);
    borrows || opaque.0
}

/// Visits each lifetime but `'static` that a value of `ty` is bound by, spelling out elided ones.
/// Those in the signature of a function pointer or closure belong to its calls, and are left out.
pub(crate) fn for_each_lifetime(ty: &mut Type, visit: impl FnMut(&mut Lifetime)) {
    struct Lifetimes<F>(F);

    impl<F: FnMut(&mut Lifetime)> VisitMut for Lifetimes<F> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if !is_static(Some(lifetime)) {
                self.0(lifetime);
            }
        }

        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            let elided = || Lifetime::new("'_", reference.and_token.span);
            reference.lifetime.get_or_insert_with(elided);
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}

        fn visit_bound_lifetimes_mut(&mut self, _: &mut syn::BoundLifetimes) {}

        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut syn::ParenthesizedGenericArguments,
        ) {
        }
    }

    Lifetimes(visit).visit_type_mut(ty);
}

/// Finds an `impl Trait` that is not known to be `'static`.
struct OpaqueBorrow(bool);

impl VisitMut for OpaqueBorrow {
    fn visit_type_impl_trait_mut(&mut self, opaque: &mut syn::TypeImplTrait) {
        self.0 |= !opaque.bounds.iter().any(is_static_bound);
    }
}
