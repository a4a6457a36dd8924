fn main() -> Result<(), oneapi_rs_build::Error> {
    oneapi_rs_build::Kernels::new("kernels/kernels.cpp").compile("kernels")
}
