//! From a `SourceBundle` to kernels, through the cache or a compiler.

pub(crate) mod described;
pub(crate) mod entry;
mod inputs;
mod left_out;
mod log;
mod opencl;
pub(crate) mod ptx;
pub(crate) mod spirv;
mod sycl;
pub(super) mod syclbin;

use super::source::{Code, SourceBundle};
use super::{Kernel, KernelBundle};
use crate::device::Device;
use crate::error::error;
use crate::sync::Crew;
use crate::{Result, fork, sys};
use inputs::Inputs;
pub(super) use left_out::LeftOut;
use oneapi_rs_toolchain::{reflect, scan};
use std::sync::atomic::{AtomicBool, Ordering};

/// In MiB. The compilers recurse on expressions, and overflow an ordinary thread's stack.
const COMPILER_STACK: usize = 256;

/// What a compiler made.
#[derive(Default)]
struct Built {
    /// Each with its symbol.
    kernels: Vec<(Kernel, String)>,
    log: String,
    /// Whether the driver's binaries are all that the kernels need.
    reloadable: bool,
    /// Those binaries, on an NVIDIA GPU.
    ptx: Vec<Vec<u8>>,
    /// Intel's driver forgets a program that only its kernels hold, and its binaries with it.
    _program: Option<sys::Program>,
}

pub(super) fn build(source: &SourceBundle) -> Result<KernelBundle> {
    fork::refuse_child()?;
    #[cfg(feature = "tracing")]
    let span = {
        let language = match source.code {
            Code::Sycl(_) => "SYCL",
            Code::OpenCl(_) => "OpenCL C",
            _ => "compiled",
        };
        let from_cache = tracing::field::Empty;
        tracing::info_span!(target: "oneapi_rs", "build", language, from_cache).entered()
    };
    let bundle = load_or_compile(source)?;
    #[cfg(feature = "tracing")]
    span.record("from_cache", bundle.is_from_cache());
    Ok(bundle)
}

fn load_or_compile(source: &SourceBundle) -> Result<KernelBundle> {
    check(source)?;
    let inputs = Inputs::of(source);
    let cached = source.cache.folder().is_some()
        && Device::reload_binaries(source.context.get_devices())
        && !matches!(source.code, Code::Syclbin { .. });
    let key = cached.then(|| inputs.key(source)).flatten();
    if let Some(bundle) = key.and_then(|key| entry::load(source, key)) {
        return Ok(bundle);
    }
    let built = on_large_stack(&source.code, || match &source.code {
        Code::Sycl(text) => sycl::build(source, text, &inputs),
        Code::OpenCl(text) => opencl::build(source, text),
        Code::Spirv(bytes) => spirv::build(source, bytes),
        Code::Syclbin { syclbin, spirv } => syclbin::build(source, syclbin, spirv),
    })?;
    // A header that changed during the build would store the new code under the old key.
    if let Some(key) =
        key.filter(|key| built.reloadable && Inputs::of(source).key(source) == Some(*key))
    {
        entry::store(source, key, &built);
    }
    Ok(KernelBundle::new(
        source,
        built.kernels.into_iter().map(|(kernel, _)| kernel).collect(),
        &built.log,
        false,
    ))
}

fn check(source: &SourceBundle) -> Result<()> {
    for (name, value) in &source.defines {
        // The name may have a parameter list.
        let identifier = name.split('(').next().is_some_and(scan::is_identifier);
        if !identifier
            || [name, value]
                .iter()
                .any(|text| text.contains(['\n', '\r']) || text.trim_end().ends_with('\\'))
        {
            return Err(error!(
                InvalidArgument,
                "cannot define `{name}` as `{value}`: the name must be an identifier, and the value one line"
            ));
        }
    }
    if let Some(folder) = source
        .include_dirs
        .iter()
        .find(|folder| folder.to_str().is_none_or(|text| text.contains('"')))
    {
        return Err(error!(
            InvalidArgument,
            "the compiler cannot take the include folder {folder:?}: it must be UTF-8, with no `\"`"
        ));
    }
    let preprocesses =
        !(source.defines.is_empty() && source.headers.is_empty() && source.include_dirs.is_empty());
    match source.code {
        Code::OpenCl(_) | Code::Spirv(_) | Code::Syclbin { .. }
            if !source.instantiations.is_empty() =>
        {
            Err(error!(InvalidArgument, "only SYCL source has templates to instantiate"))
        }
        Code::Spirv(_) if preprocesses => Err(error!(
            InvalidArgument,
            "SPIR-V is compiled already, and takes no defines or headers"
        )),
        Code::Syclbin { .. } if preprocesses || !source.options.is_empty() => Err(error!(
            InvalidArgument,
            "kernels for NVIDIA GPUs are compiled already; give options, defines and headers in build.rs"
        )),
        _ => Ok(()),
    }
}

/// Runs the compiler of `code`, if the process's limits leave room for it and its stack.
fn on_large_stack<T: Send>(code: &Code, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static SYCL_COMPILER_LOADED: AtomicBool = AtomicBool::new(false);
    let is_sycl = matches!(code, Code::Sycl(_));
    let libraries = if is_sycl && !SYCL_COMPILER_LOADED.load(Ordering::Relaxed) { 192 } else { 0 };
    // Enough for a small kernel, with all of <sycl/sycl.hpp> if it is SYCL source.
    let heap = if is_sycl { 256 } else { 64 };
    // `malloc` reserves 64 MiB of address space at a time for a thread.
    let result = on_stack_of(COMPILER_STACK, sys::Need { code: libraries + 64, data: heap }, work);
    SYCL_COMPILER_LOADED.fetch_or(is_sycl && result.is_ok(), Ordering::Relaxed);
    result
}

/// Runs `work` on a stack of this many MiB, if the process's limits leave room for that and `need`.
pub(crate) fn on_stack_of<T: Send>(
    stack: usize,
    need: sys::Need,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let _room = sys::Room::reserve(
        "build the kernels",
        sys::Need { data: need.data + stack as u64, ..need },
    )?;
    std::thread::scope(|scope| {
        let in_background = Crew::has_this_thread();
        let work = move || {
            if in_background {
                // An executor's thread that wakes among several compilers should not wait for its turn.
                // SAFETY: the call has no preconditions. On Linux it concerns only this thread.
                unsafe { libc::nice(5) };
            }
            work()
        };
        let thread = std::thread::Builder::new()
            .name("oneapi-rs-build".into())
            .stack_size(stack << 20)
            .spawn_scoped(scope, work);
        let thread = thread
            .map_err(|cause| error!(Runtime, "cannot start a thread for the compiler: {cause}"))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// `text` behind its defines, which so need no quoting, with its own file name and line numbers.
fn with_defines(source: &SourceBundle, text: &str) -> String {
    let file = if matches!(source.code, Code::OpenCl(_)) { "kernel.cl" } else { "kernel.cpp" };
    let defines: String =
        source.defines.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    [&reflect::line_directive("<defines>"), &defines, &reflect::line_directive(file), text, "\n\n"]
        .concat()
}
