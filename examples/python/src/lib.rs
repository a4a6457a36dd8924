//! A Python module with one function. Build it with `maturin develop`, or with `cargo build`, after
//! which `libspread.so` is copied to `spread.so`. `check.py` uses it.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use oneapi_rs::map;
use oneapi_rs::prelude::*;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::sync::LazyLock;

static QUEUE: LazyLock<oneapi_rs::Result<Queue>> = LazyLock::new(Queue::try_new);

fn standardized(values: &[f32]) -> oneapi_rs::Result<Vec<f32>> {
    let queue = QUEUE.as_ref().map_err(Clone::clone)?;
    let (x, count) = (queue.upload(values)?, values.len() as f32);
    let mean = reduce!(queue, Sum, (&x in &x) { x })?.wait()? / count;
    let variance = reduce!(queue, Sum, (&x in &x) { (x - mean).powi(2) })?.wait()? / count;
    queue.download(&map!(queue, (&x in &x) { (x - mean) / variance.sqrt() })?)?.wait()
}

/// How many standard deviations each element of a float32 array lies from the mean.
#[pyfunction]
fn standardize<'py>(
    python: Python<'py>,
    array: PyReadonlyArray1<'py, f32>,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    // A copy, as other threads may change the array while this one is detached. It may have any stride.
    let values = array.as_array().to_vec();
    let result = python.detach(|| standardized(&values));
    Ok(result.map_err(|error| PyRuntimeError::new_err(error.to_string()))?.into_pyarray(python))
}

#[pymodule]
fn spread(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(standardize, module)?)
}
