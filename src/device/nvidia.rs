//! Why a machine's NVIDIA card is not among the devices. The runtime passes over it in silence.

use super::discovery::device_selector;
use super::misfit::{self, ADAPTER};
use crate::sys;
use std::fs;
use std::path::Path;

const DRIVER: &str = "libcuda.so.1";
const ADVICE: &str = "docs/installing.md in oneapi-rs says which revision of \
                      https://github.com/oneapi-src/unified-runtime matches the runtime";

/// A sentence that explains the lack of CUDA devices, if the machine has an NVIDIA card.
pub(super) fn explain_absence() -> Option<String> {
    if let Some(adapter) = misfit::left_out() {
        return Some(format!(
            "No NVIDIA card is used, as the CUDA adapter {} does not match DPC++ {} and would crash it. \
             Replace it; {ADVICE}.",
            adapter.display(),
            sys::release()
        ));
    }
    let libraries = sys::runtime_prefix().ok().filter(|_| has_card(Path::new("/")))?.join("lib");
    let cause = cause(&libraries, device_selector().as_deref(), sys::load_problem);
    Some(format!("This machine has an NVIDIA card, but {cause}."))
}

/// Looks on the PCI bus, and for the driver's files, as a container may show only either.
fn has_card(root: &Path) -> bool {
    let entries = |folder| fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    let on_bus = entries("sys/bus/pci/devices").any(|device| {
        let read = |name| fs::read_to_string(device.path().join(name)).unwrap_or_default();
        // Class 3 is that of display and 3-D controllers. NVIDIA also makes bridges and sound.
        read("vendor").trim() == "0x10de" && read("class").starts_with("0x03")
    });
    on_bus
        || entries("proc/driver/nvidia/gpus").next().is_some()
        || entries("dev").any(|node| {
            let name = node.file_name();
            let number = name.to_str().and_then(|name| name.strip_prefix("nvidia"));
            number.is_some_and(|number| number.parse::<u32>().is_ok())
        })
}

/// `libraries` is the runtime's folder, and `load_problem` tries to load a library.
fn cause(
    libraries: &Path,
    selector: Option<&str>,
    load_problem: impl Fn(&Path) -> Option<String>,
) -> String {
    let beside = libraries.join(ADAPTER);
    // The runtime also takes an adapter from the system's search path.
    if !beside.exists() && load_problem(Path::new(ADAPTER)).is_some() {
        return format!(
            "the runtime has no CUDA adapter. Install Unified Runtime's as {}; {ADVICE}",
            beside.display()
        );
    }
    if let Some(problem) = load_problem(Path::new(DRIVER)) {
        return format!(
            "its driver cannot be loaded: {problem}. Install NVIDIA's driver, or add the folder \
             of {DRIVER} to LD_LIBRARY_PATH"
        );
    }
    if let Some(problem) = beside.exists().then(|| load_problem(&beside)).flatten() {
        return format!(
            "the CUDA adapter cannot be loaded: {problem}. Install what it lacks, or replace it; \
             {ADVICE}"
        );
    }
    if selector.is_some_and(|selector| !shows_cuda(selector)) {
        return "ONEAPI_DEVICE_SELECTOR hides it. Unset that, or let it include `cuda:*`".into();
    }
    format!(
        "the CUDA adapter lists no device. Check that `nvidia-smi` shows the card and that \
         CUDA_VISIBLE_DEVICES does not hide it; {ADVICE}"
    )
}

/// Whether a value of `ONEAPI_DEVICE_SELECTOR` lets the first CUDA device through.
fn shows_cuda(selector: &str) -> bool {
    let names_it = |term: &str| {
        term.split_once(':').is_some_and(|(backend, devices)| {
            ["cuda", "*"].contains(&backend)
                && devices.split(',').any(|device| ["*", "gpu", "0"].contains(&device))
        })
    };
    let selector = selector.to_ascii_lowercase();
    let (discarding, accepting): (Vec<_>, Vec<_>) =
        selector.split(';').partition(|term| term.starts_with('!'));
    (accepting.is_empty() || accepting.into_iter().any(names_it))
        && !discarding.into_iter().any(|term| names_it(&term[1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        root
    }

    #[test]
    fn only_nvidias_graphics_controllers_count_on_the_bus() {
        for (vendor, class, expected) in [
            ("0x10de\n", "0x030000\n", true),
            ("0x10de\n", "0x030200\n", true),
            ("0x10de\n", "0x040300\n", false),
            ("0x8086\n", "0x030000\n", false),
        ] {
            let root = folder_with(&[
                ("sys/bus/pci/devices/0000:01:00.0/vendor", vendor),
                ("sys/bus/pci/devices/0000:01:00.0/class", class),
            ]);
            assert_eq!(has_card(root.path()), expected, "{vendor}{class}");
        }
    }

    #[test]
    fn the_drivers_files_count_only_if_they_stand_for_a_card() {
        for (file, expected) in [
            ("dev/nvidia3", true),
            ("proc/driver/nvidia/gpus/0000:01:00.0/information", true),
            ("dev/nvidiactl", false),
            ("proc/driver/nvidia/version", false),
        ] {
            assert_eq!(has_card(folder_with(&[(file, "")]).path()), expected, "{file}");
        }
    }

    #[test]
    fn the_first_missing_link_is_blamed() {
        let (bare, complete) = (folder_with(&[]), folder_with(&[(ADAPTER, "")]));
        let wanted = bare.path().join(ADAPTER).display().to_string();
        for (libraries, broken, selector, expected) in [
            (&bare, &[ADAPTER, DRIVER][..], None, wanted.as_str()),
            (&complete, &[ADAPTER, DRIVER], None, "driver cannot be loaded: broken"),
            (&complete, &[ADAPTER], Some("opencl:*"), "adapter cannot be loaded: broken"),
            (&complete, &[], Some("opencl:*"), "ONEAPI_DEVICE_SELECTOR hides it"),
            (&complete, &[], Some("cuda:*"), "lists no device"),
            (&bare, &[], None, "lists no device"),
        ] {
            let cause = cause(libraries.path(), selector, |library| {
                broken.iter().any(|name| library.ends_with(name)).then(|| "broken".to_owned())
            });
            assert!(cause.contains(expected), "{cause}");
        }
    }

    #[test]
    fn selectors_are_read_as_the_runtime_does() {
        for selector in ["cuda:*", "*:gpu", "opencl:cpu;CUDA:1,0", "!opencl:*", "*:*;!cuda:1"] {
            assert!(shows_cuda(selector), "{selector}");
        }
        for selector in ["opencl:*", "*:cpu", "cuda:7", "!cuda:*", "*:*;!*:gpu"] {
            assert!(!shows_cuda(selector), "{selector}");
        }
    }
}
