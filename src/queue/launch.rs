//! Launching kernels.

use super::{Queue, Sink, Submission};
use crate::error::error;
use crate::event::Event;
use crate::kernel::arguments::{Argument, Arguments, Content};
use crate::kernel::{Indexing, Kernel, KernelArgumentList, ParameterKind, Signature};
use crate::range::{ErasedRange, LaunchRange, Order};
use crate::usm::Access;
use crate::{Error, Result, sys};
use smallvec::SmallVec;

impl Queue {
    /// Runs `kernel` over `range` with a tuple of `arguments`.
    ///
    /// The range and the arguments are checked against the kernel's
    /// [`Signature`] first. A buffer given for a `const` pointer is
    /// ordered as a read, and any other as a write. An image given for an `unsampled_image_handle`
    /// is ordered as its borrow says.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let source = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }";
    /// let queue = Queue::builder().device(&Device::select("opencl")?).build()?;
    /// let scale = Kernel::from_opencl(&queue, source, "scale")?;
    /// let mut x = buffer![&queue; 1.0_f32, 2.0]?;
    /// // SAFETY: there is one element for each work-item.
    /// unsafe { queue.launch(x.len(), &scale, (&mut x, 3.0_f32)) }?;
    /// assert_eq!(queue.download(&x)?.wait()?, [3.0, 6.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// - [`Error::InvalidRange`] if the range has other dimensions than the kernel, has an offset
    ///   outside OpenCL C, or is too large; or if its work-groups do not divide it, are too large,
    ///   or are not those that the kernel requires.
    /// - [`Error::InvalidArgument`] if an argument is missing, left over, wrongly named or of the
    ///   wrong type, or if local memory is empty or does not fit.
    /// - [`Error::WrongContext`] or [`Error::WrongDevice`] if the kernel or an argument is not of
    ///   this queue's context or device.
    /// - [`Error::Unsupported`] if the kernel needs a feature or more local memory than the device
    ///   has, or has hidden parameters.
    ///
    /// # Safety
    /// The kernel must stay in bounds, have no races, and touch no memory but its arguments. It
    /// must not write through a `const` pointer, nor to a host or shared buffer passed by `&`.
    ///
    /// It must use each image with the dimensions and the pixel type that the image has, write none
    /// that was passed by `&`, and keep no image handle for a later launch.
    pub unsafe fn launch(
        &self,
        range: impl LaunchRange,
        kernel: &Kernel,
        arguments: impl KernelArgumentList,
    ) -> Result<Event> {
        let range = self.check_range(kernel, range.__erase())?;
        let arguments = self.check_list(kernel, &arguments)?;
        // SAFETY: all is checked, and the caller vouches for the rest.
        unsafe { Self::launch_into(self, kernel, &range, &arguments) }
    }

    pub(crate) fn check_range(&self, kernel: &Kernel, range: ErasedRange) -> Result<sys::Range> {
        let limits = kernel.limits_in(self.inner.context.handle(), &self.inner.device)?;
        let (declared, order) = match kernel.signature().indexing {
            Indexing::Sycl(dimensions) => (dimensions, Order::LastFastest),
            Indexing::OpenCl | Indexing::Host => (None, Order::FirstFastest),
        };
        let resolved = match declared {
            Some(0) if range.global.iter().any(|size| *size > 1) => {
                Err("it is a single task; launch it over the range `1`".to_owned())
            }
            Some(declared @ 1..) if declared != range.dimensions => {
                Err(format!("it takes a {declared}-D range, and got a {}-D one", range.dimensions))
            }
            _ if order == Order::LastFastest && range.offset != [0; 3] => {
                Err("only OpenCL C has global offsets; pass the offset as an argument".to_owned())
            }
            _ => range.resolve(order, &self.inner.device, limits),
        };
        resolved.map_err(|problem| error!(InvalidRange, "kernel `{}`: {problem}", kernel.name()))
    }

    /// The arguments in their parameters' order, checked.
    pub(crate) fn check_list<'a>(
        &self,
        kernel: &Kernel,
        list: &'a impl KernelArgumentList,
    ) -> Result<Arguments<'a>> {
        kernel.signature().check_launchable(kernel.name())?;
        let mut arguments = list.__describe_all();
        kernel.signature().arrange(kernel.name(), &mut arguments)?;
        self.check_arguments(kernel, &arguments)?;
        Ok(arguments)
    }

    pub(super) fn check_arguments(
        &self,
        kernel: &Kernel,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let (signature, device) = (kernel.signature(), &self.inner.device);
        let declared = kernel
            .limits_in(self.inner.context.handle(), device)?
            .declared_local_memory()
            .unwrap_or(0);
        let room = device.limits().local_memory.checked_sub(declared);
        let room = room.ok_or_else(|| {
            error!(
                Unsupported,
                "kernel `{}` declares {declared} bytes of local memory, more than {device} has",
                kernel.name()
            )
        })?;
        self.check_against(signature, kernel.name(), arguments, room)
    }

    /// Checks arguments that are in place. Their local memory must fit in `local_room` bytes.
    pub(crate) fn check_against(
        &self,
        signature: &Signature,
        name: &str,
        arguments: &[Argument<'_>],
        local_room: usize,
    ) -> Result<()> {
        signature.check(name, arguments, local_room)?;
        for (index, argument) in arguments.iter().enumerate() {
            let Some(allocation) = argument.content.allocation() else { continue };
            // Submitting checks this too, but cannot name the parameter.
            self.check_reach(allocation, false).map_err(|mut error| {
                if let Error::WrongContext { message } | Error::WrongDevice { message } = &mut error
                {
                    *message = format!("{}: {message}", signature.locate(name, index));
                }
                error
            })?;
        }
        Ok(())
    }

    /// # Safety
    /// The range and the arguments must have passed the checks above, and the duties of
    /// [`Queue::launch`] apply.
    pub(crate) unsafe fn launch_into<S: Sink>(
        sink: &S,
        kernel: &Kernel,
        range: &sys::Range,
        arguments: &[Argument<'_>],
    ) -> Result<S::Output> {
        let submission = Submission::named(kernel.name())
            .keeps(kernel.payload())
            .passing(kernel.signature(), arguments);
        let raw: SmallVec<[_; 8]> =
            arguments.iter().map(|argument| argument.content.raw()).collect();
        // SAFETY: the submission names every buffer, and the caller vouches for the rest.
        sink.accept(submission, |stream| unsafe { stream.launch(kernel.handle(), range, &raw) })
    }
}

impl<'a> Submission<'a> {
    /// Uses the memory of `arguments` as their parameters may.
    pub(crate) fn passing(mut self, signature: &Signature, arguments: &'a [Argument<'_>]) -> Self {
        for (parameter, argument) in signature.parameters().iter().zip(arguments) {
            if let Some(allocation) = argument.content.allocation() {
                let access = match (parameter.kind(), &argument.content) {
                    (ParameterKind::Pointer, _) => Access::Write,
                    // A bindless handle does not say whether it is written.
                    (ParameterKind::Image, Content::Image { access, .. }) => *access,
                    _ => Access::Read,
                };
                self.add(allocation, access);
            }
        }
        self
    }
}
