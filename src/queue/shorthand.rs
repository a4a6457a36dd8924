//! One-line forms of common steps.

use super::Queue;
use crate::Result;
use crate::kernel::Kernel;

impl Kernel {
    /// Builds SYCL `source` for the context of `queue`, and gets the kernel called `name`.
    pub fn from_source(queue: &Queue, source: &str, name: &str) -> Result<Kernel> {
        queue.inner.context.create_kernel_bundle_from_source(source)?.build()?.get_kernel(name)
    }

    /// Builds OpenCL C `source` for the context of `queue`, and gets the kernel called `name`.
    pub fn from_opencl(queue: &Queue, source: &str, name: &str) -> Result<Kernel> {
        queue.inner.context.create_kernel_bundle_from_opencl(source)?.build()?.get_kernel(name)
    }
}

/// Makes a device buffer in the manner of `vec!`. Gives a `Result<DeviceBuffer<T>>`.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let listed = buffer![&queue; 1, 2, 3]?;
/// let repeated = buffer![&queue; 0.5_f32; 1000]?;
/// assert_eq!(queue.download(&listed)?.wait()?, [1, 2, 3]);
/// assert_eq!(queue.download(&repeated)?.wait()?, [0.5; 1000]);
/// # Ok::<(), Error>(())
/// ```
#[macro_export]
macro_rules! buffer {
    ($queue:expr; $value:expr; $len:expr) => {
        $crate::queue::Queue::alloc_filled(&$queue, $len, $value)
    };
    ($queue:expr; $($element:expr),* $(,)?) => {
        $crate::queue::Queue::upload(&$queue, &[$($element),*])
    };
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
