//! Has the SYCL compiler describe the kernels that it compiles; `reflect.hpp` tells how.

use crate::{scan, syclbin};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// The C++ that goes ahead of every SYCL source.
pub const PRELUDE: &str = concat!(include_str!("describe.hpp"), include_str!("reflect.hpp"));
/// The part of that which describes types.
pub const DESCRIBE: &str = include_str!("describe.hpp");

/// What the compiler puts before the name of a free-function kernel.
const KERNEL_PREFIX: &str = "__sycl_kernel_";
const DESCRIPTION: &str = "oneapi_rs_description";
/// The file that diagnostics name for what follows the user's source.
const EPILOGUE_FILE: &str = "<kernel descriptions>";

/// A compiler's result, from which the device images can be read.
pub trait Compiled {
    /// The SPIR-V, PTX or SYCLBIN.
    fn images(&self) -> &[Vec<u8>];
}

/// A `#line` directive that makes the next line the first of `file`.
pub fn line_directive(file: &str) -> String {
    format!("#line 1 \"{}\"\n", file.replace(['"', '\\', '\n', '\r'], "_"))
}

/// Compiles `source` so that its images describe its kernels, and those in `requested`.
///
/// Kernels must be named before they can be described, and only the compiler knows their names.
/// So the names are guessed from `texts`, and a wrong guess costs another compilation.
pub fn compile<'a, T: Compiled, E: ToString>(
    source: &str,
    texts: impl IntoIterator<Item = &'a str>,
    requested: &[String],
    mut compiler: impl FnMut(&str) -> Result<T, E>,
) -> Result<T, E> {
    let functions: Vec<_> = texts.into_iter().flat_map(scan::functions).collect();
    let mut attempt = |found: &BTreeSet<String>, guessed| {
        compiler(&with_descriptions(source, found, guessed, requested, &functions))
    };
    let guesses: BTreeSet<_> = functions
        .iter()
        .filter(|function| function.global)
        .map(|function| function.name.clone())
        .collect();
    let compiled = match attempt(&guesses, true) {
        Err(error) if !guesses.is_empty() && error.to_string().contains(EPILOGUE_FILE) => {
            attempt(&BTreeSet::new(), false)?
        }
        result => result?,
    };
    let described = descriptions(compiled.images());
    let names: BTreeSet<_> = kernels(compiled.images()).into_keys().collect();
    if names.iter().all(|name| described.contains_key(name)) {
        return Ok(compiled);
    }
    attempt(&names, false)
}

/// `source`, made to describe the function `name`.
pub fn describing(source: &str, name: &str) -> String {
    with_descriptions(source, &BTreeSet::new(), false, &[name.to_owned()], &[])
}

/// What to tell of a source that has no free-function kernel, if it has kernels of the usual kind.
pub fn advice_for_lambdas<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const LAUNCHES: [&str; 6] = [
        "nd_launch",
        "make_device_policy",
        "parallel_for",
        "parallel_for_work_group",
        "single_task",
        "submit",
    ];
    let launch = texts.into_iter().find_map(|text| {
        scan::tokens(text).find_map(|token| LAUNCHES.into_iter().find(|launch| *launch == token))
    })?;
    Some(format!(
        "it has no kernel that can be launched by name. It calls `{launch}`, and a lambda can be launched only \
         by the host code around it. Compile the file in build.rs with `oneapi_rs_build::Functions`, and run \
         its functions with `Queue::call` (docs/existing-sycl.md in oneapi-rs); or make each kernel a free \
         function with SYCL_EXT_ONEAPI_FUNCTION_PROPERTY"
    ))
}

fn with_descriptions(
    source: &str,
    found: &BTreeSet<String>,
    guessed: bool,
    requested: &[String],
    functions: &[scan::Function],
) -> String {
    let (start, end) = (line_directive("<oneapi-rs>"), line_directive(EPILOGUE_FILE));
    let quiet =
        "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n";
    let mut text =
        format!("{start}{quiet}{PRELUDE}#pragma clang diagnostic pop\n{source}\n\n{end}{quiet}");
    if guessed {
        // `::name` finds these only if the source has no such function, as under `#if 0`.
        let stand_ins: String = found.iter().map(|name| format!("void {name}(); ")).collect();
        _ = writeln!(
            text,
            "namespace oneapi_rs_absent {{ {stand_ins}}}\nusing namespace oneapi_rs_absent;"
        );
    }
    let names: BTreeSet<_> = found.iter().chain(requested).collect();
    let lists = parameter_lists(functions);
    for (id, name) in names.into_iter().enumerate() {
        let function = name.split('<').next().and_then(|path| path.rsplit(':').next());
        let list = function.and_then(|function| lists.get(function.trim())?.as_deref());
        let heading = format!("{name}\n{}", list.unwrap_or_default());
        _ = writeln!(
            text,
            "ONEAPI_RS_DESCRIBE({id}, {heading:?}, ::{}) // must not be overloaded",
            name.trim_start_matches("::")
        );
    }
    text
}

/// The names of each function's parameters, with commas between; `None` where definitions differ.
fn parameter_lists(functions: &[scan::Function]) -> BTreeMap<&str, Option<String>> {
    let mut lists = BTreeMap::new();
    for function in functions {
        let list = function.parameters.join(",");
        let known = lists.entry(function.name.as_str()).or_insert_with(|| Some(list.clone()));
        known.take_if(|known| *known != list);
    }
    lists
}

