//! Trying a body's methods on the host, to see that rustc chose what the device will run.
//!
//! A trait of the user's may give a name another meaning, or the standard one, as those of
//! `num_traits` do. Only its results tell which. A probe's types carry no bounds, so that any
//! generic body compiles, and are recognised by their `TypeId`.
#![expect(missing_docs, missing_debug_implementations, reason = "only the macros use these")]

use super::standard::{self, Standard};
use super::template::Type;
use super::value::{Bits, Kind, Number, Value};
use crate::Result;
use crate::error::error;
use crate::sync::lock;
use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicPtr;
use std::sync::{LazyLock, Mutex};

/// One call in a body, as a function that makes it on the operands of a [`Trial`].
pub struct Probe {
    method: &'static str,
    source: &'static str,
    run: fn(&mut Trial),
}

impl Probe {
    /// # Safety
    /// `F` must be a closure that captures nothing but [`Type`]s.
    pub unsafe fn new<F: Fn(&mut Trial)>(
        method: &'static str,
        source: &'static str,
        _: Type<F>,
    ) -> Self {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: such a closure has no bytes and no invariant. The body never runs on the host, so
        // this is the only way to get it.
        Self { method, source, run: |trial| unsafe { std::mem::zeroed::<F>() }(trial) }
    }

    /// Differs between instances of a generic body that choose different methods.
    pub(super) fn address(&self) -> usize {
        self.run as usize
    }

    /// The type of the call's result, if the device computes what the call does.
    pub(super) fn check(&self, place: &str) -> Result<Kind> {
        self.compare().map_err(|problem| {
            error!(
                Unsupported,
                "the kernel at {place} cannot run `{}`: a device has only the standard `{}`, and {problem}; \
                 write the method's formula in the body",
                self.source,
                self.method
            )
        })
    }

    fn compare(&self) -> Result<Kind, String> {
        // With no operands to give, this run only lists the types.
        let mut trial = Trial::default();
        (self.run)(&mut trial);
        let names: Vec<_> = trial.types.iter().map(|(name, _)| *name).collect();
        let no_such =
            || format!("none that takes ({}) and gives {}", names[1..].join(", "), names[0]);
        let kinds: Option<Vec<_>> =
            trial.types.iter().map(|(_, held)| Some((*held)?.kind)).collect();
        let kinds = kinds.filter(|kinds| kinds.len() <= 4).ok_or_else(no_such)?;

        for operands in samples(&kinds[1..]) {
            let (expected, exact) = match standard::call(self.method, &operands, kinds[0]) {
                None => return Err(no_such()),
                Some(Standard::Panics) => continue,
                Some(Standard::Exactly(expected)) => (expected, true),
                Some(Standard::Nearly(expected)) => (expected, false),
            };
            let mut trial = Trial { operands, ..Trial::default() };
            let outcome = catch_unwind(AssertUnwindSafe(|| (self.run)(&mut trial)));
            let difference = match trial.result.filter(|_| outcome.is_ok()) {
                None => "panics".to_owned(),
                Some(_) if trial.receiver_changed => "changes its receiver".to_owned(),
                Some(result) if agree(result, expected, exact) => continue,
                Some(result) => format!("gives {result}"),
            };
            let operands: Vec<_> = trial.operands.iter().map(Bits::to_string).collect();
            return Err(format!(
                "for {} that gives {expected}, where the method of a trait that Rust chooses here {difference}",
                operands.join(" and ")
            ));
        }
        Ok(kinds[0])
    }
}

/// Whether two results are the same number. Zeros of either sign are, and so are any two NaNs.
fn agree(result: Bits, expected: Bits, exact: bool) -> bool {
    let (Number::Float(a), Number::Float(b)) = (result.number(), expected.number()) else {
        return result.number() == expected.number();
    };
    // Two good implementations are each a few units in the last place from the truth.
    let (relative, tiny) = match expected.kind {
        Kind::F64 => (64.0 * f64::EPSILON, f64::MIN_POSITIVE),
        Kind::F32 => (64.0 * f64::from(f32::EPSILON), f32::MIN_POSITIVE.into()),
        _ => (1.0 / 64.0, 1e-7),
    };
    let near = b.is_finite() && (a - b).abs() <= relative * b.abs() + tiny;
    a == b || a.is_nan() && b.is_nan() || !exact && near && result.kind == expected.kind
}

