//! Building SPIR-V.

mod module;

pub use module::Module;

use super::{Built, described};
use crate::error::error;
use crate::kernel::{Kernel, SourceBundle};
use crate::{Error, Result, sys};
use oneapi_rs_toolchain::reflect;
use std::collections::HashMap;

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
    // SAFETY: `Code::Spirv` holds only modules that were vouched for.
    let built =
        unsafe { sys::Bundle::build_spirv(source.context.handle(), bytes, &source.options) };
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
