fn main() -> Result<(), oneapi_rs_build::Error> {
    let mut functions = oneapi_rs_build::Functions::new("src/signal.cpp")
        .function("subtract")
        .function("mean")
        .function("smooth");
    // `NVIDIA_ARCH=sm_90 cargo run` also compiles for that architecture.
    println!("cargo::rerun-if-env-changed=NVIDIA_ARCH");
    for architecture in std::env::var("NVIDIA_ARCH").unwrap_or_default().split_terminator(',') {
        functions = functions.nvidia(architecture);
    }
    functions.compile("signal")
}
