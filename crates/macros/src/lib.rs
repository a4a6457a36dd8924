//! The procedural macros of `oneapi-rs`. Use them through that crate.

#![forbid(unsafe_code)]

mod argument_list;
mod compute;

use proc_macro::TokenStream;

/// Makes a struct's fields the arguments of a kernel.
///
/// Named fields go to the parameters of the same names, and those of a tuple struct by position.
#[proc_macro_derive(KernelArgumentList)]
pub fn derive_kernel_argument_list(input: TokenStream) -> TokenStream {
    syn::parse(input)
        .and_then(argument_list::derive)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// What `oneapi_rs::each!` expands to.
#[doc(hidden)]
#[proc_macro]
pub fn each(input: TokenStream) -> TokenStream {
    compute::expand(input.into(), false).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// What `oneapi_rs::reduce!` expands to.
#[doc(hidden)]
#[proc_macro]
pub fn reduce(input: TokenStream) -> TokenStream {
    compute::expand(input.into(), true).unwrap_or_else(syn::Error::into_compile_error).into()
}
