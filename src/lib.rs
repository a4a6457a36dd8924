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
pub mod algorithm;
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
pub use oneapi_rs_macros::device;

/// What the macros expand to. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::algorithm::merge::{merge, merge_sort, merged};
    pub use crate::algorithm::select::{partition_by, passes, tested};
    pub use crate::compute::Target;
    pub use crate::compute::describe::{
        BuiltIn, Callee, DeviceMethod, Holes, Link, PlainFunction, on_trial, standing,
    };
    pub use crate::compute::inputs::{Axis, Body, Call, GroupOf, Index, Input, Shape, Template};
    pub use crate::compute::reduce::reduce;
    pub use crate::compute::run::map;
    pub use crate::compute::scan::{filter_map, fold_into};
    pub use crate::compute::tokens::{
        Operands, Operator, Otherwise, Same, Type, at, combines, conjure, fills, gives, has_parts,
        is, never, type_of,
    };
    pub use crate::compute::trial::Trial;
    pub use crate::compute::value::{Concrete, Enclosing, Primitive, Value, Words, variant};
    pub use crate::interop::companion::*;
    pub use crate::kernel::arguments::{Argument, Arguments};
    pub use oneapi_rs_ir::link::{Describe, Reduction, Standing, Task};
    pub use oneapi_rs_ir::types::Ty;
    pub use oneapi_rs_macros::kernel as expand_kernel;

    /// The traits whose methods a description uses.
    pub mod descriptions {
        pub use super::Otherwise as _;
        #[cfg(feature = "num-complex")]
        pub use crate::compute::complex::Companions as _;
    }

    /// The traits whose methods a call uses.
    pub mod bindings {
        pub use super::{Otherwise as _, Target as _};
        pub use crate::compute::inputs::{AsRead as _, AsSlice as _, AsValue as _, AsWritten as _};
    }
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
    #[doc = include_str!("../docs/existing-sycl.md")]
    mod existing_sycl {}
    #[doc = include_str!("../docs/compute.md")]
    mod compute {}
    #[doc = include_str!("../docs/groups.md")]
    mod groups {}
    #[doc = include_str!("../docs/algorithms.md")]
    mod algorithms {}
    #[doc = include_str!("../docs/graphs.md")]
    mod graphs {}
    #[doc = include_str!("../docs/interop.md")]
    mod interop {}
    #[doc = include_str!("../docs/migrating.md")]
    mod migrating {}
}
