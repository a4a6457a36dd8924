//! The descriptions of kernels, and the names of types in them.

use super::arguments::assert_sane;
use super::cost::in_linear_memory;
use super::{Choices, Target};
use oneapi_rs::__parsers::{ForeignType, Indexing, described_signature, parameter, signature};
use oneapi_rs::Result;
use oneapi_rs::kernel::{Parameter, ParameterKind, Signature};

/// Descriptions of kernels, and checking arguments against them.
pub const SIGNATURE: Target = Target { generate: |choices| generate(choices).0.into(), accepts };

/// Each with its size and alignment.
const TYPES: [(&str, usize, usize); 9] = [
    ("unsigned char", 1, 1),
    ("int", 4, 4),
    ("float", 4, 4),
    ("double", 8, 8),
    ("sycl::_V1::detail::half_impl::half", 2, 2),
    ("sycl::_V1::vec<float, 3>", 16, 16),
    ("std::array<short, 5>", 10, 2),
    ("std::complex<double>", 16, 8),
    ("ns::Pair<int[2]>", 24, 4),
];

/// As `describe_parameter` in `reflect.hpp` writes it.
fn describe(passing: &str, held_bytes: usize, types: [(&str, usize, usize); 2]) -> String {
    let types = types.map(|(name, size, alignment)| {
        format!("const char *oneapi_rs::named() [T = {name}]\n{size}\n{alignment}\n")
    });
    format!("{passing}\n{held_bytes}\n{}", types.concat())
}

fn generate_parameter(choices: &mut Choices<'_>) -> (String, Parameter) {
    use ParameterKind::*;
    let (name, held) = (choices.identifier(), choices.pick(&TYPES));
    let foreign = |(name, size, alignment): (&str, _, _)| {
        ForeignType::new(&name.replace("_V1::", ""), size, alignment)
    };
    let plain = |kind| parameter(&name, kind, foreign(held), 0);
    let opaque = |kind, ty: &str| parameter(&name, kind, foreign((ty, 0, 1)), 0);
    let class = |whole: &str, held_bytes| describe("value", held_bytes, [(whole, 8, 8), held]);
    match choices.within(0..7) {
        0 => (describe("value", held.1, [held; 2]), plain(Value)),
        1 => (describe("const", held.1, [("const T *", 8, 8), held]), plain(ConstPointer)),
        2 => (describe("mutable", held.1, [("T *", 8, 8), held]), plain(Pointer)),
        3 => {
            let fixed_bytes = held.1 * choices.within(0..3);
            let whole = "sycl::_V1::ext::oneapi::experimental::work_group_memory<T>";
            (class(whole, fixed_bytes), parameter(&name, Local, foreign(held), fixed_bytes))
        }
        4 => {
            let (dimensions, mode) = (choices.within(1..4), choices.pick(&["read", "read_write"]));
            let whole = format!(
                "sycl::accessor<T, {dimensions}, sycl::access::mode::{mode}, sycl::access::target::image>"
            );
            let kind = if mode == "read" { ConstImage } else { Image };
            (class(&whole, 16), opaque(kind, &format!("image{dimensions}d_t")))
        }
        5 => (class("sycl::_V1::sampler", 8), opaque(Sampler, "sampler_t")),
        _ => {
            let whole = "sycl::local_accessor<T, 1>";
            (class(whole, 4), parameter(&name, Unsupported, foreign((whole, 8, 8)), 0))
        }
    }
}

/// A description, and what it describes.
pub(super) fn generate(choices: &mut Choices<'_>) -> (String, Signature) {
    let (texts, parameters): (String, Vec<_>) =
        choices.list(0..5, generate_parameter).into_iter().unzip();
    let names: Vec<_> = parameters.iter().filter_map(Parameter::name).collect();
    let (marks, dimensions) = choices.pick(&[(0, None), (1, Some(0)), (2, Some(1)), (4, Some(3))]);
    let text = format!("{}\n{marks}\n{texts}", names.join(","));
    (text, signature(parameters, Indexing::Sycl(dimensions), None))
}

