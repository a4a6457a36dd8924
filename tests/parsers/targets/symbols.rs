//! The names and descriptions of kernels, in the symbols of device images.

use super::cost::in_linear_memory;
use super::signature;
use super::{Choices, Target};
use oneapi_rs_toolchain::reflect;
use std::collections::BTreeMap;

/// The symbols in SPIR-V, PTX and SYCLBIN.
pub const SYMBOLS: Target = Target { generate: |choices| generate(choices).0, accepts };

type ByName<T> = BTreeMap<String, T>;

/// The symbol of the empty kernel that `reflect.hpp` makes to carry `text`.
fn carrier(text: &str) -> String {
    let words = text.as_bytes().chunks(8).map(|chunk| {
        format!("Lm{}E", chunk.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte)))
    });
    format!(
        "_Z35__sycl_kernel_oneapi_rs_descriptionIN9oneapi_rs5wordsIJ{}EEEEvPi",
        String::from_iter(words)
    )
}

/// An image, and the symbol and the description of each kernel by its name.
fn generate(choices: &mut Choices<'_>) -> (Vec<u8>, ByName<String>, ByName<Vec<String>>) {
    let (start, before, after) = choices.pick(&[
        (&b"\x03\x02\x23\x07"[..], "\0", "\0"),
        (b".version 8.0\n", ".entry ", "(\n.param __sycl_kernel_x_param_0)\n"),
        (b"\x10\xff\x10\xad[SYCL/kernel names]\n", "", "=1|1\n"),
    ]);
    let (mut image, mut symbols, mut descriptions) =
        (start.to_vec(), BTreeMap::new(), BTreeMap::new());
    for _ in 0..choices.within(1..4) {
        let (outer, inner) = (choices.identifier(), choices.identifier());
        let first = format!("__sycl_kernel_{outer}");
        let (name, symbol) = match choices.within(0..3) {
            0 => (outer, first),
            1 => (outer, format!("_Z{}{first}Pf", first.len())),
            _ => (
                format!("{outer}::{inner}"),
                format!("_ZN{}{first}{}{inner}EPf", first.len(), inner.len()),
            ),
        };
        let description = signature::generate(choices).0;
        for symbol in [&symbol, &carrier(&format!("{name}\n{description}"))] {
            image.extend([before, symbol, after].concat().bytes());
        }
        descriptions.insert(name.clone(), description.lines().map(str::to_owned).collect());
        symbols.insert(name, symbol);
    }
    (image, symbols, descriptions)
}

fn accepts(input: &[u8]) -> bool {
    let images = [input.to_vec()];
    let (kernels, descriptions) =
        in_linear_memory(input, || (reflect::kernels(&images), reflect::descriptions(&images)));
    let text = String::from_utf8_lossy(input);
    for (name, symbol) in &kernels {
        assert!(symbol.contains("__sycl_kernel_") && text.contains(symbol));
        assert!(name.len() < 2 * symbol.len());
    }
    assert!(descriptions.len() <= text.matches("oneapi_rs_description").count());
    !kernels.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::for_each_case;
    use crate::targets::cost::{assert_linear_time, peak_memory};

    #[test]
    fn an_image_gives_its_kernels_and_their_descriptions() {
        for_each_case(|choices| {
            let (image, symbols, descriptions) = generate(choices);
            let images = [image];
            assert_eq!(reflect::kernels(&images), symbols);
            assert_eq!(reflect::descriptions(&images), descriptions);
        });
    }

    #[test]
    fn what_is_no_symbol_takes_no_memory() {
        let images = [[&[0; 1 << 18][..], b".entry __sycl_kernel_k"].concat()];
        let (kernels, peak) = peak_memory(|| reflect::kernels(&images));
        assert_eq!(Vec::from_iter(kernels.into_keys()), ["k"]);
        assert!(peak < 1 << 14, "{peak} bytes were allocated");
    }

    #[test]
    fn symbols_are_read_in_linear_time() {
        let many =
            |n| [String::from_iter((0..n).map(|i| format!(".entry __sycl_kernel_k{i}\n"))).into()];
        assert_linear_time(many, |images| assert!(!reflect::kernels(images).is_empty()));
        let deep = |n| [format!(".entry _ZN15__sycl_kernel_k{}E", "1a".repeat(n)).into()];
        assert_linear_time(deep, |images| assert_eq!(reflect::kernels(images).len(), 1));
        let long = |n| [format!(".entry {}", carrier(&"int\n".repeat(n))).into()];
        assert_linear_time(long, |images| assert_eq!(reflect::descriptions(images).len(), 1));
    }

    /// What the compiler is given for `source`.
    fn unit_for(source: &str) -> String {
        struct Unit(String);
        impl reflect::Compiled for Unit {
            fn images(&self) -> &[Vec<u8>] {
                &[]
            }
        }
        reflect::compile(source, [source], &[], |text| Ok::<_, String>(Unit(text.into())))
            .unwrap()
            .0
    }

    #[test]
    fn parameters_are_named_where_all_definitions_agree() {
        let unit = unit_for(
            "void f(T a, T b) {} void f(U a, U b) {} void g(T a) {} void g(U b) {} void g(V a) {}",
        );
        assert!(unit.contains(r#""f\na,b", ::f)"#) && unit.contains(r#""g\n", ::g)"#), "{unit}");
    }

    #[test]
    fn descriptions_are_asked_for_in_linear_time() {
        let source = |n| String::from_iter((0..n).map(|i| format!("void f{i}() {{}}")));
        assert_linear_time(source, |source| _ = unit_for(source));
    }
}
