//! Lets `tests/parsers` and the fuzzers reach the private parsers. Not a stable interface.

pub use crate::cache::{checksum, unseal};
pub use crate::device::filter::{Filter, parse_fallbacks};
pub use crate::kernel::build::described::signature as described_signature;
pub use crate::kernel::build::entry::{CachedKernel, Contents, Program};
pub use crate::kernel::build::spirv::Module;
pub use crate::kernel::signature::{ForeignType, Hidden, Indexing};

use crate::Result;
use crate::kernel::arguments::{Argument, Arguments};
use crate::kernel::{KernelCache, Parameter, ParameterKind, Signature};
use std::path::PathBuf;

// The rest stands for private fields and methods of public types.

pub fn signature(
    parameters: Vec<Parameter>,
    indexing: Indexing,
    hidden: Option<Hidden>,
) -> Signature {
    Signature { parameters, indexing, hidden }
}

pub fn parameter(
    name: &str,
    kind: ParameterKind,
    element: ForeignType,
    fixed_bytes: usize,
) -> Parameter {
    Parameter { fixed_bytes, ..Parameter::new(name, kind, element) }
}

pub fn alignment(parameter: &Parameter) -> usize {
    parameter.element.alignment()
}

pub fn fixed_bytes(parameter: &Parameter) -> usize {
    parameter.fixed_bytes
}

pub fn arrange(signature: &Signature, kernel: &str, arguments: &mut Arguments<'_>) -> Result<()> {
    signature.arrange(kernel, arguments)
}

pub fn check_one(
    signature: &Signature,
    kernel: &str,
    index: usize,
    argument: &Argument<'_>,
    mut local_room: usize,
) -> Result<()> {
    signature.check_one(kernel, index, &argument.content, &mut local_room)
}

pub fn get(cache: &KernelCache, key: u128) -> Option<Vec<u8>> {
    cache.get(key)
}

pub fn put(cache: &KernelCache, key: u128, bytes: &[u8]) {
    cache.put(key, bytes);
}

pub fn path_of(cache: &KernelCache, key: u128) -> Option<PathBuf> {
    cache.path(key)
}

pub fn admits(cache: &KernelCache, file_bytes: u64) -> bool {
    cache.admits(file_bytes)
}
