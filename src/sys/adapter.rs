//! Tells whether an adapter fits the runtime's loader, before the loader calls it.
//!
//! Both have the same list of tables of functions, but nothing records its revision. Each object of an
//! adapter points to all its tables, laid end to end, and the loader indexes them by its own sizes.
//! With one function more or less, it calls the wrong ones.

use super::loader;
use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::path::Path;

/// How many functions each release has ahead of the table of devices, which is at the end or next to
/// it. The loader cannot be asked without fixing which adapters it takes.
const BEFORE_DEVICES: [(&str, usize); 2] = [("2025.3.2", 203), ("2026.2.1", 231)];
/// Unified Runtime 0.12, which DPC++ 2025.3 and 2026.2 both claim to be.
const VERSION: c_int = 12;
/// Far more functions than one table has.
const ROOM: usize = 256;

/// How an adapter's tables compare with the loader's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fit {
    Exact,
    /// The release is another, or the adapter is so old that its objects do not point to its tables.
    Unknown,
    /// The adapter's have this many functions more, or less than 0 fewer.
    Off(isize),
}

/// The address that `getter` writes first in its table.
fn first_function(adapter: &Library, getter: &str) -> Option<usize> {
    let mut table = [0; ROOM];
    // SAFETY: every such function has this type, and only writes its table.
    let status = unsafe {
        let get =
            adapter.get::<unsafe extern "C" fn(c_int, *mut usize) -> c_int>(getter.as_bytes());
        get.ok()?(VERSION, table.as_mut_ptr())
    };
    Some(table[0]).filter(|function| status == 0 && *function != 0)
}

/// The tables that the adapter's objects point to, and what follows them, up to `len` words.
fn tables_in_use(adapter: &Library, len: usize) -> Option<Vec<usize>> {
    let get = first_function(adapter, "urGetAdapterProcAddrTable")?;
    type Get = unsafe extern "C" fn(u32, *mut *const *const usize, *mut u32) -> c_int;
    // SAFETY: every revision starts its first table with this function. A word is read only from the
    // adapter's own memory.
    unsafe {
        let mut object = std::ptr::null();
        let function = std::ptr::with_exposed_provenance::<()>(get);
        let status =
            std::mem::transmute::<*const (), Get>(function)(1, &mut object, std::ptr::null_mut());
        let first = *object.as_ref().filter(|_| status == 0)?;
        let library = loader::start_of_library(function.cast())?;
        let is_own = |word: &*const usize| loader::start_of_library(word.cast()) == Some(library);
        Some(
            (0..len)
                .map(|index| first.wrapping_add(index))
                .take_while(is_own)
                .map(|word| *word)
                .collect(),
        )
    }
}

/// `None` if the adapter cannot be loaded.
pub(crate) fn fit_of_adapter(adapter: &Path) -> Option<Fit> {
    let Some((_, before)) =
        BEFORE_DEVICES.into_iter().find(|(release, _)| *release == loader::release())
    else {
        return Some(Fit::Unknown);
    };
    let _pass = super::exit::enter_or_park()?;
    // SAFETY: the runtime would load it next.
    let adapter =
        ManuallyDrop::new(unsafe { Library::open(Some(adapter), RTLD_LAZY | RTLD_LOCAL) }.ok()?);
    let place = || {
        let first = first_function(&adapter, "urGetDeviceProcAddrTable")?;
        tables_in_use(&adapter, before + ROOM)?.iter().position(|slot| *slot == first)
    };
    Some(match place() {
        Some(place) if place == before => Fit::Exact,
        Some(place) => Fit::Off(place as isize - before as isize),
        None => Fit::Unknown,
    })
}

#[cfg(test)]
#[test]
fn the_runtimes_own_adapter_fits() -> crate::Result<()> {
    crate::device::Device::get_devices()?;
    let libraries = loader::runtime_prefix()?.join("lib");
    let [opencl, cuda, level_zero] = ["opencl", "cuda", "level_zero"]
        .map(|name| fit_of_adapter(&libraries.join(format!("libur_adapter_{name}.so.0"))));
    let is_known = BEFORE_DEVICES.iter().any(|(release, _)| *release == loader::release());
    let expected = if is_known { Fit::Exact } else { Fit::Unknown };
    // 2026.2 has OpenCL's inside its loader, and Level Zero's tells nothing on a machine without its driver.
    match opencl.or(cuda) {
        Some(fit) => assert_eq!(fit, expected),
        None => assert!(matches!(level_zero, Some(Fit::Exact | Fit::Unknown)), "{level_zero:?}"),
    }
    Ok(())
}
