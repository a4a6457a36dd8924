//! Cache entries: the driver's binaries, with the signatures that reloading them would lose.

use super::{Built, ptx};
use crate::kernel::signature::{
    ForeignType, Hidden, Indexing, Parameter, ParameterKind, Signature,
};
use crate::kernel::{Kernel, KernelBundle, SourceBundle};
use crate::{Result, sys};
use borsh::{BorshDeserialize, BorshSerialize};
use oneapi_rs_toolchain::reflect;
use std::io::{self, ErrorKind, Read, Write};

const INDEXINGS: [Indexing; 6] = {
    use Indexing::*;
    [OpenCl, Sycl(None), Sycl(Some(0)), Sycl(Some(1)), Sycl(Some(2)), Sycl(Some(3))]
};
const HIDDEN: [Option<Hidden>; 3] = [None, Some(Hidden::ScratchMemory), Some(Hidden::Other)];
const KINDS: [ParameterKind; 8] = {
    use ParameterKind::*;
    [Value, Pointer, ConstPointer, Local, Unsupported, Image, ConstImage, Sampler]
};

/// Declares structs that are stored field after field. Borsh's own derive would add ten crates to
/// every build.
macro_rules! stored {
    ($(
        $(#[$meta:meta])* $visibility:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Debug, PartialEq)]
        $visibility struct $name {
            $($(#[$field_meta])* $visibility $field: $type,)*
        }

        impl BorshSerialize for $name {
            fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
                ($(&self.$field,)*).serialize(writer)
            }
        }

        impl BorshDeserialize for $name {
            fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
                Ok(Self { $($field: BorshDeserialize::deserialize_reader(reader)?,)* })
            }
        }
    )*};
}

stored! {
    /// What an entry holds.
    pub struct Contents {
        /// What the compiler printed.
        log: String,
        /// One source can become several programs.
        programs: Vec<Program>,
    }

    /// One of the driver's programs.
    pub struct Program {
        /// One for each device.
        binaries: Vec<Vec<u8>>,
        /// Those that are in the binaries.
        kernels: Vec<CachedKernel>,
    }

    struct StoredKernel {
        name: String,
        symbol: String,
        /// An index into `INDEXINGS`.
        indexing: usize,
        /// An index into `HIDDEN`.
        hidden: usize,
        parameters: Vec<StoredParameter>,
    }

    struct StoredParameter {
        name: String,
        /// An index into `KINDS`.
        kind: usize,
        type_name: String,
        size: usize,
        alignment: usize,
        fixed_bytes: usize,
    }
}

/// A kernel of a program. It is written as a `StoredKernel`, whose numbers are checked on reading.
#[derive(Debug, PartialEq)]
pub struct CachedKernel {
    /// Its name in the source.
    pub name: String,
    /// Its name in the binaries.
    pub symbol: String,
    /// What it takes.
    pub signature: Signature,
}

/// Gets a loaded program's kernel by its symbol.
type KernelOf = dyn Fn(&str) -> Result<sys::Kernel>;

/// The cached kernels, or `None` if anything is amiss.
pub(super) fn load(source: &SourceBundle, key: u128) -> Option<KernelBundle> {
    let Contents { log, programs } = Contents::decode(&source.cache.get(key)?)?;
    let mut kernels = Vec::new();
    for Program { binaries, kernels: stored } in programs {
        // SAFETY: `store` wrote these for the devices and driver in the key; the cache has checked
        // that they are whole and that only this user could write them.
        let kernel_of: Box<KernelOf> = unsafe {
            if source.context.get_devices()[0].quirks().takes_ptx {
                let bundle = ptx::load(&source.context, &binaries[0]).ok()?;
                Box::new(move |symbol| bundle.kernel(symbol))
            } else {
                let program = sys::Program::load(source.context.handle(), &binaries).ok()?;
                Box::new(move |symbol| program.kernel(symbol))
            }
        };
        for CachedKernel { name, symbol, signature } in stored {
            let handle = kernel_of(&symbol).ok()?.into_direct();
            kernels.push(Kernel::new(&source.context, name, signature, handle).ok()?);
        }
    }
    Some(KernelBundle::new(source, kernels, &log, true))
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
        while let Some((first, symbol)) = remaining.first() {
            let mut images = built.ptx.chunks(1).map(|ptx| (&ptx[0], reflect::symbols(ptx)));
            let (inside, binaries): (Vec<_>, _);
            if let Some((ptx, symbols)) = images.find(|(_, symbols)| symbols.contains(&**symbol)) {
                inside =
                    remaining.extract_if(.., |(_, symbol)| symbols.contains(&**symbol)).collect();
                binaries = vec![ptx::binary(ptx, &inside)?];
            } else {
                let program = sys::Program::of(first.handle()).ok()?;
                let symbols = program.symbols().ok()?;
                inside = remaining.extract_if(.., |(_, symbol)| symbols.contains(symbol)).collect();
                binaries = program.binaries().ok()?;
            }
            let cached = |(kernel, symbol): &(Kernel, String)| CachedKernel {
                name: kernel.name().to_owned(),
                symbol: symbol.clone(),
                signature: kernel.signature().clone(),
            };
            if inside.is_empty() {
                return None;
            }
            programs.push(Program { binaries, kernels: inside.into_iter().map(cached).collect() });
        }
        Some(Self { log: built.log.clone(), programs })
    }

    /// The bytes to store, or `None` if a signature holds what an entry cannot.
    pub fn encode(&self) -> Option<Vec<u8>> {
        borsh::to_vec(self).ok()
    }

    /// Checks the whole entry, so that no driver sees a part of a bad one.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let is_whole =
            |program: &Program| !program.binaries.is_empty() && !program.kernels.is_empty();
        borsh::from_slice(bytes)
            .ok()
            .filter(|contents: &Self| contents.programs.iter().all(is_whole))
    }
}

