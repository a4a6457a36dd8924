//! `each!` and `reduce!`.
//!
//! A macro cannot see types. So the body is kept twice: as Rust under `if false`, for rustc to
//! check and to infer the types of its literals; and as C++ in which every operation keeps its
//! operands' type. Literals, captured values and the targets of casts are numbered slots, which
//! `oneapi-rs` fills in when it knows their types.

mod call;
mod expression;
mod flow;
mod input;
mod methods;
mod statement;

use call::{Probed, probe_name};
use flow::Flow;
use input::{Binding, Input};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Result};

const SUPPORTED: &str = "a kernel body takes numbers and `bool`, operators, `as`, `let`, assignment, `if`, \
    `for` over a range with `break` and `continue`, indexing of captured buffers, and methods of numbers";

fn unsupported<T>(what: &str, tokens: impl ToTokens) -> Result<T> {
    Err(syn::Error::new_spanned(tokens, format!("{what} cannot run on a device; {SUPPORTED}")))
}

/// A name of ours, which the user's code can neither see nor shadow.
fn hidden(name: &str, index: usize, at: Span) -> Ident {
    format_ident!("__{name}{index}", span = Span::mixed_site().located_at(at))
}

/// A name that rustc resolves exactly as it does `name`.
///
/// We can match names only by their text, but under `macro_rules!` equal texts may name different
/// things. So each declaration and use is repeated with these, and rustc refuses a wrong match.
fn witness(name: &Ident) -> Ident {
    format_ident!(
        "_{}_has_two_meanings_in_this_kernel_body_so_rename_one",
        name.unraw().to_string(),
        span = name.span()
    )
}

/// A part of the C++ text that depends on a type.
enum Slot {
    /// A literal, written into the kernel.
    Constant(Expr),
    /// A value from outside, passed at each launch.
    Argument(Expr),
    /// A type that the body names, or that rustc infers.
    Type(Option<syn::Type>),
}

/// A name that the body or its bindings declare.
struct Local {
    rust: String,
    cpp: String,
    number: usize,
    /// The buffer whose element this refers to.
    element_of: Option<usize>,
}

/// A buffer: first the zipped ones, then those that the body indexes.
struct Buffer {
    expression: Expr,
    written: bool,
    /// Whether the body may look at what its element held beforehand.
    read: bool,
}

impl Buffer {
    fn new(expression: Expr) -> Self {
        Self { expression, written: false, read: false }
    }
}

/// What a walk over the body collects. The walk also rewrites the body to use the slots.
#[derive(Default)]
struct Translator {
    /// The path of `oneapi-rs`'s hidden module.
    private: TokenStream,
    /// Innermost last.
    locals: Vec<Local>,
    declared: usize,
    /// The body's blocks, declarations and uses, with [`witness`] names.
    scopes: std::cell::RefCell<TokenStream>,
    loops: usize,
    /// The C++ name of the place of each assignment so far.
    assignments: Vec<String>,
    slots: Vec<Slot>,
    zipped: usize,
    buffers: Vec<Buffer>,
    flow: Flow,
    probes: Vec<Probed>,
    /// Expressions for each `Hazard`: the places where Rust could panic.
    hazards: Vec<TokenStream>,
}

