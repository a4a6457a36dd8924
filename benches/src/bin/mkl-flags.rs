//! Prints the C++ compiler's arguments, one a line, for the oneMKL that `oneapi-rs-mkl` finds.
//! Prints nothing if there is none.

use oneapi_rs_build::toolchain::{Search, mkl};

fn main() {
    let toolchain = Search::from_environment().toolchains().next();
    let Some(root) =
        toolchain.and_then(|found| mkl::first_for(&mkl::search(&found.prefix), &found.soname))
    else {
        return;
    };
    println!("-isystem{0}/include\n-L{0}/lib\n-Wl,-rpath,{0}/lib", root.display());
    let libraries = [
        "mkl_sycl_blas",
        "mkl_sycl_lapack",
        "mkl_sycl_sparse",
        "mkl_intel_lp64",
        "mkl_tbb_thread",
        "mkl_core",
    ];
    for file in libraries.iter().filter_map(|name| mkl::library(&root, name)) {
        println!("-l:{file}");
    }
}
