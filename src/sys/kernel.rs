//! Kernel bundles, drivers' programs and kernels.

use super::exit::{self, Step};
use super::{Context, Device, Handle, Items, Need, Room, Strings, c_string, ffi, folders, get};
use crate::Result;
use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) type Bundle = Handle<ffi::sycl_shim_bundle>;
/// Only for contexts and kernels of OpenCL and Level Zero; the runtime refuses others.
pub(crate) type Program = Handle<ffi::sycl_shim_program>;
pub(crate) type Kernel = Handle<ffi::sycl_shim_kernel>;
pub(crate) type KernelLimits = ffi::sycl_shim_kernel_limits;

/// What a run-time compiler is given.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    pub(crate) headers: &'a [(String, String)],
    pub(crate) options: &'a [String],
    pub(crate) registered_names: &'a [String],
}

impl Source<'_> {
    fn with_raw<T>(&self, function: impl FnOnce(&ffi::sycl_shim_source) -> Result<T>) -> Result<T> {
        let text = c_string("the kernel source", self.text)?;
        let header_names =
            Strings::new("a header's name", self.headers.iter().map(|header| &header.0))?;
        let header_texts = Strings::new("a header", self.headers.iter().map(|header| &header.1))?;
        let options = Strings::new("a build option", self.options)?;
        let registered_names = Strings::new("a kernel's name", self.registered_names)?;
        function(&ffi::sycl_shim_source {
            text: text.as_ptr(),
            header_names: header_names.raw(),
            header_texts: header_texts.raw(),
            options: options.raw(),
            registered_names: registered_names.raw(),
        })
    }
}

fn raw_bytes(bytes: &[u8]) -> ffi::sycl_shim_bytes {
    ffi::sycl_shim_bytes { data: bytes.as_ptr(), size: bytes.len() }
}

/// How many threads are in a compiler.
static COMPILING: AtomicUsize = AtomicUsize::new(0);

/// Whether releasing a `T` now would wait for another thread's build. The CPU driver has one lock for both.
pub(super) fn release_would_wait<T>() -> bool {
    let code = [typeid::of::<Kernel>(), typeid::of::<Bundle>(), typeid::of::<Program>()];
    code.contains(&typeid::of::<Handle<T>>()) && COMPILING.load(Ordering::Relaxed) > 0
}

/// Makes a call that runs a compiler, and returns its log as well.
fn compile<T>(
    step: Step,
    function: impl FnOnce(&ffi::Api, ffi::sycl_shim_sink, *mut *mut T) -> ffi::sycl_shim_result,
) -> Result<(Handle<T>, String)> {
    let mut log = Items::default();
    let handle = Handle::create("build the kernels", |api, out| {
        COMPILING.fetch_add(1, Ordering::Relaxed);
        let result = function(api, log.sink(), out);
        COMPILING.fetch_sub(1, Ordering::Relaxed);
        exit::arm_after(step);
        result
    })?;
    Ok((handle, log.texts().concat()))
}

impl Bundle {
    /// Compiles SYCL source for every device of `context`.
    pub(crate) fn build(context: &Context, source: &Source<'_>) -> Result<(Self, String)> {
        folders::require_working_directory("compile SYCL source")?;
        source.with_raw(|source| {
            // SAFETY: the handle and the strings are live.
            compile(Step::BuildSycl, |api, log, out| unsafe {
                api.sycl_shim_bundle_build(context.raw(), source, log, out)
            })
            .map_err(folders::blame_temporary_folder)
            .map_err(folders::blame_missing_compiler)
        })
    }

    /// # Safety
    /// `spirv` must be a valid module: the driver trusts it.
    pub(crate) unsafe fn build_spirv(
        context: &Context,
        spirv: &[u8],
        options: &[String],
    ) -> Result<(Self, String)> {
        let options = Strings::new("a build option", options)?;
        // SAFETY: all arguments are live, and the caller vouches for the module.
        compile(Step::BuildSpirv, |api, log, out| unsafe {
            api.sycl_shim_bundle_build_spirv(
                context.raw(),
                raw_bytes(spirv),
                options.raw(),
                log,
                out,
            )
        })
    }

    /// # Safety
    /// `syclbin` must be an executable SYCLBIN file from the compiler of the runtime's release.
    pub(crate) unsafe fn load(context: &Context, syclbin: &[u8]) -> Result<Self> {
        // SAFETY: all arguments are live, and the caller vouches for the file. The runtime copies it.
        Ok(compile(Step::LoadSyclbin, |api, _, out| unsafe {
            api.sycl_shim_bundle_load(context.raw(), raw_bytes(syclbin), out)
        })?
        .0)
    }

