//! The one path by which oneMKL is given work.

use crate::float::{Float, is_double};
use crate::loader;
use crate::sys::{Api, Pointer, Status};
use oneapi_rs::__private::{call_shim, submit_blocking, unsupported};
use oneapi_rs::Result;
use oneapi_rs::buffer::Borrows;
use oneapi_rs::prelude::*;

const INTEL: u32 = 0x8086;

/// Makes a command of one call into the shim. `action` completes "cannot …".
///
/// # Safety
/// `call` must return null, or the status of one function of the shim that it gave the queue. That
/// must touch no memory of a buffer but `operands`, and only as they allow.
pub(crate) unsafe fn submit<T: Float>(
    queue: &Queue,
    action: &str,
    operands: impl Borrows,
    call: impl FnOnce(&Api, Pointer) -> Status,
) -> Result<Event> {
    check_device::<T>(&queue.get_device(), action)?;
    let api = loader::api()?;
    // SAFETY: the caller vouches for the memory. The shim was built for this runtime, catches
    // every exception, and waits for oneMKL's host tasks.
    let (event, outcome) = unsafe {
        submit_blocking(queue, operands, |native| call_shim(action, || call(api, native)))
    }?;
    outcome.map(|()| event)
}

fn check_device<T: Float>(device: &Device, action: &str) -> Result<()> {
    let supported = matches!(device.get_backend(), Backend::OpenCl | Backend::LevelZero)
        && (device.has(Aspect::Cpu)
            || device.has(Aspect::Gpu) && device.get_info::<info::device::VendorId>()? == INTEL);
    if !supported {
        return Err(unsupported(format!(
            "cannot {action} on {device}: oneMKL supports only CPUs and Intel GPUs; \
             use a queue on `Device::select(\"cpu\")`"
        )));
    }
    if is_double::<T>() && !device.has(Aspect::Fp64) {
        return Err(unsupported(format!("cannot {action} on {device}: it has no f64; use f32")));
    }
    Ok(())
}
