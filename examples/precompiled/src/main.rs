//! Runs a kernel that `build.rs` compiled. No compiler and no C++ headers are needed here.

use oneapi_rs::prelude::*;

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let source =
        queue.get_context().create_kernel_bundle_from_precompiled(include_kernels!("kernels"))?;
    let saxpy = source.build()?.get_kernel("saxpy")?;
    let (x, mut y) = (buffer![&queue; 1.0_f32, 2.0, 3.0]?, buffer![&queue; 10.0_f32, 20.0, 30.0]?);
    // SAFETY: both buffers have an element for each work-item.
    unsafe { queue.launch(3, &saxpy, (2.0_f32, &x, &mut y)) }?;
    println!("saxpy{} gave {:?}", saxpy.signature(), queue.download(&y)?.wait()?);

    // The signature is embedded too, so mistakes are refused.
    println!("{}", queue.bind(3, &saxpy, (2.0, &x, &y)).unwrap_err());
    println!("{}", queue.bind([3, 1], &saxpy, (2.0_f32, &x, &y)).unwrap_err());
    Ok(())
}
