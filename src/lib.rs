//! Write kernels in safe Rust, and run them on a CPU or GPU through SYCL.
//!
//! ```
//! use oneapi_rs::prelude::*;
//!
//! #[device] // Kernels can call it, and so can the host.
//! fn relu(x: f32) -> f32 {
//!     x.max(0.0)
//! }
//!
//! let queue = Queue::try_new()?; // A GPU if there is one, else the CPU.
//! let mut values = queue.upload(&[1.0_f32, -5.0, 3.0])?;
//! let bias = 2.0;
//! each!(&queue, (v in &mut values) { *v = relu(*v + bias) })?;
//! assert_eq!(queue.download(&values)?.wait()?, [3.0, 0.0, 5.0]);
//! assert_eq!(reduce!(&queue, Sum, (&v in &values) { v })?.wait()?, 8.0);
//! # Ok::<(), Error>(())
//! ```
//!
//! [`each!`] runs a *body* of Rust once for each item, and [`reduce!`] combines a body's values.
//! [`#[device]`](macro@device) lets bodies use your own functions and types. rustc checks all of it,
//! and a body can neither race nor leave its buffers. It is compiled for the device at its first
//! call, and then cached on disk. Kernels in SYCL C++, OpenCL C and SPIR-V run too, with checked
//! arguments, though launching those is `unsafe`.
//!
//! Commands go to a [`Queue`](queue::Queue), and return before they have run. Each gives an
//! [`Event`](event::Event) to wait for or `.await`, though correctness never needs it: a command
//! runs after those that it conflicts with over a [`Buffer`](buffer::Buffer), and so does the host.
//!
//! Building needs Intel's SYCL toolchain. The crate's `docs` folder holds the manual; start with
//! `docs/tutorial.md`, which also installs that.
//!
//! # Modules
//!
//! The [`prelude`] has what most programs need, and [`Error`] is the one error type.
//!
//! | To | See |
//! |---|---|
//! | write kernels in Rust | [`each!`], [`map!`], [`#[device]`](macro@device), [`compute`] |
//! | reduce, scan, filter, sort or count | [`reduce!`], [`inclusive_scan!`], [`filter_map!`], [`algorithm`] |
//! | hold data | [`buffer`](mod@buffer), its kinds of memory in [`usm`], and [`image`] |
//! | allocate, copy and launch | [`queue`] |
//! | wait, or `.await` | [`event`] |
//! | record commands and replay them | [`graph`] |
//! | choose and query devices | [`device`](mod@device), [`platform`], [`info`], [`context`] |
//! | use several devices at once | [`group`] (work-groups are [`compute::Group`]) |
//! | build SYCL C++, OpenCL C or SPIR-V | [`kernel`](mod@kernel), [`range`] |
//! | call existing SYCL code, or other libraries | [`interop`] |
//!
//! Two crates go with this one: `oneapi-rs-build` compiles C++ from a build script, and
//! `oneapi-rs-mkl` binds oneMKL.
//!
//! # Cargo features
//!
//! None is on by default.
//!
//! | Feature | Gives | Needs |
//! |---|---|---|
//! | `half` | that crate's `f16` and `bf16`, in buffers and bodies | |
//! | `num-complex` | that crate's `Complex<f32>` and `Complex<f64>`, in buffers and bodies | |
//! | `ndarray` | `Queue::upload_array` and `Queue::download_array` | |
//! | `image` | `Queue::upload_picture` and `Queue::download_picture`, for that crate's buffers | |
//! | `mpi` | `interop::mpi`, which moves buffers between processes and machines | an MPI, libclang |
//! | `tracing` | a span for each build and each command | |
//! | `bindgen` | the C bindings made afresh, for work on this crate | libclang |

#![cfg_attr(docsrs, feature(doc_cfg))]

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
    #[doc = include_str!("../docs/tutorial.md")]
    mod tutorial {}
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
