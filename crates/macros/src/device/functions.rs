//! The description of a function, and the companions that lead to it.
//!
//! A companion takes the function's own arguments, so that rustc infers the same generic ones, and
//! gives a closure without bytes. It is never called: only that closure's type is taken from it.

use super::generics;
use crate::language::{
    self, Refutable, Seed, Walker, companions, has_reference, hidden, is_capitalised, mentions,
    quiet, refuse,
};
use oneapi_rs_ir::syntax::{Pattern, Receiver};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Block, Error, FnArg, GenericParam, ImplItem, ItemFn, ItemImpl, Pat, Result,
    ReturnType, Signature, Type, Visibility, parse_quote,
};

pub(super) struct Function<'a> {
    private: &'a TokenStream,
    signature: &'a Signature,
    /// Its `cfg`s and visibility, and what hides a companion.
    heading: TokenStream,
    /// Its generic parameters, their bounds, and the same as arguments.
    declared: TokenStream,
    bounds: Vec<TokenStream>,
    pub(super) turbofish: TokenStream,
    /// The types of its parameters after any receiver, and of its result.
    types: Vec<&'a Type>,
    result: TokenStream,
}

pub(super) fn has_impl_trait(tokens: impl ToTokens) -> bool {
    mentions(
        tokens.to_token_stream(),
        &|token| matches!(token, TokenTree::Ident(word) if word == "impl"),
    )
}

