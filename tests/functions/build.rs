use oneapi_rs_build::{Error, Functions};

fn main() -> Result<(), Error> {
    let plain = [
        "iterate",
        "math::scale<float>",
        "math::scale<double>",
        "shift",
        "add_first",
        "fail",
        "sum_ids",
    ];
    for (file, names) in [("plain", &plain[..]), ("tasks", &["append", "fail_later"])] {
        let mut functions = Functions::new(format!("{file}.cpp")).define("STEP", 3);
        println!("cargo::rerun-if-env-changed=NVIDIA_ARCH");
        if let Ok(architecture) = std::env::var("NVIDIA_ARCH") {
            functions = functions.nvidia(&architecture);
        }
        names.iter().fold(functions, |all, name| all.function(name)).compile(file)?;
    }
    Ok(())
}
