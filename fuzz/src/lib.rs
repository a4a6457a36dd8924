//! Connects the parsers' properties, which `cargo test` checks too, to libFuzzer.

#[path = "../../tests/parsers/targets/mod.rs"]
pub mod targets;

use std::fs;
use std::path::Path;
use targets::Target;

/// Defines the fuzzer for one of the targets in [`targets`].
#[macro_export]
macro_rules! target {
    ($target:ident) => {
        use $crate::targets::$target;

        libfuzzer_sys::fuzz_target!(
            init: $crate::seed(env!("CARGO_BIN_NAME"), &$target),
            |input: &[u8]| { ($target.accepts)(input); }
        );
    };
}

/// Puts valid inputs in the corpus of the fuzzer `name`, before libFuzzer reads it.
pub fn seed(name: &str, target: &Target) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    fs::create_dir_all(&corpus).expect("cannot make the corpus folder");
    for seed in 0..64 {
        fs::write(corpus.join(format!("seed-{seed}")), target.valid_input(seed))
            .expect("cannot write to the corpus");
    }
}
