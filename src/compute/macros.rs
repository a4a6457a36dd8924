//! The macros that run a body.

#[cfg(doc)]
use crate::Error;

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
/// | `column in buffer.columns_mut(width)`, `buffer.columns(width)` | its [`Column`](crate::compute::Column) |
/// | `all in buffer.atomic()` | the whole buffer, as an [`Atomic`](crate::compute::Atomic) |
/// | `group g of 256`, `group g of [16, 16]` | its work-[`Group`](crate::compute::Group) |
///
/// Each bound buffer or view must have one part for each item. Any other name is captured: a buffer
/// as a slice to read, and otherwise a [`Value`](crate::compute::Value). The body is built into a kernel for each set of
/// types, and new values need no new one.
///
/// A body takes structs, arrays, slices, `Option`, loops, `match`, closures, iterators and
/// [`#[device]`](macro@crate::device) functions; `docs/compute.md` is the reference. Integers wrap, as
/// in a release build. Where Rust would panic, that item stops and the event gives
/// [`Error::KernelFault`]. If you drop the event, the error follows the
/// data: the `download`, `read` or `reduce!` that depends on it gives it.
///
/// Writing a buffer while indexing it would race, and does not compile:
/// ```compile_fail,E0502
/// # use oneapi_rs::prelude::*;
/// # fn shift(queue: &Queue, mut x: DeviceBuffer<f32>) {
/// _ = each!(queue, (index i, y in &mut x) { *y = x[i + 1] });
/// # }
/// ```
///
/// # Errors
/// - [`Error::InvalidArgument`] if the bindings disagree on the number of items or do not give one,
///   if a width is 0 or does not divide its buffer, or for 2⁵⁶ items or more.
/// - [`Error::InvalidRange`] if a group is empty or too large, or the device cannot run so many
///   groups.
/// - [`Error::Unsupported`] if the body holds what a device cannot run, uses a type that this one
///   lacks, such as `f64`, or needs too much local or private memory.
/// - [`Error::Build`] if the device's compiler rejects the generated kernel.
/// - [`Error::KernelFault`], from the event, if an item stopped.
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if the bound buffers and the shape disagree.
/// - [`Unsupported`](crate::Error::Unsupported) if the body holds something that a device cannot run, or needs more
///   than this one has, such as `f64` or local memory.
/// - [`InvalidRange`](crate::Error::InvalidRange) if the device cannot have groups of that size.
/// - [`KernelFault`](crate::Error::KernelFault), from the event.
#[macro_export]
macro_rules! each {
    ($($input:tt)*) => { $crate::__private::expand_kernel!($crate, each, $($input)*) };
}

/// Combines the values of a body over all items, by `Sum`, `Min`, `Max` or `Combine`. Gives a
/// `Result<`[`Pending`](crate::event::Pending)`<T>>`, or with `=> &mut totals` an event.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (x, y) = (buffer![&queue; 1, 2, 3]?, buffer![&queue; 4, 5, 6]?);
/// let dot: i32 = reduce!(&queue, Sum, (&x in &x, &y in &y) { x * y })?.wait()?;
/// assert_eq!(dot, 32);
///
/// let first = reduce!(&queue, Combine(None, |a, b| a.or(b)), (&x in &x) { (x > 1).then_some(x) })?;
/// assert_eq!(first.wait()?, Some(2));
///
/// let mut rows = buffer![&queue; 0; 2]?;
/// reduce!(&queue, Sum => &mut rows, (index i in 0..6) { i as i32 })?;
/// assert_eq!(queue.download(&rows)?.wait()?, [3, 12]);
/// # Ok::<(), Error>(())
/// ```
///
/// The bindings and the body are those of [`each!`](crate::each), so it may write elements too.
/// Values are combined in a fixed tree: long sums stay accurate, and a device gives the same
/// result on every run.
///
/// `Sum`, `Min` and `Max` take numbers, and tuples and arrays of them part by part.
/// `Combine(identity, |a, b| …)` takes any [`Value`](crate::compute::Value), with a closure or a
/// `#[device]` function that is associative. It need not be commutative.
///
/// `=> &mut totals` leaves the result on the device, and takes a recorder too. Its length cuts the items
/// into that many equal runs: one total, or one for each row.
///
/// | | No items | NaN |
/// |---|---|---|
/// | `Sum` | 0 | makes the sum NaN |
/// | `Min` | infinity, or the integer's `MAX` | is ignored, as by `f64::min` |
/// | `Max` | −infinity, or the integer's `MIN` | is ignored, as by `f64::max` |
///
/// So `Max` over nothing but NaNs is −infinity, which passes a test such as `residual < tolerance`.
/// To make a NaN count, write `if r.is_nan() { f32::INFINITY } else { r.abs() }`.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`Error::InvalidArgument`] if the length of `totals` does
/// not divide the number of items.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`InvalidArgument`](crate::Error::InvalidArgument) if the length of `totals` does
/// not divide the items.
#[macro_export]
macro_rules! reduce {
    ($($input:tt)*) => { $crate::__private::expand_kernel!($crate, reduce, $($input)*) };
}

