//! Owns one of oneMKL's descriptors.

use crate::float::{Float, is_double};
use crate::submit::submit;
use crate::sys::Pointer;
use crate::{loader, require};
use oneapi_rs::__private::{Loan, call_shim, drop_behind, out_of_memory};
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
    workspace: usize,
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

/// A generous guess at oneMKL's tables and scratch memory. On the CPU they were measured at 7 times
/// a row for a power of two, and 33 times for a prime.
fn workspace(shape: &[usize], element: usize) -> usize {
    let of_side = |side: &usize| {
        let rest = (2..=13).fold(*side, |mut rest, factor| {
            while rest.is_multiple_of(factor) {
                rest /= factor;
            }
            rest
        });
        side.saturating_mul(element * if rest == 1 { 8 } else { 40 })
    };
    shape.iter().map(of_side).fold(0, usize::saturating_add)
}

impl<T: Float> Plan<T> {
    pub(super) fn new<const D: usize>(
        queue: &Queue,
        shape: [usize; D],
        real: bool,
    ) -> Result<Self> {
        const { assert!(1 <= D && D <= 3, "an FFT has 1 to 3 dimensions") };
        require!(!shape.contains(&0), "cannot plan an FFT of {shape:?}: a length is 0");
        let element = size_of::<T>() * if real { 1 } else { 2 };
        let workspace = workspace(&shape, element);
        // oneMKL does not check its sums of sizes.
        let memory = queue.get_device().get_info::<info::device::GlobalMemSize>()?;
        let data = shape.iter().fold(element, |bytes, side| bytes.saturating_mul(*side));
        if data.saturating_add(workspace) as u64 > memory {
            return Err(out_of_memory(format!(
                "cannot plan an FFT of {shape:?}: its data and tables would not fit the device's {memory} bytes"
            )));
        }
        let mut plan = Self {
            queue: queue.clone(),
            shape: shape.into(),
            len: shape.iter().product(),
            workspace,
            descriptor: Descriptor(std::ptr::null_mut()),
            // SAFETY: there are no elements.
            token: unsafe { queue.alloc_uninit(0) }?,
        };
        plan.check_room()?;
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

    /// On the CPU, a transform that cannot allocate does nothing and reports success. So this tries
    /// the allocation first.
    fn check_room(&self) -> Result<()> {
        let Self { shape, workspace, .. } = self;
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(*workspace).map_err(|_| {
            out_of_memory(format!(
                "an FFT of {shape:?} may need {workspace} bytes, and they are not free"
            ))
        })?;
        // Or the compiler would leave the allocation out.
        std::hint::black_box(trial);
        Ok(())
    }

    /// Refuses an operand that does not have `len` elements.
    pub(super) fn check(&self, name: &str, operand: &Loan<'_>, len: usize) -> Result<()> {
        let (shape, count) = (&self.shape, operand.len());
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
        operands: [Loan<'_>; N],
    ) -> Result<Event> {
        self.check_room()?;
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
