//! The optional features that a kernel may need.

use crate::info::Aspect;
use std::fmt;

/// Each with its capability in SPIR-V, and what a message calls it.
const ALL: [(Aspect, u32, &str); 3] =
    [(Aspect::Fp64, 10, "f64"), (Aspect::Fp16, 9, "f16"), (Aspect::Atomic64, 12, "64-bit atomics")];

/// A set of the features that a device has, or that a kernel needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Features([bool; ALL.len()]);

impl Features {
    pub(crate) fn of(includes: impl Fn(Aspect) -> bool) -> Self {
        Self(ALL.map(|(aspect, ..)| includes(aspect)))
    }

    /// What a SPIR-V module with these capabilities needs.
    pub(crate) fn of_capabilities(capabilities: &[u32]) -> Self {
        Self(ALL.map(|(_, capability, _)| capabilities.contains(&capability)))
    }

    /// Those that `device` lacks, if any.
    pub(crate) fn lacking_on(self, device: &super::Device) -> Option<Self> {
        let Self(present) = device.limits().features;
        let lacking = Self(std::array::from_fn(|index| self.0[index] && !present[index]));
        (lacking != Self::default()).then_some(lacking)
    }
}

/// As in `f64 and f16`.
impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ALL.iter().zip(self.0).filter_map(|((.., name), is_in)| is_in.then_some(*name));
        f.write_str(&Vec::from_iter(names).join(" and "))
    }
}
