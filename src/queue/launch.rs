//! Launching kernels.

use super::{Queue, Submission};
use crate::error::error;
use crate::event::Event;
use crate::kernel::{Argument, Arguments, Kernel, KernelArgumentList};
use crate::range::LaunchRange;
use crate::usm::Access;
use crate::{Result, sys};
use smallvec::SmallVec;

impl Queue {
    /// Runs `kernel` over `range` with a tuple of `arguments`.
    ///
    /// # Safety
    /// The arguments must match the kernel's parameters. The kernel must stay in bounds, have no
    /// races, touch no memory but its arguments, and write no host or shared buffer passed by `&`.
    pub unsafe fn launch(
        &self,
        range: impl LaunchRange,
        kernel: &Kernel,
        arguments: impl KernelArgumentList,
    ) -> Result<Event> {
        let limits = kernel.limits_in(self.inner.context.handle(), &self.inner.device)?;
        let range = range.shape().resolve(&self.inner.device, limits);
        let range = range
            .map_err(|problem| error!(InvalidRange, "kernel `{}`: {problem}", kernel.name()))?;
        let arguments: Arguments<'_> = arguments.arguments();
        let mut submission = Submission::default().keeps(kernel.0.clone());
        let raw: SmallVec<[_; 8]> = arguments
            .iter()
            .map(|argument| match argument {
                Argument::Value(bytes) => sys::Argument::value(bytes),
                Argument::Memory(region) => {
                    submission.add(region.allocation, Access::Write);
                    sys::Argument::pointer(if region.len == 0 {
                        std::ptr::null()
                    } else {
                        region.pointer()
                    })
                }
            })
            .collect();
        // SAFETY: the submission names every buffer, and the caller vouches for the kernel.
        self.submit(submission, |stream| unsafe { stream.launch(&kernel.0.handle, &range, &raw) })
    }
}
