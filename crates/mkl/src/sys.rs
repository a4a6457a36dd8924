//! The C ABI of `shim/`.
//!
//! Each function returns null or an error for `call_shim`. One that takes a `sycl::queue *` leaves
//! nothing in flight, even if it fails. The `bool` after the queue chooses `double` over `float`.

use libloading::os::unix::Library;
use std::ffi::c_void;

pub(crate) type Pointer = *mut c_void;
pub(crate) type Status = *const c_void;

/// `mkl_shim_matrix`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Matrix {
    pub(crate) data: Pointer,
    pub(crate) rows: i64,
    pub(crate) columns: i64,
    pub(crate) leading: i64,
    pub(crate) stride: i64,
    pub(crate) by_rows: bool,
}

impl Matrix {
    pub(crate) fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, by_rows: !self.by_rows, ..self }
    }
}

macro_rules! api {
    ($($name:ident($($parameter:ident: $type:ty),*);)*) => {
        pub(crate) struct Api {
            $(pub(crate) $name: unsafe extern "C" fn($($parameter: $type),*) -> Status,)*
        }

        impl Api {
            /// # Safety
            /// `shim` must have been compiled from `shim/`.
            pub(crate) unsafe fn new(shim: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of its functions, and it is never unloaded.
                Ok(unsafe {
                    Self { $($name: *shim.get(concat!("mkl_shim_", stringify!($name)).as_bytes())?,)* }
                })
            }
        }
    };
}

api! {
    gemm(queue: Pointer, double: bool, alpha: f64, a: &Matrix, b: &Matrix, beta: f64, c: &Matrix,
        count: i64);
    gemv(queue: Pointer, double: bool, alpha: f64, a: &Matrix, x: Pointer, beta: f64, y: Pointer);
    axpy(queue: Pointer, double: bool, len: i64, alpha: f64, x: Pointer, y: Pointer);
    dot(queue: Pointer, double: bool, len: i64, x: Pointer, y: Pointer, out: Pointer);
    nrm2(queue: Pointer, double: bool, len: i64, x: Pointer, out: Pointer);
    plan_create(queue: Pointer, double: bool, real: bool, shape: *const i64, dimensions: usize,
        inverse_scale: f64, out: &mut Pointer);
    plan_compute(queue: Pointer, plan: Pointer, forward: bool, from: Pointer, to: Pointer);
    plan_release(plan: Pointer);
    random(queue: Pointer, double: bool, key: u64, normal: bool, first: f64,
        second: f64, len: i64, out: Pointer);
}
