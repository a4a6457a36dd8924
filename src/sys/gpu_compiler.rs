//! Ends an endless recursion in the compiler of Debian 12's driver for Intel's GPUs (IGC 1.0.12504).
//!
//! Its optimiser follows the values that a load's address may have, around loops too, and stops at a
//! depth of exactly 300. It can step over that, as it does for a binary search, and then overflows any
//! stack. No option turns that pass off alone. So, in this process's copy, the test becomes "300 or
//! more", as it is in later versions. Any other build of the library is left alone.

use super::loader;
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

/// Where the test lies in that build, and its code with that around it.
const OFFSET: u64 = 0x70_5305;
const CODE: [u8; 27] = *b"\x0f\xb6\x42\x10\x3c\x1a\x76\xe3\x81\xfd\x2c\x01\0\0\x0f\x84\xff\0\0\0\x83\xe8\x52\xa8\xfd\x75\xd0";
/// The byte of `je` in that, and that of `jae`.
const JUMP: (u64, u8) = (15, 0x83);

/// Call it before the compiler first runs. Tells whether that has been done.
pub(crate) fn end_compilers_recursion() -> bool {
    static DONE: OnceLock<bool> = OnceLock::new();
    *DONE.get_or_init(|| mend().is_some())
}

fn mend() -> Option<()> {
    // SAFETY: the driver loads the same library, and the symbol is not used.
    let start = unsafe {
        let compiler = std::mem::ManuallyDrop::new(
            Library::open(Some("libigc.so.1"), RTLD_NOW | RTLD_LOCAL).ok()?,
        );
        loader::start_of_library(*compiler.get(b"CIFCreateMain").ok()?)?
    };
    let memory = File::options().read(true).write(true).open("/proc/self/mem").ok()?;
    let (at, mut found) = (start.addr() as u64 + OFFSET, [0; CODE.len()]);
    memory.read_exact_at(&mut found, at).ok().filter(|()| found == CODE)?;
    memory.write_all_at(&[JUMP.1], at + JUMP.0).ok()
}
