//! Start-up: the one listing of the platforms and their devices.

use super::Device;
use crate::cache::KernelCache;
use crate::error::error;
use crate::platform::Platform;
use crate::sync::lock;
use crate::{Error, Result, fork, sys};
use std::fmt;
use std::sync::{Mutex, OnceLock};

/// Each platform with its devices.
type Listing = Vec<(Platform, Vec<Device>)>;

static LISTING: OnceLock<Result<Listing>> = OnceLock::new();

impl Platform {
    /// The platforms that `ONEAPI_DEVICE_SELECTOR` leaves visible; perhaps none.
    ///
    /// The first call into this crate loads the runtime and fixes this list for the process.
    ///
    /// # Errors
    /// - [`Error::RuntimeUnavailable`] if the runtime cannot be found or loaded.
    /// - [`Error::InvalidSelector`] if the runtime refuses `ONEAPI_DEVICE_SELECTOR`.
    /// - [`Error::Runtime`] if the working directory is gone, and [`Error::OutOfMemory`] if
    ///   `ulimit` leaves no room to start. After these two, a later call tries again.
    pub fn get_platforms() -> Result<Vec<Platform>> {
        Ok(listing()?.iter().map(|(platform, _)| platform.clone()).collect())
    }

    /// The platform's devices, without sub-devices.
    pub fn get_devices(&self) -> &[Device] {
        let mut listing = LISTING.get().into_iter().flatten().flatten();
        listing.find(|(platform, _)| platform == self).map_or(&[], |(_, devices)| devices)
    }
}

impl fmt::Debug for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Platform")
            .field("backend", &self.get_backend())
            .field("devices", &self.get_devices())
            .finish()
    }
}

/// Starts the runtime if need be. A refusal to try is not kept, so that a call after its cure works.
fn listing() -> Result<&'static Listing> {
    fork::refuse_child()?;
    const ACTION: &str = "start the SYCL runtime";
    // Otherwise a thread would count what another's start-up has taken, and ask for it again.
    static STARTING: Mutex<()> = Mutex::new(());
    let _turn = LISTING.get().is_none().then(|| {
        fork::note_start();
        lock(&STARTING)
    });
    let mut _room = None;
    if LISTING.get().is_none() {
        sys::require_working_directory(ACTION)?;
        // The CPU driver starts a thread with a stack of 8 MiB for each core.
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
        _room = Some(sys::Room::reserve(ACTION, sys::Need { code: 192, data: 192 + 8 * cores })?);
    }
    LISTING.get_or_init(enumerate).as_ref().map_err(Clone::clone)
}

fn enumerate() -> Result<Listing> {
    let mut listing = Listing::new();
    for handle in super::misfit::hidden_from(sys::Platform::enumerate).map_err(blame_selector)? {
        let Some(platform) = Platform::wrap(handle)? else { continue };
        let handles = platform.handle().devices().map_err(blame_selector)?;
        let devices = handles
            .into_iter()
            .map(|handle| Device::wrap(handle, &platform, None))
            .collect::<Result<Vec<_>>>()?;
        if !devices.is_empty() {
            listing.push((platform, devices));
        }
    }
    if !listing.iter().all(|(_, devices)| Device::reload_binaries(devices)) {
        KernelCache::default().share_with_runtime();
    }
    // The limit keeps SYCLBINs out. Compiled source is cached regardless.
    let quirks = || listing.iter().flat_map(|(_, devices)| devices).map(Device::quirks);
    if quirks().any(|quirks| quirks.disk_cache_spoils_syclbins) {
        sys::change_environment(&[("SYCL_CACHE_MAX_DEVICE_IMAGE_SIZE", Some("1".as_ref()))]);
    }
    if quirks().any(|quirks| quirks.compiler_recurses) {
        sys::end_compilers_recursion();
    }
    const METHOD: &str = "POCL_WORK_GROUP_METHOD";
    if quirks().any(|quirks| quirks.miscompiles_barriers) && std::env::var_os(METHOD).is_none() {
        sys::change_environment(&[(METHOD, Some("cbs".as_ref()))]);
    }
    Ok(listing)
}

/// The value of `ONEAPI_DEVICE_SELECTOR`, if it is set.
pub(super) fn device_selector() -> Option<String> {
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
