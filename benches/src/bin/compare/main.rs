//! Has this crate and its peers take turns at each task, and prints the table. `run` builds them.

mod chart;
mod rows;

use benches::Result;
use oneapi_rs::prelude::*;
use rows::{Row, Unit};
use std::collections::hash_map::{Entry, HashMap};
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

/// Long enough for the last contender's threads to stop spinning.
const PAUSE: Duration = Duration::from_millis(5);

#[derive(Default)]
struct Contenders(HashMap<&'static str, (Child, Lines<BufReader<ChildStdout>>)>);

impl Contenders {
    fn seconds(&mut self, program: &'static str, task: &str) -> Result<f64> {
        let (child, answers) = match self.0.entry(program) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(slot) => {
                let mut child = Command::new(std::env::current_exe()?.with_file_name(program))
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .spawn()
                    .map_err(|cause| format!("cannot start {program}: {cause}"))?;
                let answers = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
                slot.insert((child, answers))
            }
        };
        std::thread::sleep(PAUSE);
        writeln!(child.stdin.as_mut().ok_or("no pipe")?, "{task}")?;
        Ok(answers.next().ok_or_else(|| format!("{program} failed at {task}"))??.parse()?)
    }

    /// The seconds of each round: ours, and then each peer's.
    fn measure(&mut self, row: &Row) -> Result<Vec<Vec<f64>>> {
        let peers = row.peers.iter().map(|peer| (peer.program, peer.task));
        let all: Vec<_> = [(row.program, row.task)].into_iter().chain(peers).collect();
        let mut times = vec![Vec::new(); all.len()];
        // Round 0 builds kernels and fills caches. The first turn goes round.
        for round in 0..=row.rounds {
            for index in (0..all.len()).map(|turn| (round + turn) % all.len()) {
                let seconds = self.seconds(all[index].0, all[index].1)?;
                times[index].extend((round > 0).then_some(seconds));
            }
        }
        Ok(times)
    }
}

impl Drop for Contenders {
    fn drop(&mut self) {
        // Waiting closes a child's input first, which ends it.
        self.0.values_mut().for_each(|(child, _)| drop(child.wait()));
    }
}

/// The lower quartile, the median and the upper quartile.
fn quartiles(figures: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut sorted: Vec<_> = figures.collect();
    sorted.sort_by(f64::total_cmp);
    let outer = sorted.len() / 4;
    [outer, sorted.len() / 2, sorted.len() - 1 - outer].map(|index| sorted[index])
}

/// To three digits.
fn rounded(figure: f64) -> String {
    format!("{figure:.*}", (2.0 - figure.log10().floor()).clamp(0.0, 2.0) as usize)
}

fn cell(unit: Unit, seconds: &[f64]) -> String {
    let convert = |seconds: &f64| match unit {
        Unit::Microseconds => seconds * 1e6,
        Unit::Milliseconds => seconds * 1e3,
        Unit::Rate(bytes) => bytes as f64 / seconds / 1e9,
    };
    let [low, median, high] = quartiles(seconds.iter().map(convert)).map(rounded);
    format!("{median} ({low}–{high})")
}

fn main() -> Result {
    let mut words: Vec<_> = std::env::args().skip(1).collect();
    let chart_file = match &words[..] {
        [option, _, ..] if option == "--chart" => words.drain(..2).next_back(),
        _ => None,
    };
    let device = Device::select("")?;
    let mut rows = if device.has(Aspect::Cpu) { rows::for_cpu() } else { rows::for_gpu() };
    rows.extend(if device.has(Aspect::Cpu) { rows::for_bodies() } else { rows::for_gpu_kernels() });
    rows.extend(rows::for_algorithms(device.has(Aspect::Cpu)));
    // Each is there only if its library is.
    let library = if device.has(Aspect::Cpu) { "mkl-peer" } else { "cublas-peer" };
    if std::env::current_exe()?.with_file_name(library).exists() {
        rows.extend(rows::for_products(device.has(Aspect::Cpu)));
    }
    // `run` builds this peer only if oneMKL is installed.
    if device.has(Aspect::Cpu) && std::env::current_exe()?.with_file_name("mkl-peer").exists() {
        rows.extend(rows::for_mkl());
    }
    rows.extend(rows::for_awaiting());
    rows.retain(|row| words.is_empty() || words.iter().any(|word| row.title.contains(word)));

    println!("{device}\n\n| Task | oneapi-rs | Peer | Peer's figure | Speed-up | Target |");
    println!("|---|---|---|---|---|---|");
    let (mut contenders, mut bars) = (Contenders::default(), Vec::new());
    for row in &rows {
        let times = contenders.measure(row)?;
        let unit = match row.unit {
            Unit::Microseconds => "µs",
            Unit::Milliseconds => "ms",
            Unit::Rate(_) => "GB/s",
        };
        let mut ours = format!("{}, {unit} | {}", row.title, cell(row.unit, &times[0]));
        if let Some(limit) = row.limit {
            let speed_up = limit / quartiles(times[0].iter().copied())[1];
            let missed = if speed_up < 1.0 { " **missed**" } else { "" };
            println!(
                "| {ours} | the limit | {} | {} | 1.00{missed} |",
                rounded(limit * 1e3),
                rounded(speed_up)
            );
            ours = "|".to_owned();
        }
        for (peer, theirs) in row.peers.iter().zip(&times[1..]) {
            let [_, speed_up, _] = quartiles(theirs.iter().zip(&times[0]).map(|(a, b)| a / b));
            let target = peer.target.map_or_else(String::new, |target| {
                format!("{}{}", rounded(target), if speed_up < target { " **missed**" } else { "" })
            });
            let (name, figure) = (peer.name, cell(row.unit, theirs));
            println!("| {ours} | {name} | {figure} | {} | {target} |", rounded(speed_up));
            ours = "|".to_owned();
            let label = format!("{}, against {name}", row.title);
            bars.extend(peer.target.map(|target| chart::Bar { label, speed_up, target }));
        }
    }
    if let Some(file) = chart_file {
        std::fs::write(file, chart::draw(&device.get_info::<info::device::Name>()?, &bars))?;
    }
    Ok(())
}
