//! The tasks, done with this crate.

use benches::{CALLS, Result, SMALL, serve, stream_len, time};
use futures::executor::block_on;
use oneapi_rs::prelude::*;
use std::hint::black_box;
use std::process::Command;

const IOTA: &str = include_str!("../iota.cpp");
const MIB_64: usize = 64 << 20;
const GIB: usize = 1 << 30;

struct Tasks {
    queue: Queue,
    iota: Kernel,
    from_source: Option<Kernel>,
    out: DeviceBuffer<f64>,
    arrays: Option<[DeviceBuffer<f64>; 3]>,
    scalar: f64,
    caches: tempfile::TempDir,
}

fn main() -> Result {
    let queue = Queue::try_new()?;
    let mut out = buffer![&queue; 0.0_f64; SMALL]?;
    if std::env::args().any(|argument| argument == "--build") {
        let start = std::time::Instant::now();
        let iota = Kernel::from_source(&queue, IOTA, "iota")?;
        let built = start.elapsed();
        launch(&queue, &iota, 1, &mut out)?;
        assert_eq!(last(&queue, &out)?, SMALL as f64);
        println!("{}", built.as_secs_f64());
        return Ok(());
    }
    let bundle =
        queue.get_context().create_kernel_bundle_from_precompiled(include_kernels!("iota"))?;
    let iota = bundle.build()?.get_kernel("iota")?;
    let caches = tempfile::tempdir()?;
    let mut tasks =
        Tasks { queue, iota, from_source: None, out, arrays: None, scalar: 0.0, caches };
    serve(|task| tasks.run(task))
}

fn launch(
    queue: &Queue,
    iota: &Kernel,
    start: usize,
    out: &mut DeviceBuffer<f64>,
) -> Result<Event> {
    // SAFETY: `iota` writes one element for each work-item.
    Ok(unsafe { queue.launch(NdRange::new([SMALL], [SMALL]), iota, (start as f64, out)) }?)
}

fn last<T: Pod>(queue: &Queue, buffer: &DeviceBuffer<T>) -> Result<T> {
    Ok(queue.download(&buffer.view(buffer.len() - 1..))?.wait()?[0])
}

fn resident_bytes() -> Result<f64> {
    let pages = std::fs::read_to_string("/proc/self/statm")?;
    Ok(pages.split(' ').nth(1).ok_or("no resident size")?.parse::<f64>()? * 4096.0)
}

fn processor_seconds() -> f64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes `now`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut now) }, 0);
    now.tv_sec as f64 + now.tv_nsec as f64 / 1e9
}

