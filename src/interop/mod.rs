//! Working with other libraries.
//!
//! | With | Use | Needs the feature |
//! |---|---|---|
//! | SYCL C++ whose source you have | [`functions`] | |
//! | a compiled SYCL or OpenCL library | [`native`] | |
//! | the `image` crate | `Queue::upload_picture`, `Queue::download_picture` | `image` |
//! | the `ndarray` crate | `Queue::upload_array`, `Queue::download_array` | `ndarray` |
//! | MPI | `mpi::World` | `mpi` |

pub(crate) mod companion;
pub mod functions;
#[cfg(feature = "image")]
#[cfg_attr(docsrs, doc(cfg(feature = "image")))]
pub mod image;
#[cfg(feature = "mpi")]
#[cfg_attr(docsrs, doc(cfg(feature = "mpi")))]
pub mod mpi;
pub mod native;
#[cfg(feature = "ndarray")]
mod ndarray;
