//! Tells whether an adapter fits the runtime's loader, before the loader calls it.
//!
//! Both have the same list of tables of functions, but nothing records its revision. Each object of an
//! adapter points to all its tables, laid end to end, and the loader indexes them by its own sizes.
//! With one function more or less, it calls the wrong ones.

use super::loader;
use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};
use oneapi_rs_toolchain::library;
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::path::Path;

const LOADER: &str = "libur_loader.so.0";
/// Unified Runtime 0.12, which DPC++ 2025.3 and 2026.2 both claim to be.
const VERSION: c_int = 12;
/// Far more functions than one table has.
const ROOM: usize = 256;
const UNWRITTEN: usize = 1;

/// How an adapter's tables compare with the loader's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fit {
    Exact,
    /// Its objects do not point to its tables, as in old revisions.
    Unknown,
    /// The adapter's have this many functions more, or less than 0 fewer.
    Off(isize),
}

fn open(path: &Path) -> Option<ManuallyDrop<Library>> {
    // SAFETY: the runtime would load it next.
    unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_LOCAL) }.ok().map(ManuallyDrop::new)
}

/// What `library` writes into the table of the function `getter`.
fn table(library: &Library, getter: &str) -> Option<Vec<usize>> {
    let mut table = vec![UNWRITTEN; ROOM];
    // SAFETY: every such function has this type, and only writes its table.
    let status = unsafe {
        let get = library.get::<unsafe extern "C" fn(c_int, *mut usize) -> c_int>(getter.as_bytes());
        get.ok()?(VERSION, table.as_mut_ptr())
    };
    table.truncate(table.iter().rposition(|slot| *slot != UNWRITTEN)? + 1);
    (status == 0).then_some(table)
}

/// The tables that the adapter's objects point to, and what follows them, up to `len` words.
fn tables_in_use(adapter: &Library, len: usize) -> Option<Vec<usize>> {
    let get = table(adapter, "urGetAdapterProcAddrTable")?[0];
    type Get = unsafe extern "C" fn(u32, *mut *const *const usize, *mut u32) -> c_int;
    // SAFETY: every revision starts its first table with this function. A word is read only from the
    // adapter's own memory.
    unsafe {
        let mut object = std::ptr::null();
        let function = std::ptr::with_exposed_provenance::<()>(get);
        let status = std::mem::transmute::<*const (), Get>(function)(1, &mut object, std::ptr::null_mut());
        let first = *object.as_ref().filter(|_| status == 0)?;
        let library = loader::start_of_library(function.cast())?;
        let is_own = |word: &*const usize| loader::start_of_library(word.cast()) == Some(library);
        Some((0..len).map(|index| first.wrapping_add(index)).take_while(is_own).map(|word| *word).collect())
    }
}

/// `None` if the adapter cannot be loaded. `libraries` is the runtime's folder.
pub(crate) fn fit_of_adapter(libraries: &Path, adapter: &Path) -> Option<Fit> {
    let _pass = super::exit::enter_or_park()?;
    let theirs = open(adapter)?;
    let compare = || {
        let ours = open(&libraries.join(LOADER))?;
        let is_getter = |name: &String| name.starts_with("urGet") && name.ends_with("ProcAddrTable");
        let getters = library::symbols(&libraries.join(LOADER))?.into_iter().filter(is_getter);
        // The table of the devices comes last.
        let before: usize = (getters.filter(|name| name != "urGetDeviceProcAddrTable"))
            .map(|name| Some(table(&ours, &name)?.len()))
            .sum::<Option<_>>()?;
        let first = table(&theirs, "urGetDeviceProcAddrTable")?[0];
        let place = tables_in_use(&theirs, before + ROOM)?.iter().position(|slot| *slot == first)?;
        Some(if place == before { Fit::Exact } else { Fit::Off(place as isize - before as isize) })
    };
    Some(compare().unwrap_or(Fit::Unknown))
}

#[cfg(test)]
#[test]
fn the_runtimes_own_adapter_fits() -> crate::Result<()> {
    crate::device::Device::get_devices()?;
    let libraries = loader::runtime_prefix()?.join("lib");
    let own = ["opencl", "level_zero", "cuda"].map(|name| libraries.join(format!("libur_adapter_{name}.so.0")));
    assert_eq!(own.iter().find_map(|adapter| fit_of_adapter(&libraries, adapter)), Some(Fit::Exact));
    Ok(())
}
