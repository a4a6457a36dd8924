//! Describing what to build.

use super::build::{self, spirv, syclbin};
use super::{Kernel, KernelBundle, KernelCache};
use crate::Result;
use crate::context::Context;
use crate::error::error;
use crate::event::Errand;
use crate::info::Backend;
use crate::queue::{BUILDERS, Queue};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Kernel source with its options, ready to [`build`](SourceBundle::build).
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let source = r#"
///     #include <sycl/ext/oneapi/kernel_properties/properties.hpp>
///     #include "answer.hpp"
///     template <class T>
///     SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::single_task_kernel))
///     void answer(T *out) { *out = FACTOR * seven; }"#;
/// let bundle = Queue::try_new()?
///     .get_context()
///     .create_kernel_bundle_from_source(source)?
///     .define("FACTOR", 6)
///     .include("answer.hpp", "constexpr int seven = 7;")
///     .instantiate("answer<float>")
///     .build()?;
/// assert_eq!(bundle.get_kernel("answer<float>")?.signature().to_string(), "(float* out)");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
#[must_use = "call `build` to compile the source"]
pub struct SourceBundle {
    pub(super) context: Context,
    pub(super) code: Code,
    pub(super) options: Vec<String>,
    pub(super) defines: Vec<(String, String)>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) include_dirs: Vec<PathBuf>,
    pub(super) instantiations: Vec<String>,
    pub(super) cache: KernelCache,
}

#[derive(Clone)]
pub(super) enum Code {
    Sycl(Arc<str>),
    OpenCl(Arc<str>),
    /// A valid module, by the promise of whoever supplied it.
    Spirv(Arc<[u8]>),
    /// What this release's compiler wrote for the context's NVIDIA GPUs, and for other devices.
    Syclbin {
        syclbin: &'static [u8],
        spirv: &'static [u8],
    },
}

/// Kernels that a build script compiled with `oneapi-rs-build`; see
/// [`include_kernels!`](crate::include_kernels).
#[derive(Clone, Copy)]
pub struct Precompiled {
    spirv: &'static [u8],
    /// An archive of SYCLBINs; perhaps empty.
    nvidia: &'static [u8],
}

impl Precompiled {
    /// # Safety
    /// Both must be what `oneapi-rs-build` wrote under one name.
    #[doc(hidden)]
    pub const unsafe fn __new(spirv: &'static [u8], nvidia: &'static [u8]) -> Self {
        Self { spirv, nvidia }
    }
}

/// Embeds the kernels that this crate's build script compiled under `name`, as a
/// [`Precompiled`](crate::kernel::Precompiled).
///
/// The program then needs no compiler and no C++ headers when it runs. `examples/precompiled` in
/// the repository is a whole crate that does this.
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {{
        let spirv = ::core::include_bytes!(::core::concat!(
            ::core::env!("OUT_DIR"),
            "/",
            $name,
            ".oneapi-rs.spv"
        ));
        let nvidia = ::core::include_bytes!(::core::concat!(
            ::core::env!("OUT_DIR"),
            "/",
            $name,
            ".oneapi-rs.nvidia"
        ));
        // SAFETY: only `oneapi-rs-build` gives files these endings.
        unsafe { $crate::kernel::Precompiled::__new(spirv, nvidia) }
    }};
}

impl Kernel {
    /// Builds SYCL `source` for the context of `queue`, and gets the kernel called `name`.
    ///
    /// # Errors
    /// Those of [`SourceBundle::build`] and [`KernelBundle::get_kernel`].
    pub fn from_source(queue: &Queue, source: &str, name: &str) -> Result<Kernel> {
        queue.get_context().create_kernel_bundle_from_source(source)?.build()?.get_kernel(name)
    }