/// Writes, for each item, the total of the body's values up to and including its own. Gives a
/// `Result<`[`Event`](crate::event::Event)`>`, or takes a recorder.
///
/// ```
/// use oneapi_rs::prelude::*;
/// use oneapi_rs::inclusive_scan;
///
/// let queue = Queue::try_new()?;
/// let (x, mut sums) = (buffer![&queue; 1, 2, 3]?, buffer![&queue; 0; 3]?);
/// inclusive_scan!(&queue, Sum => &mut sums, (&x in &x) { x * x })?;
/// assert_eq!(queue.download(&sums)?.wait()?, [1, 5, 14]);
/// # Ok::<(), Error>(())
/// ```
///
/// The operators are those of [`reduce!`](crate::reduce), and an item that faults gives the identity. A
/// device gives the same result on every run, for floats too.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`Error::InvalidArgument`] unless the destination has one
/// element for each item.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`InvalidArgument`](crate::Error::InvalidArgument) unless the output has an
/// element for each item.
#[macro_export]
macro_rules! inclusive_scan {
    ($($input:tt)*) => { $crate::__private::expand_kernel!($crate, inclusive_scan, $($input)*) };
}

/// As [`inclusive_scan!`](crate::inclusive_scan), but without each item's own value. The first gets the
/// identity.
///
/// ```
/// use oneapi_rs::prelude::*;
/// use oneapi_rs::exclusive_scan;
///
/// let queue = Queue::try_new()?;
/// let (lengths, mut starts) = (buffer![&queue; 4, 1, 3]?, buffer![&queue; 0; 3]?);
/// exclusive_scan!(&queue, Sum => &mut starts, (&len in &lengths) { len })?;
/// assert_eq!(queue.download(&starts)?.wait()?, [0, 4, 5]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// Those of [`each!`](crate::each), and [`Error::InvalidArgument`] unless the destination has one
/// element for each item.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`InvalidArgument`](crate::Error::InvalidArgument) unless the output has an
/// element for each item.
#[macro_export]
macro_rules! exclusive_scan {
    ($($input:tt)*) => { $crate::__private::expand_kernel!($crate, exclusive_scan, $($input)*) };
}

/// Collects the values of a body. Gives a `Result<`[`DeviceBuffer`](crate::buffer::DeviceBuffer)`<T>>` at
/// once, which later commands can use.
///
/// ```
/// use oneapi_rs::prelude::*;
/// use oneapi_rs::map;
///
/// let queue = Queue::try_new()?;
/// let squares = map!(&queue, (index i in 0..4) { (i * i) as u32 })?;
/// assert_eq!(queue.download(&squares)?.wait()?, [0, 1, 4, 9]);
/// # Ok::<(), Error>(())
/// ```
///
/// An item that faults gives zero, and the error comes with whatever depends on the buffer.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`Error::OutOfMemory`] if there is no room for one value
/// for each item.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for the result.
#[macro_export]
macro_rules! map {
    ($($input:tt)*) => { $crate::__private::expand_kernel!($crate, map, $($input)*) };
}

/// Collects the values that a body gives as `Some`, in order. Gives a
/// `Result<`[`Pending`](crate::event::Pending)`<`[`DeviceBuffer`](crate::buffer::DeviceBuffer)`<T>>>`, as the
/// length must come back to the host.
///
/// ```
/// use oneapi_rs::prelude::*;
/// use oneapi_rs::filter_map;
///
/// let queue = Queue::try_new()?;
/// let x = buffer![&queue; 3, -1, 4]?;
/// let kept = filter_map!(&queue, (&x in &x) { if x > 0 { Some(x) } else { None } })?.wait()?;
/// assert_eq!(queue.download(&kept)?.wait()?, [3, 4]);
/// # Ok::<(), Error>(())
/// ```
///
/// The buffer holds memory for all items until it is dropped.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`Error::OutOfMemory`] if there is no room for one value
/// for each item.
///
/// # Errors
/// Those of [`each!`](crate::each), and [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for the result.
#[macro_export]
macro_rules! filter_map {
    ($($input:tt)*) => { $crate::__private::expand_kernel!($crate, filter_map, $($input)*) };
}
