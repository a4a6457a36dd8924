//! Owns one of oneMKL's descriptors.

use crate::element::Float;
use crate::job::{Job, call_on, table};
use crate::object::Object;
use crate::sys::{Api, Call, Pointer};
use crate::{require, with_room};
use oneapi_rs::__private::{LibraryQueue, Loan, call_shim, out_of_memory};
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// A descriptor for elements of `T`.
pub(super) struct Plan<T: Float> {
    pub(super) queue: Queue,
    pub(super) shape: Vec<usize>,
    /// The product of `shape`.
    pub(super) len: usize,
    workspace: usize,
    descriptor: Arc<Object>,
    /// On the queue to which the descriptor is tied, and which it keeps.
    on: Call,
    element: PhantomData<fn() -> T>,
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
        check_room(workspace)?;
        let (api, len) = (table::<T, Api>(queue, "an FFT")?, shape.iter().product());
        let (sides, scale) = (shape.map(|side| side as i64), 1.0 / len as f64);
        let own = LibraryQueue::new(&queue.get_context(), &queue.get_device())?;
        let on = call_on::<T>(&own);
        // SAFETY: planning touches no buffer, and `sides` has `D` elements.
        let descriptor = unsafe {
            let descriptor = Object::new(queue, api.plan_release, own);
            call_shim("plan an FFT", || {
                (api.plan_create)(on, real, sides.as_ptr(), D, scale, &mut descriptor.lock())
            })?;
            Arc::new(descriptor)
        };
        Ok(Self {
            queue: queue.clone(),
            shape: shape.into(),
            len,
            workspace,
            descriptor,
            on,
            element: PhantomData,
        })
    }

    /// Refuses an operand that does not have `len` elements.
    pub(super) fn check(&self, name: &str, operand: &Loan<'_>, len: usize) -> Result<()> {
        let (shape, count) = (&self.shape, operand.len());
        require!(count == len, "an FFT of {shape:?} needs {len} elements in `{name}`, not {count}");
        Ok(())
    }

    /// Adds a transform.
    ///
    /// # Safety
    /// Both must be operands, and one and the same if the plan is complex. They must have the type and length
    /// of their side of the transform, and be writable, except for the input of a real forward transform.
    pub(super) unsafe fn add_to(
        &self,
        job: &mut Job<'_, T>,
        forward: bool,
        from: Pointer,
        to: Pointer,
    ) -> Result<()> {
        let (descriptor, on, workspace) = (self.descriptor.clone(), self.on, self.workspace);
        descriptor.check_queue("an FFT", job.queue)?;
        check_room(workspace)?;
        let api = table::<T, Api>(job.queue, job.name)?;
        // SAFETY: the caller vouches for the operands.
        unsafe {
            job.stage(move |_| {
                check_room(workspace)?;
                let plan = descriptor.lock();
                call_shim("run an FFT", || (api.plan_compute)(on, *plan, forward, from, to))
            })
        };
        Ok(())
    }
}

/// On the CPU, a transform that cannot allocate does nothing and reports success. So this tries the allocation
/// first.
fn check_room(workspace: usize) -> Result<()> {
    let trial = with_room::<u8>(workspace, || {
        format!("an FFT may need {workspace} bytes for its tables, and they are not free")
    })?;
    // Or the compiler would leave the allocation out.
    std::hint::black_box(trial);
    Ok(())
}

impl<T: Float> fmt::Debug for Plan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {}", self.shape, std::any::type_name::<T>())
    }
}
