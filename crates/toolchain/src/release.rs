//! Which release of DPC++ a runtime belongs to. Its file name tells only the year.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

/// The release of `prefix/lib/soname`, such as `2025.3.2`; or `soname`, if the file does not tell.
///
/// The runtime has no query for it. But each release's compiler builds its runtime, and signs it.
pub fn of_runtime(prefix: &Path, soname: &str) -> String {
    let comment = section(&prefix.join("lib").join(soname), b".comment\0").unwrap_or_default();
    let comment = String::from_utf8_lossy(&comment);
    let signature = comment.split_once("DPC++/C++ Compiler ").map(|(_, rest)| rest);
    signature.and_then(|rest| rest.split([' ', '\0']).next()).unwrap_or(soname).to_owned()
}

/// A section of a 64-bit little-endian ELF file.
fn section(path: &Path, name: &[u8]) -> Option<Vec<u8>> {
    let mut file = File::open(path).ok()?;
    let mut read = |start, len| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start)).ok()?;
        (&mut file).take(len).read_to_end(&mut bytes).ok()?;
        (bytes.len() as u64 == len).then_some(bytes)
    };
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |high, byte| high << 8 | u64::from(*byte));

    let header = read(0, 64).filter(|header| header.starts_with(b"\x7fELF\x02\x01"))?;
    let table = read(number(&header[40..48]), 64 * number(&header[60..62]))?;
    let (entries, _) = table.as_chunks::<64>();
    let mut contents = |entry: &[u8; 64]| read(number(&entry[24..32]), number(&entry[32..40]));
    let names = contents(entries.get(number(&header[62..64]) as usize)?)?;
    contents(entries.iter().find(|entry| {
        names.get(number(&entry[..4]) as usize..).is_some_and(|text| text.starts_with(name))
    })?)
}

#[cfg(test)]
#[test]
fn the_release_is_read_from_the_comment_section() {
    let names = b"\0.comment\0";
    let comment = b"GCC: (GNU) 8.5.0\0Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2 (2025.3.2.1)\0";
    // The header, then the entries of the names and of the comment.
    let mut elf = vec![0; 192];
    elf[..6].copy_from_slice(b"\x7fELF\x02\x01");
    (elf[40], elf[60]) = (64, 2);
    (elf[64 + 24], elf[64 + 32]) = (192, names.len() as u8);
    (elf[128], elf[128 + 24], elf[128 + 32]) = (1, 192 + names.len() as u8, comment.len() as u8);
    elf.extend(names.iter().chain(comment));

    let prefix = tempfile::tempdir().unwrap();
    std::fs::create_dir(prefix.path().join("lib")).unwrap();
    for len in 0..=elf.len() {
        std::fs::write(prefix.path().join("lib/libsycl.so.8"), &elf[..len]).unwrap();
        let expected = if len == elf.len() { "2025.3.2" } else { "libsycl.so.8" };
        assert_eq!(of_runtime(prefix.path(), "libsycl.so.8"), expected);
    }
}
