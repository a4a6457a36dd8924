//! What holds for any input to the parsers that a build uses, those of `oneapi-rs-toolchain` included.

mod archive;
mod arguments;
mod entry;
mod signature;
mod source;
mod spirv;
mod symbols;

pub use archive::ARCHIVE;
pub use entry::CACHE_ENTRY;
pub use signature::SIGNATURE;
pub use source::SOURCE;
pub use spirv::SPIRV;
pub use symbols::SYMBOLS;
