//! The kernels built from one source.

use super::Kernel;
use crate::{Error, Result};
use std::sync::Arc;

/// The kernels built from one source.
#[derive(Clone, Debug)]
pub struct KernelBundle {
    kernels: Arc<[Kernel]>,
    log: Arc<str>,
    from_cache: bool,
}

impl KernelBundle {
    pub(super) fn new(mut kernels: Vec<Kernel>, log: &str, from_cache: bool) -> Self {
        kernels.sort_by(|a, b| a.name().cmp(b.name()));
        Self { kernels: kernels.into(), log: log.into(), from_cache }
    }

    /// The kernel called `name`: `"scale"`, `"ns::scale"`, or an instantiation as it was spelled.
    pub fn get_kernel(&self, name: &str) -> Result<Kernel> {
        self.kernels.iter().find(|kernel| kernel.name() == name).cloned().ok_or_else(|| {
            Error::UnknownKernel {
                name: name.to_owned(),
                available: self.kernels.iter().map(|kernel| kernel.name().to_owned()).collect(),
            }
        })
    }

    /// All the kernels, by name.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// What the compiler printed, such as warnings. The cache keeps it too.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// Whether the kernels were loaded from a [`KernelCache`](super::KernelCache), with no
    /// compiler run. Only OpenCL devices allow that.
    pub fn is_from_cache(&self) -> bool {
        self.from_cache
    }
}
