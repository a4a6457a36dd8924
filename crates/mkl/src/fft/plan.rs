//! Owns one of oneMKL's descriptors.

use crate::float::{Float, is_double};
use crate::submit::submit;
use crate::sys::Pointer;
use crate::{loader, require};
use oneapi_rs::__private::{Operand, call_shim, drop_behind};
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::fmt;

/// A descriptor for elements of `T`, committed to `queue`.
///
/// Invariant: the descriptor is used only inside a submission to that queue. Those take turns and
/// leave nothing in flight, so no two uses overlap, and none outlasts a borrow of the plan.
pub(super) struct Plan<T: Float> {
    pub(super) queue: Queue,
    pub(super) shape: Vec<usize>,
    /// The product of `shape`.
    pub(super) len: usize,
    descriptor: Descriptor,
    /// Has no elements. It leads to the thread that frees memory.
    token: DeviceBuffer<T>,
}

/// Null, or a `mkl_shim_plan`.
struct Descriptor(Pointer);

// SAFETY: oneMKL ties a descriptor to no thread.
unsafe impl Send for Descriptor {}
// SAFETY: by the invariant of `Plan`, threads take turns.
unsafe impl Sync for Descriptor {}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if !self.0.is_null()
            && let Ok(api) = loader::api()
        {
            // SAFETY: we own the descriptor, and this is its last use. A failure only leaks it.
            _ = unsafe { call_shim("free an FFT plan", || (api.plan_release)(self.0)) };
        }
    }
}

impl<T: Float> Plan<T> {
    pub(super) fn new<const D: usize>(
        queue: &Queue,
        shape: [usize; D],
        real: bool,
    ) -> Result<Self> {
        const { assert!(1 <= D && D <= 3, "an FFT has 1 to 3 dimensions") };
        require!(!shape.contains(&0), "cannot plan an FFT of {shape:?}: a length is 0");
        // oneMKL allocates tables for the shape, and its sums of their sizes are not checked.
        let memory = queue.get_device().get_info::<info::device::GlobalMemSize>()?;
        let element = size_of::<T>() * if real { 1 } else { 2 };
        let bytes = shape.iter().try_fold(element, |bytes, side| bytes.checked_mul(*side));
        require!(
            bytes.is_some_and(|bytes| bytes as u64 <= memory),
            "cannot plan an FFT of {shape:?}: its data would not fit the device's {memory} bytes"
        );
        let mut plan = Self {
            queue: queue.clone(),
            shape: shape.into(),
            len: shape.iter().product(),
            descriptor: Descriptor(std::ptr::null_mut()),
            // SAFETY: there are no elements.
            token: unsafe { queue.alloc_uninit(0) }?,
        };
        let (sides, scale) = (shape.map(|side| side as i64), 1.0 / plan.len as f64);
        let out = &mut plan.descriptor.0;
        // SAFETY: planning touches no buffer, and `sides` has `D` elements.
        unsafe {
            submit::<T>(queue, "plan an FFT", (), |api, queue| {
                (api.plan_create)(queue, is_double::<T>(), real, sides.as_ptr(), D, scale, out)
            })
        }?;
        Ok(plan)
    }

    /// Refuses an operand that does not have `len` elements.
    pub(super) fn check(&self, name: &str, operand: &Operand<'_>, len: usize) -> Result<()> {
        let (shape, count) = (&self.shape, operand.count());
        require!(count == len, "an FFT of {shape:?} needs {len} elements in `{name}`, not {count}");
        Ok(())
    }

    /// Transforms the first operand into the last.
    ///
    /// # Safety
    /// A complex plan takes one operand, and a real plan two. They must have the type and length
    /// of their side of the transform, and be writable, except for a real forward transform's first.
    pub(super) unsafe fn compute<const N: usize>(
        &self,
        forward: bool,
        operands: [Operand<'_>; N],
    ) -> Result<Event> {
        let (from, to) = (operands[0].pointer(), operands[N - 1].pointer());
        // SAFETY: the caller vouches for the operands, and this is the descriptor's queue.
        unsafe {
            submit::<T>(&self.queue, "run an FFT", operands, |api, queue| {
                (api.plan_compute)(queue, self.descriptor.0, forward, from, to)
            })
        }
    }
}

impl<T: Float> Drop for Plan<T> {
    fn drop(&mut self) {
        // A descriptor may own device memory, and freeing that waits for unrelated commands.
        let descriptor = std::mem::replace(&mut self.descriptor, Descriptor(std::ptr::null_mut()));
        drop_behind(&self.token, descriptor);
    }
}

impl<T: Float> fmt::Debug for Plan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {}", self.shape, std::any::type_name::<T>())
    }
}
