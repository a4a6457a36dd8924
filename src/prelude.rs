//! Everything that most programs need: `use oneapi_rs::prelude::*;`.

pub use crate::Error;
pub use crate::buffer::{
    Buffer, Destination, DeviceBuffer, HostBuffer, SharedBuffer, Source, View, ViewMut,
};
pub use crate::compute::Scalar;
pub use crate::context::Context;
pub use crate::device::{Device, Partition};
pub use crate::event::{Event, EventStatus, Pending};
pub use crate::graph::{Graph, Recorder};
pub use crate::group::QueueGroup;
pub use crate::image::{Image, Sampler};
pub use crate::info::{self, Aspect, Backend, DeviceType};
pub use crate::kernel::{
    Kernel, KernelArgumentList, KernelBundle, KernelCache, Local, Named, Null, SourceBundle,
};
pub use crate::platform::Platform;
pub use crate::queue::{BoundLaunch, Queue, Rect};
pub use crate::range::NdRange;
pub use crate::usm::{DeviceMemory, HostMemory, SharedMemory};
pub use crate::{buffer, each, include_functions, include_kernels, kernel, reduce};
pub use bytemuck::{Pod, Zeroable};
pub use oneapi_rs_macros::device;
