//! Loading kernels that a build script compiled for NVIDIA GPUs.

use super::spirv::Module;
use super::{Built, described};
use crate::device::Device;
use crate::error::error;
use crate::info::device::BackendVersion;
use crate::kernel::{Kernel, SourceBundle};
use crate::{Error, Result, sys};
use oneapi_rs_toolchain::reflect;
use oneapi_rs_toolchain::syclbin::Syclbin;

/// The SYCLBIN in `archive` that this runtime can load and that suits `devices` best.
pub(in crate::kernel) fn choose<'a>(archive: &'a [u8], devices: &[Device]) -> Result<&'a [u8]> {
    let gpus = devices.iter().map(|device| Ok((device.to_string(), capability_of(device)?)));
    best(archive, &gpus.collect::<Result<Vec<_>>>()?, sys::release())
}

fn capability_of(device: &Device) -> Result<(u32, u32)> {
    let version = device.get_info::<BackendVersion>()?;
    let parts = version.split_once('.');
    parts
        .and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)))
        .ok_or_else(|| error!(Runtime, "{device} gives `{version}` as its compute capability"))
}

/// `gpus` has the name and the compute capability of each, and is not empty.
fn best<'a>(archive: &'a [u8], gpus: &[(String, (u32, u32))], release: &str) -> Result<&'a [u8]> {
    let suitable = Syclbin::all_in(archive)
        .filter(|syclbin| gpus.iter().all(|(_, gpu)| syclbin.architecture.runs_on(*gpu)));
    let Some(best) = suitable.max_by_key(|syclbin| syclbin.architecture) else {
        let (gpu, (major, minor)) = gpus.iter().min_by_key(|(_, gpu)| gpu).unwrap_or(&gpus[0]);
        let built: Vec<_> =
            Syclbin::all_in(archive).map(|syclbin| syclbin.architecture.to_string()).collect();
        let built = if built.is_empty() { "no NVIDIA GPU".into() } else { built.join(" and ") };
        return Err(error!(
            Unsupported,
            "{gpu} cannot run these kernels, which were compiled for {built}; \
             add `.nvidia(\"sm_{major}{minor}\")` to their `Kernels` in build.rs"
        ));
    };
    if best.release != release {
        return Err(error!(
            Unsupported,
            "these kernels were compiled by DPC++ {0}, and on NVIDIA GPUs only that release runs \
             them, but the runtime is {release}; build and run the program with the runtime \
             of {0} (see ONEAPI_RS_ROOT), or compile the kernels with the icpx of {release}",
            best.release
        ));
    }
    Ok(best.bytes)
}

/// `spirv` is the same source as compiled for other devices.
pub(super) fn build(source: &SourceBundle, syclbin: &[u8], spirv: &[u8]) -> Result<Built> {
    // SAFETY: `Code::Syclbin` holds only what `choose` found to be this release's.
    let bundle = unsafe { sys::Bundle::load(source.context.handle(), syclbin) };
    let bundle = bundle.map_err(|error| match error {
        Error::Build { log } => error!(
            Unsupported,
            "NVIDIA's driver cannot load the compiled kernels; it may be older than the CUDA \
             toolkit that compiled them:\n{log}"
        ),
        other => other,
    })?;
    let (module, images) = (Module::parse(spirv)?, [syclbin.to_vec()]);
    let descriptions = reflect::descriptions(&images);
    let mut kernels = Vec::new();
    for (name, symbol) in reflect::kernels(&images) {
        // The runtime silently leaves out code that needs what the device lacks.
        if bundle.symbol(&symbol)?.is_none() {
            return Err(error!(
                Unsupported,
                "kernel `{name}` needs a feature, a work-group size or a sub-group size that {} lacks",
                source.context.get_devices()[0]
            ));
        }
        let description = descriptions.get(&name).map_or(&[][..], Vec::as_slice);
        let signature = described::signature(&name, description, module.signature(&symbol))?;
        let handle = bundle.kernel(&symbol)?;
        let handle = if module.has_global_variables() { handle } else { handle.into_direct() };
        let kernel = Kernel::new(&source.context, name, signature, handle)?;
        kernels.push((kernel, symbol));
    }
    Ok(Built { kernels, ..Built::default() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use oneapi_rs_toolchain::syclbin::Architecture;

    /// Chooses among SYCLBINs of 2025.3.2, each of which holds the name of its architecture.
    fn chosen(built: &[&str], gpus: &[(u32, u32)], release: &str) -> Result<String> {
        let mut archive = Vec::new();
        for name in built {
            let architecture = Architecture::parse(name).unwrap();
            Syclbin { architecture, release: "2025.3.2", bytes: name.as_bytes() }
                .append_to(&mut archive);
        }
        let gpus: Vec<_> = gpus.iter().map(|gpu| (format!("GPU {gpu:?}"), *gpu)).collect();
        Ok(String::from_utf8_lossy(best(&archive, &gpus, release)?).into_owned())
    }

    #[test]
    fn the_latest_architecture_that_every_gpu_runs_is_chosen() -> Result<()> {
        let built = ["sm_80", "sm_100", "sm_90", "sm_70"];
        assert_eq!(chosen(&built, &[(9, 0)], "2025.3.2")?, "sm_90");
        assert_eq!(chosen(&built, &[(9, 0), (8, 6)], "2025.3.2")?, "sm_80");
        Ok(())
    }

    #[test]
    fn a_refusal_says_what_was_built_and_what_is_needed() {
        for (built, release, parts) in [
            (&[][..], "2025.3.2", ["for no NVIDIA GPU", ".nvidia(\"sm_86\")"]),
            (&["sm_90", "sm_100"], "2025.3.2", ["GPU (8, 6) cannot", "for sm_90 and sm_100"]),
            (&["sm_80"], "2026.2.1", ["by DPC++ 2025.3.2", "the runtime is 2026.2.1"]),
        ] {
            let error = chosen(built, &[(9, 0), (8, 6)], release).unwrap_err();
            assert!(matches!(error, Error::Unsupported { .. }), "{error}");
            assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
        }
    }
}
