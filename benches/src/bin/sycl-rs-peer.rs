//! A small copy and `.await`, done with `sycl-rs`.

use benches::{Result, SMALL, serve, time};
use futures::executor::block_on;
use sycl_rs::prelude::*;

fn main() -> Result {
    let mut queue = Queue::new();
    let mut to = queue.alloc_host::<f64>(SMALL)?.wait()?;
    let mut from = queue.alloc_device::<f64>(SMALL)?.wait()?;
    to.fill(3.0);
    queue.copy(&to, &mut from)?.wait()?;
    serve(|_| {
        to.fill(0.0);
        let seconds = time(50, |_| Ok(block_on(queue.copy(&from, &mut to)?.into_future())?))?;
        assert_eq!(to[..], [3.0; SMALL]);
        Ok(seconds)
    })
}
