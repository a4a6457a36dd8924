//! Types on both sides of a launch, and when they agree.

use std::alloc::Layout;
use std::any::{TypeId, type_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Signed,
    Unsigned,
    /// Of either sign: plain `char`, `bool`, and all integers of SPIR-V.
    Integer,
    Float,
    /// `bfloat16`.
    Brain,
    /// Of any class: SPIR-V may call a `float` that is only copied an integer.
    Word,
}

/// A number's class and size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Scalar(Class, usize);

impl Scalar {
    fn accepts(self, given: Scalar) -> bool {
        self.1 == given.1
            && match self.0 {
                Class::Word => true,
                // A 16-bit float and its bits stand for each other.
                Class::Float | Class::Brain if self.1 == 2 && given.0 == Class::Unsigned => true,
                Class::Unsigned | Class::Integer if given.is_half() => true,
                Class::Integer => given.0 != Class::Float,
                class => class == given.0,
            }
    }

    fn is_half(self) -> bool {
        matches!(self, Scalar(Class::Float | Class::Brain, 2))
    }

    /// The Rust type that it accepts.
    fn rust_name(self) -> String {
        let letter = match self.0 {
            Class::Float => "f",
            Class::Brain => "bf",
            Class::Signed | Class::Integer => "i",
            _ => "u",
        };
        format!("{letter}{}", 8 * self.1)
    }

    /// From its name in C++ or OpenCL C, or one like `32-bit integer` that the SPIR-V reader made up.
    fn from_foreign(name: &str) -> Option<Self> {
        use Class::*;
        Some(match name {
            "bool" | "char" => Scalar(Integer, 1),
            "signed char" => Scalar(Signed, 1),
            "unsigned char" | "uchar" => Scalar(Unsigned, 1),
            "short" => Scalar(Signed, 2),
            "unsigned short" | "ushort" => Scalar(Unsigned, 2),
            "int" => Scalar(Signed, 4),
            "unsigned int" | "uint" => Scalar(Unsigned, 4),
            "long" | "long long" => Scalar(Signed, 8),
            "unsigned long" | "unsigned long long" | "ulong" => Scalar(Unsigned, 8),
            "half" | "sycl::detail::half_impl::half" | "_Float16" => Scalar(Float, 2),
            "sycl::ext::oneapi::bfloat16" => Scalar(Brain, 2),
            "float" => Scalar(Float, 4),
            "double" => Scalar(Float, 8),
            _ => {
                let (bits, class) = name.split_once("-bit ")?;
                Scalar(
                    if class == "integer" { Integer } else { Word },
                    bits.parse::<usize>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))? / 8,
                )
            }
        })
    }
}

/// A type in a kernel's language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForeignType {
    name: String,
    /// 0 if it is not known, as for `void`.
    size: usize,
    alignment: usize,
    /// The type itself, or its lanes if it is a vector.
    scalar: Option<Scalar>,
}

impl ForeignType {
    /// The layout may be given as 0 and 1 for a number or a vector, whose name tells it.
    pub fn new(name: &str, size: usize, alignment: usize) -> Self {
        let vector = || {
            if let Some(part) = name.strip_prefix("std::complex<") {
                return Some((Scalar::from_foreign(part.strip_suffix('>')?)?, 2));
            }
            let generic = ["sycl::vec<", "sycl::marray<", "std::array<"]
                .iter()
                .find_map(|start| name.strip_prefix(start));
            let (lane, lanes) = match generic {
                Some(rest) => rest.strip_suffix('>')?.rsplit_once(", ")?,
                None => name.rsplit_once(" x ").or_else(|| {
                    // OpenCL C has only these. A name such as `int32` is the user's own.
                    ["2", "3", "4", "8", "16"]
                        .into_iter()
                        .find_map(|lanes| Some((name.strip_suffix(lanes)?, lanes)))
                })?,
            };
            Some((
                Scalar::from_foreign(lane)?,
                lanes.parse::<u16>().ok().filter(|lanes| *lanes > 0)?,
            ))
        };
        let known = vector().or_else(|| Some((Scalar::from_foreign(name)?, 1)));
        // In C++ a struct may be called `uint8`, and then its size gives it away.
        let known = known.filter(|&(Scalar(_, lane), lanes)| {
            size == 0 || size.is_multiple_of(lane) && size / lane >= usize::from(lanes)
        });
        // Three lanes take the room of four.
        let implied = known
            .filter(|_| size == 0)
            .map(|(scalar, lanes)| scalar.1 * usize::from(lanes).next_power_of_two());
        Self {
            name: name.to_owned(),
            size: implied.unwrap_or(size),
            alignment: implied.unwrap_or(alignment).max(1),
            scalar: known.map(|(scalar, _)| scalar),
        }
    }

