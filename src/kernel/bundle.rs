//! The kernels built from one source.

use super::source::Code;
use super::{Kernel, SourceBundle, build};
use crate::{Error, Result};
use std::sync::Arc;

/// The kernels built from one source.
#[derive(Clone, Debug)]
pub struct KernelBundle {
    kernels: Arc<[Kernel]>,
    log: Arc<str>,
    from_cache: bool,
    /// SYCL source, of which the runtime may have left kernels out.
    source: Option<Arc<SourceBundle>>,
}

impl KernelBundle {
    pub(super) fn new(
        source: &SourceBundle,
        mut kernels: Vec<Kernel>,
        log: &str,
        from_cache: bool,
    ) -> Self {
        kernels.sort_by(|a, b| a.name().cmp(b.name()));
        let source = matches!(source.code, Code::Sycl(_)).then(|| Arc::new(source.clone()));
        Self { kernels: kernels.into(), log: log.into(), from_cache, source }
    }

    /// The kernel called `name`: `"scale"`, `"ns::scale"`, or an instantiation as it was spelled.
    ///
    /// One that the source has and no device of the context can run gives [`Error::Unsupported`], with
    /// the feature that it needs. Finding that out takes another compilation.
    pub fn get_kernel(&self, name: &str) -> Result<Kernel> {
        self.kernels.iter().find(|kernel| kernel.name() == name).cloned().ok_or_else(|| {
            let left_out =
                self.source.as_ref().and_then(|source| build::why_left_out(source, name));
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
