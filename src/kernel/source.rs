//! Building kernels from SYCL source.

use super::{Inner, Kernel, KernelBundle};
use crate::context::Context;
use crate::error::error;
use crate::{Result, sys};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The compiler recurses on expressions, and overflows an ordinary thread's stack.
const COMPILER_STACK: usize = 256 << 20;

/// Kernel source that is ready to build.
#[derive(Clone, Debug)]
#[must_use = "call `build` to compile the source"]
pub struct SourceBundle {
    context: Context,
    text: String,
}

impl Context {
    /// Takes SYCL C++ source with `extern "C"` free-function kernels.
    pub fn create_kernel_bundle_from_source(&self, source: &str) -> Result<SourceBundle> {
        Ok(SourceBundle { context: self.clone(), text: source.to_owned() })
    }
}

impl SourceBundle {
    /// Compiles the source for every device of the context.
    pub fn build(&self) -> Result<KernelBundle> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size(COMPILER_STACK)
                .spawn_scoped(scope, || self.compile());
            let thread = thread.map_err(|cause| {
                error!(Runtime, "cannot start a thread for the compiler: {cause}")
            })?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn compile(&self) -> Result<KernelBundle> {
        let options = ["-fno-sycl-dead-args-optimization".to_owned()];
        let source = sys::Source {
            text: &self.text,
            headers: &[],
            options: &options,
            registered_names: &[],
        };
        let (bundle, _log) = sys::Bundle::build(self.context.handle(), &source)?;
        // The runtime cannot list a run-time-compiled bundle, but its images hold the symbols.
        let images = bundle.images()?;
        let words = images
            .iter()
            .flat_map(|image| image.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_'));
        let names: BTreeSet<_> = words
            .filter_map(|word| std::str::from_utf8(word).ok()?.strip_prefix("__sycl_kernel_"))
            .collect();
        let mut kernels = Vec::new();
        for name in names {
            if bundle.symbol(name)?.is_some() {
                let handle = bundle.kernel(name)?;
                let limits = self
                    .context
                    .get_devices()
                    .iter()
                    .map(|device| Ok((device.clone(), handle.limits(device.handle())?)));
                let limits = limits.collect::<Result<_>>()?;
                kernels.push(Kernel(Arc::new(Inner {
                    name: name.to_owned(),
                    handle,
                    context: self.context.handle().clone(),
                    limits,
                })));
            }
        }
        Ok(KernelBundle { kernels: kernels.into() })
    }
}