/// Every combination of edge values, and then scattered ones.
fn samples(kinds: &[Kind]) -> impl Iterator<Item = Vec<Bits>> {
    const FLOATS: [f64; 24] = [
        0.5,
        2.0,
        -1.0,
        0.0,
        -2.5,
        100.0,
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        1.0,
        -0.0,
        0.1,
        -0.5,
        1.5,
        2.5,
        -3.75,
        7.0,
        30.0,
        -100.0,
        1e-3,
        1e-12,
        -1e-6,
        1e4,
        -1e9,
    ];
    const INTEGERS: [i64; 20] =
        [2, 5, -1, 0, 1, -7, 100, 3, 8, 15, 16, 31, 32, 33, 64, 255, -128, 1000, 65_537, 1 << 40];
    let edge = |kind: Kind, index: usize| {
        let top = 1 << (8 * kind.size() - 1);
        match index.checked_sub(4) {
            _ if kind.is_float() => Bits::rounded(kind, FLOATS[index]),
            Some(index) => Bits::truncated(kind, INTEGERS[index] as u64),
            None => Bits::truncated(kind, [6, top - 1, top, top + 1][index]),
        }
    };
    // Floats keep 1/32 from ±1, near which std's `acosh` and `atanh` lose their accuracy.
    // A `mul_add` that is not fused differs only if the product has to be rounded.
    let denominator = if kinds.len() < 3 { 32.0 } else { 33.0 };
    let scattered =
        move |kind: Kind, seed: usize| match xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) {
            hash if kind.is_float() => {
                Bits::rounded(kind, (hash as i64 >> (50 + hash % 9)) as f64 / denominator)
            }
            hash => Bits::truncated(kind, (hash as i64 >> (hash % 64)) as u64),
        };
    let side: usize = if kinds.len() < 3 { FLOATS.len() } else { 9 };
    let grid = side.pow(kinds.len() as u32);
    (0..grid + 128).map(move |number| {
        let operand = |(position, &kind)| match number < grid {
            true => edge(kind, number / side.pow(position) % side),
            false => scattered(kind, 3 * number + position as usize),
        };
        (0..).zip(kinds).map(operand).collect()
    })
}

/// How a type holds a value: by itself, or behind references.
#[derive(Clone, Copy)]
struct Held {
    kind: Kind,
    references: usize,
}

impl Held {
    fn by<T>() -> Option<Self> {
        fn forms<T: Value + 'static>() -> [(TypeId, Held); 5] {
            let held = |references| Held { kind: T::__KIND, references };
            [
                (TypeId::of::<T>(), held(0)),
                (TypeId::of::<&T>(), held(1)),
                (TypeId::of::<&mut T>(), held(1)),
                (TypeId::of::<&&T>(), held(2)),
                (TypeId::of::<&&&T>(), held(3)),
            ]
        }
        macro_rules! forms {
            ($($type:ty)*) => { [$(forms::<$type>()),*].concat() };
        }
        static KNOWN: LazyLock<HashMap<TypeId, Held>> = LazyLock::new(|| {
            let all = forms!(f32 f64 i32 u32 usize i64 u64 isize i8 u8 i16 u16 bool).into_iter();
            #[cfg(feature = "half")]
            let all = all.chain(forms!(half::f16 half::bf16));
            all.collect()
        });
        KNOWN.get(&typeid::of::<T>()).copied()
    }

    /// A word that begins with the holder of `bits`. What references point to is never freed, since
    /// their lifetime could be `'static`.
    fn word(self, bits: u64) -> *mut u8 {
        /// Where a leak checker finds them.
        static KEPT: Mutex<Vec<AtomicPtr<u8>>> = Mutex::new(Vec::new());
        (0..self.references).fold(std::ptr::without_provenance_mut(bits as usize), |word, _| {
            let reference = Box::into_raw(Box::new(word)).cast();
            lock(&KEPT).push(AtomicPtr::new(reference));
            reference
        })
    }

    fn value_of<T>(holder: &T) -> Option<Bits> {
        let Self { kind, references } = Self::by::<T>()?;
        let (mut at, mut bits) = (std::ptr::from_ref(holder).cast::<u8>(), 0_u64);
        // SAFETY: `T` is this many references to a value of this kind.
        unsafe {
            (0..references).for_each(|_| at = *at.cast());
            at.copy_to_nonoverlapping((&raw mut bits).cast(), kind.size());
        }
        Some(Bits { kind, bits })
    }
}

