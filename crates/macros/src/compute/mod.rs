//! `each!` and its kin: the host's side of a call, around the walk over its body.

mod input;

use crate::language::{self, Capture, Refutable, Seed, Taken, Use, Walker, hidden, quiet};
use input::{Binding, Input, Operator, Source};
use oneapi_rs_ir::syntax::Receiver;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Pat, Result};

/// One binding or capture, as the host takes it.
struct Taking {
    name: Ident,
    value: TokenStream,
    /// Whether it is evaluated before any buffer is borrowed.
    early: bool,
    /// What hands it to the launch.
    erased: TokenStream,
}

/// A call of a method of ours on the user's expression, so that a reference to a reference will do.
/// rustc shows its name if the expression is no buffer.
fn through(expression: &Expr, method: &str) -> TokenStream {
    let (at, parenthesised) = (expression.span(), quote!((#expression)));
    let method = Ident::new(method, at);
    quote_spanned!(at=> #parenthesised.#method())
}

fn take_binding(private: &TokenStream, index: usize, binding: &Binding, used: Use) -> Taking {
    let (value, at, early) = match &binding.source {
        Source::Index => (quote!(#private::Index), binding.pattern.span(), true),
        Source::Shape(Expr::Array(axes)) => {
            let each = axes
                .elems
                .iter()
                .map(|axis| quote_spanned!(axis.span()=> #private::Axis::__axis(#axis)));
            (quote!(#private::Shape::grid([#(#each),*])), axes.span(), true)
        }
        Source::Shape(sizes) if matches!(binding.pattern, Pat::Slice(_)) => (
            quote!(#private::Shape::grid((#sizes).map(#private::Axis::__axis))),
            sizes.span(),
            true,
        ),
        Source::Shape(axis) => {
            (quote_spanned!(axis.span()=> #private::Shape::line(#axis)), axis.span(), true)
        }
        Source::Group(size) => (
            quote_spanned!(size.span()=> #private::GroupOf::new(const { #size })),
            size.span(),
            true,
        ),
        Source::Buffer(buffer) => {
            let method = match (&binding.pattern, used) {
                (Pat::Reference(reference), _) if reference.mutability.is_none() => {
                    "as_buffer_or_view"
                }
                (_, Use::Written) => "as_mutable_buffer_or_view",
                (Pat::Ident(_) | Pat::Wild(_), Use::Read) => "as_buffer_or_view",
                _ => "as_any_buffer_or_view",
            };
            (through(buffer, method), buffer.span(), false)
        }
    };
    let name = hidden("input", index, at);
    Taking { erased: quote_spanned!(at=> #name.erase()), name, value, early }
}

fn take_capture(
    private: &TokenStream,
    index: usize,
    Capture { expression, taken, .. }: &Capture,
) -> Taking {
    let name = hidden("input", index, expression.span());
    let (value, erased) = match (taken, expression) {
        (Taken::Length, Expr::MethodCall(call)) => {
            let (receiver, fixed) = (&call.receiver, hidden("fixed", index, Span::call_site()));
            let value = quote!(#expression; let #fixed = #private::type_of(&(#receiver)).peel().peel().fixes_len());
            (value, quote!(#private::Input::perhaps_fixed(&#name, #fixed)))
        }
        (Taken::Place, _) => (through(expression, "as_buffer_or_array"), quote!(#name.erase())),
        (Taken::Table, _) => (through(expression, "as_buffer_or_table"), quote!(#name.erase())),
        (Taken::Constant, _) => (
            quote!(#expression),
            quote_spanned!(expression.span()=> #private::Input::perhaps_fixed({ &#name }, true)),
        ),
        _ => (
            quote!(#expression),
            quote_spanned!(expression.span()=> #private::Input::value({ &#name })),
        ),
    };
    Taking {
        name,
        value,
        early: matches!(taken, Taken::Value | Taken::Constant | Taken::Length),
        erased,
    }
}

/// What the spelling of a binding tells of how its value differs within a group.
fn seed(source: &Source) -> Seed {
    match source {
        Source::Group(_) => Seed::Group,
        Source::Buffer(Expr::MethodCall(call)) => {
            match call.method.to_string().trim_end_matches("_mut") {
                "atomic" => Seed::Atomic,
                "rows" | "columns" => Seed::Sequence,
                _ => Seed::Own,
            }
        }
        _ => Seed::Own,
    }
}

pub(crate) fn expand(tokens: TokenStream) -> Result<TokenStream> {
    let Input { krate, task, queue, mut operator, bindings, mut body } = input::parse(tokens)?;
    let (private, result) = (quote!(#krate::__private), hidden("result", 0, body.span()));
    let items = language::take_items(&mut body);
    let mut walker = Walker::new(&private, &result);
    walker.captures = Some((bindings.len(), Vec::new()));
    walker.compiles_constants =
        bindings.iter().any(|binding| matches!(binding.source, Source::Group(_)));
    let mut combine = operator.as_mut().and_then(|operator| operator.combine.as_mut());
    combine.iter_mut().try_for_each(|(identity, function)| walker.combine(identity, function))?;
    let (mut parameters, mut locals) = (Vec::new(), Vec::new());
    for (index, Binding { pattern, source }) in bindings.iter().enumerate() {
        let (first, (syntax, copy)) =
            (walker.declared(), walker.pattern(pattern, Refutable(false))?);
        let name = hidden("input", index, pattern.span());
        walker.seed(&syntax, seed(source));
        parameters.push((syntax, quote!(let #copy = #name.item();)));
        locals.push(first..walker.declared());
        walker.references.extend(
            matches!((pattern, source), (Pat::Ident(_), Source::Buffer(_))).then_some(first),
        );
    }
    let (bound, walked) = (walker.declared(), walker.block(&mut body)?);

    let captures = walker.captures.take().unwrap_or_default().1;
    let mut inputs: Vec<_> = (bindings.iter().zip(locals).enumerate())
        .map(|(index, (binding, locals))| {
            take_binding(&private, index, binding, walker.use_of(locals, bound))
        })
        .collect();
    inputs.extend(
        (bindings.len()..)
            .zip(&captures)
            .map(|(index, capture)| take_capture(&private, index, capture)),
    );
    let spellings =
        bindings.iter().map(|_| "").chain(captures.iter().map(|capture| &*capture.spelling));
    let firsts = (0..bindings.len()).chain(captures.iter().map(|capture| {
        let alike =
            |other: &Capture| (other.taken, &other.spelling) == (capture.taken, &capture.spelling);
        bindings.len() + captures.iter().position(alike).unwrap_or_default()
    }));

    let names: Vec<_> = inputs.iter().map(|input| &input.name).collect();
    let tokens: Vec<_> =
        (0..inputs.len()).map(|index| hidden("type", index, Span::call_site())).collect();
    let description = walker.finish(
        Receiver::None,
        parameters,
        walked,
        None,
        quote!(#(let #names = #tokens.value();)*),
    )?;
    let (early, late): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| input.early);
    let early = early.iter().map(|Taking { name, value, .. }| quote!(let #name = #value;));
    let (late_names, late) =
        (late.iter().map(|input| &input.name), late.iter().map(|input| &input.value));
    let (patterns, erased) =
        (bindings.iter().map(|binding| &binding.pattern), inputs.iter().map(|input| &input.erased));
    let bound = &names[..bindings.len()];

    let [target, describe, call, outcome] =
        ["target", "describe", "call", "outcome"].map(|name| hidden(name, 0, Span::call_site()));
    let (mut result_type, mut before, mut after) = (quote!(_), quote!(), quote!());
    let mut destination = None;
    let run = match &operator {
        None if task == "each" => {
            result_type = quote!(());
            quote!(#private::Target::__each(#target, #call))
        }
        None => {
            if task == "filter_map" {
                result_type = quote!(::core::option::Option<_>);
            }
            quote!(#private::#task(#target, #call, #result))
        }
        Some(Operator { name, combine, destination: buffer }) => {
            // The destination and the identity tell the body's type, and the body tells the closure's.
            let to = hidden("destination", 0, buffer.span());
            if let Some(buffer) = buffer {
                destination = Some((to.clone(), through(buffer, "as_mutable_buffer_or_view")));
                before = quote!(#private::fills(#result, &#to););
            }
            after = match combine {
                Some((identity, function)) => {
                    before.extend(quote!(#private::gives(#result, || #identity);));
                    quote!(let _ = || #private::combines(#result, #function);)
                }
                None => {
                    let ordered = name != "Sum";
                    quote_spanned!(body.span()=> #private::has_parts::<#ordered, _>(#result);)
                }
            };
            let by = quote!(#private::Reduction::#name);
            let variant = match &*task.to_string() {
                "reduce" => quote!(Reduce),
                "inclusive_scan" => quote!(InclusiveScan),
                _ => quote!(ExclusiveScan),
            };
            match buffer {
                Some(_) => {
                    quote!(#private::fold_into(#target, #call, #private::Task::#variant(#by), #to))
                }
                None => quote!(#private::reduce(#target, #call, #by, #result)),
            }
        }
    };
    let (destination_name, destination): (Vec<_>, Vec<_>) = destination.into_iter().unzip();
    let quiet = quiet();
    // `match` keeps the temporaries of the buffers alive. No user code is inside `unsafe`.
    Ok(quote!({
        #items
        use #private::bindings::*;
        #(#early)*
        let #result = #private::Type::<#result_type>::new();
        let #outcome = match ((#queue).as_queue_or_recorder(), #(#destination,)* #(#late),*) {
            (#target, #(#destination_name,)* #(#late_names),*) => {
                #before
                #[allow(unused_braces)]
                #private::gives(#result, || {
                    #(let #patterns = #bound.item();)*
                    #body
                });
                #after
                #(let #tokens = #private::type_of(&#names);)*
                #quiet
                let #describe = move || { #description };
                static __TEMPLATE: #private::Template = #private::Template {
                    place: ::core::concat!(::core::file!(), ":", ::core::line!()),
                    spellings: &[#(#spellings),*],
                    firsts: &[#(#firsts),*],
                };
                let #call = #private::Call {
                    template: &__TEMPLATE,
                    body: unsafe { #private::Body::new(#private::type_of(&#describe)) },
                    inputs: &[#(#erased),*],
                };
                unsafe { #run }
            }
        };
        #outcome
    }))
}
