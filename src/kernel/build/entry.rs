//! Cache entries: the driver's binaries, with the signatures that reloading them would lose.

use super::Built;
use crate::kernel::signature::{ForeignType, Indexing, Parameter, ParameterKind, Signature};
use crate::kernel::{Kernel, KernelBundle, SourceBundle};
use crate::sys;

/// The log and the programs. One source can become several programs.
type Entry = (String, Vec<StoredProgram>);
/// A binary for each device, and the kernels in them.
type StoredProgram = (Vec<Vec<u8>>, Vec<StoredKernel>);
/// The name, the symbol, an index into `INDEXINGS`, and the parameters.
type StoredKernel = (String, String, usize, Vec<StoredParameter>);
/// The name, an index into `KINDS`, the type's name, size and alignment, and the fixed bytes.
type StoredParameter = (String, usize, String, usize, usize, usize);

const INDEXINGS: [Indexing; 6] = {
    use Indexing::*;
    [OpenCl, Sycl(None), Sycl(Some(0)), Sycl(Some(1)), Sycl(Some(2)), Sycl(Some(3))]
};
const KINDS: [ParameterKind; 8] = {
    use ParameterKind::*;
    [Value, Pointer, ConstPointer, Local, Unsupported, Image, ConstImage, Sampler]
};

/// The cached kernels, or `None` if anything is amiss.
pub(super) fn load(source: &SourceBundle, key: u128) -> Option<KernelBundle> {
    let (log, programs): Entry = borsh::from_slice(&source.cache.get(key)?).ok()?;
    let mut kernels = Vec::new();
    for (binaries, stored) in programs {
        // SAFETY: `store` wrote these for the devices and driver in the key; the cache has checked
        // that they are whole and that only this user could write them.
        let program = unsafe { sys::Program::load(source.context.handle(), &binaries) }.ok()?;
        for (name, symbol, indexing, parameters) in stored {
            let parameters =
                parameters.into_iter().map(|(name, kind, ty, size, alignment, fixed_bytes)| {
                    Some(Parameter {
                        name,
                        kind: *KINDS.get(kind)?,
                        element: ForeignType::new(&ty, size, alignment),
                        fixed_bytes,
                    })
                });
            let signature = Signature {
                parameters: parameters.collect::<Option<_>>()?,
                indexing: *INDEXINGS.get(indexing)?,
            };
            kernels.push(
                Kernel::new(
                    &source.context,
                    name,
                    signature,
                    program.kernel(&symbol).ok()?.into_direct(),
                )
                .ok()?,
            );
        }
    }
    Some(KernelBundle::new(kernels, &log, true))
}

/// Caches `built`, if the driver gives its binaries.
pub(super) fn store(source: &SourceBundle, key: u128, built: &Built) {
    if let Some(bytes) = entry_of(built).and_then(|entry| borsh::to_vec(&entry).ok()) {
        source.cache.put(key, &bytes);
    }
}

fn entry_of(built: &Built) -> Option<Entry> {
    let mut programs = Vec::new();
    let mut remaining: Vec<_> = built.kernels.iter().collect();
    while let Some((first, _)) = remaining.first() {
        let program = sys::Program::of(first.handle()).ok()?;
        let symbols = program.symbols().ok()?;
        let inside = remaining.extract_if(.., |(_, symbol)| symbols.contains(symbol));
        let kernels: Vec<_> =
            inside.map(|(kernel, symbol)| stored_kernel(kernel, symbol)).collect::<Option<_>>()?;
        if kernels.is_empty() {
            return None;
        }
        programs.push((program.binaries().ok()?, kernels));
    }
    Some((built.log.clone(), programs))
}

fn stored_kernel(kernel: &Kernel, symbol: &str) -> Option<StoredKernel> {
    let Signature { parameters, indexing } = kernel.signature();
    let parameters = parameters.iter().map(|Parameter { name, kind, element, fixed_bytes }| {
        let kind = KINDS.iter().position(|known| known == kind)?;
        Some((
            name.clone(),
            kind,
            element.name().to_owned(),
            element.size(),
            element.alignment(),
            *fixed_bytes,
        ))
    });
    let indexing = INDEXINGS.iter().position(|known| known == indexing)?;
    Some((
        kernel.name().to_owned(),
        symbol.to_owned(),
        indexing,
        parameters.collect::<Option<_>>()?,
    ))
}
