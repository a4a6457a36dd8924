//! `hello`, with `.await` in place of each wait. Any executor will do.

#![expect(clippy::approx_constant, reason = "3.14 is only a starting value")]

use oneapi_rs::prelude::*;

const IOTA_SRC: &str = include_str!("iota.cpp");

#[tokio::main]
async fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let mut device_buffer = queue.alloc_device::<f32>(1024)?.await?;
    let kernel = queue
        .get_context()
        .create_kernel_bundle_from_source(IOTA_SRC)?
        .build()?
        .get_kernel("iota")?;
    // SAFETY: `iota` writes one element for each of the 1024 work-items.
    unsafe { queue.launch(NdRange::new([1024], [16]), &kernel, (3.14_f32, &mut device_buffer)) }?
        .await?;
    let mut host_buffer = queue.alloc_host::<f32>(1024)?.await?;
    queue.copy(&device_buffer, &mut host_buffer)?.await?;
    for e in host_buffer.iter() {
        print!("{e:.2} ");
    }
    println!();
    Ok(())
}