impl BorshSerialize for CachedKernel {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        StoredKernel::of(self).ok_or(ErrorKind::InvalidInput)?.serialize(writer)
    }
}

impl BorshDeserialize for CachedKernel {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
        Ok(StoredKernel::deserialize_reader(reader)?.restore().ok_or(ErrorKind::InvalidData)?)
    }
}

impl StoredKernel {
    fn of(CachedKernel { name, symbol, signature }: &CachedKernel) -> Option<Self> {
        let Signature { parameters, indexing, hidden } = signature;
        Some(Self {
            name: name.clone(),
            symbol: symbol.clone(),
            indexing: INDEXINGS.iter().position(|known| known == indexing)?,
            hidden: HIDDEN.iter().position(|known| known == hidden)?,
            parameters: parameters.iter().map(StoredParameter::of).collect::<Option<_>>()?,
        })
    }

    fn restore(self) -> Option<CachedKernel> {
        let parameters = self.parameters.into_iter().map(StoredParameter::restore);
        let signature = Signature {
            parameters: parameters.collect::<Option<_>>()?,
            indexing: *INDEXINGS.get(self.indexing)?,
            hidden: *HIDDEN.get(self.hidden)?,
        };
        Some(CachedKernel { name: self.name, symbol: self.symbol, signature })
    }
}

impl StoredParameter {
    fn of(Parameter { name, kind, element, fixed_bytes }: &Parameter) -> Option<Self> {
        Some(Self {
            name: name.clone(),
            kind: KINDS.iter().position(|known| known == kind)?,
            type_name: element.name().to_owned(),
            size: element.size(),
            alignment: element.alignment(),
            fixed_bytes: *fixed_bytes,
        })
    }

    fn restore(self) -> Option<Parameter> {
        Some(Parameter {
            name: self.name,
            kind: *KINDS.get(self.kind)?,
            element: ForeignType::checked(&self.type_name, self.size, self.alignment)?,
            fixed_bytes: self.fixed_bytes,
        })
    }
}
