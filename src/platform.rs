//! Platforms: the drivers that the runtime found.

#[cfg(doc)]
use crate::Error;
use crate::info::{self, Backend, Query};
use crate::{Result, sys};

/// One driver and the devices that it serves.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// for platform in Platform::get_platforms()? {
///     let name = platform.get_info::<info::platform::Name>()?;
///     println!("{name} ({}): {:?}", platform.get_backend(), platform.get_devices());
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Platform(&'static Inner);

struct Inner {
    handle: sys::Platform,
    backend: Backend,
}

impl Platform {
    /// Gives `None` for a backend that is newer than this crate.
    pub(crate) fn wrap(handle: sys::Platform) -> Result<Option<Self>> {
        let backend = info::answer("backend", &handle.backend()?).ok();
        Ok(backend.map(|backend| Self(Box::leak(Box::new(Inner { handle, backend })))))
    }

    /// The driver interface behind the platform.
    pub fn get_backend(&self) -> Backend {
        self.0.backend
    }

    /// Answers one of the queries in [`info::platform`].
    ///
    /// # Errors
    /// Only the [common ones](Error#common-errors).
    pub fn get_info<Q: Query<Self>>(&self) -> Result<Q::Value> {
        info::answer(Q::__NAME, &self.0.handle.info(Q::__NAME)?)
    }

    pub(crate) fn handle(&self) -> &'static sys::Platform {
        &self.0.handle
    }
}

impl PartialEq for Platform {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Platform {}