/// Whether it is spelled as a work-group. A user's own type may be too, so no safety rests on
/// this: it guides only early refusals and conveniences.
fn names_group(ty: &Type) -> bool {
    let Type::Reference(syn::TypeReference { elem, mutability: None, .. }) = ty else {
        return false;
    };
    matches!(&**elem, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Group"))
}

fn names() -> [Ident; 2] {
    ["arguments", "result"].map(|name| hidden(name, 0, Span::call_site()))
}

impl<'a> Function<'a> {
    /// `outer` are bounds on the generic parameters around it.
    pub(super) fn new(
        private: &'a TokenStream,
        attributes: &[Attribute],
        visibility: &Visibility,
        signature: &'a Signature,
        outer: &[TokenStream],
    ) -> Result<Self> {
        if signature.asyncness.is_some() || signature.unsafety.is_some() {
            let (asyncness, unsafety) = (signature.asyncness, signature.unsafety);
            return refuse(
                quote!(#asyncness #unsafety),
                "this kind of function",
                "a device has only plain, safe ones",
            );
        }
        if is_capitalised(&signature.ident) {
            return Err(Error::new(
                signature.ident.span(),
                "a body takes a capitalised name for a struct; begin this one in lower case",
            ));
        }
        if has_impl_trait(&signature.output) {
            return refuse(
                &signature.output,
                "an `impl Trait` result",
                "take a closure, and call it with each value",
            );
        }
        language::refuse_cfg(signature.to_token_stream())?;
        let is_dyn = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "dyn");
        if let Some(input) =
            signature.inputs.iter().find(|input| mentions(input.to_token_stream(), &is_dyn))
        {
            return refuse(input, "`dyn`", "write `impl` in its place");
        }
        let generics = generics::bounded(private, &signature.generics);
        let passed = generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(ty) => Some(&ty.ident),
            GenericParam::Const(constant) => Some(&constant.ident),
            GenericParam::Lifetime(_) => None,
        });
        let bounds = generics
            .where_clause
            .iter()
            .flat_map(|clause| &clause.predicates)
            .map(ToTokens::to_token_stream);
        let (conditions, quiet) =
            (attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")), quiet());
        Ok(Self {
            private,
            signature,
            heading: quote!(#(#conditions)* #[doc(hidden)] #quiet #visibility),
            declared: generics.split_for_impl().0.to_token_stream(),
            bounds: bounds.chain(outer.iter().cloned()).collect(),
            turbofish: quote!(::<#(#passed),*>),
            types: signature
                .inputs
                .iter()
                .filter_map(
                    |input| if let FnArg::Typed(typed) = input { Some(&*typed.ty) } else { None },
                )
                .collect(),
            result: if let ReturnType::Type(_, ty) = &signature.output {
                quote!(#ty)
            } else {
                quote!(())
            },
        })
    }

    pub(super) fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    /// The function that describes this one, with the statements `inside`.
    pub(super) fn describer(&self, inside: TokenStream) -> TokenStream {
        let (Self { private, heading, declared, bounds, types, result, .. }, [arguments, returned]) =
            (self, names());
        let name = format_ident!("__describe_{}", self.name());
        quote! {
            #heading fn #name #declared(#arguments: #private::Type<(#(#types,)*)>, #returned: #private::Type<#result>) -> #private::Holes
            where #(#bounds,)* {
                #inside
            }
        }
    }

    /// The statements that declare what [`Function::holes`] needs, outside a describer.
    pub(super) fn tokens(&self) -> TokenStream {
        let (Self { private, types, result, .. }, [arguments, returned]) = (self, names());
        quote!(let (#arguments, #returned) = (#private::Type::<(#(#types,)*)>::new(), #private::Type::<#result>::new());)
    }

    /// The block that describes `body`. Each of `paths` names a function of the same signature, whose
    /// `Type` is then in the variable beside it; `finish` is applied to the `Holes`.
    pub(super) fn holes(
        &self,
        body: &Block,
        paths: &[(Ident, TokenStream)],
        finish: TokenStream,
    ) -> Result<TokenStream> {
        let (private, [arguments, returned], mut body) = (self.private, names(), body.clone());
        language::refuse_cfg(body.to_token_stream())?;
        let (items, mut walker) =
            (language::take_items(&mut body), Walker::new(private, &returned));
        let values: Vec<_> = (0..self.signature.inputs.len())
            .map(|index| hidden("parameter", index, Span::call_site()))
            .collect();
        let (mut receiver, mut before, mut parameters) =
            (Receiver::None, TokenStream::new(), Vec::new());
        for (input, value) in self.signature.inputs.iter().zip(&values) {
            let (pattern, ty) = match input {
                FnArg::Typed(typed) => (Pat::clone(&typed.pat), &typed.ty),
                FnArg::Receiver(own) => {
                    let (ty, ident, mutability) = (
                        &own.ty,
                        own.self_token.into(),
                        own.mutability.filter(|_| own.reference.is_none()),
                    );
                    receiver = if let Type::Reference(ty) = &**ty {
                        Receiver::Reference(ty.mutability.is_some())
                    } else {
                        Receiver::Value
                    };
                    before.extend(quote!(let #value: #ty = #private::never();));
                    (
                        Pat::Ident(syn::PatIdent {
                            attrs: Vec::new(),
                            by_ref: None,
                            mutability,
                            ident,
                            subpat: None,
                        }),
                        ty,
                    )
                }
            };
            let (mut syntax, copy) = walker.pattern(&pattern, Refutable(false))?;
            let mut copy = quote!(let #copy = #value;);
            if names_group(ty) {
                walker.seed(&syntax, Seed::Group);
            }
            if has_reference(ty) {
                let token = walker.token(Span::call_site());
                syntax = Pattern::Typed(Box::new(syntax), walker.any_type(&token));
                copy.extend(quote!(#private::at(#token, &#value);));
            }
            parameters.push((syntax, copy));
        }
        let rest = &values[usize::from(receiver != Receiver::None)..];
        before.extend(quote!(let (#(#rest,)*) = #arguments.value();));
        before.extend(paths.iter().map(|(token, path)| quote!(let _ = #private::is(#returned, #private::is(#token, #path)(#(#values),*));)));
        let (walked, result) = (
            walker.block(&mut body)?,
            has_reference(&self.result).then(|| walker.any_type(&returned)),
        );
        let (holes, tokens) = (
            walker.finish(receiver, parameters, walked, result, before)?,
            paths.iter().map(|(token, _)| token),
        );
        Ok(quote!({
            #(let #tokens = #private::Type::new();)*
            ({ #items #holes }) #finish
        }))
    }

    /// The describer of a function that `path` names.
    pub(super) fn described(
        &self,
        body: &Block,
        path: TokenStream,
        finish: TokenStream,
    ) -> Result<TokenStream> {
        let (item, turbofish) = (hidden("item", 0, Span::call_site()), &self.turbofish);
        Ok(self.describer(self.holes(
            body,
            &[(item.clone(), quote!(#path #turbofish))],
            quote!(.item(#item) #finish),
        )?))
    }

    /// The companion for calls by a path, which is called `by_path` if that is given, and the one for
    /// calls as a method.
    pub(super) fn companions(&self, by_path: Option<Ident>) -> TokenStream {
        let (
            Self { private, heading, declared, bounds, turbofish, types, result, .. },
            [arguments, returned],
        ) = (self, names());
        let ([path, method], describe) = (
            companions(&self.name(), Span::call_site()),
            format_ident!("__describe_{}", self.name()),
        );
        let values: Vec<_> =
            (0..types.len()).map(|index| hidden("parameter", index, Span::call_site())).collect();
        let companion = |name: &Ident, receiver: TokenStream, first: Option<&Type>| {
            let (first, skipped) = (first.into_iter(), first.map(|_| quote!(_,)));
            quote! {
                #heading fn #name #declared(#receiver #arguments: (#(#first,)* #(#types,)*), #returned: #private::Type<#result>)
                -> impl ::core::ops::Fn() -> #private::Holes
                where #(#bounds,)* {
                    let (#skipped #(#values,)*) = #arguments;
                    let #arguments = #private::type_of(&(#(#values,)*));
                    move || Self::#describe #turbofish(#arguments, #returned)
                }
            }
        };
        let receiver = self.signature.receiver().map(|own| &*own.ty);
        let (path, method) = (
            companion(&by_path.unwrap_or(path), quote!(), receiver),
            receiver.map(|_| companion(&method, quote!(&self,), None)),
        );
        quote!(#path #method)
    }
}

pub(super) fn free(private: &TokenStream, item: &ItemFn) -> Result<TokenStream> {
    let (function, name) =
        (Function::new(private, &[], &item.vis, &item.sig, &[])?, &item.sig.ident);
    let (describer, companion) = (
        function.described(&item.block, quote!(#name), quote!())?,
        function.companions(Some(parse_quote!(__link))),
    );
    let heading = &function.heading;
    // Its span is ours, so that no lint blames the user for it.
    let name = Ident::new_raw(&function.name(), Span::call_site().located_at(name.span()));
    Ok(quote! {
        #item
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy)]
        #heading struct #name {}
        impl #name { #describer #companion }
    })
}

pub(super) fn inherent(private: &TokenStream, item: &ItemImpl) -> Result<TokenStream> {
    let mut companions = TokenStream::new();
    let for_the_host = |error: Error| {
        Error::new_spanned(
            error.to_compile_error(),
            format!("{error}; if only the host calls this method, move it to a plain `impl`"),
        )
    };
    for method in item
        .items
        .iter()
        .filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None })
    {
        let (function, name) = (
            Function::new(private, &method.attrs, &method.vis, &method.sig, &[])?,
            &method.sig.ident,
        );
        companions.extend([
            function
                .described(&method.block, quote!(Self::#name), quote!())
                .map_err(for_the_host)?,
            function.companions(None),
        ]);
    }
    let (generics, ty) = (generics::bounded(private, &item.generics), &item.self_ty);
    let (declared, _, bounds) = generics.split_for_impl();
    Ok(quote!(#item impl #declared #ty #bounds { #companions }))
}
