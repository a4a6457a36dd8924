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
    if quirks.compiler_crashes_on_structs {
        // Only from `sm_70` on does the front end write the note that the back end crashes on.
        options.extend(["-target-cpu", "sm_62"].map(String::from));
    }
    let toolkit = TOOLKIT.iter().map(|prefix| format!("--cuda-path={}", prefix.display()));
    toolkit.chain(for_front_end(options)).collect()
}

fn for_front_end(options: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    options.into_iter().flat_map(|option| ["-Xclang".to_owned(), option])
}

/// The options with which a second build would inline what `images` call, if that is safe.
pub(super) fn options_to_inline(context: &Context, images: &[Vec<u8>]) -> Option<Vec<String>> {
    let texts = || images.iter().map(|image| String::from_utf8_lossy(image));
    // They name `sm_86`, and so bring that note back.
    let takes_a_struct = |entry: &str| {
        let (name, parameters) = entry.split_once('(').unwrap_or_default();
        let structs =
            parameters.split(')').next().unwrap_or_default().matches(".param .align").count();
        structs > usize::from(name.ends_with("_with_offset"))
    };
    let gains = context.get_devices()[0].quirks().built_ins_have_other_features
        && texts().any(|text| text.contains("call.uni"))
        && !texts().any(|text| text.split(".entry ").skip(1).any(takes_a_struct));
    // The front end knows nothing of the target. So it inlines only between equal lists of features, which
    // the back end ignores, and with a CPU's threshold, where a GPU's is eleven times that.
    let features = ["-target-feature", "+ptx72", "-target-feature", "+sm_86"];
    let threshold = ["-default-function-attr", "function-inline-threshold=2475"];
    gains.then(|| for_front_end(features.into_iter().chain(threshold).map(String::from)).collect())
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
    let signature =
        Signature { parameters: Vec::new(), indexing: Indexing::Sycl(None), hidden: None };
    Kernel::new(context, symbol.to_owned(), signature, handle).ok()
}

#[cfg(test)]
#[test]
fn only_a_variable_that_sycl_would_set_up_counts() {
    for (line, counts) in [
        (".visible .global .align 8 .b8 state[8] = {0, 0, 1};", true),
        (".global .align 8 .b8 _ZL5state[8];", true),
        (".global .align 4 .b8 table[4] = {1, 2, 3, 4};", false),
        ("\tld.global.u32 %r1, [%rd1];", false),
        (".extern .shared .align 4 .b8 tile[];", false),
    ] {
        assert_eq!(
            has_global_variables(format!(".version 7.6\n{line}\n").as_bytes()),
            counts,
            "{line}"
        );
    }
}