    /// The device images: SPIR-V or PTX.
    pub(crate) fn images(&self) -> Result<Vec<Vec<u8>>> {
        // SAFETY: the handle is live.
        Ok(Items::of("read a kernel bundle", |api, out| unsafe {
            api.sycl_shim_bundle_images(self.raw(), out)
        })?
        .0)
    }

    /// The symbol of the kernel called `name`, if there is one.
    pub(crate) fn symbol(&self, name: &str) -> Result<Option<String>> {
        let name = c_string("a kernel's name", name)?;
        // SAFETY: the handle and the string are live.
        let items = Items::of("look a kernel up", |api, out| unsafe {
            api.sycl_shim_bundle_symbol(self.raw(), name.as_ptr(), out)
        })?;
        Ok(items.texts().pop())
    }

    /// A new handle to a kernel. Make one for each symbol: two used on two threads crash the runtime.
    pub(crate) fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string("a kernel's name", name)?;
        // SAFETY: the handle and the string are live.
        Handle::create("get a kernel", |api, out| unsafe {
            api.sycl_shim_bundle_kernel(self.raw(), name.as_ptr(), out)
        })
    }
}

impl Program {
    /// Compiles OpenCL C for every device of `context`. Only a source with headers is linked apart.
    pub(crate) fn build(
        context: &Context,
        source: &Source<'_>,
        link_options: &CStr,
    ) -> Result<(Self, String)> {
        source.with_raw(|source| {
            // SAFETY: the handle and the strings are live.
            compile(Step::BuildOpenCl, |api, log, out| unsafe {
                api.sycl_shim_program_build(context.raw(), source, link_options.as_ptr(), log, out)
            })
        })
    }

    /// # Safety
    /// `binaries` must be what [`Program::binaries`] gave for the same devices and driver.
    pub(crate) unsafe fn load(context: &Context, binaries: &[Vec<u8>]) -> Result<Self> {
        let binaries: Vec<_> = binaries.iter().map(|binary| raw_bytes(binary)).collect();
        let _room = Room::reserve("load kernels", Need { code: 0, data: 32 })?;
        // SAFETY: all arguments are live, and the caller vouches for the binaries.
        Ok(compile(Step::LoadBinary, |api, _, out| unsafe {
            api.sycl_shim_program_load(context.raw(), binaries.as_ptr(), binaries.len(), out)
        })?
        .0)
    }

    pub(crate) fn of(kernel: &Kernel) -> Result<Self> {
        // SAFETY: the handle is live.
        Handle::create("get a kernel's program", |api, out| unsafe {
            api.sycl_shim_program_of_kernel(kernel.raw(), out)
        })
    }

    /// One for each device of the context.
    pub(crate) fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        // SAFETY: the handle is live.
        Ok(Items::of("read a program", |api, out| unsafe {
            api.sycl_shim_program_binaries(self.raw(), out)
        })?
        .0)
    }

    pub(crate) fn symbols(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live.
        let items = Items::of("list a program's kernels", |api, out| unsafe {
            api.sycl_shim_program_symbols(self.raw(), out)
        })?;
        Ok(items.texts().concat().split_terminator(';').map(str::to_owned).collect())
    }

    pub(crate) fn kernel(&self, symbol: &str) -> Result<Kernel> {
        let symbol = c_string("a kernel's name", symbol)?;
        // SAFETY: the handle and the string are live.
        Handle::create("get a kernel", |api, out| unsafe {
            api.sycl_shim_program_kernel(self.raw(), symbol.as_ptr(), out)
        })
    }
}

impl Kernel {
    /// Has it launched without SYCL's help where that can be done. SYCL would set up a
    /// `device_global`, so it must use none.
    pub(crate) fn into_direct(self) -> Self {
        // SAFETY: the handle is live, and ours alone. A failure leaves the slower way.
        _ = super::call("", |api| unsafe { api.sycl_shim_kernel_make_direct(self.raw()) });
        self
    }

    /// Ask before the first launch: on OpenCL, local memory includes that of the last arguments.
    pub(crate) fn limits(&self, device: &Device) -> Result<KernelLimits> {
        // SAFETY: the struct holds only integers, and the handles are live.
        unsafe {
            get("query a kernel", std::mem::zeroed(), |api, out| {
                api.sycl_shim_kernel_query(self.raw(), device.raw(), out)
            })
        }
    }

    /// For an OpenCL C kernel: each parameter's name, type and way of passing, one after another.
    pub(crate) fn parameters(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live.
        Items::of("query a kernel", |api, out| unsafe {
            api.sycl_shim_kernel_parameters(self.raw(), out)
        })
        .map(Items::texts)
    }
}

impl KernelLimits {
    /// The local memory that the kernel itself declares, if the backend tells.
    pub(crate) fn declared_local_memory(&self) -> Option<usize> {
        Some(self.local_memory).filter(|bytes| *bytes != usize::MAX)
    }
}
