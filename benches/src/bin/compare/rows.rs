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
    /// The most seconds that the task should take, in a row of milliseconds that no peer does alike.
    pub limit: Option<f64>,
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
        Self { title, unit, rounds: 31, program: "ours", task, peers: Vec::new(), limit: None }
    }

    fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    fn within(self, seconds: f64) -> Self {
        Self { limit: Some(seconds), ..self }
    }

    /// Against another program that does the same task.
    fn peer(self, name: &'static str, target: impl Into<Option<f64>>) -> Self {
        let task = self.task;
        self.peer_at(name, task, target)
    }

    fn peer_at(
        mut self,
        name: &'static str,
        task: &'static str,
        target: impl Into<Option<f64>>,
    ) -> Self {
        let program = match name {
            "ocl" => "ocl-peer",
            "sycl-rs" => "sycl-rs-peer",
            "rayon" => "rayon-peer",
            "C++ oneMKL" => "mkl-peer",
            "released" => "released",
            "oneDPL" => "dpl-peer",
            "cuBLAS" => "cublas-peer",
            "CUB" | "tiled CUDA" => "cub-peer",
            _ if name.starts_with("CUDA") => "cuda-peer",
            _ => "sycl-peer",
        };
        self.peers.push(Peer { name, program, task, target: target.into() });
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

fn faulting() -> Row {
    Row::new("Submit an each! that can fault", "each-faulting", Unit::Microseconds).rounds(61).own(
        "one that cannot",
        "each-gathering",
        LEVEL,
    )
}

/// A command that outlasts a future's first poll.
fn awaited(title: &'static str, task: &'static str, waited: &'static str) -> Row {
    Row::new(title, task, Unit::Microseconds).rounds(15).own("our wait", waited, None)
}

pub fn for_cpu() -> Vec<Row> {
    use Unit::*;
    let len = stream_len(true);
    vec![
        Row::new("Submit a launch", "submit", Microseconds).peer(CPP, LEVEL).peer("ocl", 1.0),
        Row::new("Each of 500, to their end", "burst", Microseconds)
            .peer(CPP, 1.0)
            .peer("ocl", None),
        Row::new("Submit an each!", "each", Microseconds).own("our launch", "submit", None),
        faulting(),
        Row::new("Launch and wait", "launch-wait", Microseconds)
            .peer(CPP, 1.0 / 0.9)
            .peer("ocl", None),
        Row::new("Small copy and .await", "copy-await", Microseconds).peer("sycl-rs", 30.0).own(
            "our wait",
            "copy-wait",
            0.5,
        ),
        awaited("Fill for 1 ms and .await", "long-await", "long-wait"),
        awaited("Its processor time (.await)", "long-await-busy", "long-wait-busy"),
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

/// Scans, sorts and work-groups.
pub fn for_algorithms(cpu: bool) -> Vec<Row> {
    let row = |title, task| Row {
        program: "algorithms",
        rounds: if cpu { 11 } else { 7 },
        ..Row::new(title, task, Unit::Milliseconds)
    };
    // The targets are against CUB, and against the host.
    macro_rules! library {
        ($title:literal, $job:literal, $cub:expr, $host:literal $target:literal $(, $dpl:literal)?) => {{
            let row = row(concat!("Algorithm: ", $title), concat!($job, "/ours"));
            match cpu {
                true => row.own($host, concat!($job, "/host"), $target) $(.peer_at($dpl, $job, None))?,
                false => row.peer_at("CUB", $job, $cub),
            }
        }};
    }
    macro_rules! tiled {
        ($title:literal, $job:literal) => {{
            let row = row(concat!("Groups: ", $title), concat!($job, "/ours"));
            if cpu {
                row.own(CPP, concat!($job, "/sycl"), 1.0 / 1.3)
            } else {
                row.peer_at("tiled CUDA", $job, 0.9)
            }
        }};
    }
    let mut rows = vec![
        library!("scan of u32", "scan-u32", 0.95, "a plain loop" 1.2, "oneDPL"),
        library!("scan of f32", "scan-f32", 0.8, "a plain loop" 1.2, "oneDPL"),
        library!("sort of u32", "sort-u32", 0.8, "rayon" 2.0, "oneDPL"),
        library!("sort of u32 pairs", "sort-pairs", 0.8, "rayon" 2.0),
        library!("sort of u64", "sort-u64", 0.8, "rayon" 2.0, "oneDPL"),
        library!("filter half", "filter", 0.9, "rayon" 1.0, "oneDPL"),
        library!("histogram of 256 bins", "histogram", 0.9, "rayon" 1.0),
        library!("argmax", "argmax", 0.9, "rayon" 1.0),
        library!("sums of rows of 65,536", "long-rows", 0.9, "rayon" 1.0),
        library!("sums of rows of 32", "short-rows", 0.9, "rayon" 1.0),
    ];
    rows.extend(cpu.then(|| {
        library!("10⁶ rows summed by 1,000 keys", "group-by", None, "rayon" 1.0).rounds(31)
    }));
    rows.extend([
        tiled!("matrix product", "tiled-product"),
        tiled!("N-body", "tiled-n-body"),
        tiled!("transpose", "tiled-transpose"),
        tiled!("row softmax", "tiled-softmax"),
    ]);
    rows
}

pub fn for_mkl() -> Vec<Row> {
    let row = |title, task, unit| Row { program: "mkl", rounds: 21, ..Row::new(title, task, unit) };
    let large = [
        ("oneMKL: gemm, 1024²", "gemm-1024"),
        ("oneMKL: complex gemm, 768²", "zgemm-768"),
        ("oneMKL: trsm, 1536²", "trsm-1536"),
        ("oneMKL: syrk, 1536²", "syrk-1536"),
        ("oneMKL: LU and solve, 2048²", "lu-2048"),
        ("oneMKL: Cholesky and solve, 2048²", "cholesky-2048"),
        ("oneMKL: QR and solve, 1536²", "qr-1536"),
        ("oneMKL: eigenvectors, 768²", "eigen-768"),
        ("oneMKL: SVD, 512²", "svd-512"),
        ("oneMKL: CSR times a vector, 2²⁰ rows", "spmv-1048576"),
        ("oneMKL: CSR times 16 vectors, 2¹⁸ rows", "spmm-262144"),
    ];
    let large =
        large.map(|(title, task)| row(title, task, Unit::Milliseconds).peer("C++ oneMKL", 0.98));
    let small =
        row("oneMKL: axpy of 16 and wait", "axpy-16", Unit::Microseconds).peer("C++ oneMKL", None);
    large.into_iter().chain([small]).collect()
}

/// On tokio's executor of one thread.
pub fn for_awaiting() -> Vec<Row> {
    let row = |title, task| Row {
        program: "awaiting",
        rounds: 15,
        ..Row::new(title, task, Unit::Milliseconds)
    };
    vec![
        row("Async: a heavy kernel and .await", "awaited").own("our wait", "waited", 1.0 / 1.15),
        row("Async: longest stall in six cold builds", "build").within(0.01),
        row("Async: longest stall in 4,000 launches", "full").within(0.01),
        row("Async: longest stall in an upload of 512 MiB", "upload").within(0.01),
        row("Async: longest stall in a download of 512 MiB", "download").within(0.01),
        row("Async: a tiny request after eight that timed out", "tiny").within(0.05),
    ]
}

/// `algorithm::matmul`, against the vendor's library.
pub fn for_products(cpu: bool) -> Vec<Row> {
    let large = if cpu { 2048 } else { 4096 };
    let sizes =
        [[large; 3], [2047; 3], [1000; 3], [4096, 256, 1024], [64, 1 << 16, 64], [4096, 4096, 1]];
    let thin = [[32, 4096, 4096], [4096, 4096, 8], [1 << 20, 3, 3], [16, 1 << 20, 16]];
    let row = |ty: &str, [m, k, n]: [usize; 3]| {
        let job: &str = format!("matmul-{ty}-{m}-{k}-{n}").leak();
        let (title, task) = (format!("Matmul: {ty}, {m}×{k}×{n}"), format!("{job}/ours"));
        let row = Row {
            program: "algorithms",
            rounds: 7,
            ..Row::new(title.leak(), task.leak(), Unit::Milliseconds)
        };
        match cpu {
            true => row.own("oneMKL", format!("{job}/mkl").leak(), 0.4),
            // For `f64`, cuBLAS has tensor cores.
            false => row.peer_at("cuBLAS", job, (ty == "f32").then_some(0.6)),
        }
    };
    let single = sizes.into_iter().chain(thin).map(|sizes| row("f32", sizes));
    single.chain(sizes.map(|sizes| row("f64", sizes))).collect()
}

/// Bodies, SYCL source and start-up on a GPU.
pub fn for_gpu_kernels() -> Vec<Row> {
    use Unit::*;
    let gpu = |title, task, unit| Row { program: "gpu", rounds: 7, ..Row::new(title, task, unit) };
    let per_element = |bytes| Rate(bytes * stream_len(false));
    // At odd offsets, against CUDA's aligned kernel.
    macro_rules! skewed {
        ($title:literal, $name:literal, $bytes:literal) => {
            gpu(
                concat!("Kernel: ", $title, ", odd offsets"),
                concat!("skewed/", $name),
                per_element($bytes),
            )
            .peer_at("CUDA, aligned", concat!("stream/", $name), 0.8)
        };
    }
    let stream = |title, task, bytes| gpu(title, task, per_element(bytes)).peer("CUDA", 0.95);
    let timed = |title, task, target| gpu(title, task, Milliseconds).peer("CUDA", target);
    vec![
        stream("Kernel: map of u8", "stream/map-u8", 2),
        stream("Kernel: map of u16", "stream/map-u16", 4),
        stream("Kernel: u8 to f32", "stream/widen", 5),
        stream("Kernel: copy of f32", "stream/copy-f32", 8),
        stream("Kernel: triad of f32", "stream/triad-f32", 12),
        stream("Kernel: triad of f64", "stream/triad-f64", 24),
        skewed!("map of u8", "map-u8", 2),
        skewed!("map of u16", "map-u16", 4),
        skewed!("copy of f32", "copy-f32", 8),
        skewed!("triad of f32", "triad-f32", 12),
        skewed!("triad of f64", "triad-f64", 24),
        stream("Kernel: fill with a double", "stream/fill", 8),
        timed("Kernel: exp and sin of f32", "stream/maths-f32", 0.95),
        timed("Kernel: exp and sin of f64", "stream/maths-f64", 0.95),
        timed("Kernel: 5-point stencil, 16384²", "indexed/stencil-2d", 0.9),
        timed("Kernel: 7-point stencil, 512³", "indexed/stencil-3d", 0.9),
        timed("Kernel: 5×5 convolution, 8192²", "indexed/convolution", 0.9),
        timed("Kernel: naive product, 2048³", "indexed/product", 0.9),
        timed("Kernel: N-body, 65536", "indexed/n-body", 0.9),
        timed("Source: tiled N-body, 65536", "source/n_body", 0.95),
        timed("Source: shuffles", "source/shuffles", 0.95),
        gpu("Start: a cached body", "warm/body", Milliseconds).rounds(3).within(0.01).own(
            "no cache",
            "cold/body",
            None,
        ),
        gpu("Start: cached SYCL source", "warm/source", Milliseconds).rounds(3).within(0.01).own(
            "no cache",
            "cold/source",
            None,
        ),
        gpu("Start: a process with ten cached bodies", "warm/process", Milliseconds)
            .rounds(5)
            .within(0.5)
            .peer("CUDA, one kernel", None),
    ]
}

pub fn for_gpu() -> Vec<Row> {
    use Unit::*;
    let len = stream_len(false);
    vec![
        Row::new("Dot", "dot", Rate(16 * len)).peer("CUDA", 0.95),
        Row::new("Submit an each!", "each", Microseconds).peer_at(CPP, "submit", 1.0).peer_at(
            "CUDA",
            "submit",
            1.0 / 1.15,
        ),
        faulting(),
        Row::new("Submit a launch", "submit", Microseconds).peer(CPP, 1.0).peer("CUDA", None),
        Row::new("Each of 500, to their end", "burst", Microseconds)
            .peer(CPP, 1.0)
            .peer("CUDA", None),
        Row::new("Launch and wait", "launch-wait", Microseconds).peer(CPP, 1.0).peer("CUDA", None),
        Row::new("Launch and .await", "launch-await", Microseconds).peer("C++ host_task", 1.5),
        awaited("Fill for 1 ms and .await", "long-await", "long-wait"),
        awaited("Its processor time (.await)", "long-await-busy", "long-wait-busy"),
        Row::new("Upload 1 GiB from a Vec", "upload", Rate(1 << 30)).rounds(3).peer(CPP, 2.0),
        Row::new("Read 1 GiB into a Vec", "read", Rate(1 << 30)).rounds(3).peer(CPP, None),
        Row::new("Allocate 64 MiB, drop", "allocate", Microseconds).peer(CPP, 20.0),
        Row::new("Replay 100 kernels", "graph", Microseconds).peer(CPP, LEVEL).own(
            "ours, from source",
            "graph-source",
            None,
        ),
    ]
}
