//! LU with partial pivoting.

use super::{check_rows, place_of};
use crate::blas::Matrix;
use crate::element::Element;
use crate::job::Job;
use crate::sys::Api;
use crate::{require, with_room};
use oneapi_rs::__private::{
    Loan, Scratch, ScratchUse, map_pending, singular, unsupported, work_may_free,
};
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;
use std::fmt;

/// The rows that [`lu`] has swapped. They stay on the device, where only `lu` can change them, so a solve cannot
/// be led out of its matrix. A graph's replay does not borrow them.
pub struct Pivots {
    /// Invariant: `order` numbers of 64 bits, from 1 to `order`.
    rows: Scratch,
    order: usize,
    /// Whether `lu` has been submitted or recorded with them.
    filled: bool,
}

impl Pivots {
    /// Pivots for matrices of `order` rows and columns, which swap nothing yet.
    ///
    /// # Errors
    /// `OutOfMemory` if there is no room, and `Unsupported` on PoCL.
    pub fn new(queue: &Queue, order: usize) -> Result<Self> {
        // Of oneMKL's routines, getrf and getrs free memory of their own. Both need pivots on their device.
        let device = queue.get_device();
        if !work_may_free(&device) {
            return Err(unsupported(format!(
                "cannot run LU on {device}: oneMKL's would hang in this driver; use `qr`, or Intel's driver for the CPU"
            )));
        }
        let mut rows = with_room(order, || format!("there is no room for {order} pivots"))?;
        rows.extend(1..=order as i64);
        Ok(Self { rows: Scratch::of(queue.upload(&rows)?), order, filled: false })
    }

    /// For each row in turn, the row that it was swapped with. Rows count from 0.
    ///
    /// # Errors
    /// Only [the common ones](crate#errors).
    pub fn download(&self, queue: &Queue) -> Result<Pending<Vec<usize>>> {
        let (mut copy, size) =
            (queue.alloc_filled(self.order, 1_i64)?, self.order * size_of::<i64>());
        let mut job = Job::<f32>::new(queue, "a copy of pivots");
        let (from, to) =
            (job.hold(ScratchUse::Read(self.rows.clone())), job.borrow(Loan::set_all(&mut copy)).0);
        if size > 0 {
            // SAFETY: both are operands of that size.
            unsafe { job.call(move |api: &Api, on| (api.copy)(on, to, from, size)) }?;
        }
        job.submit(queue)?;
        Ok(map_pending(queue.download(&copy)?, |rows| {
            rows.iter().map(|row| *row as usize - 1).collect()
        }))
    }

    fn check(&self, call: &str, order: usize) -> Result<()> {
        require!(
            self.order == order,
            "{call}: the matrix is {order}×{order}, but the pivots are for {} rows",
            self.order
        );
        Ok(())
    }
}

impl fmt::Debug for Pivots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pivots({})", self.order)
    }
}

/// Factors the square `a`, with its rows swapped, into L·U: getrf. U replaces the upper triangle of `a`, and L,
/// whose diagonal is all ones, the rest.
///
/// # Errors
/// `InvalidArgument` unless `a` is square and of the pivots' order. The command fails with
/// [`Singular`](oneapi_rs::Error::Singular) if a pivot is exactly zero.
pub fn lu<T: Element, D: Target>(
    target: &D,
    a: Matrix<&mut impl Destination<T>>,
    pivots: &mut Pivots,
) -> Result<D::Output> {
    pivots.check("lu", a.order("lu", "a")?)?;
    let mut job = Job::new(target, "lu");
    let (a, rows) = (job.write("a", a, true)?, job.hold(ScratchUse::Set(pivots.rows.clone())));
    let explain = |info| {
        let index = place_of(info)?;
        Some(singular(
            format!("lu: the matrix is singular: the pivot of column {index} is zero"),
            index,
        ))
    };
    if !a.is_empty() {
        // SAFETY: both are writable operands of one order.
        unsafe {
            let a = job.by_columns(a, true)?;
            job.routine(explain, move |lapack, on, work| (lapack.getrf)(on, work, &a, rows))?;
        }
    }
    job.submit(target).inspect(|_| pivots.filled = true)
}

/// Solves `a * x = b` for each column of `b`, from what [`lu`] made of `a`, and replaces `b` with `x`: getrs.
///
/// # Errors
/// `InvalidArgument` unless the orders agree, and [`lu`] has been submitted or recorded with these pivots. The
/// command fails with [`Singular`](oneapi_rs::Error::Singular) if U's diagonal holds a zero.
pub fn lu_solve<T: Element, D: Target>(
    target: &D,
    factors: Matrix<&impl Source<T>>,
    pivots: &Pivots,
    b: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    pivots.check("lu_solve", factors.order("lu_solve", "factors")?)?;
    check_rows("lu_solve", pivots.order, b.sides("lu_solve", "b")?)?;
    require!(pivots.filled, "lu_solve: these pivots are new; factor the matrix with `lu` first");
    let mut job = Job::new(target, "lu_solve");
    let (a, b) = (job.read("factors", factors)?, job.write("b", b, true)?);
    let pivots = job.hold(ScratchUse::Read(pivots.rows.clone()));
    if !b.is_empty() {
        // SAFETY: all are operands of one order, and each pivot is a row of `b`.
        unsafe {
            job.require_regular("factors", a)?;
            let (a, b) = (job.plain(a, false)?, job.by_columns(b, true)?);
            job.routine(
                |_| None,
                move |lapack, on, work| (lapack.getrs)(on, work, &a, pivots, &b),
            )?;
        }
    }
    job.submit(target)
}
