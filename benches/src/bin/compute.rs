//! `each!` and `reduce!` against C++ SYCL and rayon, and what a call of them costs.

use benches::{Result, median, summary, time};
use oneapi_rs::prelude::*;
use oneapi_rs_build::toolchain::Search;
use rayon::prelude::*;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

const LEN: usize = 1 << 25;
const ROUNDS: usize = 31;

fn main() -> Result {
    KernelCache::set_default(KernelCache::disabled());
    let queue = Queue::try_new()?;
    println!("{}: median (range) of {ROUNDS}", queue.get_device());
    overhead(&queue)?;
    bandwidth(&queue)
}

fn overhead(queue: &Queue) -> Result {
    const CALLS: usize = 500;
    let mut out = buffer![queue; 0.0_f64; 16]?;
    let iota = Kernel::from_source(queue, include_str!("../../../examples/iota.cpp"), "iota")?;
    let each = |out: &mut DeviceBuffer<f64>, start: f64| each!(queue, (index i, x in out) { *x = start + i as f64 });
    println!("first call of a body: {:.2} s", time(|| Ok(each(&mut out, 0.0)?.wait()?))?);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (which, times) in times.iter_mut().enumerate() {
            let mut call = |start| match which {
                // SAFETY: `iota` writes one element for each work-item.
                0 => unsafe { queue.launch(16, &iota, (start, &mut out)) },
                _ => each(&mut out, start),
            };
            let seconds =
                time(|| Ok((0..CALLS).try_for_each(|start| call(start as f64).map(drop))?))?;
            times.push(seconds * 1e6 / CALLS as f64);
            queue.wait()?;
            assert_eq!(queue.download(&out)?.wait()?[15], (CALLS + 14) as f64);
        }
    }
    println!("submit, µs: launch {}, each! {}", summary(&times[0]), summary(&times[1]));
    Ok(())
}

/// Compiles and starts `stream.cpp`, with the floating-point rules that Rust has.
fn start_cpp(folder: &std::path::Path) -> Result<Child> {
    let toolchain =
        Search::from_environment().toolchains().find(|toolchain| toolchain.icpx.is_some());
    let (prefix, program) =
        (toolchain.ok_or("the C++ baseline needs icpx")?.prefix, folder.join("stream"));
    let mut icpx = Command::new(prefix.join("bin/icpx"));
    icpx.args(["-fsycl", "-O3", "-ffp-model=precise", "-ffp-contract=off", "-w", "-o"])
        .arg(&program);
    icpx.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/stream.cpp"));
    icpx.arg(format!("-Wl,--disable-new-dtags,-rpath,{}/lib", prefix.display()));
    assert!(icpx.status()?.success());
    Ok(Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?)
}

fn bandwidth(queue: &Queue) -> Result {
    let folder = tempfile::tempdir()?;
    let mut cpp = start_cpp(folder.path())?;
    let (mut requests, answers) =
        (cpp.stdin.take().ok_or("no pipe")?, cpp.stdout.take().ok_or("no pipe")?);
    let mut answers = BufReader::new(answers).lines();
    let [mut a, b, c] = [0.0_f64, 1.0, 2.0].map(|value| buffer![queue; value; LEN].unwrap());
    let [mut host_a, host_b, host_c] = [0.0_f64, 1.0, 2.0].map(|value| vec![value; LEN]);

    let rows = [
        ("triad", 24.0, &["each!", "rayon", "C++"][..]),
        ("dot", 16.0, &["reduce!", "rayon", "C++ by chunks", "C++ reduction"][..]),
    ];
    let mut rates = rows.map(|(_, _, names)| vec![Vec::new(); names.len()]);
    // Round 0 builds the kernels and touches the memory.
    for round in 0..=ROUNDS {
        let scalar = round as f64;
        let check = |dot: f64| {
            if dot == (1.0 + 2.0 * scalar) * LEN as f64 {
                Ok(())
            } else {
                Err("a wrong result".into())
            }
        };
        let mut triad = vec![time(|| {
            Ok(each!(queue, (a in &mut a, &b in &b, &c in &c) { *a = b + scalar * c })?.wait()?)
        })?];
        let mut dot =
            vec![time(|| check(reduce!(queue, Sum, (&a in &a, &b in &b) { a * b })?.wait()?))?];
        triad.push(time(|| {
            (&mut host_a, &host_b, &host_c)
                .into_par_iter()
                .for_each(|(a, b, c)| *a = b + scalar * c);
            Ok(())
        })?);
        dot.push(time(|| check(host_a.par_iter().zip(&host_b).map(|(a, b)| a * b).sum()))?);
        writeln!(requests, "{scalar}")?;
        let answer = answers.next().ok_or("the C++ baseline failed")??;
        let mut seconds = answer.split(' ').map(|figure| figure.parse::<f64>().unwrap());
        triad.extend(seconds.next());
        dot.extend(seconds);
        for ((rates, times), (_, bytes, _)) in
            rates.iter_mut().zip([triad, dot]).zip(rows).filter(|_| round > 0)
        {
            rates
                .iter_mut()
                .zip(times)
                .for_each(|(rates, seconds)| rates.push(bytes * LEN as f64 / seconds / 1e9));
        }
    }
    drop(requests);
    cpp.wait()?;

    for ((kernel, _, names), rates) in rows.iter().zip(&rates) {
        let best_peer = rates[1..].iter().map(|rates| median(rates)).fold(0.0, f64::max);
        println!("{kernel}, GB/s: {:.2} times the best peer", median(&rates[0]) / best_peer);
        names
            .iter()
            .zip(rates)
            .for_each(|(name, rates)| println!("  {name:<16}{}", summary(rates)));
    }
    Ok(())
}
