//! Adds 10 to each of 2²¹ floats with an OpenCL C kernel.

use oneapi_rs::prelude::*;

const SOURCE: &str =
    "kernel void add(global float *data, float x) { data[get_global_id(0)] += x; }";

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::builder().device(&Device::select("opencl")?).build()?;
    let add = Kernel::from_opencl(&queue, SOURCE, "add")?;
    let data = buffer![&queue; 0.0_f32; 1 << 21]?;
    // SAFETY: there is one element for each work-item.
    unsafe { queue.launch(data.len(), &add, (&data, 10.0_f32)) }?;
    assert!(queue.download(&data)?.wait()?.iter().all(|x| *x == 10.0));
    println!("all {} values are correct", data.len());
    Ok(())
}