    /// Builds OpenCL C `source` for the context of `queue`, and gets the kernel called `name`.
    ///
    /// # Errors
    /// Those of [`SourceBundle::build`] and [`KernelBundle::get_kernel`], and
    /// [`Unsupported`](crate::Error::Unsupported) unless the backend is OpenCL.
    pub fn from_opencl(queue: &Queue, source: &str, name: &str) -> Result<Kernel> {
        queue.get_context().create_kernel_bundle_from_opencl(source)?.build()?.get_kernel(name)
    }
}

/// Taking kernel source.
impl Context {
    /// Takes SYCL C++ with free-function kernels.
    ///
    /// # Errors
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if it holds a NUL.
    pub fn create_kernel_bundle_from_source(&self, source: &str) -> Result<SourceBundle> {
        Ok(self.bundle_of(Code::Sycl(checked_text("the kernel source", source)?.into())))
    }

    /// Takes OpenCL C, which only OpenCL devices run.
    ///
    /// # Errors
    /// [`Unsupported`](crate::Error::Unsupported) on another backend, and
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if it holds a NUL.
    pub fn create_kernel_bundle_from_opencl(&self, source: &str) -> Result<SourceBundle> {
        self.require(&[Backend::OpenCl], "OpenCL C")?;
        Ok(self.bundle_of(Code::OpenCl(checked_text("the kernel source", source)?.into())))
    }

    /// Takes OpenCL C from a file that ends in `.cl`, and SYCL C++ from any other. Each build
    /// reads the file, and looks for headers beside it first.
    ///
    /// # Errors
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if the file cannot be read or holds a NUL, as UTF-16
    /// does, and [`Unsupported`](crate::Error::Unsupported) for OpenCL C on another backend.
    pub fn create_kernel_bundle_from_file(&self, path: impl AsRef<Path>) -> Result<SourceBundle> {
        let path = path.as_ref();
        let file = path.display().to_string();
        let unreadable =
            |cause| error!(InvalidArgument, "cannot read the kernel source {file}: {cause}");
        checked_text(&file, &String::from_utf8_lossy(&std::fs::read(path).map_err(unreadable)?))?;
        let absolute = std::path::absolute(path).map_err(unreadable)?;
        // Compiled as text, its headers would be looked for in the working directory first.
        let text = &format!("#include \"{}\"", absolute.display());
        let bundle =
            match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl")) {
                true => self.create_kernel_bundle_from_opencl(text)?,
                false => self.create_kernel_bundle_from_source(text)?,
            };
        Ok(bundle.include_dir(absolute.parent().unwrap_or(&absolute)))
    }

    /// Takes a SPIR-V module of compute kernels, which OpenCL and Level Zero devices run.
    ///
    /// # Errors
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if its structure is wrong, and
    /// [`Unsupported`](crate::Error::Unsupported) on another backend.
    ///
    /// # Safety
    /// The module must be valid. Its structure is checked, which catches a truncated file, but a
    /// driver may crash on invalid instructions.
    pub unsafe fn create_kernel_bundle_from_spirv(&self, bytes: &[u8]) -> Result<SourceBundle> {
        spirv::Module::parse(bytes)?;
        self.require(&[Backend::OpenCl, Backend::LevelZero], "SPIR-V")?;
        Ok(self.bundle_of(Code::Spirv(bytes.into())))
    }

    /// Takes kernels from [`include_kernels!`](crate::include_kernels).
    ///
    /// # Errors
    /// On NVIDIA GPUs this gives [`Error::Unsupported`](crate::Error::Unsupported) unless the build
    /// script asked for an architecture that they run, and its compiler was of the runtime's release.
    pub fn create_kernel_bundle_from_precompiled(
        &self,
        kernels: Precompiled,
    ) -> Result<SourceBundle> {
        let Precompiled { spirv, nvidia } = kernels;
        if self.get_devices()[0].get_backend() == Backend::Cuda {
            let syclbin = syclbin::choose(nvidia, self.get_devices())?;
            return Ok(self.bundle_of(Code::Syclbin { syclbin, spirv }));
        }
        // SAFETY: `icpx` wrote the module.
        unsafe { self.create_kernel_bundle_from_spirv(spirv) }
    }

    fn require(&self, backends: &[Backend], language: &str) -> Result<()> {
        match self.get_devices().iter().find(|device| !backends.contains(&device.get_backend())) {
            Some(device) => Err(error!(
                Unsupported,
                "{device} cannot run {language}; use SYCL source, or an OpenCL device"
            )),
            None => Ok(()),
        }
    }

    fn bundle_of(&self, code: Code) -> SourceBundle {
        SourceBundle {
            context: self.clone(),
            code,
            options: Vec::new(),
            defines: Vec::new(),
            headers: Vec::new(),
            include_dirs: Vec::new(),
            instantiations: Vec::new(),
            cache: KernelCache::default(),
        }
    }
}

