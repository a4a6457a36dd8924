//! The C ABI of `shim/`.
//!
//! Each function returns null or an error for `call_shim`, and leaves nothing in flight, even if it fails.

use libloading::os::unix::Library;
use std::ffi::c_void;

pub(crate) type Status = *const c_void;

/// A real and an imaginary part.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Scalar(pub(crate) f64, pub(crate) f64);

/// An address for the shim.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct Pointer(pub(crate) *mut c_void);

// SAFETY: only unsafe calls use what it points to.
unsafe impl Send for Pointer {}
// SAFETY: as above.
unsafe impl Sync for Pointer {}

impl Pointer {
    pub(crate) const NULL: Self = Self(std::ptr::null_mut());
}

/// A `sycl::queue *`, and the type of the elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Call {
    pub(crate) queue: Pointer,
    pub(crate) is_double: bool,
    pub(crate) is_complex: bool,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Matrix {
    pub(crate) data: Pointer,
    pub(crate) rows: i64,
    pub(crate) columns: i64,
    pub(crate) leading: i64,
    /// From one matrix of a batch to the next, or 0 if there is one.
    pub(crate) stride: i64,
    pub(crate) by_rows: bool,
    pub(crate) conjugate: bool,
}

impl Matrix {
    /// One column of `len` elements.
    pub(crate) fn column(data: Pointer, len: i64) -> Self {
        Self {
            data,
            rows: len,
            columns: 1,
            leading: len.max(1),
            stride: 0,
            by_rows: false,
            conjugate: false,
        }
    }

    pub(crate) fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, by_rows: !self.by_rows, ..self }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows == 0 || self.columns == 0
    }
}

#[repr(C)]
pub(crate) struct Workspace {
    pub(crate) data: Pointer,
    pub(crate) len: i64,
    pub(crate) info: i64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Csr {
    pub(crate) rows: i64,
    pub(crate) columns: i64,
    pub(crate) entries: i64,
    pub(crate) row_starts: Pointer,
    pub(crate) indices: Pointer,
    pub(crate) values: Pointer,
    pub(crate) wide: bool,
}

macro_rules! tables {
    ($($table:ident { $($name:ident($($parameter:ident: $type:ty),*);)* })*) => {$(
        pub(crate) struct $table {
            $(pub(crate) $name: unsafe extern "C" fn(Call, $($type),*) -> Status,)*
        }

        impl $table {
            /// # Safety
            /// `shim` must have been compiled from this table's folder.
            pub(crate) unsafe fn new(shim: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of its functions, and it is never unloaded.
                Ok(unsafe {
                    Self { $($name: *shim.get(concat!("mkl_shim_", stringify!($name)).as_bytes())?,)* }
                })
            }
        }
    )*};
}

// Each takes a `Call` first.
tables! {
    Api {
        gemm(alpha: Scalar, a: &Matrix, b: &Matrix, beta: Scalar, c: &Matrix, count: i64);
        gemv(alpha: Scalar, a: &Matrix, x: Pointer, beta: Scalar, y: Pointer);
        trsm(left: bool, lower: bool, unit: bool, alpha: Scalar, a: &Matrix, b: &Matrix);
        rank_k(hermitian: bool, lower: bool, alpha: Scalar, a: &Matrix, beta: Scalar, c: &Matrix);
        axpy(len: i64, alpha: Scalar, x: Pointer, y: Pointer);
        dot(conjugate: bool, len: i64, x: Pointer, y: Pointer, out: Pointer);
        nrm2(len: i64, x: Pointer, out: Pointer);
        flip(from: &Matrix, to: &Matrix, count: i64);
        diagonal(a: &Matrix, len: i64, scratch: Pointer, out: Pointer);
        times_zero(symmetric: bool, lower: bool, a: &Matrix, scratch: Pointer, out: Pointer);
        copy(to: Pointer, from: Pointer, size: usize);
        plan_create(real: bool, shape: *const i64, dimensions: usize, inverse_scale: f64, out: &mut Pointer);
        plan_compute(plan: Pointer, forward: bool, from: Pointer, to: Pointer);
        plan_release(plan: Pointer);
        random(key: u64, normal: bool, first: f64, second: f64, len: i64, out: Pointer);
    }
    Lapack {
        getrf(work: &mut Workspace, a: &Matrix, pivots: Pointer);
        getrs(work: &mut Workspace, a: &Matrix, pivots: Pointer, b: &Matrix);
        potrf(work: &mut Workspace, lower: bool, a: &Matrix);
        geqrf(work: &mut Workspace, a: &Matrix, tau: Pointer);
        orgqr(work: &mut Workspace, a: &Matrix, tau: Pointer);
        ormqr(work: &mut Workspace, a: &Matrix, tau: Pointer, b: &Matrix);
        syevd(work: &mut Workspace, vectors: bool, lower: bool, a: &Matrix, values: Pointer);
        gesvd(work: &mut Workspace, vectors: bool, a: &Matrix, values: Pointer, u: &Matrix, vt: &Matrix);
    }
    Sparse {
        csr_create(a: &Csr, out: &mut Pointer);
        csr_release(a: Pointer);
        csr_gemv(alpha: Scalar, a: Pointer, transposed: bool, x: Pointer, beta: Scalar, y: Pointer);
        csr_gemm(alpha: Scalar, a: Pointer, transposed: bool, b: &Matrix, beta: Scalar, c: &Matrix);
    }
}
