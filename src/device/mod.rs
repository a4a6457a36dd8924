//! Devices: choosing, querying and splitting them.

mod discovery;
mod features;
pub(crate) mod filter;
mod misfit;
mod nvidia;
mod partition;
mod quirks;
mod twins;

pub(crate) use features::Features;
pub use partition::Partition;
pub(crate) use quirks::Quirks;
pub(crate) use twins::without_twins;

#[cfg(doc)]
use crate::Error;
use crate::info::{self, Aspect, Backend, DeviceType, Query, device as query};
use crate::platform::Platform;
use crate::{Result, sys};
use partition::Family;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Mutex;

/// A CPU, GPU or accelerator that runs kernels.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// // A GPU if there is one, else a CPU.
/// let device = Device::select("gpu,cpu")?;
/// println!("{device}: doubles {}", device.has(Aspect::Fp64));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Device(&'static Inner);

struct Inner {
    handle: sys::Device,
    platform: Platform,
    name: String,
    kind: DeviceType,
    limits: Limits,
    quirks: Quirks,
    /// The sub-devices that this one was made with.
    family: Option<&'static Family>,
    /// Each split is made once and kept, so that a device is a plain reference.
    splits: Mutex<Vec<(Partition, &'static Family)>>,
}

/// What [`Device::can_access_peer`] asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PeerAccess {
    /// Loads and stores.
    Memory,
    /// Atomic operations too.
    Atomics,
}

/// The answers that hot paths need.
#[derive(PartialEq)]
pub(crate) struct Limits {
    pub(crate) features: Features,
    pub(crate) compute_units: usize,
    pub(crate) work_item_sizes: [usize; 3],
    pub(crate) global_memory: u64,
    pub(crate) largest_allocation: u64,
    pub(crate) local_memory: usize,
}

fn ask<Q: Query<Device>>(handle: &sys::Device) -> Result<Q::Value> {
    info::answer(Q::__NAME, &handle.info(Q::__NAME)?)
}

impl Device {
    pub(crate) fn wrap(
        handle: sys::Device,
        platform: &Platform,
        family: Option<&'static Family>,
    ) -> Result<Self> {
        let kind = ask::<query::DeviceType>(&handle)?;
        let driver = quirks::Driver {
            backend: platform.get_backend(),
            kind,
            vendor: ask::<query::VendorId>(&handle)?,
            version: &ask::<query::DriverVersion>(&handle)?,
            platform: &platform.get_info::<info::platform::Name>()?,
        };
        let inner = Inner {
            platform: platform.clone(),
            name: ask::<query::Name>(&handle)?,
            kind,
            quirks: Quirks::of(&driver, sys::soname(), sys::release()),
            limits: Limits {
                features: Features::of(|aspect| handle.has(aspect.sycl_name()).unwrap_or(false)),
                largest_allocation: ask::<query::MaxMemAllocSize>(&handle)?,
                compute_units: ask::<query::MaxComputeUnits>(&handle)? as usize,
                work_item_sizes: ask::<query::MaxWorkItemSizes>(&handle)?,
                local_memory: ask::<query::LocalMemSize>(&handle)? as usize,
                global_memory: ask::<query::GlobalMemSize>(&handle)?,
            },
            family,
            splits: Mutex::default(),
            handle,
        };
        Ok(Self(Box::leak(Box::new(inner))))
    }

    /// The devices of all platforms; perhaps none.
    ///
    /// # Errors
    /// Those of [`Platform::get_platforms`].
    pub fn get_devices() -> Result<Vec<Device>> {
        Ok(Platform::get_platforms()?.iter().flat_map(Platform::get_devices).cloned().collect())
    }

    /// The devices of one type; perhaps none.
    ///
    /// # Errors
    /// Those of [`Platform::get_platforms`].
    pub fn get_devices_of_type(kind: DeviceType) -> Result<Vec<Device>> {
        Ok(Self::get_devices()?.into_iter().filter(|device| device.0.kind == kind).collect())
    }

    /// The device that a filter of the form `backend:type:index` picks.
    ///
    /// Each part is optional, so `"gpu"`, `"cuda:1"`, `"opencl:cpu"` and `""` are all filters. The
    /// index counts the devices that match the other parts. Without one the best match wins: a GPU
    /// before a CPU, and a native backend before OpenCL. Commas separate fallbacks: `"gpu,cpu"`.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let best = Device::select("")?;
    /// assert_eq!(Device::select(&best.get_backend().to_string())?, best);
    /// assert!(matches!(Device::select("cpu:99"), Err(Error::NoDevice { .. })));
    /// assert!(matches!(Device::select("fastest"), Err(Error::InvalidSelector { .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// - [`Error::InvalidSelector`] if `filter` does not have that form.
    /// - [`Error::NoDevice`] if nothing matches. If the machine has an NVIDIA card that the runtime
    ///   does not list, the message says why.
    /// - Those of [`Platform::get_platforms`].
    pub fn select(filter: &str) -> Result<Device> {
        filter::select(filter)
    }

    /// Answers one of the queries in [`info::device`].
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the device cannot answer the query, or answers with a value that
    /// this crate does not know.
    pub fn get_info<Q: Query<Self>>(&self) -> Result<Q::Value> {
        ask::<Q>(&self.0.handle)
    }

    /// Whether the device has an optional feature.
    pub fn has(&self, aspect: Aspect) -> bool {
        self.0.handle.has(aspect.sycl_name()).unwrap_or(false)
    }

    /// Whether the hardware lets this device reach the device memory of `peer` in the given way.
    ///
    /// If so, a `copy` between them need not pass through the host.
    ///
    /// # Errors
    /// Only the [common ones](Error#common-errors). Devices of different backends give `Ok(false)`.
    pub fn can_access_peer(&self, peer: &Device, access: PeerAccess) -> Result<bool> {
        if self == peer
            || self.get_backend() != peer.get_backend()
            || self.quirks().lacks_peer_query
        {
            return Ok(self == peer);
        }
        self.0.handle.can_access_peer(&peer.0.handle, access == PeerAccess::Atomics)
    }

    /// The platform that serves the device.
    pub fn get_platform(&self) -> Platform {
        self.0.platform.clone()
    }

    /// The driver interface behind the device.
    pub fn get_backend(&self) -> Backend {
        self.0.platform.get_backend()
    }

    /// The device that this sub-device was split from.
    pub fn get_parent(&self) -> Option<Device> {
        self.0.family.map(Family::parent)
    }

    /// For a sub-device, all those of its split, itself among them.
    pub(crate) fn split(&self) -> Option<&'static [Device]> {
        self.0.family.map(Family::members)
    }

    pub(crate) fn handle(&self) -> &'static sys::Device {
        &self.0.handle
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    pub(crate) fn quirks(&self) -> &'static Quirks {
        &self.0.quirks
    }

    /// Whether this crate's own cache serves a context of `devices`.
    pub(crate) fn reload_binaries(devices: &[Device]) -> bool {
        devices.iter().all(|device| {
            let is_alike = || device.0.name == devices[0].0.name;
            device.quirks().reloads_binaries && (!device.quirks().gives_one_binary || is_alike())
        })
    }

    pub(crate) fn is_cpu(&self) -> bool {
        self.0.kind == DeviceType::Cpu
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// The name, backend and type, as in `NVIDIA H100 (cuda:gpu)`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.family {
            Some(family) => write!(f, "part {} of {}", family.position(self), family.parent()),
            None => write!(f, "{} ({}:{})", self.0.name, self.get_backend(), self.0.kind),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
