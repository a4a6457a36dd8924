//! Contexts: the devices that share memory and kernels.

#[cfg(doc)]
use crate::Error;
use crate::device::Device;
use crate::error::error;
use crate::platform::Platform;
use crate::sync::{Chain, lock};
use crate::{Result, fork, sys};
use std::any::Any;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

/// A set of devices of one platform. Buffers and kernels work only in the context that made them.
///
/// Most programs never make one: queues share their platform's default context.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let shared = Queue::try_new()?;
/// let context = Context::new(&[shared.get_device()])?;
/// let own = Queue::builder().context(&context).build()?;
/// let numbers = own.upload(&[1, 2, 3])?;
/// assert!(matches!(shared.download(&numbers), Err(Error::WrongContext { .. })));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Context(Arc<Inner>);

struct Inner {
    handle: Arc<sys::Context>,
    devices: Vec<Device>,
    /// The wrapper keeps `Context` and `Queue` unwind-safe.
    attachments: Chain<AssertUnwindSafe<Box<dyn Any + Send + Sync>>>,
}

impl Context {
    /// Makes a new context for `devices`.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `devices` is empty, lists a device twice, or mixes platforms.
    pub fn new(devices: &[Device]) -> Result<Context> {
        let first = devices
            .first()
            .ok_or_else(|| error!(InvalidArgument, "a context needs at least one device"))?;
        for (index, device) in devices.iter().enumerate() {
            if device.get_platform() != first.get_platform() {
                return Err(error!(
                    InvalidArgument,
                    "{first} and {device} cannot share a context: their platforms differ"
                ));
            }
            if devices[..index].contains(device) {
                return Err(error!(
                    InvalidArgument,
                    "{device} is listed twice; a context takes each device once"
                ));
            }
        }
        Ok(Self::wrap(sys::Context::new(devices.iter().map(Device::handle))?, devices.to_vec()))
    }

    fn wrap(handle: sys::Context, devices: Vec<Device>) -> Self {
        Self(Arc::new(Inner { handle: Arc::new(handle), devices, attachments: Chain::default() }))
    }

    /// The devices in the context; at least one.
    pub fn get_devices(&self) -> &[Device] {
        &self.0.devices
    }

    pub(crate) fn handle(&self) -> &Arc<sys::Context> {
        &self.0.handle
    }

    /// The context's one `T`, made on first use. This is how higher modules keep state for each
    /// context. A `T` must not hold the `Context`, or neither would ever be dropped.
    pub(crate) fn attachment<T: Any + Send + Sync>(&self, make: impl Fn() -> T) -> &T {
        if fork::is_child() {
            return Box::leak(Box::new(make()));
        }
        self.0
            .attachments
            .find_or_push(|known| known.0.downcast_ref(), || AssertUnwindSafe(Box::new(make())))
    }
}

impl Platform {
    /// The context that holds all of the platform's devices, which their queues share by default.
    ///
    /// # Errors
    /// Only the [common ones](Error#common-errors).
    pub fn get_default_context(&self) -> Result<Context> {
        let devices = self.get_devices();
        shared_by(devices, || Ok(Context::wrap(self.handle().default_context()?, devices.to_vec())))
    }
}

impl Device {
    /// The context that the device's queues share unless they are given another.
    pub(crate) fn default_context(&self) -> Result<Context> {
        match self.split() {
            // OpenCL does not let a sub-device use its parent's context, so a split has its own.
            Some(devices) => shared_by(devices, || Context::new(devices)),
            None => self.get_platform().get_default_context(),
        }
    }
}

/// The default context of `devices`, which is made on first use and then kept.
fn shared_by(devices: &[Device], make: impl FnOnce() -> Result<Context>) -> Result<Context> {
    fork::refuse_child()?;
    static DEFAULTS: Mutex<Vec<Context>> = Mutex::new(Vec::new());
    let mut defaults = lock(&DEFAULTS);
    if let Some(known) = defaults.iter().find(|known| known.get_devices() == devices) {
        return Ok(known.clone());
    }
    let context = make()?;
    defaults.push(context.clone());
    Ok(context)
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("devices", &self.0.devices).finish_non_exhaustive()
    }
}