/// The symbols of the free-function kernels in SPIR-V, PTX or SYCLBIN.
pub fn symbols(images: &[Vec<u8>]) -> BTreeSet<&str> {
    let mut symbols = BTreeSet::new();
    for image in images {
        if syclbin::is_syclbin(image) {
            let names = syclbin::listed(image, "SYCL/kernel names").into_iter();
            symbols.extend(names.filter(|name| name.contains(KERNEL_PREFIX)));
            continue;
        }
        let is_spirv = image.starts_with(&0x0723_0203_u32.to_le_bytes());
        let words = image.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
        let mut previous = &[][..];
        // PTX derives many other names from a kernel's.
        let entries =
            words.filter(|word| std::mem::replace(&mut previous, word) == b"entry" || is_spirv);
        let entries = entries.filter_map(|word| std::str::from_utf8(word).ok());
        symbols.extend(entries.filter(|word| word.contains(KERNEL_PREFIX)));
    }
    symbols
}

/// The free-function kernels that are not `extern "C"`: by name, or else by symbol.
pub fn mangled_kernels(images: &[Vec<u8>]) -> Vec<String> {
    let symbols = symbols(images).into_iter();
    let mangled =
        symbols.filter(|symbol| !symbol.starts_with(KERNEL_PREFIX) && !is_description(symbol));
    mangled.map(|symbol| name_of(symbol).unwrap_or_else(|| symbol.to_owned())).collect()
}

/// Whether `symbol` is one of the empty kernels that carry descriptions.
pub fn is_description(symbol: &str) -> bool {
    symbol.contains(DESCRIPTION)
}

/// The symbol of each free-function kernel that is neither a template nor overloaded, by name.
pub fn kernels(images: &[Vec<u8>]) -> BTreeMap<String, String> {
    let all = symbols(images);
    // In PTX a kernel may have a twin for launches with an offset.
    let derived =
        |symbol: &str| symbol.strip_suffix("_with_offset").is_some_and(|stem| all.contains(stem));
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for symbol in all.iter().filter(|symbol| !derived(symbol)) {
        if let Some(name) = name_of(symbol) {
            named.entry(name).or_default().push(symbol.to_string());
        }
    }
    named
        .into_iter()
        .filter(|(_, symbols)| symbols.len() == 1)
        .map(|(name, mut symbols)| (name, symbols.remove(0)))
        .collect()
}

/// The C++ name in a kernel's symbol, unless it is a template's.
fn name_of(symbol: &str) -> Option<String> {
    let Some(mangled) = symbol.strip_prefix("_Z") else {
        return symbol.strip_prefix(KERNEL_PREFIX).map(str::to_owned);
    };
    let nested = mangled.starts_with('N');
    let (mut rest, mut parts) = (&mangled[usize::from(nested)..], Vec::new());
    while parts.is_empty() || nested && !rest.starts_with(['E', 'I']) {
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let part;
        (part, rest) = after.split_at_checked(digits.parse().ok()?)?;
        parts.push(part);
    }
    // The prefix is on the outermost name, even that of an anonymous namespace.
    let name = parts.join("::").replace("_GLOBAL__N_1::", "");
    name.strip_prefix(KERNEL_PREFIX).filter(|_| !rest.starts_with('I')).map(str::to_owned)
}

/// The lines that `oneapi_rs_describe` in `reflect.hpp` wrote after each function's name, by that name.
pub fn descriptions(images: &[Vec<u8>]) -> BTreeMap<String, Vec<String>> {
    let decode = |symbol: &str| {
        let words =
            symbol.split("Lm").filter_map(|part| part.split_once('E')?.0.parse::<u64>().ok());
        let bytes: Vec<u8> = words.flat_map(u64::to_le_bytes).filter(|byte| *byte != 0).collect();
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines().map(str::to_owned);
        Some((lines.next()?, lines.collect()))
    };
    symbols(images).into_iter().filter(|symbol| is_description(symbol)).filter_map(decode).collect()
}

/// Whether the function that these lines describe is marked as a kernel.
pub fn is_of_kernel(description: &[String]) -> bool {
    description.get(1).is_some_and(|marks| marks != "0")
}

/// The options that every SYCL compilation needs, for the release whose runtime is `soname`.
pub fn options(soname: &str) -> [&'static str; 3] {
    [
        // Otherwise 2025.3 drops unused parameters, and the arguments of a reloaded kernel misalign.
        "-fno-sycl-dead-args-optimization",
        // Keeps the names of parameters.
        "-fno-discard-value-names",
        // Otherwise kernels assume that no id exceeds 2^31.
        if soname.ends_with(".8") {
            "-fno-sycl-id-queries-fit-in-int"
        } else {
            "-fsycl-id-queries-range=size_t"
        },
    ]
}

#[cfg(test)]
#[test]
fn kernels_are_named_from_their_symbols() {
    let entries = "__sycl_kernel_a(__sycl_kernel_a_param_0) __sycl_kernel_a_with_offset \
        _Z15__sycl_kernel_bPi _ZN16__sycl_kernel_ns1cEPi _Z15__sycl_kernel_tIfEvPT_ \
        _Z15__sycl_kernel_oPi _Z15__sycl_kernel_oPf _Z99__sycl_kernel_x";
    let image: String = entries.split(' ').map(|entry| format!(".entry {entry}\n")).collect();
    assert_eq!(kernels(&[image.into()]).into_keys().collect::<Vec<_>>(), ["a", "b", "ns::c"]);
}
