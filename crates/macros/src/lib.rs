//! The procedural macros of `oneapi-rs`. Use them through that crate.

#![forbid(unsafe_code)]

mod argument_list;
mod compute;
mod device;
mod language;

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

/// Lets kernel bodies use a `struct`, fieldless `enum`, `fn`, `impl` or `trait`. It stays ordinary
/// Rust, so the host can use it too.
///
/// Put it above any `derive`. If this crate is reached by a path of your own, write
/// `#[device(crate = path)]`.
#[proc_macro_attribute]
pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    // The item stays after an error, so that its users get none of their own.
    device::expand(arguments.into(), item.clone().into()).map_or_else(
        |error| TokenStream::from_iter([error.into_compile_error().into(), item]),
        Into::into,
    )
}

/// What `oneapi_rs::each!` and its kin expand to.
#[doc(hidden)]
#[proc_macro]
pub fn kernel(input: TokenStream) -> TokenStream {
    compute::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
