//! Bodies whose speed is that of memory.

use crate::{Memory, check, launches, noise};
use benches::{Result, stream_len};
use oneapi_rs::prelude::*;

const LEN: usize = stream_len(false);

pub fn run(queue: &Queue, memory: &mut Memory, name: &str, skew: usize) -> Result<f64> {
    // One body, on the GPU and on the host.
    macro_rules! stream {
        ($from:ty => $to:ty, ($a:ident $(, $b:ident)?) $formula:expr) => {{
            let (mut out, a, _b) = memory.views_by::<$to, $from>(LEN, skew, |queue, input, view| {
                each!(queue, (index i, x in view) { *x = noise(input, i) as $from })
            })?;
            let seconds = launches(queue, 8, || {
                each!(queue, (out in &mut out, &$a in &a $(, &$b in &_b)?) { *out = $formula })
            })?;
            check(queue, &out, |i| {
                let $a = noise(0, i) as $from;
                $(let $b = noise(1, i) as $from;)?
                $formula
            })?;
            Ok(seconds)
        }};
    }
    match name {
        "map-u8" => stream!(u8 => u8, (a) a.wrapping_mul(3) ^ 1),
        "map-u16" => stream!(u16 => u16, (a) (a * 3) ^ 1),
        "widen" => stream!(u8 => f32, (a) a as f32 * 0.5),
        "copy-f32" => stream!(f32 => f32, (a) a),
        "triad-f32" => stream!(f32 => f32, (a, b) a + 3.0 * b),
        "triad-f64" => stream!(f64 => f64, (a, b) a + 3.0 * b),
        "maths-f32" => stream!(f32 => f32, (a) (a * -0.01).exp() * a.sin()),
        "maths-f64" => stream!(f64 => f64, (a) (a * -0.01).exp() * a.sin()),
        "fill" => {
            let (mut out, ..) = memory.views::<f64, f64>(LEN, skew)?;
            let seconds = launches(queue, 8, || queue.fill(&mut out, 0.1))?;
            check(queue, &out, |_| 0.1).map(|()| seconds)
        }
        _ => Err(format!("no stream {name}").into()),
    }
}
