//! Unified shared memory: its three kinds, and the pool that recycles it.

mod allocation;
mod pool;
mod record;

pub use crate::sys::MemoryAdvice;
pub(crate) use allocation::{Allocation, Label};
pub(crate) use pool::{Pool, Reuse};
pub(crate) use record::{Access, Claim};

use crate::sys::Kind;

/// Where a [`Buffer`](crate::buffer::Buffer) lives.
pub trait MemoryKind: sealed::Sealed + 'static {}

/// The kinds of memory that the host can read and write directly.
#[diagnostic::on_unimplemented(
    message = "the host cannot read or write a buffer of `{Self}` directly",
    note = "copy it with `Queue::download`, or allocate it with `alloc_shared`"
)]
pub trait HostAccessible: MemoryKind {}

pub(crate) mod sealed {
    pub trait Sealed {
        const __KIND: crate::sys::Kind;
    }
}

macro_rules! memory_kinds {
    ($($(#[$doc:meta])* $name:ident = $kind:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {}

        impl MemoryKind for $name {}

        impl sealed::Sealed for $name {
            const __KIND: Kind = Kind::$kind;
        }
    )*};
}

memory_kinds! {
    /// One device's own memory: the fastest for kernels, and reached from the host by copying.
    DeviceMemory = Device;
    /// Pinned host memory, which every device of the context can reach.
    HostMemory = Host;
    /// Memory that migrates between the host and one device as it is touched.
    SharedMemory = Shared;
}

impl HostAccessible for HostMemory {}
impl HostAccessible for SharedMemory {}
