//! The syntactic half of stability inference.
//!
//! The runtime asks whether a type has interior mutability through an auto trait, which a type
//! parameter never implements. So it is asked about the type's *shape*: the same type, with its
//! type parameters replaced by `u8`.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Type, TypeParamBound, WherePredicate, parse_quote};

use crate::types;

/// Generic types that put no bounds on their arguments.
const CONTAINERS: &[&str] = &[
    "Arc", "BTreeMap", "BTreeSet", "Box", "Cell", "HashMap", "HashSet", "Mutex", "Option", "Range",
    "Rc", "RefCell", "Result", "RwLock", "Vec", "VecDeque",
];

/// Bounds that `u8` meets.
const COMMON_BOUNDS: &[&str] = &[
    "Any",
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Display",
    "Eq",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Send",
    "Sized",
    "Sync",
    "ToString",
    "Unpin",
];

/// The bounds of `ty`, if it is an `impl Trait` or one of `generics`.
pub(crate) fn bounds_of(ty: &Type, generics: &Generics) -> Option<Vec<TypeParamBound>> {
    if let Type::ImplTrait(opaque) = types::peel(ty) {
        return Some(opaque.bounds.iter().cloned().collect());
    }
    let name = types::bare_name(ty)?;
    let declared = generics.type_params().find(|param| param.ident == *name)?;
    let predicates = generics.where_clause.iter().flat_map(|it| &it.predicates);
    let in_where_clause = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(it) if types::bare_name(&it.bounded_ty) == Some(name) => {
            Some(&it.bounds)
        }
        _ => None,
    });
    let bounds = declared.bounds.iter().chain(in_where_clause.flatten());
    Some(bounds.cloned().collect())
}

/// A type parameter in `ty` that is certainly not `'static`. A trait of the user's could imply it.
pub(crate) fn short_lived_parameter<'a>(ty: &Type, generics: &'a Generics) -> Option<&'a Ident> {
    let may_imply_static = |bound: &TypeParamBound| {
        types::is_static_bound(bound)
            || !is_common(bound)
            || types::mentions(bound, &|ident| ident == "Any")
    };
    let mut names = generics.type_params().map(|param| &param.ident);
    names.find(|&name| {
        types::mentions(ty, &|ident| ident == name)
            && bounds_of(&parse_quote!(#name), generics)
                .is_some_and(|bounds| !bounds.iter().any(may_imply_static))
    })
}

pub(crate) fn shape(ty: &Type, generics: &Generics) -> Type {
    let mut shape = ty.clone();
    let mut replace = ReplaceParameters { generics, in_unknown_type: false };
    replace.visit_type_mut(&mut shape);
    shape
}

struct ReplaceParameters<'a> {
    generics: &'a Generics,
    /// Inside a type that may have bounds which `u8` does not meet.
    in_unknown_type: bool,
}

impl VisitMut for ReplaceParameters<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Some(bounds) = bounds_of(ty, self.generics) {
            if !self.in_unknown_type || bounds.iter().all(is_common) {
                *ty = parse_quote!(u8);
            }
        } else {
            let outer = self.in_unknown_type;
            self.in_unknown_type |= match ty {
                Type::Path(_) => !types::is_named(ty, CONTAINERS),
                _ => matches!(ty, Type::TraitObject(_)),
            };
            visit_mut::visit_type_mut(self, ty);
            self.in_unknown_type = outer;
        }
    }
}

fn is_common(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else {
        return true;
    };
    bound.path.segments.last().is_some_and(|segment| {
        segment.arguments.is_none() && types::is_one_of(&segment.ident, COMMON_BOUNDS)
    })
}
