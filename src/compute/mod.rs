//! Kernels in safe Rust: [`each!`](crate::each), [`reduce!`](crate::reduce) and
//! [`#[device]`](macro@crate::device).

mod bits;
pub(crate) mod describe;
pub(crate) mod faults;
pub(crate) mod inputs;
mod kernels;
pub(crate) mod launch;
#[cfg(test)]
mod method_test;
mod numbers;
mod parts;
mod probe;
pub(crate) mod run;
mod shapes;
mod standard;
pub(crate) mod tokens;
pub(crate) mod trial;
pub(crate) mod value;

pub use numbers::{Float, Integer, Number, Scalar};
pub use parts::{Atomic, AtomicCell, Column, Parts};
pub use run::Target;
pub use value::Value;

/// Runs a body of plain Rust on the device, once for each item. Gives a
/// `Result<`[`Event`](crate::event::Event)`>`.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (x, mut y) = (buffer![&queue; 1.0_f32, 4.0, 9.0]?, buffer![&queue; 0.0_f32; 3]?);
/// let scale = 10.0;
/// each!(&queue, (y in &mut y, &x in &x) { *y = scale * x.sqrt() })?;
/// each!(&queue, (index i, y in &mut y) { if i > 0 { *y += x[i - 1] } })?.wait()?;
/// assert_eq!(queue.download(&y)?.wait()?, [10.0, 21.0, 34.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// | Binding | Gives each item |
/// |---|---|
/// | `x in &mut buffer` | its element, to read and write as `*x` |
/// | `&x in &buffer` | its element's value |
/// | `index i` | its number, a `usize` |
/// | `index i in 0..n`, `index [y, x] in [h, w]` | its position, in up to three dimensions |
/// | `row in buffer.rows_mut(width)`, `buffer.rows(width)` | its row, a slice |
/// | `column in buffer.columns_mut(width)`, `buffer.columns(width)` | its [`Column`] |
/// | `all in buffer.atomic()` | the whole buffer, as an [`Atomic`] |
///
/// Each bound buffer or view must have one part for each item. Any other name is captured: a buffer
/// as a slice to read, and otherwise a [`Value`]. The body is built into a kernel for each set of
/// types, and new values need no new one.
///
/// A body takes structs, arrays, slices, `Option`, loops, `match`, closures, iterators and
/// [`#[device]`](macro@crate::device) functions; `docs/compute.md` is the reference. Integers wrap, as
/// in a release build. Where Rust would panic, that item stops and the event gives
/// [`Error::KernelFault`](crate::Error::KernelFault). If you drop the event, the error follows the
/// data: the `download`, `read` or `reduce!` that depends on it gives it.
///
/// Writing a buffer while indexing it would race, and does not compile:
/// ```compile_fail,E0502
/// # use oneapi_rs::prelude::*;
/// # fn shift(queue: &Queue, mut x: DeviceBuffer<f32>) {
/// _ = each!(queue, (index i, y in &mut x) { *y = x[i + 1] });
/// # }
/// ```
#[macro_export]
macro_rules! each {
    ($($input:tt)*) => { $crate::__private::expand_each!($crate, $($input)*) };
}

/// Combines the values of a body over all items, by `Sum`, `Min` or `Max`. Gives a
/// `Result<`[`Pending`](crate::event::Pending)`<T>>`.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (x, y) = (buffer![&queue; 1, 2, 3]?, buffer![&queue; 4, 5, 6]?);
/// let dot: i32 = reduce!(&queue, Sum, (&x in &x, &y in &y) { x * y })?.wait()?;
/// assert_eq!(dot, 32);
/// # Ok::<(), Error>(())
/// ```
///
/// The bindings and the body are those of [`each!`](crate::each), so it may write elements too.
/// Values are combined in a fixed tree: long sums stay accurate, and a device gives the same
/// result on every run.
///
/// | | No items | NaN |
/// |---|---|---|
/// | `Sum` | 0 | makes the sum NaN |
/// | `Min` | infinity, or the integer's `MAX` | is ignored, as by `f64::min` |
/// | `Max` | −infinity, or the integer's `MIN` | is ignored, as by `f64::max` |
///
/// So `Max` over nothing but NaNs is −infinity, which passes a test such as `residual < tolerance`.
/// To make a NaN count, write `if r.is_nan() { f32::INFINITY } else { r.abs() }`.
#[macro_export]
macro_rules! reduce {
    ($($input:tt)*) => { $crate::__private::expand_reduce!($crate, $($input)*) };
}
