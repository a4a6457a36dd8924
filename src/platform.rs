//! Platforms: the drivers that the runtime found.

use crate::cache::KernelCache;
use crate::context::Context;
use crate::device::Device;
use crate::error::error;
use crate::info::{self, Backend, Query};
use crate::sync::lock;
use crate::{Error, Result, sys};
use std::fmt;
use std::sync::{Mutex, OnceLock};

/// One driver and the devices that it serves.
#[derive(Clone)]
pub struct Platform(&'static Inner);

struct Inner {
    handle: sys::Platform,
    backend: Backend,
    devices: OnceLock<Vec<Device>>,
    default_context: Mutex<Option<Context>>,
}

impl Platform {
    /// The platforms that `ONEAPI_DEVICE_SELECTOR` leaves visible; perhaps none.
    ///
    /// The first call into this crate loads the runtime and fixes this list for the process.
    pub fn get_platforms() -> Result<Vec<Platform>> {
        static PLATFORMS: OnceLock<Result<Vec<Platform>>> = OnceLock::new();
        PLATFORMS.get_or_init(enumerate).clone()
    }

    /// The platform's devices, without sub-devices.
    pub fn get_devices(&self) -> &[Device] {
        self.0.devices.get().map_or(&[], Vec::as_slice)
    }

    /// The driver interface behind the platform.
    pub fn get_backend(&self) -> Backend {
        self.0.backend
    }

    /// Answers one of the queries in [`info::platform`].
    pub fn get_info<Q: Query<Self>>(&self) -> Result<Q::Value> {
        info::answer(Q::__NAME, &self.0.handle.info(Q::__NAME)?)
    }

    /// The context that holds all of the platform's devices, which their queues share by default.
    pub fn get_default_context(&self) -> Result<Context> {
        let mut slot = lock(&self.0.default_context);
        let context = match slot.take() {
            Some(context) => context,
            None => Context::wrap(self.0.handle.default_context()?, self.get_devices().to_vec()),
        };
        Ok(slot.insert(context).clone())
    }
}

fn enumerate() -> Result<Vec<Platform>> {
    let mut platforms = Vec::new();
    for handle in sys::Platform::enumerate().map_err(blame_selector)? {
        // A backend that is newer than this crate is passed over.
        let Ok(backend) = info::answer("backend", &handle.backend()?) else { continue };
        let inner =
            Inner { handle, backend, devices: OnceLock::new(), default_context: Mutex::new(None) };
        let platform = Platform(Box::leak(Box::new(inner)));
        let handles = platform.0.handle.devices().map_err(blame_selector)?;
        let devices = handles
            .into_iter()
            .map(|handle| Device::wrap(handle, &platform, None))
            .collect::<Result<Vec<_>>>()?;
        if !platform.0.devices.get_or_init(|| devices).is_empty() {
            platforms.push(platform);
        }
    }
    if platforms.iter().any(|platform| platform.0.backend != Backend::OpenCl) {
        KernelCache::default().share_with_runtime();
    }
    // Asked for a program's binary, the CUDA adapter gives its address. The runtime's disk cache
    // stores that for a SYCLBIN, which then never loads again. Compiled source is cached regardless.
    if platforms.iter().any(|platform| platform.0.backend == Backend::Cuda) {
        sys::set_start_up_variable("SYCL_CACHE_MAX_DEVICE_IMAGE_SIZE", Some("1".as_ref()));
    }
    Ok(platforms)
}

/// The value of `ONEAPI_DEVICE_SELECTOR`, if it is set.
pub(crate) fn device_selector() -> Option<String> {
    Some(std::env::var_os("ONEAPI_DEVICE_SELECTOR")?.to_string_lossy().into_owned())
}

fn blame_selector(error: Error) -> Error {
    match (device_selector(), &error) {
        (Some(selector), Error::Runtime { .. }) => error!(
            InvalidSelector,
            "{error}\nONEAPI_DEVICE_SELECTOR is `{selector}`; write it like `opencl:cpu` or `*:gpu`, or unset it"
        ),
        _ => error,
    }
}

impl PartialEq for Platform {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Platform {}

impl fmt::Debug for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Platform")
            .field("backend", &self.0.backend)
            .field("devices", &self.get_devices())
            .finish()
    }
}