/// One run of a probe.
#[derive(Default)]
pub struct Trial {
    /// Those of the result and of the operands so far, with their names.
    types: Vec<(&'static str, Option<Held>)>,
    operands: Vec<Bits>,
    result: Option<Bits>,
    receiver_changed: bool,
}

impl Trial {
    /// Tells the type of the result. It comes first.
    pub fn gives<T>(&mut self, _: Type<T>) {
        self.types.push((type_name::<T>(), Held::by::<T>()));
    }

    /// The next operand, if there is one of this type.
    pub fn operand<T>(&mut self, _: Type<T>) -> Option<T> {
        let held = Held::by::<T>();
        self.types.push((type_name::<T>(), held));
        let (held, value) = (held?, self.operands.get(self.types.len().checked_sub(2)?)?);
        // SAFETY: the word begins with a `T`: a valid value of its kind, or a reference to one that
        // lives for ever and that nothing else points to.
        (value.kind == held.kind)
            .then(|| unsafe { std::mem::transmute_copy(&held.word(value.bits)) })
    }

    pub fn gave<T>(&mut self, result: T) {
        self.result = Held::value_of(&result);
    }

    pub fn receiver_is_now<T>(&mut self, receiver: &T) {
        self.receiver_changed = Held::value_of(receiver) != self.operands.first().copied();
    }
}

/// A probe is only as good as its standard, so that is held against the device: every method, for
/// all the types that it takes, on all samples. They share one kernel.
#[cfg(test)]
#[test]
fn the_standard_methods_are_those_of_the_device() -> Result<()> {
    use super::run::Target;
    use super::template::{AsRead, AsWritten, Call, Template};
    use Kind::*;
    let halves = [F16, Bf16].into_iter().filter(|_| cfg!(feature = "half"));
    let kinds = [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64].into_iter().chain(halves);
    let methods: std::collections::BTreeSet<_> = include_str!("standard.rs").split('"').collect();
    let queue = crate::queue::Queue::try_new()?;

    for kind in kinds {
        let mut shapes = vec![vec![kind], vec![kind; 2], vec![kind; 3]];
        shapes.extend([I8, U32, U64].map(|count| vec![kind, count]));
        let mut body = "const u64 *in = buffer1 + 4 * index;\nswitch (in[0]) {\n".to_owned();
        let (mut inputs, mut wanted) = (Vec::new(), Vec::new());
        let calls =
            methods.iter().flat_map(|method| shapes.iter().map(move |kinds| (method, kinds)));
        for (case, (method, kinds)) in calls.enumerate() {
            let mut result = None;
            for operands in samples(kinds) {
                let (expected, exact) = match standard::call(method, &operands, F32) {
                    None => break,
                    Some(Standard::Panics) => continue,
                    Some(Standard::Exactly(expected)) => (expected, true),
                    Some(Standard::Nearly(expected)) => (expected, false),
                };
                inputs.push(case as u64);
                inputs.extend([0, 1, 2].map(|at| operands.get(at).map_or(0, |value| value.bits)));
                result = Some(expected.kind);
                wanted.push((method, operands, expected, exact));
            }
            let Some(result) = result else { continue };
            let operands =
                kinds.iter().zip(1..).map(|(kind, at)| format!("from_bits<{kind}>(in[{at}])"));
            let call = format!("rust::{method}({})", operands.collect::<Vec<_>>().join(", "));
            let checked = method.contains("div") || method.contains("rem") || *method == "clamp";
            let value = format!("cast<{result}>({call}{})", if checked { ".value" } else { "" });
            body += &format!("case {case}: buffer0[index] = rust::to_bits({value}); break;\n");
        }
        let body = (body + "}\n").leak();
        let template = Box::leak(Box::new(Template {
            place: "",
            body,
            zipped: 1,
            captures: &[],
            hazards: &[],
        }));
        let (inputs, mut out) = (queue.upload(&inputs)?, queue.alloc_filled(wanted.len(), 0_u64)?);
        let buffers =
            &[out.as_mutable_buffer_or_view().erase(true), inputs.as_buffer_or_view().erase()];
        // SAFETY: each element reads its own four inputs.
        unsafe { queue.__each(Call { template, buffers, slots: &[], probes: &[] }) }?.wait()?;

        assert!(wanted.len() > 1000);
        for ((method, operands, expected, exact), bits) in
            wanted.iter().zip(queue.download(&out)?.wait()?)
        {
            let result = Bits { bits, ..*expected };
            assert!(
                agree(result, *expected, *exact),
                "{method} of {operands:?}: {result}, not {expected}"
            );
        }
    }
    Ok(())
}
