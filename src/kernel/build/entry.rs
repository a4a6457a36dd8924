//! Cache entries: the driver's binaries, with the signatures that reloading them would lose.

use super::Built;
use crate::kernel::signature::{
    ForeignType, Hidden, Indexing, Parameter, ParameterKind, Signature,
};
use crate::kernel::{Kernel, KernelBundle, SourceBundle};
use crate::sys;

/// The log and the programs. One source can become several programs.
type Entry = (String, Vec<StoredProgram>);
/// A binary for each device, and the kernels in them.
type StoredProgram = (Vec<Vec<u8>>, Vec<StoredKernel>);
/// The name, the symbol, indices into `INDEXINGS` and `HIDDEN`, and the parameters.
type StoredKernel = (String, String, usize, usize, Vec<StoredParameter>);
/// The name, an index into `KINDS`, the type's name, size and alignment, and the fixed bytes.
type StoredParameter = (String, usize, String, usize, usize, usize);

const INDEXINGS: [Indexing; 6] = {
    use Indexing::*;
    [OpenCl, Sycl(None), Sycl(Some(0)), Sycl(Some(1)), Sycl(Some(2)), Sycl(Some(3))]
};
const HIDDEN: [Option<Hidden>; 3] = [None, Some(Hidden::ScratchMemory), Some(Hidden::Other)];
const KINDS: [ParameterKind; 8] = {
    use ParameterKind::*;
    [Value, Pointer, ConstPointer, Local, Unsupported, Image, ConstImage, Sampler]
};

/// What an entry holds.
#[derive(Debug, PartialEq)]
pub(super) struct Contents {
    pub(super) log: String,
    pub(super) programs: Vec<Program>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Program {
    /// One for each device.
    pub(super) binaries: Vec<Vec<u8>>,
    /// The name, the symbol and the signature of each.
    pub(super) kernels: Vec<(String, String, Signature)>,
}

/// The cached kernels, or `None` if anything is amiss.
pub(super) fn load(source: &SourceBundle, key: u128) -> Option<KernelBundle> {
    let Contents { log, programs } = Contents::decode(&source.cache.get(key)?)?;
    let mut kernels = Vec::new();
    for Program { binaries, kernels: stored } in programs {
        // SAFETY: `store` wrote these for the devices and driver in the key; the cache has checked
        // that they are whole and that only this user could write them.
        let program = unsafe { sys::Program::load(source.context.handle(), &binaries) }.ok()?;
        for (name, symbol, signature) in stored {
            let handle = program.kernel(&symbol).ok()?.into_direct();
            kernels.push(Kernel::new(&source.context, name, signature, handle).ok()?);
        }
    }
    Some(KernelBundle::new(kernels, &log, true))
}

/// Caches `built`, if the driver gives its binaries.
pub(super) fn store(source: &SourceBundle, key: u128, built: &Built) {
    if let Some(bytes) = Contents::of(built).and_then(|contents| contents.encode()) {
        source.cache.put(key, &bytes);
    }
}

impl Contents {
    fn of(built: &Built) -> Option<Self> {
        let mut programs = Vec::new();
        let mut remaining: Vec<_> = built.kernels.iter().collect();
        while let Some((first, _)) = remaining.first() {
            let program = sys::Program::of(first.handle()).ok()?;
            let symbols = program.symbols().ok()?;
            let inside = remaining.extract_if(.., |(_, symbol)| symbols.contains(symbol));
            let kernels: Vec<_> = inside
                .map(|(kernel, symbol)| {
                    (kernel.name().to_owned(), symbol.clone(), kernel.signature().clone())
                })
                .collect();
            if kernels.is_empty() {
                return None;
            }
            programs.push(Program { binaries: program.binaries().ok()?, kernels });
        }
        Some(Self { log: built.log.clone(), programs })
    }

    pub(super) fn encode(&self) -> Option<Vec<u8>> {
        let programs = self.programs.iter().map(|Program { binaries, kernels }| {
            Some((binaries, kernels.iter().map(stored_kernel).collect::<Option<Vec<_>>>()?))
        });
        borsh::to_vec(&(&self.log, programs.collect::<Option<Vec<_>>>()?)).ok()
    }

    /// Checks the whole entry, so that no driver sees a part of a bad one.
    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (log, programs): Entry = borsh::from_slice(bytes).ok()?;
        let programs = programs.into_iter().map(|(binaries, kernels)| {
            if binaries.is_empty() || kernels.is_empty() {
                return None;
            }
            let kernels = kernels.into_iter().map(restored_kernel).collect::<Option<_>>()?;
            Some(Program { binaries, kernels })
        });
        Some(Self { log, programs: programs.collect::<Option<_>>()? })
    }
}

fn restored_kernel(
    (name, symbol, indexing, hidden, parameters): StoredKernel,
) -> Option<(String, String, Signature)> {
    let parameters =
        parameters.into_iter().map(|(name, kind, ty, size, alignment, fixed_bytes)| {
            let element = ForeignType::checked(&ty, size, alignment)?;
            Some(Parameter { name, kind: *KINDS.get(kind)?, element, fixed_bytes })
        });
    let parameters = parameters.collect::<Option<_>>()?;
    Some((
        name,
        symbol,
        Signature { parameters, indexing: *INDEXINGS.get(indexing)?, hidden: *HIDDEN.get(hidden)? },
    ))
}

fn stored_kernel((name, symbol, signature): &(String, String, Signature)) -> Option<StoredKernel> {
    let Signature { parameters, indexing, hidden } = signature;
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
    let hidden = HIDDEN.iter().position(|known| known == hidden)?;
    Some((name.clone(), symbol.clone(), indexing, hidden, parameters.collect::<Option<_>>()?))
}
