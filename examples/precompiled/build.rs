fn main() -> Result<(), oneapi_rs_build::Error> {
    let mut kernels = oneapi_rs_build::Kernels::new("kernels/kernels.cpp");
    // `NVIDIA_ARCH=sm_90 cargo run` also compiles for that architecture; `sm_80,sm_90` for both.
    println!("cargo::rerun-if-env-changed=NVIDIA_ARCH");
    for architecture in std::env::var("NVIDIA_ARCH").unwrap_or_default().split_terminator(',') {
        kernels = kernels.nvidia(architecture);
    }
    kernels.compile("kernels")
}
