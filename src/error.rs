//! The crate's one error type.

use std::fmt;

/// The result of a call into this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The text says what was asked, why it failed and what to do.
///
/// `Debug` prints the same text as `Display`, so that an error returned from `main` is readable.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut short = buffer![&queue; 0; 2]?;
/// let error = queue.write(&[1, 2, 3], &mut short).unwrap_err();
/// assert!(matches!(error, Error::LengthMismatch { source_len: 3, .. }));
/// # Ok::<(), Error>(())
/// ```
///
/// A call that refuses its arguments has changed nothing. A command that fails on the device gives
/// its error later, from its [`Event`](crate::event::Event) and from the results that depend on it.
///
/// # Common errors
///
/// A function's own "Errors" section does not repeat these. Any call that reaches the runtime can
/// give:
///
/// | Variant | When |
/// |---|---|
/// | [`RuntimeUnavailable`](Self::RuntimeUnavailable) | The runtime cannot be found or loaded, or this process was forked from one that had started it. |
/// | [`OutOfMemory`](Self::OutOfMemory) | The host or the device has no room, or `ulimit` leaves none. |
/// | [`Unsupported`](Self::Unsupported) | The runtime says that the driver lacks the operation. |
/// | [`Runtime`](Self::Runtime) | The runtime reports any other failure, or the process is exiting. |
///
/// Any command that is given a buffer, a view or an image can also give:
///
/// | Variant | When |
/// |---|---|
/// | [`WrongContext`](Self::WrongContext) | It was made in another context than the queue's. |
/// | [`WrongDevice`](Self::WrongDevice) | It lives on another device, which this command cannot reach. |
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants document their fields")]
pub enum Error {
    /// The SYCL runtime is missing or cannot be loaded.
    #[error("{message}")]
    #[non_exhaustive]
    RuntimeUnavailable { message: String },

    /// No device exists, or none matches the filter.
    #[error("{message}")]
    #[non_exhaustive]
    NoDevice { message: String },

    /// A device filter or `ONEAPI_DEVICE_SELECTOR` is malformed.
    #[error("{message}")]
    #[non_exhaustive]
    InvalidSelector { message: String },

    /// An allocation is too large for the address space, the device or the memory that is left.
    #[error("{message}")]
    #[non_exhaustive]
    OutOfMemory { message: String },

    /// The two sides of a copy differ in their number of elements.
    #[error(
        "cannot copy {source_len} elements into {destination_len}: the lengths must be equal; \
         take a view or a slice of the longer side"
    )]
    #[non_exhaustive]
    LengthMismatch { source_len: usize, destination_len: usize },

    /// A buffer, kernel or device belongs to another context.
    #[error("{message}")]
    #[non_exhaustive]
    WrongContext { message: String },

    /// A buffer was used on the queue of a device that cannot reach it.
    #[error("{message}")]
    #[non_exhaustive]
    WrongDevice { message: String },

    /// A kernel cannot run over the range that was given.
    #[error("{message}")]
    #[non_exhaustive]
    InvalidRange { message: String },

    /// An argument is wrong in a way that no other variant names.
    #[error("{message}")]
    #[non_exhaustive]
    InvalidArgument { message: String },

    /// Kernel source did not compile; `log` is the compiler's output.
    #[error("the kernel source does not compile:\n{log}")]
    #[non_exhaustive]
    Build { log: String },

    /// The bundle has no kernel called `name`; it has those in `available`.
    #[error("no kernel is named `{name}`; {}", kernels_in_bundle(available))]
    #[non_exhaustive]
    UnknownKernel { name: String, available: Vec<String> },

    /// The body of an `each!` or `reduce!` did something at which Rust would panic.
    #[error("{message}")]
    #[non_exhaustive]
    KernelFault { message: String },

    /// A matrix is singular, or not positive definite. `index` is the place on its diagonal where that showed,
    /// from 0.
    #[error("{message}")]
    #[non_exhaustive]
    Singular { message: String, index: usize },

    /// The device or the runtime lacks a feature.
    #[error("{message}")]
    #[non_exhaustive]
    Unsupported { message: String },

    /// The SYCL runtime or the operating system reported a failure.
    #[error("{message}")]
    #[non_exhaustive]
    Runtime { message: String },
}

impl Error {
    /// The error of a failed command, with `more` after its message.
    pub(crate) fn and(mut self, more: &str) -> Self {
        if let Self::KernelFault { message }
        | Self::Runtime { message }
        | Self::Singular { message, .. }
        | Self::OutOfMemory { message } = &mut self
        {
            *message = format!("{message}; {more}");
        }
        self
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn kernels_in_bundle(names: &[String]) -> String {
    match names {
        [] => "the bundle has none; mark a SYCL kernel with SYCL_EXT_ONEAPI_FUNCTION_PROPERTY, \
               and `instantiate` a template"
            .to_owned(),
        _ => format!("the bundle has `{}`", names.join("`, `")),
    }
}

/// Builds a variant that has only a message: `error!(InvalidRange, "… {size} …")`.
macro_rules! error {
    ($variant:ident, $($format:tt)*) => {
        $crate::Error::$variant { message: format!($($format)*) }
    };
}
pub(crate) use error;
