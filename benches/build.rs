//! Links `ocl` and `sycl-rs` against the toolchain that `run` has chosen.

fn main() {
    println!("cargo::rerun-if-env-changed=ONEAPI_RS_ROOT");
    let Ok(prefix) = std::env::var("ONEAPI_RS_ROOT") else { return };
    for peer in ["ocl-peer", "sycl-rs-peer"] {
        println!("cargo::rustc-link-arg-bin={peer}=-L{prefix}/lib");
        println!("cargo::rustc-link-arg-bin={peer}=-Wl,--disable-new-dtags,-rpath,{prefix}/lib");
    }
}
