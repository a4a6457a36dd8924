//! `#[device]`: the hidden companions by which a kernel finds an item's description.

mod functions;
mod generics;
mod traits;
mod types;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Item, Path, Result, Token};

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let given = |input: ParseStream<'_>| {
        let wrong = |error: Error| {
            Error::new(error.span(), "expected `#[device]` or `#[device(crate = path)]`")
        };
        input
            .parse::<Token![crate]>()
            .and_then(|_| input.parse::<Token![=]>())
            .and_then(|_| input.parse::<Path>())
            .map_err(wrong)
    };
    let private = match arguments.is_empty() {
        true => {
            let name =
                format_ident!("{}", dependency_name().unwrap_or_else(|| "oneapi_rs".to_owned()));
            quote!(::#name::__private)
        }
        false => given.parse2(arguments).map(|path| quote!(#path::__private))?,
    };
    match syn::parse2(item)? {
        Item::Struct(item) => types::structure(&private, &item),
        Item::Enum(item) => types::enumeration(&private, &item),
        Item::Fn(item) => functions::free(&private, &item),
        Item::Impl(item) if item.trait_.is_none() => functions::inherent(&private, &item),
        Item::Impl(item) => traits::implementation(&private, item),
        Item::Trait(item) => traits::definition(&private, item),
        _ => Err(Error::new(
            Span::call_site(),
            "`#[device]` goes on a `struct`, an `enum`, a `fn`, an `impl` or a `trait`; a `const` needs none",
        )),
    }
}

/// What the crate being compiled calls `oneapi-rs`. An attribute has no `$crate`, but it runs inside
/// rustc, whose arguments have `--extern name=folder/liboneapi_rs-hash.rlib`.
fn dependency_name() -> Option<String> {
    std::env::args_os().find_map(|argument| {
        let (name, file) = argument.to_str()?.trim_start_matches("--extern=").split_once('=')?;
        let name =
            name.rsplit(':').next().filter(|name| syn::parse_str::<syn::Ident>(name).is_ok())?;
        file.rsplit('/').next()?.starts_with("liboneapi_rs-").then(|| name.to_owned())
    })
}
