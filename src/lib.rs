//! Safe Rust bindings for SYCL and oneAPI.
//!
//! Start with a [`Queue`](queue::Queue). It allocates [`Buffer`](buffer::Buffer)s, copies between
//! them and launches [`Kernel`](kernel::Kernel)s. Each command gives an [`Event`](event::Event) to
//! wait for or `.await`, though correctness never needs it: a command runs after those that it
//! conflicts with, and so does the host.
//!
//! ```
//! use oneapi_rs::prelude::*;
//!
//! let queue = Queue::try_new()?;
//! let numbers = queue.upload(&[1, 2, 3])?;
//! assert_eq!(queue.download(&numbers.view(1..))?.wait()?, [2, 3]);
//! # Ok::<(), Error>(())
//! ```

#[doc(hidden)]
pub mod __parsers;
pub mod buffer;
mod cache;
pub mod compute;
pub mod context;
pub mod device;
mod error;
pub mod event;
mod fork;
pub mod graph;
pub mod group;
pub mod image;
mod image_object;
pub mod info;
pub mod interop;
pub mod kernel;
pub mod platform;
pub mod prelude;
pub mod queue;
pub mod range;
mod sync;
mod sys;
pub mod usm;

pub use error::{Error, Result};

/// What the macros expand to. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::compute::probe::{Probe, Trial};
    pub use crate::compute::run::{Target, reduce};
    pub use crate::compute::template::{
        AsRead, AsWritten, Call, Cause, Hazard, Operator, Read, Slot, Template, Type, Written, is,
        type_of,
    };
    pub use crate::interop::companion::*;
    pub use crate::kernel::arguments::{Argument, Arguments};
    pub use oneapi_rs_macros::{each as expand_each, reduce as expand_reduce};
}

/// Makes the Rust examples of the manual run as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/async.md")]
    mod asynchronous {}
    #[doc = include_str!("../docs/kernels.md")]
    mod kernels {}
    #[doc = include_str!("../docs/compute.md")]
    mod compute {}
    #[doc = include_str!("../docs/graphs.md")]
    mod graphs {}
    #[doc = include_str!("../docs/interop.md")]
    mod interop {}
    #[doc = include_str!("../docs/migrating.md")]
    mod migrating {}
}
