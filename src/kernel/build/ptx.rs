//! SYCL source on NVIDIA GPUs: the compiler's options, and the reloading of its PTX.

use crate::context::Context;
use crate::kernel::{Indexing, Kernel, Signature};
use crate::{Result, sys};
use oneapi_rs_toolchain::{cuda, syclbin};
use std::path::PathBuf;
use std::sync::LazyLock;

const SYCL_BUILT_INS: &str = "lib/clc/remangled-l64-signed_char.libspirv-nvptx64-nvidia-cuda.bc";

/// The first toolkit that the compiler would accept. Without one, it looks for itself.
static TOOLKIT: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let parts = ["bin", "include", cuda::LIBDEVICE[0]];
    let mut prefixes = cuda::prefixes(|name| std::env::var_os(name)).into_iter();
    prefixes.find(|prefix| parts.iter().all(|part| prefix.join(part).exists()))
});

/// NVIDIA's maths functions, which become part of a kernel.
pub(super) fn libdevice() -> Option<PathBuf> {
    Some(TOOLKIT.as_ref()?.join(cuda::LIBDEVICE[0]))
}

/// These have the built-in functions inlined. Otherwise each id, barrier and shuffle is a call.
pub(super) fn options(context: &Context) -> Vec<String> {
    let quirks = context.get_devices()[0].quirks();
    let mut options = Vec::new();
    if quirks.links_built_ins_late {
        let own = sys::runtime_prefix().map(|prefix| prefix.join(SYCL_BUILT_INS));
        // SYCL's call NVIDIA's, so they come first.
        for library in own.into_iter().chain(libdevice()).filter(|file| file.is_file()) {
            options.extend(["-mlink-builtin-bitcode".to_owned(), library.display().to_string()]);
        }
    }
    if quirks.built_ins_have_other_features {
        // The front end inlines only between equal lists. The back end ignores them.
        options.extend(["-target-feature", "+ptx72", "-target-feature", "+sm_86"].map(String::from));
    }
    let toolkit = TOOLKIT.iter().map(|prefix| format!("--cuda-path={}", prefix.display()));
    toolkit.chain(options.into_iter().flat_map(|option| ["-Xclang".to_owned(), option])).collect()
}

/// Whether the module may hold a `device_global`, which SYCL must set up. The variables that the
/// compiler makes for itself have values and are not visible.
pub(super) fn has_global_variables(ptx: &[u8]) -> bool {
    ptx.split(|byte| *byte == b'\n').any(|line| {
        let words = || line.split(|byte| *byte == b' ');
        line.starts_with(b".")
            && words().take(2).any(|word| matches!(word, b".global" | b".const"))
            && (line.starts_with(b".visible") || !line.contains(&b'='))
    })
}

/// What [`load`] takes to give these kernels, which are in `ptx` and come with their symbols.
pub(super) fn binary(ptx: &[u8], kernels: &[&(Kernel, String)]) -> Option<Vec<u8>> {
    let kernels = kernels.iter().map(|(kernel, symbol)| (symbol.as_str(), kernel.required_size()));
    syclbin::around_ptx(sys::release(), ptx, &Vec::from_iter(kernels))
}

/// # Safety
/// `binary` must be from [`binary`] or [`syclbin::around_ptx`], for this runtime.
pub(super) unsafe fn load(context: &Context, binary: &[u8]) -> Result<std::sync::Arc<sys::Bundle>> {
    // SAFETY: the caller's duty is the same.
    Ok(super::sycl::keep(context, unsafe { sys::Bundle::load(context.handle(), binary) }?))
}

/// A kernel of this crate's own PTX, with no signature to check a launch against. `None` if this
/// runtime cannot load it.
///
/// # Safety
/// `ptx` must be valid.
pub(crate) unsafe fn kernel(context: &Context, ptx: &str, symbol: &str) -> Option<Kernel> {
    let binary = syclbin::around_ptx(sys::release(), ptx.as_bytes(), &[(symbol, [0; 3])])?;
    // SAFETY: it is from `around_ptx`, and the caller vouches for what is inside.
    let handle = unsafe { load(context, &binary) }.ok()?.kernel(symbol).ok()?.into_direct();
    let signature = Signature { parameters: Vec::new(), indexing: Indexing::Sycl(None), hidden: None };
    Kernel::new(context, symbol.to_owned(), signature, handle).ok()
}
