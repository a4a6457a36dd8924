//! Triad and dot, done with rayon.

use benches::{Result, serve, stream_len, time};
use rayon::prelude::*;
use std::hint::black_box;

fn main() -> Result {
    let (len, scalar) = (stream_len(true), black_box(3.0));
    let [mut a, b, c] = [0.0_f64, 1.0, 2.0].map(|value| vec![value; len]);
    serve(|task| {
        time(4, |_| {
            if task == "dot" {
                let dot: f64 = b.par_iter().zip(&c).map(|(b, c)| b * c).sum();
                assert_eq!(dot, 2.0 * len as f64);
            } else {
                a[len - 1] = 0.0;
                (&mut a, &b, &c).into_par_iter().for_each(|(a, b, c)| *a = b + scalar * c);
                assert_eq!(a[len - 1], 7.0);
            }
            Ok(())
        })
    })
}
