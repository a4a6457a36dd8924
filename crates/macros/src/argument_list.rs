//! `#[derive(KernelArgumentList)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, parse_quote};

pub(crate) fn derive(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(syn::Error::new(
            input.ident.span(),
            "only a struct can be a list of kernel arguments",
        ));
    };
    let path = quote!(::oneapi_rs::kernel);
    let mut arguments = Vec::new();
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        let ty = &field.ty;
        if input.generics.type_params().next().is_some() {
            input
                .generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(#ty: #path::KernelArgument));
        }
        let name = field.ident.iter().map(|name| name.unraw().to_string());
        arguments.push(quote_spanned!(ty.span()=> #path::KernelArgument::__describe(&self.#member) #(.named(#name))*));
    }
    let (name, (parameters, types, bounds)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        impl #parameters #path::KernelArgumentList for #name #types #bounds {
            fn __describe_all(&self) -> ::oneapi_rs::__private::Arguments<'_> {
                ::core::iter::FromIterator::from_iter([#(#arguments),*])
            }
        }
    })
}
