//! Structs and enums.

use super::generics;
use crate::language::{hidden, mentions, refuse, refuse_cfg, text};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Fields, Generics, ItemEnum, ItemStruct, Member, Result};

/// The attribute `name` that has `word` in it.
fn attribute<'a>(all: &'a [Attribute], name: &str, word: &str) -> Option<&'a Attribute> {
    let has_word = |token: &TokenTree| matches!(token, TokenTree::Ident(own) if own == word);
    all.iter().find(|attribute| {
        attribute.path().is_ident(name) && mentions(attribute.to_token_stream(), &has_word)
    })
}

/// `ty`, `pack` and `unpack` use the names `enclosing` and `words`.
fn value(
    private: &TokenStream,
    name: &Ident,
    generics: &Generics,
    ty: TokenStream,
    [pack, unpack]: [TokenStream; 2],
) -> TokenStream {
    let (generics, [enclosing, words]) = (generics::bounded(private, generics), parameters());
    let (declared, passed, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        unsafe impl #declared #private::Value for #name #passed #bounds {
            fn __type(#enclosing: &mut #private::Enclosing) -> #private::Ty {
                #ty
            }

            #[inline]
            fn __pack(&self, #words: &mut #private::Words) {
                #pack
            }

            #[inline]
            fn __unpack(#words: &mut &[u64]) -> ::core::option::Option<Self> {
                #unpack
            }
        }

        #[automatically_derived]
        impl #declared #private::Concrete for #name #passed #bounds {}
    }
}

fn parameters() -> [Ident; 2] {
    ["enclosing", "words"].map(|name| hidden(name, 0, Span::call_site()))
}

pub(super) fn structure(private: &TokenStream, item: &ItemStruct) -> Result<TokenStream> {
    refuse_cfg(item.fields.to_token_stream())?;
    if let Some(packed) = attribute(&item.attrs, "repr", "packed") {
        return refuse(packed, "a packed struct", "order its fields from large to small instead");
    }
    let ([enclosing, words], equality) =
        (parameters(), attribute(&item.attrs, "derive", "PartialEq").is_some());
    let (fields, packs): (Vec<_>, Vec<_>) = (item.fields.iter().zip(item.fields.members()))
        .map(|(field, member)| {
            let (ty, name) = (
                &field.ty,
                if let Member::Named(name) = &member {
                    name.unraw().to_string()
                } else {
                    text::spelled(&member)
                },
            );
            let value = quote_spanned!(ty.span()=> <#ty as #private::Value>);
            (
                quote!((#name, #value::__type, ::core::mem::offset_of!(Self, #member))),
                quote!(#value::__pack(&self.#member, #words);),
            )
        })
        .unzip();
    let ty = quote!(#enclosing.structure::<Self>(#equality, &[#(#fields),*]));
    let members = item.fields.members();
    let unpack = quote!(::core::option::Option::Some(Self { #(#members: #private::Value::__unpack(#words)?),* }));
    let value = value(private, &item.ident, &item.generics, ty, [quote!(#(#packs)*), unpack]);
    Ok(quote!(#item #value))
}

pub(super) fn enumeration(private: &TokenStream, item: &ItemEnum) -> Result<TokenStream> {
    refuse_cfg(item.variants.to_token_stream())?;
    if let Some(variant) =
        item.variants.iter().find(|variant| !matches!(variant.fields, Fields::Unit))
    {
        return refuse(
            variant,
            "an enum with fields",
            "use a struct that holds a fieldless enum and the fields",
        );
    }
    let ([enclosing, words], equality) =
        (parameters(), attribute(&item.attrs, "derive", "PartialEq").is_some());
    let names: Vec<_> = item.variants.iter().map(|variant| &variant.ident).collect();
    let ty = quote!(#enclosing.enumeration::<Self>(#equality, &[#(Self::#names as i128),*]));
    let pack = quote!(#words.push(match *self { #(Self::#names => Self::#names as u64,)* }));
    let unpack = quote!(#private::variant(#words, [#((Self::#names as u64, Self::#names)),*]));
    let value = value(private, &item.ident, &item.generics, ty, [pack, unpack]);
    Ok(quote!(#item #value))
}
