//! What the tests share.

use oneapi_rs::prelude::*;
use oneapi_rs_mkl::Float;

pub type Result<T = ()> = oneapi_rs::Result<T>;

/// An in-order and an out-of-order queue on the CPU.
pub fn queues() -> [Queue; 2] {
    let cpu = Device::select("cpu").unwrap();
    let builder = || Queue::builder().device(&cpu);
    [builder().build().unwrap(), builder().out_of_order().build().unwrap()]
}

pub fn read<T: Pod>(queue: &Queue, memory: &impl Source<T>) -> Vec<T> {
    queue.download(memory).unwrap().wait().unwrap()
}

/// Small integers with no short period, so that sums of their products are exact.
pub fn numbers<T: From<i16>>(len: usize, seed: usize) -> Vec<T> {
    (seed..seed + len).map(|i| T::from((i * i * 31 % 101 % 17) as i16 - 8)).collect()
}

pub fn widened<T: Float>(values: &[T]) -> Vec<f64> {
    values.iter().map(|value| (*value).into()).collect()
}
