//! Keeps from the runtime what it would crash in: a CUDA adapter of another revision, and an old
//! loader of Level Zero.

use super::discovery::device_selector;
use crate::sys::{self, Fit};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub(super) const ADAPTER: &str = "libur_adapter_cuda.so.0";
const VARIABLE: &str = "ONEAPI_DEVICE_SELECTOR";
const BACKENDS: [&str; 5] = ["opencl", "level_zero", "cuda", "hip", "native_cpu"];

static LEFT_OUT: OnceLock<PathBuf> = OnceLock::new();

pub(super) fn left_out() -> Option<&'static Path> {
    LEFT_OUT.get().map(PathBuf::as_path)
}

/// A sentence that explains the lack of Level Zero's devices, if its loader is the cause.
pub(super) fn explain_old_loader() -> Option<&'static str> {
    has_old_loader().then_some(
        "Level Zero is not used, as its loader (libze_loader.so.1) is so old that it would crash the \
         runtime. Install version 1.21 or later, or use the same GPUs through OpenCL.",
    )
}

/// The adapter calls this function unchecked. Debian 12's loader, 1.8, lacks it.
fn has_old_loader() -> bool {
    const LOADER: &str = "libze_loader.so.1";
    let beside = sys::runtime_prefix().map(|prefix| prefix.join("lib").join(LOADER));
    let loader = beside.ok().filter(|beside| beside.exists()).unwrap_or(LOADER.into());
    sys::lacks_function(&loader, "zeDeviceGetRootDevice")
}

/// Runs the first enumeration of platforms, with those hidden.
pub(super) fn hidden_from<T>(enumerate: impl FnOnce() -> T) -> T {
    let selector = device_selector().unwrap_or_default().to_ascii_lowercase();
    let cuda = find(&selector).map(|adapter| _ = LEFT_OUT.set(adapter)).map(|()| "cuda");
    let hidden = Vec::from_iter(cuda.into_iter().chain(has_old_loader().then_some("level_zero")));
    if hidden.is_empty() {
        return enumerate();
    }
    sys::with_variable(VARIABLE, without(&hidden, &selector).as_ref(), enumerate)
}

/// The terms that accept devices, and those that discard them.
fn terms(selector: &str) -> (Vec<&str>, Vec<&str>) {
    let (discarding, accepting): (Vec<_>, Vec<_>) =
        selector.split_terminator(';').partition(|term| term.starts_with('!'));
    (if accepting.is_empty() { vec!["*:*"] } else { accepting }, discarding)
}

fn find(selector: &str) -> Option<PathBuf> {
    let (accepting, release) = (terms(selector).0, sys::release());
    let is_cuda = |term: &&str| term.starts_with("cuda:");
    if !accepting.iter().any(|term| is_cuda(term) || term.starts_with('*')) {
        return None;
    }
    // As the runtime does, it looks on the system's search path first.
    let libraries = sys::runtime_prefix().ok()?.join("lib");
    let fit_of = |path: PathBuf| Some((sys::fit_of_adapter(&path)?, path));
    match [ADAPTER.into(), libraries.join(ADAPTER)].into_iter().find_map(fit_of)? {
        // A lone adapter's tables are used one by one. 2025.3's public revision then has only one
        // function in the wrong place, which this crate never needs.
        (Fit::Off(-1), _) if release.starts_with("2025.3.") && accepting.iter().all(is_cuda) => {
            None
        }
        (Fit::Off(_), adapter) => Some(adapter),
        _ => None,
    }
}

/// The runtime loads an adapter that any term accepts, even if another discards it.
fn without(hidden: &[&str], selector: &str) -> String {
    let (accepting, discarding) = terms(selector);
    let spelled_out = |term: &str| match term.split_once(':') {
        Some(("*", devices)) => {
            let others = BACKENDS.iter().filter(|backend| !hidden.contains(backend));
            others.map(|backend| format!("{backend}:{devices};")).collect()
        }
        Some((backend, _)) if hidden.contains(&backend) => String::new(),
        _ => format!("{term};"),
    };
    match String::from_iter(accepting.into_iter().map(spelled_out)) {
        none if none.is_empty() => "opencl:*;!opencl:*".to_owned(),
        some => (some + &discarding.join(";")).trim_end_matches(';').to_owned(),
    }
}

#[cfg(test)]
#[test]
fn a_selector_keeps_its_meaning_for_the_other_backends() {
    let all = "opencl:*;level_zero:*;hip:*;native_cpu:*";
    for (selector, expected) in [
        ("", all),
        ("!opencl:cpu", &format!("{all};!opencl:cpu")),
        ("*:gpu", &all.replace('*', "gpu")),
        ("cuda:0;opencl:cpu", "opencl:cpu"),
        ("cuda:*", "opencl:*;!opencl:*"),
    ] {
        assert_eq!(without(&["cuda"], selector), expected);
    }
}
