//! What is compared, and the targets.

use benches::stream_len;

#[derive(Clone, Copy)]
pub enum Unit {
    Microseconds,
    Milliseconds,
    /// GB/s, for a task that moves this many bytes.
    Rate(usize),
}

pub struct Row {
    pub title: &'static str,
    pub unit: Unit,
    pub rounds: usize,
    /// Our program, and its task.
    pub program: &'static str,
    pub task: &'static str,
    pub peers: Vec<Peer>,
}

pub struct Peer {
    pub name: &'static str,
    pub program: &'static str,
    pub task: &'static str,
    /// How many times as fast as this peer we want to be.
    pub target: Option<f64>,
}

impl Row {
    fn new(title: &'static str, task: &'static str, unit: Unit) -> Self {
        Self { title, unit, rounds: 31, program: "ours", task, peers: Vec::new() }
    }

    fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Against another program that does the same task.
    fn peer(mut self, name: &'static str, target: impl Into<Option<f64>>) -> Self {
        let program = match name {
            "ocl" => "ocl-peer",
            "sycl-rs" => "sycl-rs-peer",
            "rayon" => "rayon-peer",
            "C++ oneMKL" => "mkl-peer",
            "released" => "released",
            "CUDA" => "cuda-peer",
            _ => "sycl-peer",
        };
        self.peers.push(Peer { name, program, task: self.task, target: target.into() });
        self
    }

    /// Against another task of ours.
    fn own(
        mut self,
        name: &'static str,
        task: &'static str,
        target: impl Into<Option<f64>>,
    ) -> Self {
        self.peers.push(Peer { name, program: self.program, task, target: target.into() });
        self
    }
}

const CPP: &str = "C++ SYCL";
/// At most 5% slower.
const LEVEL: f64 = 1.0 / 1.05;

pub fn for_cpu() -> Vec<Row> {
    use Unit::*;
    let len = stream_len(true);
    vec![
        Row::new("Submit a launch", "submit", Microseconds).peer(CPP, LEVEL).peer("ocl", 1.0),
        Row::new("Each of 500, to their end", "burst", Microseconds)
            .peer(CPP, None)
            .peer("ocl", None),
        Row::new("Submit an each!", "each", Microseconds).own("our launch", "submit", None),
        Row::new("Launch and wait", "launch-wait", Microseconds)
            .peer(CPP, 1.0 / 0.9)
            .peer("ocl", None),
        Row::new("Small copy and .await", "copy-await", Microseconds).peer("sycl-rs", 30.0).own(
            "our wait",
            "copy-wait",
            0.5,
        ),
        Row::new("Allocate 64 MiB zeroed, drop", "allocate-zeroed", Milliseconds)
            .rounds(15)
            .peer(CPP, 5.0),
        Row::new("Fill 64 MiB with a float", "fill-float", Milliseconds).rounds(15).peer(CPP, 8.0),
        Row::new("Warm kernel build", "build-cached", Milliseconds)
            .rounds(7)
            .own("runtime's cache", "build-runtime", 30.0)
            .own("no cache", "build-cold", None),
        Row::new("Triad", "triad", Rate(24 * len))
            .peer(CPP, 0.95)
            .peer("ocl", 0.95)
            .peer("rayon", 0.95),
        Row::new("Dot", "dot", Rate(16 * len)).peer(CPP, 0.95).peer("rayon", 0.95),
        Row::new("Each of 1,000,000 launches", "flood-1m", Microseconds).rounds(3).own(
            "our 100,000",
            "flood-100k",
            None,
        ),
        Row::new("Loop over a host buffer", "loop-buffer", Microseconds)
            .rounds(101)
            .own("Vec", "loop-vec", 0.98),
    ]
}

/// A row of the program `bodies`: its way `each`, against others of the same job.
macro_rules! body {
    ($title:literal, $job:literal $(, $name:literal $way:literal $target:expr)*) => {
        Row { program: "bodies", rounds: 15, ..Row::new($title, concat!($job, "/each"), Unit::Milliseconds) }
            $(.own($name, concat!($job, "/", $way), $target))*
    };
}

