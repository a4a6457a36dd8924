//! Which release of DPC++ a runtime belongs to. Its file name tells only the year.

use crate::library::section;
use std::path::Path;

/// The release of `prefix/lib/soname`, such as `2025.3.2`; or `soname`, if the file does not tell.
///
/// The runtime has no query for it. But each release's compiler builds its runtime, and signs it.
pub fn of_runtime(prefix: &Path, soname: &str) -> String {
    let comment = section(&prefix.join("lib").join(soname), ".comment").unwrap_or_default();
    let comment = String::from_utf8_lossy(&comment);
    let signature = comment.split_once("DPC++/C++ Compiler ").map(|(_, rest)| rest);
    signature.and_then(|rest| rest.split([' ', '\0']).next()).unwrap_or(soname).to_owned()
}

/// Whether `release` is one of those whose internal layouts this crate has been checked against.
pub fn is_known(release: &str) -> bool {
    ["2025.3.", "2026.2."].iter().any(|known| release.starts_with(known))
}

#[cfg(test)]
#[test]
fn the_release_is_read_from_the_comment_section() {
    let names = b"\0.comment\0";
    let comment = b"GCC: (GNU) 8.5.0\0Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2 (2025.3.2.1)\0";
    // The header, then the entries of no section, of the names and of the comment.
    let mut elf = vec![0; 256];
    elf[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
    (elf[40], elf[58], elf[60], elf[62]) = (64, 64, 3, 1);
    let mut place = |entry: usize, start: usize, len: usize| {
        elf[entry + 24..][..16].copy_from_slice(&[start, len].map(usize::to_le_bytes).concat());
    };
    place(128, 256, names.len());
    place(192, 256 + names.len(), comment.len());
    elf[192] = 1;
    elf.extend(names.iter().chain(comment));

    let prefix = tempfile::tempdir().unwrap();
    std::fs::create_dir(prefix.path().join("lib")).unwrap();
    for len in 0..=elf.len() {
        std::fs::write(prefix.path().join("lib/libsycl.so.8"), &elf[..len]).unwrap();
        let expected = if len == elf.len() { "2025.3.2" } else { "libsycl.so.8" };
        assert_eq!(of_runtime(prefix.path(), "libsycl.so.8"), expected);
    }
}