    /// Like `new`, for a layout that was read from text or a file. `None` if no type can have it.
    pub(crate) fn checked(name: &str, size: usize, alignment: usize) -> Option<Self> {
        Layout::from_size_align(size, alignment).is_ok().then(|| Self::new(name, size, alignment))
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn alignment(&self) -> usize {
        self.alignment
    }

    /// Whether a value of type `given` can be passed as this.
    pub(crate) fn accepts_value(&self, given: &RustType) -> bool {
        let scalars = self.scalar.zip(given.scalar());
        given.size > 0
            && (self.size == given.size || self.size == 0)
            && scalars.is_none_or(|(wanted, given)| wanted.accepts(given))
    }

    /// Whether memory of `given` can be passed as a pointer to this. A kernel may see single
    /// numbers as vectors or structs of them, and the other way round.
    pub(super) fn accepts_elements(&self, given: &RustType) -> bool {
        let (ours, theirs) = (self.scalar, given.scalar());
        let is_single =
            |scalar: Option<Scalar>, size| scalar.is_some_and(|scalar| scalar.1 == size);
        ours.zip(theirs).is_none_or(|(wanted, given)| wanted.accepts(given))
            && (self.size == 0
                || self.size == given.size
                || is_single(theirs, given.size) && self.size.is_multiple_of(given.size)
                || is_single(ours, self.size) && given.size.is_multiple_of(self.size))
    }

    /// The Rust type to pass, if this is a number or a vector.
    pub(super) fn rust_name(&self) -> Option<String> {
        let scalar = self.scalar?;
        Some(match self.size / scalar.1 {
            1 => scalar.rust_name(),
            lanes => format!("[{}; {lanes}]", scalar.rust_name()),
        })
    }

    /// How to write `value`, of type `given`, so that it is accepted.
    pub(super) fn literal_for(&self, given: &RustType, value: &[u8]) -> Option<String> {
        let wanted = self.scalar.filter(|scalar| scalar.1 == self.size)?;
        // An unsuffixed literal is one of these two.
        let text = match given.name {
            "f64" if matches!(wanted, Scalar(Class::Float, 4..)) => {
                Some(f64::from_ne_bytes(value.try_into().ok()?))
                    .filter(|value| value.is_finite())
                    .map(|value| format!("{value:?}"))
            }
            "i32" => Some(i32::from_ne_bytes(value.try_into().ok()?))
                .filter(|value| *value >= 0 && wanted.1 >= 4)
                .map(|value| value.to_string()),
            _ => None,
        };
        Some(format!("{}_{}", text?, wanted.rust_name()))
    }
}

/// A `Pod` type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RustType {
    pub(super) name: &'static str,
    pub(super) size: usize,
    primitive: Option<Scalar>,
}

macro_rules! primitives {
    ($($type:ident: $class:ident),*) => {
        /// Constant once it is inlined, which keeps the check of a number cheap.
        #[inline(always)]
        fn primitive<T: 'static>() -> Option<Scalar> {
            $(if TypeId::of::<T>() == TypeId::of::<$type>() {
                return Some(Scalar(Class::$class, size_of::<$type>()));
            })*
            None
        }

        fn primitive_named(name: &str) -> Option<Scalar> {
            match name {
                $(stringify!($type) => primitive::<$type>(),)*
                "half::binary16::f16" => Some(Scalar(Class::Float, 2)),
                "half::bfloat::bf16" => Some(Scalar(Class::Brain, 2)),
                _ => None,
            }
        }
    };
}

primitives!(i8: Signed, i16: Signed, i32: Signed, i64: Signed, isize: Signed, u8: Unsigned, u16: Unsigned, u32: Unsigned, u64: Unsigned, usize: Unsigned, f32: Float, f64: Float);

impl RustType {
    pub(crate) fn of<T: 'static>() -> Self {
        Self { name: type_name::<T>(), size: size_of::<T>(), primitive: primitive::<T>() }
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// The type itself, or its elements if it is an array of numbers. Should the spelling of
    /// `type_name` change, arrays and `half`'s types would only be checked by size.
    fn scalar(&self) -> Option<Scalar> {
        self.primitive
            .or_else(|| primitive_named(self.name.trim_start_matches('[').split(';').next()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_layouts() {
        let sizes = [
            "uchar",
            "float3",
            "ulong16",
            "sycl::vec<unsigned int, 2>",
            "32-bit integer x 4",
            "float4x4",
            "P2",
        ];
        assert_eq!(sizes.map(|name| ForeignType::new(name, 0, 1).size), [1, 16, 128, 8, 16, 0, 0]);
    }

    #[test]
    fn memory_may_be_regrouped_but_not_reinterpreted() {
        struct Pair(#[expect(dead_code)] [f32; 2]);
        let given = [
            RustType::of::<f32>(),
            RustType::of::<[f32; 3]>(),
            RustType::of::<[f32; 4]>(),
            RustType::of::<u32>(),
            RustType::of::<Pair>(),
        ];
        for (name, size, expected) in [
            ("float", 4, [true, true, true, false, true]),
            ("float3", 16, [true, false, true, false, false]),
            ("double", 8, [false, false, false, false, true]),
            ("Triple", 12, [true, true, false, true, false]),
            ("void", 0, [true; 5]),
        ] {
            let wanted = ForeignType::new(name, size, 1);
            assert_eq!(given.map(|given| wanted.accepts_elements(&given)), expected, "{name}");
        }
    }
}
