//! The bounds that a description needs beyond those of its item.

use oneapi_rs_ir::syntax::OPERATOR_TRAITS;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    GenericArgument, Generics, Path, PathArguments, PredicateType, TraitBoundModifier,
    TypeParamBound, WherePredicate, parse_quote,
};

/// The hidden trait that stands for a trait of `std::ops`, where `left` implements it.
pub(super) fn operator(
    private: &TokenStream,
    path: &Path,
    left: impl ToTokens,
) -> Option<TokenStream> {
    let last = path.segments.last()?;
    let number = OPERATOR_TRAITS.iter().position(|name| last.ident == name)?;
    let right = match &last.arguments {
        _ if last.ident == "Neg" || last.ident == "Not" => Some(quote!(())),
        PathArguments::AngleBracketed(all) => all
            .args
            .first()
            .filter(|first| matches!(first, GenericArgument::Type(_)))
            .map(ToTokens::to_token_stream),
        _ => None,
    };
    let right = right.unwrap_or_else(|| left.to_token_stream());
    Some(quote!(#private::Operator<#number, #right>))
}

/// Those hidden traits for each of `bounds`.
pub(super) fn operators<'a>(
    private: &TokenStream,
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
    left: impl ToTokens,
) -> Vec<TokenStream> {
    let one = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) if bound.lifetimes.is_none() => {
            operator(private, &bound.path, &left)
        }
        _ => None,
    };
    bounds.into_iter().filter_map(one).collect()
}

/// Whether a parameter with this bound is something that is inlined, and no value.
fn is_inlined(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    let name = bound.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    matches!(&*name, "Fn" | "FnMut" | "FnOnce")
        || name.ends_with("Iterator")
        || !matches!(bound.modifier, TraitBoundModifier::None)
}

/// `generics`, where each type is one of the device's and each operator has a description.
pub(super) fn bounded(private: &TokenStream, generics: &Generics) -> Generics {
    let mut stated: Vec<PredicateType> = Vec::new();
    let inline = generics.type_params().map(|parameter| {
        let (name, bounds) = (&parameter.ident, &parameter.bounds);
        parse_quote!(#name: #bounds)
    });
    for predicate in inline
        .chain(generics.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned()))
    {
        if let WherePredicate::Type(predicate) = predicate {
            stated.push(predicate);
        }
    }
    let mut result = generics.clone();
    let added = &mut result.make_where_clause().predicates;
    for name in generics.type_params().map(|parameter| &parameter.ident) {
        let mut own = stated
            .iter()
            .filter(|predicate| *name == predicate.bounded_ty.to_token_stream().to_string());
        if !own.any(|predicate| predicate.bounds.iter().any(is_inlined)) {
            added.push(parse_quote!(#name: #private::Value));
        }
    }
    for PredicateType { lifetimes, bounded_ty, bounds, .. } in &stated {
        let operators = operators(private, bounds, bounded_ty).into_iter();
        added.extend(
            operators.map(|operator| -> WherePredicate {
                parse_quote!(#lifetimes #bounded_ty: #operator)
            }),
        );
    }
    result
}