/// `text` without a byte-order mark. A NUL would silently end it for the compiler.
fn checked_text<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    match text.split_once('\0') {
        Some((before, _)) => {
            let line = 1 + before.matches('\n').count();
            Err(error!(
                InvalidArgument,
                "{what} holds a NUL character in line {line}; remove it, or save the text as UTF-8"
            ))
        }
        None => Ok(text.strip_prefix('\u{feff}').unwrap_or(text)),
    }
}

impl SourceBundle {
    /// Passes one option to the compiler, such as `-O3`.
    pub fn option(mut self, option: &str) -> Self {
        self.options.push(option.to_owned());
        self
    }

    /// Defines a macro. A later definition of the same name replaces it.
    pub fn define(mut self, name: &str, value: impl fmt::Display) -> Self {
        insert(&mut self.defines, name, value.to_string());
        self
    }

    /// Makes `#include "name"` find `text`. A later header of the same name replaces it.
    pub fn include(mut self, name: &str, text: &str) -> Self {
        insert(&mut self.headers, name, text.trim_start_matches('\u{feff}').to_owned());
        self
    }

    /// Adds a folder to search for headers.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        self.include_dirs.push(std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()));
        self
    }

    /// Instantiates a SYCL template kernel, as in `"scale<float>"`, which is then its name.
    pub fn instantiate(mut self, kernel: &str) -> Self {
        if !self.instantiations.iter().any(|known| known == kernel) {
            self.instantiations.push(kernel.to_owned());
        }
        self
    }

    /// Uses `cache` in place of the default one. This applies to OpenCL, Level Zero and CUDA; other
    /// backends have one cache for the process.
    pub fn cache(self, cache: KernelCache) -> Self {
        Self { cache, ..self }
    }

    /// Compiles the source for every device of the context, or loads it from the cache.
    ///
    /// # Errors
    /// [`Build`](crate::Error::Build) with the compiler's log; [`InvalidArgument`](crate::Error::InvalidArgument)
    /// for a malformed define, or a setting that this kind of source cannot take;
    /// [`Unsupported`](crate::Error::Unsupported) for code that the devices cannot run; and
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if the process's limits leave no room for the compiler.
    pub fn build(&self) -> Result<KernelBundle> {
        build::build(self)
    }

    /// Starts [`build`](Self::build) on a background thread, and gives a future of its result. Up to eight
    /// builds run at once. If the future is dropped, the build still fills the cache.
    ///
    /// # Errors
    /// Those of `build`.
    pub fn build_async(&self) -> impl Future<Output = Result<KernelBundle>> + Send + use<> {
        let source = self.clone();
        Errand::start(&BUILDERS, move || source.build()).value()
    }
}

fn insert(pairs: &mut Vec<(String, String)>, name: &str, value: String) {
    pairs.retain(|(known, _)| known != name);
    pairs.push((name.to_owned(), value));
}

impl fmt::Debug for SourceBundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceBundle")
            .field("options", &self.options)
            .field("defines", &self.defines)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Precompiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Precompiled({} bytes)", self.spirv.len() + self.nvidia.len())
    }
}
