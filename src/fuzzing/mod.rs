//! What the parsers' property tests and the fuzzers in `fuzz/` share. No ordinary build has it.

pub(crate) mod cost;
#[cfg(test)]
mod mutation;
mod random;

pub(crate) use random::Random;

pub use crate::cache::properties::CACHE_FILE;
pub use crate::device::properties::FILTER;
pub use crate::kernel::properties::{ARCHIVE, CACHE_ENTRY, SIGNATURE, SOURCE, SPIRV, SYMBOLS};

/// A parser, with what must hold for any input.
#[derive(Debug)]
pub struct Target {
    pub(crate) generate: fn(&mut Random) -> Vec<u8>,
    /// Panics if a property fails. Otherwise tells whether the parser made anything of the input.
    pub(crate) accepts: fn(&[u8]) -> bool,
}

impl Target {
    /// An input that the parser accepts; always the same for one `seed`.
    pub fn valid_input(&self, seed: u64) -> Vec<u8> {
        (self.generate)(&mut Random::new(seed))
    }

    /// Panics if the parser mishandles `input`.
    pub fn check(&self, input: &[u8]) {
        (self.accepts)(input);
    }
}

/// Runs `property` once for each of a fixed list of seeds, and names the one that fails.
#[cfg(test)]
pub(crate) fn for_each_seed(mut property: impl FnMut(&mut Random)) {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    for seed in 0..200 {
        let outcome = catch_unwind(AssertUnwindSafe(|| property(&mut Random::new(seed))));
        assert!(outcome.is_ok(), "the property fails for seed {seed}");
    }
}