/// The kernel language, on a CPU.
pub fn for_bodies() -> Vec<Row> {
    let (near, existing) = (1.0 / 1.3, |title, task, unit| Row {
        program: "existing",
        rounds: 15,
        ..Row::new(title, task, unit)
    });
    vec![
        body!("Body: 5-point stencil, 4096²", "stencil-2d", "OpenCL C" "opencl" near),
        body!("Body: 7-point stencil, 256³", "stencil-3d", "OpenCL C" "opencl" near),
        body!("Body: 5×5 convolution, 2048²", "convolution", "OpenCL C" "opencl" near),
        body!("Body: b[x] added to rows, 4096²", "bias", "OpenCL C" "opencl" near),
        body!("Body: naive product, 512³", "product", "OpenCL C" "opencl" near),
        body!("Body: CSR times a vector, 2²⁰ rows", "csr", "OpenCL C" "opencl" near),
        body!("Body: heat, 2048²", "heat", "rayon" "rayon" 1.0),
        body!("Body: D2Q9, 500×1000", "d2q9", "rayon" "rayon" 1.0),
        body!("Body: layer norm, 8192×768", "layer-norm", "rayon" "rayon" 1.0),
        body!("Body: softmax, 8192×768", "softmax", "rayon" "rayon" 1.0),
        body!("Body: k-means step, 2²⁰ points", "k-means", "rayon" "rayon" 1.0),
        body!("Body: N-body, 4096", "n-body", "rayon" "rayon" 3.0, "functions pasted" "pasted" LEVEL),
        body!("Body: ray marcher, 512²", "rays", "rayon" "rayon" 3.0),
        body!("Body: Monte Carlo by reduce!", "monte-carlo", "rayon" "rayon" 3.0, "our each!" "stored" 1.0 / 1.2),
        existing("Body: stencil with i / n", "divided-stencil", Unit::Milliseconds)
            .peer("released", 2.0),
        existing("Body: b[i % n] added", "divided-bias", Unit::Milliseconds).peer("released", 2.0),
        existing("Body: triad", "triad", Unit::Milliseconds).rounds(31).peer("released", LEVEL),
        existing("Body: dot", "dot", Unit::Milliseconds).rounds(31).peer("released", LEVEL),
        existing("Body: repeated call", "call", Unit::Microseconds)
            .rounds(61)
            .peer("released", LEVEL),
        existing("Body: first call", "first-cold", Unit::Milliseconds)
            .rounds(5)
            .peer("released", 2.0),
        existing("Body: first call, cached", "first-warm", Unit::Milliseconds)
            .rounds(7)
            .peer("released", None),
    ]
}

pub fn for_mkl() -> Row {
    Row::new("oneMKL gemm of 1024×1024 doubles", "gemm", Unit::Milliseconds)
        .peer("C++ oneMKL", 0.98)
}

pub fn for_gpu() -> Vec<Row> {
    use Unit::*;
    let len = stream_len(false);
    vec![
        Row::new("Triad", "triad", Rate(24 * len)).peer("CUDA", 0.98).peer(CPP, None),
        Row::new("Dot", "dot", Rate(16 * len)).peer("CUDA", 0.95),
        Row::new("Submit a launch", "submit", Microseconds).peer(CPP, LEVEL),
        Row::new("Each of 500, to their end", "burst", Microseconds).peer(CPP, None),
        Row::new("Launch and wait", "launch-wait", Microseconds).peer(CPP, LEVEL),
        Row::new("Launch and .await", "launch-await", Microseconds).peer("C++ host_task", 1.5),
        Row::new("Fill 1 GiB with a double", "fill-double", Rate(1 << 30))
            .rounds(9)
            .peer(CPP, 100.0),
        Row::new("Upload 1 GiB from a Vec", "upload", Rate(1 << 30)).rounds(5).peer(CPP, 2.0),
        Row::new("Read 1 GiB into a Vec", "read", Rate(1 << 30)).rounds(5).peer(CPP, None),
        Row::new("Allocate 64 MiB, drop", "allocate", Microseconds).peer(CPP, 20.0),
        Row::new("Replay 100 kernels", "graph", Microseconds).peer(CPP, LEVEL).own(
            "ours, from source",
            "graph-source",
            None,
        ),
    ]
}