impl Translator {
    /// Brings `name` into scope, and returns its unique name in C++.
    fn declare(&mut self, name: &Ident, element_of: Option<usize>) -> String {
        let rust = name.unraw().to_string();
        let letters: String = rust.chars().filter(char::is_ascii_alphanumeric).collect();
        self.declared += 1;
        let cpp = format!("v{}_{letters}", self.declared);
        self.locals.push(Local { rust, cpp: cpp.clone(), number: self.declared, element_of });
        let (witness, number) = (witness(name), self.declared);
        self.scopes.get_mut().extend(quote!(let #witness = [(); #number];));
        cpp
    }

    fn slot(&mut self, slot: Slot) -> usize {
        self.slots.push(slot);
        self.slots.len() - 1
    }

    /// The C++ that unwraps `call`, or ends the work-item with a fault that names `source`.
    fn checked(&mut self, cause: TokenStream, source: &str, call: String) -> String {
        if self.flow.jumped {
            return call;
        }
        let private = &self.private;
        self.hazards
            .push(quote!(#private::Hazard { cause: #private::Cause::#cause, source: #source }));
        format!("TRY({}, {call})", self.hazards.len() - 1)
    }
}

pub(crate) fn expand(tokens: TokenStream, reduces: bool) -> Result<TokenStream> {
    let Input { krate, queue, operator, bindings, mut body } = input::parse(tokens, reduces)?;
    let private = quote!(#krate::__private);
    let mut translator = Translator { private: private.clone(), ..Translator::default() };
    let (mut text, declarations) = bind(&mut translator, bindings);
    let result = hidden("result", 0, body.span());
    text += &match reduces {
        true => format!("return {};", translator.block_value(&mut body)?),
        false => translator.block(&mut body)?,
    };
    let Translator { slots, zipped, buffers, hazards, scopes, flow, probes, .. } = translator;
    let scopes = scopes.into_inner();
    let captures = slots.iter().filter_map(|slot| {
        if let Slot::Argument(value) = slot { Some(expression::source(value)) } else { None }
    });
    let captures: Vec<_> = captures.collect();

    let (setup, slots): (Vec<_>, Vec<_>) =
        slots.iter().enumerate().map(|(index, slot)| expand_slot(&private, index, slot)).unzip();
    let (mut names, mut borrows, mut items, mut erased) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, Buffer { expression, written, read }) in buffers.iter().enumerate() {
        let (at, name) = (expression.span(), hidden("buffer", index, expression.span()));
        // A method, so that a reference to a reference will do.
        let (ty, method) = match written {
            true => (quote!(#private::Written), quote_spanned!(at=> as_mutable_buffer_or_view)),
            false => (quote!(#private::Read), quote_spanned!(at=> as_buffer_or_view)),
        };
        let parenthesised = quote!((#expression));
        borrows.push(quote_spanned!(at=> #parenthesised.#method()));
        items.push(quote!(#ty::element(&#name)));
        let overwritten = written.then(|| !read && flow.assigned.contains(&index)).into_iter();
        erased.push(quote!(#ty::erase(#name #(, #overwritten)*)));
        names.push(name);
    }
    let declarations = declarations.iter().map(|(pattern, buffer)| match buffer {
        Some(buffer) => {
            let item = &items[*buffer];
            quote!(let #pattern = #item;)
        }
        None => quote!(let #pattern = 0_usize;),
    });
    let probe_names: Vec<_> = (0..probes.len()).map(probe_name).collect();
    let probes = probes.iter().zip(&probe_names).map(
        |(Probed { method, source }, name)| quote!(#private::Probe::new(#method, #source, #name)),
    );

    let [queue_name, call, outcome] =
        ["queue", "call", "outcome"].map(|name| hidden(name, 0, Span::call_site()));
    let (result_setup, check, run) = match operator {
        Some(operator) => (
            quote!(let #result = #private::Type::new();),
            quote!(#[allow(unused_braces)] let _ = #private::is(#result, #body);),
            quote!(#private::reduce(#queue_name, #call, #private::Operator::#operator, #result)),
        ),
        None => (
            quote!(),
            quote!(let () = #body;),
            quote!(#private::Target::__each(#queue_name, #call)),
        ),
    };
    // `match` keeps the temporaries of the buffers alive. No user code is inside `unsafe`.
    Ok(quote!({
        #(#setup)*
        #(let #probe_names = #private::Type::new();)*
        #result_setup
        use #private::{AsRead as _, AsWritten as _, Target as _};
        let #outcome = match ((#queue).as_queue_or_recorder(), #(#borrows),*) {
            (#queue_name, #(#names),*) => {
                if false {
                    #[allow(non_snake_case, unused_braces)]
                    { #scopes };
                    #(#declarations)*
                    #check
                }
                static __TEMPLATE: #private::Template = #private::Template {
                    place: ::core::concat!(::core::file!(), ":", ::core::line!()),
                    body: #text,
                    zipped: #zipped,
                    captures: &[#(#captures),*],
                    hazards: &[#(#hazards),*],
                };
                let #call = #private::Call {
                    template: &__TEMPLATE,
                    buffers: &[#(#erased),*],
                    slots: &[#(#slots),*],
                    probes: &[#(unsafe { #probes }),*],
                };
                unsafe { #run }
            }
        };
        #outcome
    }))
}

/// Declares the bindings. Returns their C++, and each one's Rust pattern with its buffer.
fn bind(
    translator: &mut Translator,
    bindings: Vec<Binding>,
) -> (String, Vec<(TokenStream, Option<usize>)>) {
    let (mut text, mut patterns) = (String::new(), Vec::new());
    for Binding { name, by_value, buffer } in bindings {
        let buffer = buffer.map(|expression| {
            translator.buffers.push(Buffer::new(expression));
            translator.buffers.len() - 1
        });
        let cpp = translator.declare(&name, buffer.filter(|_| !by_value));
        text += &match buffer {
            None => format!("const u64 {cpp} = index;\n"),
            Some(buffer) if by_value => format!("const auto {cpp} = buffer{buffer}[index];\n"),
            Some(buffer) => format!("auto &{cpp} = buffer{buffer}[index];\n"),
        };
        patterns.push((if by_value { quote!(&#name) } else { quote!(#name) }, buffer));
    }
    translator.zipped = translator.buffers.len();
    (text, patterns)
}

/// The statement that declares a slot, and the expression that describes it.
fn expand_slot(private: &TokenStream, index: usize, slot: &Slot) -> (TokenStream, TokenStream) {
    let (value, describe, at) = match slot {
        Slot::Constant(value) => (quote!(#value), quote!(constant), value.span()),
        Slot::Argument(value) => (quote!(#value), quote!(argument), value.span()),
        Slot::Type(Some(ty)) => (quote!(#private::Type::<#ty>::new()), quote!(of_type), ty.span()),
        Slot::Type(None) => (quote!(#private::Type::new()), quote!(of_type), Span::call_site()),
    };
    let name = hidden("slot", index, at);
    (quote!(let #name = #value;), quote!(#private::Slot::#describe(#name)))
}

#[cfg(test)]
mod tests {
    /// The message for a body, and the text that it points at.
    fn refusal(call: &str) -> (String, String) {
        let error =
            super::expand(format!("krate, &queue, {call}").parse().unwrap(), call.contains("Sum"))
                .unwrap_err();
        (error.to_string(), error.span().source_text().unwrap())
    }

    #[test]
    fn errors_point_at_the_expression_and_say_what_is_supported() {
        for (body, culprit, message) in [
            ("while *a > 0 { *a -= 1 }", "while *a > 0 { *a -= 1 }", "`for` over a range"),
            ("*a = 1 + helper(2)", "helper(2)", "a function call"),
            ("*a = a.to_string()", "to_string", "mul_add"),
            ("*a = match *a { _ => 1 }", "match *a { _ => 1 }", "`if`"),
            ("println!()", "println!()", "a macro"),
            ("other[0] = 1", "other[0]", "only be read"),
            ("total += *a", "total", "captured"),
            ("a = 1", "a", "write `*a`"),
            ("#[cfg(any())] (*a = 1);", "#", "an attribute"),
            ("break", "break", "outside"),
            ("for j in 0.. {}", "0..", "both ends"),
            ("let (x, y) = pair;", "(x, y)", "pattern"),
            ("let p = a; *p = 1", "*p", "bindings"),
            ("*a = \"text\"", "\"text\"", "literal"),
        ] {
            let (text, pointed_at) = refusal(&format!("(a in &mut a) {{ {body} }}"));
            assert!(
                text.contains(message) && pointed_at == culprit,
                "{body}: `{pointed_at}`: {text}"
            );
        }
        assert!(refusal("(index i) {}").0.contains("at least one buffer"));
        assert_eq!(refusal("Summ, (&a in &a) { a }").1, "Summ");
    }
}
