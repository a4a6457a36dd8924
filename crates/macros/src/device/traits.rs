//! Traits, their implementations, and those of the operators.

use super::functions::{Function, has_impl_trait};
use super::generics;
use crate::language::{hidden, quiet, refuse};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::{
    ImplItem, ImplItemFn, ItemImpl, ItemTrait, Path, PathArguments, Result, Signature, TraitItem,
    Visibility, parse_quote,
};

/// The traits of the standard library that users are likely to try.
const STANDARD: &str = "AsMut AsRef Clone Debug Deref DerefMut Display Drop Eq Hash Into IntoIterator \
    Iterator Ord PartialEq PartialOrd Product Sum TryFrom";

fn is_generic(signature: &Signature) -> bool {
    signature.generics.type_params().count() + signature.generics.const_params().count() > 0
        || has_impl_trait(&signature.inputs)
}

fn sized() -> [TokenStream; 1] {
    [quote!(Self: ::core::marker::Sized)]
}

/// An implementation can override a provided method, and the type's own method can hide any. So each
/// description asks `__standing`, which only a `#[device]` implementation defines. It does so through a
/// macro that has the trait's name, and knows its methods.
pub(super) fn definition(private: &TokenStream, mut item: ItemTrait) -> Result<TokenStream> {
    let (name, mut added, mut hideable) = (&item.ident, TokenStream::new(), Vec::new());
    let passed = item.generics.split_for_impl().1;
    for method in item
        .items
        .iter()
        .filter_map(|item| if let TraitItem::Fn(method) = item { Some(method) } else { None })
    {
        let (function, own) = (
            Function::new(private, &method.attrs, &Visibility::Inherited, &method.sig, &sized())?,
            &method.sig.ident,
        );
        let text = function.name();
        added.extend(function.companions(None));
        added.extend(match &method.default {
            Some(body) => function.described(
                body,
                quote!(<Self as #name #passed>::#own),
                quote!(.standing(<Self as #name #passed>::__standing(#text))),
            )?,
            None => function.describer(quote!(#private::Holes::plain())),
        });
        if method.sig.receiver().is_some()
            && !is_generic(&method.sig)
            && item.generics.params.is_empty()
        {
            let conditions =
                method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
            hideable.push(quote!(#(#conditions)* #text => $($private)*::standing(&<Self>::#own, &<Self as $($own)*>::#own),));
        }
    }
    item.items.push(TraitItem::Verbatim(quote! {
        #added
        #[doc(hidden)]
        fn __standing(_: &str) -> #private::Standing where Self: ::core::marker::Sized { #private::Standing::Plain }
    }));
    let operators = generics::operators(private, &item.supertraits, quote!(Self));
    item.supertraits.extend(
        operators
            .into_iter()
            .chain([quote!(#private::Value)])
            .map(|bound| -> syn::TypeParamBound { parse_quote!(#bound) }),
    );
    item.generics = generics::bounded(private, &item.generics);

    // An exported macro lies at the crate's root, so its name must be like no other.
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let unique = format_ident!("__device_trait_{}", COUNT.fetch_add(1, Ordering::Relaxed));
    let (visibility, export) =
        (&item.vis, matches!(item.vis, Visibility::Public(_)).then(|| quote!(#[macro_export])));
    Ok(quote! {
        #item
        #[doc(hidden)]
        #[allow(unused_macros, non_local_definitions)]
        #export
        macro_rules! #unique {
            ([$($private:tt)*] $($own:tt)*) => {
                fn __standing(method: &str) -> $($private)*::Standing {
                    match method { #(#hideable)* _ => $($private)*::Standing::Sound }
                }
            };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #visibility use #unique as #name;
    })
}

pub(super) fn implementation(private: &TokenStream, mut item: ItemImpl) -> Result<TokenStream> {
    let Some((_, path, _)) = item.trait_.clone() else { return Ok(item.into_token_stream()) };
    let methods: Vec<_> = item
        .items
        .iter()
        .filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None })
        .collect();
    if let (Some(operator), [method]) =
        (generics::operator(private, &path, &item.self_ty), &methods[..])
    {
        let description = self::operator(private, &item, &path, operator, method)?;
        return Ok(quote!(#item #description));
    }
    // The host evaluates it.
    if path.segments.last().is_some_and(|last| last.ident == "Default") {
        return Ok(item.into_token_stream());
    }
    if let syn::Type::Reference(ty) = &*item.self_ty {
        return refuse(ty, "a trait's `impl` for a reference", "implement it for the type itself");
    }
    if path
        .segments
        .last()
        .is_some_and(|last| STANDARD.split_whitespace().any(|name| last.ident == name))
    {
        let cure = "it takes the operators, `From`, `Default`, a derived `PartialEq` and `#[device]` traits, so write a method of the type's own";
        return refuse(path, "this trait", cure);
    }
    let mut added = TokenStream::new();
    let is_generic_trait = path.segments.last().is_some_and(|last| !last.arguments.is_none());
    for method in methods {
        let (function, name) = (
            Function::new(private, &method.attrs, &Visibility::Inherited, &method.sig, &[])?,
            &method.sig.ident,
        );
        let (text, turbofish) = (function.name(), &function.turbofish);
        let [own, chosen] = ["item", "chosen"].map(|name| hidden(name, 0, Span::call_site()));
        let mut paths = vec![(own.clone(), quote!(<Self as #path>::#name #turbofish))];
        // A generic method can be named only in a call.
        let standing = match method.sig.receiver().is_some()
            && (is_generic_trait || is_generic(&method.sig))
        {
            true => {
                paths.push((chosen.clone(), quote!(<Self>::#name #turbofish)));
                quote!(#private::standing(&#own, &#chosen))
            }
            false => quote!(<Self as #path>::__standing(#text)),
        };
        added.extend(function.describer(function.holes(
            &method.block,
            &paths,
            quote!(.item(#own).standing(#standing)),
        )?));
    }
    let mut name = path.clone();
    name.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    item.items.push(ImplItem::Verbatim(quote!(#added #name! { [#private] #path })));
    item.generics = generics::bounded(private, &item.generics);
    Ok(item.into_token_stream())
}

fn operator(
    private: &TokenStream,
    item: &ItemImpl,
    path: &Path,
    operator: TokenStream,
    method: &ImplItemFn,
) -> Result<TokenStream> {
    // `IndexMut` has the `Output` of `Index`.
    let mut owner = path.clone();
    if let Some(last) = owner.segments.last().filter(|last| last.ident == "IndexMut") {
        let arguments = &last.arguments;
        owner = parse_quote!(::core::ops::Index #arguments);
    }
    let method: ImplItemFn =
        syn::parse2(with_output_of(private, &owner, method.to_token_stream()))?;
    let function = Function::new(private, &[], &Visibility::Inherited, &method.sig, &[])?;
    // Of these functions, only `from` is called by a path.
    let own = hidden("item", 0, Span::call_site());
    let holes = match method.sig.ident == "from" {
        true => function.holes(
            &method.block,
            &[(own.clone(), quote!(<Self as #path>::from))],
            quote!(.item(#own)),
        ),
        false => function.holes(&method.block, &[], quote!()),
    }?;
    let tokens = function.tokens();
    let (generics, ty, quiet) =
        (generics::bounded(private, &item.generics), &item.self_ty, quiet());
    let (declared, _, bounds) = generics.split_for_impl();
    Ok(quote! {
        #quiet
        unsafe impl #declared #operator for #ty #bounds {
            fn __link() -> ::core::option::Option<#private::Describe> {
                ::core::option::Option::Some(|| { #tokens (#holes).finish() })
            }
        }
    })
}

/// Spells `Self::Output` in full, for use outside its `impl`.
fn with_output_of(private: &TokenStream, owner: &Path, tokens: TokenStream) -> TokenStream {
    let mut all: Vec<TokenTree> = Vec::new();
    for token in tokens {
        match (&token, &all[..]) {
            (TokenTree::Group(group), _) => {
                let mut inner =
                    Group::new(group.delimiter(), with_output_of(private, owner, group.stream()));
                inner.set_span(group.span());
                all.push(inner.into());
            }
            (
                TokenTree::Ident(name),
                [.., TokenTree::Ident(own), TokenTree::Punct(_), TokenTree::Punct(_)],
            ) if name == "Output" && own == "Self" => {
                all.truncate(all.len() - 3);
                all.extend(quote!(#private::Same::<<Self as #owner>::Output>));
            }
            _ => all.push(token),
        }
    }
    all.into_iter().collect()
}
