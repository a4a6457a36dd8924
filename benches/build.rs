//! Compiles `iota` ahead of time, as the C++ peers' kernels are, and links `ocl` and `sycl-rs`
//! against the toolchain that `run` has chosen.

use oneapi_rs_build::{Error, Kernels};

fn main() -> Result<(), Error> {
    println!("cargo::rerun-if-env-changed=CUDA_ARCH");
    let prefix = std::env::var("ONEAPI_RS_ROOT").unwrap_or_default();
    for peer in ["ocl-peer", "sycl-rs-peer"] {
        println!("cargo::rustc-link-arg-bin={peer}=-L{prefix}/lib");
        println!("cargo::rustc-link-arg-bin={peer}=-Wl,--disable-new-dtags,-rpath,{prefix}/lib");
    }
    let kernels = Kernels::new("src/iota.cpp");
    match std::env::var("CUDA_ARCH") {
        Ok(architecture) => kernels.nvidia(&architecture).compile("iota"),
        Err(_) => kernels.compile("iota"),
    }
}
