//! Calls the functions of `signal.cpp`, between Rust's own commands and with no wait to order them.

use oneapi_rs::prelude::*;

const LEN: usize = 999;

fn main() -> oneapi_rs::Result<()> {
    let signal = include_functions!("signal");
    let (subtract, mean) = (signal.get_function("subtract")?, signal.get_function("mean")?);
    let smooth = signal.get_function("smooth")?;

    let queue = Queue::try_new()?;
    let (mut samples, mut smoothed) =
        (buffer![&queue; 0.0_f32; LEN]?, buffer![&queue; 0.0_f32; LEN]?);
    each!(&queue, (index i, sample in &mut samples) { *sample = (i % 3 * 3) as f32 })?;
    // SAFETY: each function stays within the `LEN` elements of its buffers.
    let average = unsafe {
        let average: f32 = queue.call_returning(&mean, (&samples, LEN))?.wait()?;
        queue.call(&subtract, (&mut samples, LEN, average))?;
        queue.call(&smooth, (&samples, &mut smoothed, LEN))?;
        average
    };

    // A wrong argument is refused, and an exception is an error.
    // SAFETY: neither call reaches a kernel.
    unsafe {
        println!("{}", queue.call(&subtract, (&mut samples, LEN, 1.0)).unwrap_err());
        println!("{}", queue.call_returning::<f32>(&mean, (Null, 0_usize)).unwrap_err());
    }

    let smoothed = queue.download(&smoothed)?.wait()?;
    assert!(smoothed[1..LEN - 1].iter().all(|sample| sample.abs() < 1e-6));
    println!("around their mean of {average}, the smoothed samples are correct");
    Ok(())
}