impl Tasks {
    fn run(&mut self, task: &str) -> Result<f64> {
        let queue = &self.queue.clone();
        self.scalar += f64::from(task != "dot");
        let scalar = self.scalar;
        match task {
            "submit" => self.launches(CALLS, |_| Ok(())),
            "burst" => {
                let start = std::time::Instant::now();
                self.launches(CALLS, |_| Ok(()))?;
                Ok(start.elapsed().as_secs_f64() / CALLS as f64)
            }
            "launch-wait" => self.launches(CALLS, |event| event.wait()),
            "launch-await" => self.launches(CALLS, block_on),
            "flood-100k" => self.launches(100_000, |_| Ok(())),
            "flood-1m" => {
                let before = resident_bytes()?;
                let seconds = self.launches(1_000_000, |_| Ok(()))?;
                let growth = (resident_bytes()? - before) / 1e6;
                eprintln!("1,000,000 launches changed the resident memory by {growth:.2} MB");
                Ok(seconds)
            }
            "each" => {
                let seconds = time(CALLS, |call| {
                    let start = call as f64;
                    each!(queue, (index i, x in &mut self.out) { *x = start + i as f64 })?;
                    Ok(())
                })?;
                assert_eq!(last(queue, &self.out)?, (CALLS + SMALL - 2) as f64);
                Ok(seconds)
            }
            "each-gathering" | "each-faulting" => {
                let table = queue.upload(&[scalar; SMALL])?;
                let places = queue.upload(&[3_usize; SMALL])?;
                let out = &mut self.out;
                queue.wait()?;
                let seconds = time(CALLS, |_| {
                    match task {
                        "each-faulting" => {
                            each!(queue, (x in &mut *out, &at in &places) { *x = table[at] })
                        }
                        _ => each!(queue, (x in &mut *out, &at in &places) { *x = table[at % 16] }),
                    }?;
                    Ok(())
                })?;
                assert_eq!(last(queue, out)?, scalar);
                Ok(seconds)
            }
            "long-wait" | "long-await" | "long-wait-busy" | "long-await-busy" => self.long(task),
            "copy-wait" | "copy-await" => {
                let from = buffer![queue; scalar; SMALL]?;
                let mut to = queue.alloc_host::<f64>(SMALL)?.wait()?;
                let end = if task == "copy-wait" { |event: Event| event.wait() } else { block_on };
                let seconds = time(CALLS, |_| Ok(end(queue.copy(&from, &mut to)?)?))?;
                assert_eq!(to[..], [scalar; SMALL]);
                Ok(seconds)
            }
            "allocate-zeroed" => time(4, |_| {
                let mut buffer = queue.alloc_device::<u8>(MIB_64)?.wait()?;
                assert_eq!(last(queue, &buffer)?, 0);
                Ok(queue.fill(&mut buffer.view_mut(MIB_64 - 1..), 1)?.wait()?)
            }),
            "allocate" => time(20, |_| {
                // SAFETY: nothing reads the buffer.
                black_box(unsafe { queue.alloc_uninit::<u8, DeviceMemory>(MIB_64) }?);
                Ok(())
            }),
            "fill-float" => self.fill(MIB_64, scalar as f32 + 0.1),
            "upload" | "read" => {
                let mut host = vec![scalar; GIB / 8];
                let mut buffer = buffer![queue; scalar + 1.0; GIB / 8]?;
                queue.wait()?;
                let seconds = time(1, |_| match task {
                    "upload" => Ok(queue.write(&host, &mut buffer)?.wait()?),
                    _ => Ok(queue.read(&buffer, &mut host)?),
                })?;
                assert_eq!(Some(&last(queue, &buffer)?), host.last());
                Ok(seconds)
            }
            "triad" | "dot" => self.stream(task),
            "graph" => self.graph(&self.iota.clone()),
            "graph-source" => {
                let iota = self
                    .from_source
                    .take()
                    .map_or_else(|| Kernel::from_source(queue, IOTA, "iota"), Ok)?;
                self.graph(&iota).inspect(|_| self.from_source = Some(iota))
            }
            "loop-buffer" => increment(&mut queue.alloc_host(1 << 16)?.wait()?),
            "loop-vec" => increment(&mut vec![0; 1 << 16]),
            "build-cached" => self.build(&["ONEAPI_RS_CACHE"]),
            "build-runtime" => self.build(&["SYCL_CACHE_DIR"]),
            "build-cold" => self.build(&[]),
            _ => Err(format!("no task {task}").into()),
        }
    }

    fn launches(&mut self, count: usize, end: fn(Event) -> oneapi_rs::Result<()>) -> Result<f64> {
        let Self { queue, iota, out, .. } = self;
        queue.fill(out, 0.0)?.wait()?;
        let seconds = time(count, |start| Ok(end(launch(queue, iota, start, out)?)?))?;
        assert_eq!(last(queue, out)?, (count + SMALL - 2) as f64);
        Ok(seconds)
    }

