//! Each construct of the kernel language gives on the device what rustc gives for the same text.
#![forbid(unsafe_code, unused_must_use)]
#![deny(unused, nonstandard_style, rust_2018_idioms)]
#![allow(clippy::all, reason = "unusual forms are under test")]

mod bindings;
mod control;
mod faults;
mod functions;
mod sequences;
mod shapes;
#[path = "../support.rs"]
mod support;
mod types;

use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use support::{assert_error, read};

const ITEMS: usize = 300;

/// Evaluates a block for each `i` on both sides. `table` is a buffer on one, and a `Vec` on the other.
macro_rules! alike {
    (|$i:ident| -> $out:ty $body:block) => {
        alike!(|$i, _table| -> $out $body)
    };
    (|$i:ident, $table:ident| -> $out:ty $body:block) => {{
        let (queue, numbers) = (Queue::new(), Vec::from_iter((0..50_i32).map(|k| k * k % 23 - 7)));
        let mut out = queue.alloc_device::<$out>(ITEMS)?.wait()?;
        let $table = queue.upload(&numbers)?;
        each!(&queue, (index $i, out in &mut out) { *out = $body })?.wait()?;
        let $table = &numbers[..];
        for ($i, device) in read(&queue, &out).into_iter().enumerate() {
            let host: $out = $body;
            assert_eq!(device, host, "item {}", $i);
        }
        Ok(())
    }};
}
use alike;
