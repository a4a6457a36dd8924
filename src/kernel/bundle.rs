//! The kernels built from one source.

use super::build::LeftOut;
use super::{Kernel, SourceBundle};
use crate::{Error, Result};
use std::sync::Arc;

/// The kernels built from one source.
#[derive(Clone, Debug)]
pub struct KernelBundle {
    kernels: Arc<[Kernel]>,
    log: Arc<str>,
    from_cache: bool,
    left_out: Option<Arc<LeftOut>>,
}

impl KernelBundle {
    pub(super) fn new(
        source: &SourceBundle,
        mut kernels: Vec<Kernel>,
        log: &str,
        from_cache: bool,
    ) -> Self {
        kernels.sort_by(|a, b| a.name().cmp(b.name()));
        let left_out = LeftOut::of(source).map(Arc::new);
        Self { kernels: kernels.into(), log: log.into(), from_cache, left_out }
    }

    /// The kernel called `name`: `"scale"`, `"ns::scale"`, or an instantiation as it was spelled.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let source = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }";
    /// let queue = Queue::builder().device(&Device::select("opencl")?).build()?;
    /// let bundle = queue.get_context().create_kernel_bundle_from_opencl(source)?.build()?;
    /// let scale = bundle.get_kernel("scale")?;
    /// assert_eq!(scale.signature().to_string(), "(float* x, float by)");
    /// assert!(matches!(bundle.get_kernel("shift"), Err(Error::UnknownKernel { .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// - [`Error::UnknownKernel`] if the source has no such kernel.
    /// - [`Error::Unsupported`] if it has one that no device of the context can run, with the
    ///   feature that it needs. Finding that out takes another compilation, once for each name.
    pub fn get_kernel(&self, name: &str) -> Result<Kernel> {
        self.kernels.iter().find(|kernel| kernel.name() == name).cloned().ok_or_else(|| {
            // With a `using namespace`, the compiler would find it under this name too.
            let suffix = format!("::{name}");
            let is_here = self.kernels.iter().any(|kernel| kernel.name().ends_with(&suffix));
            let left_out =
                self.left_out.as_ref().filter(|_| !is_here).and_then(|all| all.why(name));
            left_out.unwrap_or_else(|| Error::UnknownKernel {
                name: name.to_owned(),
                available: self.kernels.iter().map(|kernel| kernel.name().to_owned()).collect(),
            })
        })
    }

    /// All the kernels that a device of the context can run, by name.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// What the compiler printed, such as warnings. The cache keeps it too.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// Whether the kernels were loaded from a [`KernelCache`](super::KernelCache), with no
    /// compiler run.
    pub fn is_from_cache(&self) -> bool {
        self.from_cache
    }
}
