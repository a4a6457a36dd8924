//! What the benchmarks share.

use std::time::Instant;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The seconds that `work` takes.
pub fn time(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

pub fn median(figures: &[f64]) -> f64 {
    let mut sorted = figures.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

/// The median and, in brackets, the range.
pub fn summary(figures: &[f64]) -> String {
    let [low, high] = [f64::min, f64::max].map(|pick| figures.iter().copied().fold(f64::NAN, pick));
    format!("{:.1} ({low:.1}-{high:.1})", median(figures))
}