    /// Commands of about 1 ms: the time until each has ended, or the processor time of all threads.
    fn long(&self, task: &str) -> Result<f64> {
        let bytes = if self.queue.get_device().has(Aspect::Cpu) { 16 << 20 } else { 3 * GIB };
        let mut buffer = self.queue.alloc_device::<u8>(bytes)?.wait()?;
        let end = if task.contains("await") { block_on } else { |event: Event| event.wait() };
        let before = processor_seconds();
        let seconds = time(20, |byte| Ok(end(self.queue.fill(&mut buffer, byte as u8)?)?))?;
        let busy = (processor_seconds() - before) / 20.0;
        assert_eq!(last(&self.queue, &buffer)?, 19);
        Ok(if task.ends_with("busy") { busy } else { seconds })
    }

    fn fill<T: Pod + PartialEq + std::fmt::Debug>(&self, bytes: usize, value: T) -> Result<f64> {
        let mut buffer = self.queue.alloc_device::<T>(bytes / size_of::<T>())?.wait()?;
        self.queue.fill(&mut buffer.view_mut(..1 << 16), value)?.wait()?;
        let seconds = time(1, |_| Ok(self.queue.fill(&mut buffer, value)?.wait()?))?;
        assert_eq!(last(&self.queue, &buffer)?, value);
        Ok(seconds)
    }

    fn stream(&mut self, task: &str) -> Result<f64> {
        let (queue, scalar) = (&self.queue, 3.0);
        let len = stream_len(queue.get_device().has(Aspect::Cpu));
        let filled = |value: f64| buffer![queue; value; len].expect("room for three arrays");
        let [a, b, c] = self.arrays.get_or_insert_with(|| [0.0, 1.0, 2.0].map(filled));
        if task == "dot" {
            return time(4, |_| {
                let dot: f64 = reduce!(queue, Sum, (&b in &*b, &c in &*c) { b * c })?.wait()?;
                assert_eq!(dot, 2.0 * len as f64);
                Ok(())
            });
        }
        queue.fill(&mut a.view_mut(len - 1..), 0.0)?.wait()?;
        let seconds = time(4, |_| {
            Ok(each!(queue, (a in &mut *a, &b in &*b, &c in &*c) { *a = b + scalar * c })?
                .wait()?)
        })?;
        assert_eq!(last(queue, a)?, 7.0);
        Ok(seconds)
    }

    fn graph(&mut self, iota: &Kernel) -> Result<f64> {
        let Self { queue, out, .. } = self;
        let graph = Graph::record(queue, |recorder| {
            (0..100).try_for_each(|start| {
                let range = NdRange::new([SMALL], [SMALL]);
                // SAFETY: `iota` writes one element for each work-item.
                unsafe { recorder.launch(range, iota, (f64::from(start), &mut *out)) }
            })
        })?;
        let mut replay = |_| Ok(queue.replay(&graph, &mut *out)?.wait()?);
        time(3, &mut replay)?;
        let seconds = time(50, replay)?;
        assert_eq!(last(queue, out)?, (98 + SMALL) as f64);
        Ok(seconds)
    }

    /// In a new process, with only the cache that `variables` name.
    fn build(&self, variables: &[&str]) -> Result<f64> {
        let persistent = u8::from(variables == ["SYCL_CACHE_DIR"]).to_string();
        let output = Command::new(std::env::current_exe()?)
            .arg("--build")
            .envs([("ONEAPI_RS_CACHE", "off"), ("SYCL_CACHE_PERSISTENT", &persistent)])
            .envs(variables.iter().map(|name| (name, self.caches.path().join(name))))
            .output()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().parse()?)
    }
}

/// Takes the slice anew for each pass, over elements that fit the processor's cache.
#[inline(never)]
fn increment(owner: &mut impl std::ops::DerefMut<Target = [u32]>) -> Result<f64> {
    let seconds = time(CALLS, |_| {
        add_one(black_box(&mut *owner));
        Ok(())
    })?;
    assert!(owner.iter().all(|element| *element as usize == CALLS));
    Ok(seconds)
}

#[inline(never)]
fn add_one(elements: &mut [u32]) {
    elements.iter_mut().for_each(|element| *element += 1);
}
