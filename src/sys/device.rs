//! Platforms, devices and contexts.

use super::{
    Handle, Items, Need, Room, c_string, environment, exit, ffi, get, icd, loader, signals,
};
use crate::Result;

pub(crate) type Platform = Handle<ffi::sycl_shim_platform>;
pub(crate) type Device = Handle<ffi::sycl_shim_device>;
pub(crate) type Context = Handle<ffi::sycl_shim_context>;

/// Runs a call that may start a driver.
fn starting<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    loader::api()?;
    let result = signals::preserved(call);
    exit::arm_after(exit::Step::StartDriver);
    result
}

/// Makes a call that writes a new context. The first on a CPU device sets its compiler up.
fn new_context(
    function: impl FnOnce(&ffi::Api, *mut *mut ffi::sycl_shim_context) -> ffi::sycl_shim_result,
) -> Result<Context> {
    const ACTION: &str = "create a context";
    let _room = Room::reserve(ACTION, Need { code: 16, data: 32 })?;
    starting(|| Handle::create(ACTION, function)).map_err(|error| {
        match error.to_string().contains("DEVICE_NOT_AVAILABLE") {
            true => error.and("Intel's CPU driver says so if it lacks its *.rtl, cllibrary*.o or libocl_svml_*.so"),
            false => error,
        }
    })
}

impl Platform {
    /// Enumerates the platforms. Call it once: it changes the environment.
    pub(crate) fn enumerate() -> Result<Vec<Self>> {
        // SAFETY: the call takes only a sink, to which it pushes platforms.
        let list = || unsafe {
            Ok(Items::of("list the platforms", |api, out| api.sycl_shim_platforms(out))?.handles())
        };
        icd::announced(|| environment::with_slots_for_drivers(|| starting(list)))
    }

    pub(crate) fn backend(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live.
        Items::of("query a backend", |api, out| unsafe {
            api.sycl_shim_platform_backend(self.raw(), out)
        })
        .map(Items::texts)
    }

    pub(crate) fn devices(&self) -> Result<Vec<Device>> {
        // SAFETY: the handle is live, and the call pushes devices.
        starting(|| unsafe {
            Ok(Items::of("list the devices", |api, out| {
                api.sycl_shim_platform_devices(self.raw(), out)
            })?
            .handles())
        })
    }

    pub(crate) fn info(&self, query: &str) -> Result<Vec<String>> {
        let (action, query) =
            (format!("query the platform's `{query}`"), c_string("a query", query)?);
        // SAFETY: the handle and the string are live.
        Items::of(&action, |api, out| unsafe {
            api.sycl_shim_platform_info(self.raw(), query.as_ptr(), out)
        })
        .map(Items::texts)
    }

    pub(crate) fn default_context(&self) -> Result<Context> {
        // SAFETY: the handle is live.
        new_context(|api, out| unsafe { api.sycl_shim_platform_default_context(self.raw(), out) })
    }
}

impl Device {
    pub(crate) fn info(&self, query: &str) -> Result<Vec<String>> {
        let (action, query) =
            (format!("query the device's `{query}`"), c_string("a query", query)?);
        // SAFETY: the handle and the string are live.
        Items::of(&action, |api, out| unsafe {
            api.sycl_shim_device_info(self.raw(), query.as_ptr(), out)
        })
        .map(Items::texts)
    }

    pub(crate) fn has(&self, aspect: &str) -> Result<bool> {
        let aspect = c_string("an aspect", aspect)?;
        // SAFETY: the handle and the string are live.
        get("query an aspect", false, |api, out| unsafe {
            api.sycl_shim_device_has(self.raw(), aspect.as_ptr(), out)
        })
    }

    /// The same under every backend, if the driver tells it.
    pub(crate) fn uuid(&self) -> Option<Vec<u8>> {
        // SAFETY: the handle is live.
        let ask = |api: &ffi::Api, out| unsafe { api.sycl_shim_device_uuid(self.raw(), out) };
        Items::of("identify a device", ask).ok()?.0.pop()
    }

    pub(crate) fn can_access_peer(&self, peer: &Self, atomics: bool) -> Result<bool> {
        // SAFETY: the handles are live.
        get("query peer access", false, |api, out| unsafe {
            api.sycl_shim_device_can_access_peer(self.raw(), peer.raw(), atomics, out)
        })
    }

    pub(crate) fn partition_equally(&self, units: usize) -> Result<Vec<Self>> {
        // SAFETY: the handle is live.
        Self::partition(|api, out| unsafe {
            api.sycl_shim_device_partition_equally(self.raw(), units, out)
        })
    }

    pub(crate) fn partition_by_counts(&self, units: &[usize]) -> Result<Vec<Self>> {
        // SAFETY: the handle and the slice are live.
        Self::partition(|api, out| unsafe {
            api.sycl_shim_device_partition_by_counts(self.raw(), units.as_ptr(), units.len(), out)
        })
    }

    pub(crate) fn partition_by_domain(&self, domain: &str) -> Result<Vec<Self>> {
        let domain = c_string("a domain", domain)?;
        // SAFETY: the handle and the string are live.
        Self::partition(|api, out| unsafe {
            api.sycl_shim_device_partition_by_domain(self.raw(), domain.as_ptr(), out)
        })
    }

    fn partition(
        function: impl FnOnce(&ffi::Api, ffi::sycl_shim_sink) -> ffi::sycl_shim_result,
    ) -> Result<Vec<Self>> {
        // SAFETY: the three functions above push devices.
        starting(|| Ok(unsafe { Items::of("split the device", function)?.handles() }))
    }
}

impl Context {
    pub(crate) fn new<'a>(devices: impl Iterator<Item = &'a Device>) -> Result<Self> {
        let devices: Vec<_> = devices.map(|device| device.raw().cast_const()).collect();
        // SAFETY: the handles are live for `'a`.
        new_context(|api, out| unsafe {
            api.sycl_shim_context_create(devices.as_ptr(), devices.len(), out)
        })
    }
}
