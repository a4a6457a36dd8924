//! The ways in which an all-reduce combines elements.

use super::link::check;
use crate::Result;
use crate::compute::Scalar;
use crate::error::error;
use mpi::ffi::{self, MPI_Datatype, MPI_Op};
use mpi::traits::{AsRaw, Equivalence};
use std::any::{TypeId, type_name};
use std::ffi::{c_int, c_void};

/// How [`World::all_reduce`](super::World::all_reduce) combines the ranks' elements. Each means
/// what it does in [`reduce!`](crate::reduce).
///
/// Needs the feature `mpi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// The sum. Integers wrap.
    Sum,
    /// The least. A NaN is ignored, unless all ranks give one.
    Min,
    /// The greatest. A NaN is ignored, unless all ranks give one.
    Max,
}

/// A reduction of one type, as MPI takes it. It lives within one call on a `World`.
pub(super) struct Operation {
    pub(super) datatype: MPI_Datatype,
    pub(super) op: MPI_Op,
    owned: bool,
}

impl Reduction {
    pub(super) fn operation<T: Scalar>(self) -> Result<Operation> {
        let datatype = datatype::<T>()?;
        // SAFETY: it is a constant.
        let mut op = unsafe { ffi::RSMPI_SUM };
        // MPI's own extremes leave NaN open, and MPICH 4.0 compares unsigned integers as signed.
        let function = match self {
            Self::Sum => return Ok(Operation { datatype, op, owned: false }),
            Self::Min => keep_extreme::<T, false>,
            Self::Max => keep_extreme::<T, true>,
        };
        // Declared not to commute, so that all ranks pick the same of 0.0 and -0.0.
        // SAFETY: MPI is running, and the function is only ever paired with `T`'s datatype.
        check(unsafe { ffi::MPI_Op_create(Some(function), 0, &mut op) })?;
        Ok(Operation { datatype, op, owned: true })
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: the operation is ours, and MPI is still running.
            unsafe { ffi::MPI_Op_free(&mut self.op) };
        }
    }
}

/// The type that MPI sums `T` as. Integers go as unsigned ones, because only those wrap in C.
fn datatype<T: Scalar>() -> Result<MPI_Datatype> {
    macro_rules! table {
        ($($($from:ty),+ => $to:ty;)+) => {$(
            if [$(TypeId::of::<$from>()),+].contains(&TypeId::of::<T>()) {
                return Ok(<$to>::equivalent_datatype().as_raw());
            }
        )+};
    }
    table! {
        f32 => f32;
        f64 => f64;
        i8, u8 => u8;
        i16, u16 => u16;
        i32, u32 => u32;
        i64, u64 => u64;
        isize, usize => usize;
    }
    Err(error!(Unsupported, "MPI cannot reduce {}; convert it to f32 first", type_name::<T>()))
}

/// # Safety
/// `offered` and `kept` must each point to `*len` elements of `T`.
unsafe extern "C" fn keep_extreme<T: Scalar, const MAX: bool>(
    offered: *mut c_void,
    kept: *mut c_void,
    len: *mut c_int,
    _: *mut MPI_Datatype,
) {
    // SAFETY: the caller vouches for the lengths, and no alignment is assumed.
    unsafe {
        for index in 0..*len as usize {
            let slot = kept.cast::<T>().add(index);
            let (new, old) =
                (offered.cast::<T>().add(index).read_unaligned(), slot.read_unaligned());
            let old_is_nan = old.partial_cmp(&old).is_none();
            if old_is_nan || if MAX { new > old } else { new < old } {
                slot.write_unaligned(new);
            }
        }
    }
}
