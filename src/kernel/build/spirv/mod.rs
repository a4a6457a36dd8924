//! Building SPIR-V.

mod module;

pub use module::Module;

use super::{Built, described};
use crate::context::Context;
use crate::device::Device;
use crate::error::error;
use crate::kernel::{Kernel, SourceBundle};
use crate::{Error, Result, sys};
use oneapi_rs_toolchain::reflect;
use oneapi_rs_toolchain::spirv::{forget_language, has_local_variables, repair_ids};
use std::collections::HashMap;

/// The refusal of `code` that reads its ids in a way that could not be repaired.
pub(crate) fn would_crash(code: &str, device: &Device) -> Error {
    error!(
        Unsupported,
        "{code} would crash the compiler in the driver of {device}; install Intel's GPU driver 23.43 or \
         later, or compile with `-fno-sycl-early-optimizations`"
    )
}

/// Whether the devices of `context` would share the local memory that `module` declares.
pub(super) fn would_share_locals(context: &Context, module: &[u8]) -> bool {
    context.get_devices()[0].quirks().shares_local_variables && has_local_variables(module)
}

/// Builds `module`, mended where a driver would get it wrong.
///
/// # Safety
/// It must be valid.
pub(super) unsafe fn build_mended(
    context: &Context,
    module: &[u8],
    options: &[String],
) -> Result<(sys::Bundle, String)> {
    let mut module = module.to_vec();
    if let Some(device) =
        context.get_devices().iter().find(|device| device.quirks().crashes_on_cast_ids)
        && !repair_ids(&mut module)
    {
        return Err(would_crash("these compiled kernels", device));
    }
    if would_share_locals(context, &module) {
        forget_language(&mut module);
    }
    // SAFETY: the caller vouches for it, and mending keeps it valid.
    unsafe { sys::Bundle::build_spirv(context.handle(), &module, options) }
}

pub(super) fn build(source: &SourceBundle, bytes: &[u8]) -> Result<Built> {
    let module = Module::parse(bytes)?;
    let mentions = |word: &[u8]| bytes.windows(word.len()).any(|window| window == word);
    // That extension marks a `device_global`. Only the run-time compiler tells the runtime of one,
    // and a launch crashes if it does not know.
    if module.has_global_variables() && mentions(b"SPV_INTEL_global_variable_") {
        return Err(error!(
            Unsupported,
            "a compiled kernel cannot use `device_global`; pass a buffer, or build from source"
        ));
    }
    for device in source.context.get_devices() {
        if let Some(lacking) = module.needs().lacking_on(device) {
            return Err(error!(
                Unsupported,
                "these compiled kernels use {lacking}, which {device} lacks; keep the kernels that need \
                 it in a file of their own, and build that for a context without this device"
            ));
        }
    }
    // SAFETY: `Code::Spirv` holds only modules that were vouched for.
    let built = unsafe { build_mended(&source.context, bytes, &source.options) };
    let (bundle, log) = built.map_err(|error| match error {
        Error::Build { log } => Error::Build { log: log + "\nA common cause is a call of the C++ library, such as `std::exp`; use `sycl::exp`." },
        other => other,
    })?;
    let images = [bytes.to_vec()];
    let (names, descriptions) = (reflect::kernels(&images), reflect::descriptions(&images));
    let names: HashMap<_, _> = names.iter().map(|(name, symbol)| (symbol.as_str(), name)).collect();
    let mut kernels = Vec::new();
    for (symbol, compiled) in
        module.kernels().filter(|(symbol, _)| !reflect::is_description(symbol))
    {
        let name = names.get(symbol).map_or(symbol, |name| name);
        // A module from `oneapi-rs-build` describes its kernels better than SPIR-V's types do.
        let signature = match descriptions.get(name) {
            Some(description) => described::signature(name, description, Some(compiled))?,
            None => compiled.clone(),
        };
        kernels.push((
            Kernel::new(
                &source.context,
                name.to_owned(),
                signature,
                bundle.kernel(symbol)?.into_direct(),
            )?,
            symbol.to_owned(),
        ));
    }
    Ok(Built { kernels, log, reloadable: true, ptx: Vec::new(), _program: None })
}
