//! Handing numbers to the closures that the macros write for probes and for `println!`.
//!
//! Their types carry no bounds, so that any generic body compiles, and are recognised by their
//! `TypeId`.
#![expect(missing_docs, missing_debug_implementations, reason = "only the macros use these")]

use super::bits::Bits;
use super::tokens::Type;
use super::value::Plain;
use crate::sync::lock;
use oneapi_rs_ir::types::Kind;
use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::sync::atomic::AtomicPtr;
use std::sync::{LazyLock, Mutex};

/// How a type holds a number: by itself, behind references, or in an `Option`.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) kind: Kind,
    references: usize,
    /// Reads such an `Option`.
    pub(super) unwrap: Option<unsafe fn(*const u8) -> Option<Bits>>,
}

/// # Safety
/// `option` must point to an `Option<T>`.
unsafe fn unwrap<T: Plain>(option: *const u8) -> Option<Bits> {
    // SAFETY: the caller's duty.
    unsafe { *option.cast::<Option<T>>() }.map(Bits::of)
}

impl Held {
    fn by<T>() -> Option<Self> {
        fn forms<T: Plain>() -> [(TypeId, Held); 6] {
            let held = |references| Held { kind: T::__KIND, references, unwrap: None };
            [
                (TypeId::of::<T>(), held(0)),
                (TypeId::of::<&T>(), held(1)),
                (TypeId::of::<&mut T>(), held(1)),
                (TypeId::of::<&&T>(), held(2)),
                (TypeId::of::<&&&T>(), held(3)),
                (TypeId::of::<Option<T>>(), Held { unwrap: Some(unwrap::<T>), ..held(0) }),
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
        let Self { kind, references, unwrap } = Self::by::<T>()?;
        let (mut at, mut bits) = (std::ptr::from_ref(holder).cast::<u8>(), 0_u64);
        // SAFETY: `T` is that `Option`, or this many references to a value of this kind.
        unsafe {
            if let Some(unwrap) = unwrap {
                return unwrap(at);
            }
            (0..references).for_each(|_| at = *at.cast());
            at.copy_to_nonoverlapping((&raw mut bits).cast(), kind.size());
        }
        Some(Bits { kind, bits })
    }
}

/// One run of a probe or of a printer.
#[derive(Default)]
pub struct Trial {
    /// The types of the result and of the operands so far, with their names.
    pub(super) gives: Option<(&'static str, Option<Held>)>,
    pub(super) types: Vec<(&'static str, Option<Held>)>,
    pub(super) operands: Vec<Bits>,
    pub(super) result: Option<Bits>,
    pub(super) receiver_changed: bool,
}

impl Trial {
    pub(super) fn with(operands: Vec<Bits>) -> Self {
        Self { operands, ..Self::default() }
    }

    pub fn gives<T>(&mut self, _: Type<T>) {
        self.gives = Some((type_name::<T>(), Held::by::<T>()));
    }

    /// The next operand, if there is one of this type.
    pub fn operand<T>(&mut self, _: Type<T>) -> Option<T> {
        let held = Held::by::<T>();
        self.types.push((type_name::<T>(), held));
        let (held, value) =
            (held.filter(|held| held.unwrap.is_none())?, self.operands.get(self.types.len() - 1)?);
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
