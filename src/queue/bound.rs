//! Launches that are set up once and enqueued many times.

use super::Queue;
#[cfg(doc)]
use crate::Error;
use crate::error::error;
use crate::event::Event;
use crate::kernel::arguments::Argument;
use crate::kernel::{Kernel, KernelArgument, KernelArgumentList};
use crate::range::LaunchRange;
use crate::{Result, sys};
use std::fmt;
use std::marker::PhantomData;

/// A kernel with its queue, range and arguments, all checked. [`Queue::bind`] and
/// [`kernel!`](crate::kernel!) make one.
///
/// It borrows its buffers for `'a`. To read a device buffer between launches, pass it by `&`: the
/// kernel may still write it.
#[must_use = "call `enqueue` to run it"]
pub struct BoundLaunch<'a> {
    queue: Queue,
    kernel: Kernel,
    range: sys::Range,
    arguments: Vec<Argument<'static>>,
    borrows: PhantomData<&'a ()>,
}

impl Queue {
    /// Checks a launch as [`Queue::launch`] does, and keeps it for later.
    ///
    /// # Errors
    /// Those of [`Queue::launch`].
    pub fn bind<'a>(
        &self,
        range: impl LaunchRange,
        kernel: &Kernel,
        arguments: impl KernelArgumentList + 'a,
    ) -> Result<BoundLaunch<'a>> {
        Ok(BoundLaunch {
            range: self.check_range(kernel, range.__erase())?,
            arguments: self
                .check_list(kernel, &arguments)?
                .into_iter()
                .map(Argument::detach)
                .collect(),
            queue: self.clone(),
            kernel: kernel.clone(),
            borrows: PhantomData,
        })
    }
}

impl<'a> BoundLaunch<'a> {
    /// Runs the kernel with the present arguments.
    ///
    /// # Errors
    /// Only the [common ones](Error#common-errors), as the range and the arguments are checked
    /// already.
    ///
    /// # Safety
    /// As for [`Queue::launch`].
    pub unsafe fn enqueue(&self) -> Result<Event> {
        // SAFETY: every change was checked, and the caller vouches for the rest.
        unsafe { Queue::launch_into(&self.queue, &self.kernel, &self.range, &self.arguments) }
    }

    /// Changes the argument of the parameter called `name`. An error changes nothing.
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] if no parameter has that name, or the argument does not suit
    ///   it.
    /// - [`Error::WrongContext`] or [`Error::WrongDevice`] if the argument is not of the queue's
    ///   context or device.
    pub fn set(&mut self, name: &str, argument: impl KernelArgument + 'a) -> Result<&mut Self> {
        self.set_at(self.kernel.signature().position(self.kernel.name(), name)?, argument)
    }

    /// Changes the argument at `index`. An error changes nothing.
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] if there is no such parameter, or the argument does not suit
    ///   it.
    /// - [`Error::WrongContext`] or [`Error::WrongDevice`] if the argument is not of the queue's
    ///   context or device.
    pub fn set_at(
        &mut self,
        index: usize,
        argument: impl KernelArgument + 'a,
    ) -> Result<&mut Self> {
        let slot = self.arguments.get_mut(index).ok_or_else(|| {
            error!(
                InvalidArgument,
                "kernel `{}` has no parameter {index}; it takes {}",
                self.kernel.name(),
                self.kernel.signature()
            )
        })?;
        let before = std::mem::replace(slot, argument.__describe().detach());
        self.queue
            .check_arguments(&self.kernel, &self.arguments)
            .inspect_err(|_| self.arguments[index] = before)?;
        Ok(self)
    }

    /// Changes the range. An error changes nothing.
    ///
    /// # Errors
    /// [`Error::InvalidRange`], as from [`Queue::launch`].
    pub fn set_range(&mut self, range: impl LaunchRange) -> Result<&mut Self> {
        self.range = self.queue.check_range(&self.kernel, range.__erase())?;
        Ok(self)
    }
}

impl fmt::Debug for BoundLaunch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoundLaunch")
            .field("kernel", &self.kernel)
            .field("queue", &self.queue)
            .finish_non_exhaustive()
    }
}

/// Binds a launch: `kernel!(&queue, range, &kernel, arguments…)`. Gives a
/// `Result<`[`BoundLaunch`](crate::queue::BoundLaunch)`>`.
///
/// An argument is an expression, or `name = expression` for the parameter of that name. There
/// may be more than the 32 that a tuple takes.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let source = r#"
///     #include <sycl/ext/oneapi/kernel_properties/properties.hpp>
///     extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::single_task_kernel))
///     void add(int *total, int amount) { *total += amount; }"#;
/// let queue = Queue::try_new()?;
/// let total = buffer![&queue; 0]?;
/// let mut add = kernel!(&queue, 1, &Kernel::from_source(&queue, source, "add")?, &total, amount = 1)?;
/// // SAFETY: the kernel touches one element.
/// unsafe {
///     add.enqueue()?;
///     add.set("amount", 20)?.enqueue()?;
/// }
/// assert_eq!(queue.download(&total)?.wait()?, [21]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// Those of [`Queue::launch`].
#[macro_export]
macro_rules! kernel {
    (@list [$done:expr]) => { $done };
    (@list [$done:expr] $name:ident = $value:expr $(, $($rest:tt)*)?) => {
        $crate::kernel!(@list [$crate::kernel::__Appended($done, $crate::kernel::Named(::core::stringify!($name).trim_start_matches("r#"), $value))] $($($rest)*)?)
    };
    (@list [$done:expr] $value:expr $(, $($rest:tt)*)?) => {
        $crate::kernel!(@list [$crate::kernel::__Appended($done, $value)] $($($rest)*)?)
    };
    ($queue:expr, $range:expr, $kernel:expr $(, $($arguments:tt)*)?) => {
        $crate::queue::Queue::bind(&$queue, $range, &$kernel, $crate::kernel!(@list [()] $($($arguments)*)?))
    };
}
