//! The `buffer!` macro.

#[cfg(doc)]
use crate::Error;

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
///
/// # Errors
/// [`Error::OutOfMemory`] if the device has no room for the elements.
#[macro_export]
macro_rules! buffer {
    ($queue:expr; $value:expr; $len:expr) => {
        $crate::queue::Queue::alloc_filled(&$queue, $len, $value)
    };
    ($queue:expr; $($element:expr),* $(,)?) => {
        $crate::queue::Queue::upload(&$queue, &[$($element),*])
    };
}
