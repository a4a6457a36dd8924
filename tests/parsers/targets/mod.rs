//! One file for each parser: how to make its input, and what must hold for any. The fuzzers in
//! `fuzz/` compile this folder too, without its tests.

mod archive;
mod arguments;
mod cache_entry;
mod cache_file;
mod choices;
mod cost;
mod filter;
mod signature;
mod source;
mod spirv;
mod symbols;

pub use archive::ARCHIVE;
pub use cache_entry::CACHE_ENTRY;
pub use cache_file::CACHE_FILE;
pub use choices::Choices;
pub use filter::FILTER;
pub use signature::SIGNATURE;
pub use source::SOURCE;
pub use spirv::SPIRV;
pub use symbols::SYMBOLS;

/// A parser, with what must hold for any input.
pub struct Target {
    /// Makes an input that the parser accepts.
    pub generate: fn(&mut Choices<'_>) -> Vec<u8>,
    /// Panics if a property fails. Otherwise tells whether the parser made anything of the input.
    pub accepts: fn(&[u8]) -> bool,
}

impl Target {
    /// An input that the parser accepts; always the same for one `seed`.
    pub fn valid_input(&self, seed: u64) -> Vec<u8> {
        let mut entropy = [0; Choices::ENOUGH_BYTES];
        fastrand::Rng::with_seed(seed).fill(&mut entropy);
        (self.generate)(&mut Choices::new(&entropy))
    }
}