fn read(text: &str) -> Result<Signature> {
    described_signature("k", &Vec::from_iter(text.lines().map(str::to_owned)), None)
}

/// A kernel that takes one value. With a size of 0 it is as an OpenCL driver tells it.
fn taking(name: &str, size: usize) -> Signature {
    let value = parameter("", ParameterKind::Value, ForeignType::new(name, size, 1), 0);
    signature(vec![value], Indexing::OpenCl, None)
}

fn accepts(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    assert_sane(&taking(text.lines().next().unwrap_or_default(), 0));
    let Ok(signature) = in_linear_memory(input, || read(&text)) else { return false };
    assert_eq!(text.lines().count(), 2 + 8 * signature.parameters().len());
    assert_sane(&signature);
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::for_each_case;
    use crate::targets::cost::assert_linear_time;
    use oneapi_rs::__parsers::check_one;
    use oneapi_rs::kernel::KernelArgument;

    #[test]
    fn a_description_gives_the_signature_that_it_describes() {
        for_each_case(|choices| {
            let (text, signature) = generate(choices);
            assert_eq!(read(&text).unwrap(), signature);
        });
    }

    #[test]
    fn what_no_compiler_writes_is_refused() {
        let image = |dimensions| {
            format!("sycl::accessor<T, {dimensions}, sycl::access::mode::read, target::image>")
        };
        let is_read = |marks, passing, ty| {
            read(&format!("\n{marks}\n{}", describe(passing, 0, [ty; 2]))).is_ok()
        };
        let (three, twelve) = (image(3), image(12));
        assert!(is_read(4, "value", ("int", 4, 4)) && is_read(4, "value", (&three, 8, 8)));
        assert!(!is_read(5, "value", ("int", 4, 4)));
        assert!(!is_read(4, "other", ("int", 4, 4)));
        for ty in [("int", 4, 0), ("int", 4, 3), ("T", usize::MAX, 1), (&twelve, 8, 8)] {
            assert!(!is_read(4, "value", ty), "{ty:?}");
        }
    }

    #[test]
    fn a_name_that_only_resembles_a_vector_is_not_judged() {
        let huge = "18446744073709551615-bit integer x 65535";
        for name in [
            "int32",
            "uint64",
            "float32",
            "float0",
            "int1",
            "char04",
            "float x 0",
            "24-bit integer",
            huge,
        ] {
            assert_eq!(taking(name, 0).parameters()[0].size(), None, "{name}");
        }
        assert!(check_one(&taking("int32", 0), "k", 0, &1_i32.__describe(), 0).is_ok());
        assert!(check_one(&taking("uint8", 1), "k", 0, &1_u8.__describe(), 0).is_ok());
        assert!(check_one(&taking("uint8", 32), "k", 0, &[1_f32; 8].__describe(), 0).is_err());
    }

    #[test]
    fn a_type_of_unknown_size_takes_any_value_but_an_empty_one() {
        let accepted = [1_u8.__describe(), ().__describe()]
            .map(|value| check_one(&taking("T", 0), "k", 0, &value, 0).is_ok());
        assert_eq!(accepted, [true, false]);
    }

    #[test]
    fn the_limit_is_4_mib() {
        let of_len = |len: usize| read(&format!("{}\n1\n", "x".repeat(len - 3)));
        assert_eq!(of_len(4 << 20).unwrap().dimensions(), Some(0));
        let error = of_len((4 << 20) + 1).unwrap_err().to_string();
        assert!(error.contains("kernel `k` is over the limit of 4 MiB"), "{error}");
    }

    #[test]
    fn reading_takes_linear_time() {
        let text = |n| format!("\n1\n{}", describe("value", 4, [TYPES[1]; 2]).repeat(n));
        assert_linear_time(text, |text| assert!(read(text).is_ok()));
    }
}
