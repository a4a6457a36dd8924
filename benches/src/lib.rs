//! What the contenders share. Each is a program that reads the name of a task from a line of its
//! input, runs that task, checks the result, and prints the seconds that one repetition took.

use std::time::Instant;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

// `peers/contender.hpp` has the same sizes.
/// The repetitions of a task that takes microseconds.
pub const CALLS: usize = 500;
/// The work-items of a small launch, and the elements of a small copy.
pub const SMALL: usize = 16;
/// The doubles in each array of triad and dot.
pub const fn stream_len(cpu: bool) -> usize {
    if cpu { 1 << 25 } else { 1 << 28 }
}

/// The mean seconds of `work` over `count` repetitions, each of which is given its number.
pub fn time(count: usize, work: impl FnMut(usize) -> Result) -> Result<f64> {
    let start = Instant::now();
    (0..count).try_for_each(work)?;
    Ok(start.elapsed().as_secs_f64() / count as f64)
}

/// Answers each task with what `run` returns.
pub fn serve(mut run: impl FnMut(&str) -> Result<f64>) -> Result {
    for task in std::io::stdin().lines() {
        println!("{}", run(&task?)?);
    }
    Ok(())
}
