//! The time from source to first result in a new process, with each cache.

use oneapi_rs::prelude::*;
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 9;

fn main() -> benches::Result {
    if std::env::args().any(|argument| argument == "--child") {
        return Ok(child()?);
    }
    let folder = tempfile::tempdir()?;
    let folder = folder.path().to_str().ok_or("the temporary folder's name is not UTF-8")?;
    let caches = [
        ("none", vec![("ONEAPI_RS_CACHE", "off")]),
        (
            "the runtime's",
            vec![
                ("ONEAPI_RS_CACHE", "off"),
                ("SYCL_CACHE_PERSISTENT", "1"),
                ("SYCL_CACHE_DIR", folder),
            ],
        ),
        ("ours", vec![("ONEAPI_RS_CACHE", folder)]),
    ];
    let mut times = caches.each_ref().map(|_| [Vec::new(), Vec::new()]);
    // Round 0 fills the caches.
    for round in 0..=ROUNDS {
        for ((_, variables), times) in caches.iter().zip(&mut times) {
            let output = Command::new(std::env::current_exe()?)
                .arg("--child")
                .envs(variables.clone())
                .output()?;
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            for (figure, times) in String::from_utf8(output.stdout)?.split_whitespace().zip(times) {
                times.extend((round > 0).then_some(figure.parse::<f64>()?));
            }
        }
    }
    println!("{}: median (range) of {ROUNDS}, in ms", Device::select("")?);
    println!("{:<16}{:<28}with the first launch", "cache", "build");
    for ((name, _), times) in caches.iter().zip(times) {
        let [build, total] = times.map(|times| benches::summary(&times));
        println!("{name:<16}{build:<28}{total}");
    }
    Ok(())
}

fn child() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let mut out = queue.alloc_host::<f64>(1024)?.wait()?;
    let start = Instant::now();
    let kernel = Kernel::from_source(&queue, include_str!("../../../examples/iota.cpp"), "iota")?;
    let built = start.elapsed();
    // SAFETY: `iota` writes one element for each work-item.
    unsafe { queue.launch(1024, &kernel, (1.0, &mut out)) }?;
    assert_eq!(out[1023], 1024.0);
    println!("{} {}", built.as_secs_f64() * 1e3, start.elapsed().as_secs_f64() * 1e3);
    Ok(())
}
