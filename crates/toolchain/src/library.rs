//! Finding and reading the runtime's shared libraries.

use elf::abi::{PT_GNU_RELRO, SHT_RELA, STB_WEAK, VER_FLG_WEAK, VER_NDX_GLOBAL};
use elf::endian::AnyEndian;
use elf::{ElfBytes, ElfStream};
use std::fs::File;
use std::path::{Path, PathBuf};

/// What follows `lib<name>.so` in the names of the files in `folder`.
fn endings(folder: &Path, name: &str) -> impl Iterator<Item = String> + use<> {
    let stem = format!("lib{name}.so");
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let files = files.filter(|file| file.path().is_file());
    files.filter_map(move |file| Some(file.file_name().to_str()?.strip_prefix(&stem)?.to_owned()))
}

/// The name of the file `lib<name>.so.<major>` in `prefix/lib`. oneMKL's wheels have no other name for theirs.
pub fn with_major(prefix: &Path, name: &str) -> Option<String> {
    let endings = endings(&prefix.join("lib"), name);
    let major = endings.filter_map(|ending| ending.strip_prefix('.')?.parse::<u32>().ok()).max()?;
    Some(format!("lib{name}.so.{major}"))
}

/// `lib<name>.so` in `folder`, or else that with any version behind it.
pub fn with_any_version(folder: &Path, name: &str) -> Option<PathBuf> {
    let is_version = |ending: &String| ending.chars().all(|c| c == '.' || c.is_ascii_digit());
    let ending = endings(folder, name).filter(is_version).min()?;
    Some(folder.join(format!("lib{name}.so{ending}")))
}

fn open(path: &Path) -> Option<ElfStream<AnyEndian, File>> {
    ElfStream::open_stream(File::open(path).ok()?).ok()
}

pub(crate) fn section(path: &Path, name: &str) -> Option<Vec<u8>> {
    let mut elf = open(path)?;
    let header = *elf.section_header_by_name(name).ok()??;
    Some(elf.section_data(&header).ok()?.0.to_vec())
}

/// How far from the library's start it keeps the address of a function that it imports, if that is
/// in memory which is made read-only after loading.
pub fn import_slot(path: &Path, function: &str) -> Option<usize> {
    let mut elf = open(path)?;
    let (symbols, names) = elf.dynamic_symbol_table().ok()??;
    let is_wanted = |name: u32| names.get(name as usize).is_ok_and(|name| name == function);
    let index = symbols.iter().position(|symbol| is_wanted(symbol.st_name))?;
    let sealed = *elf.segments().iter().find(|segment| segment.p_type == PT_GNU_RELRO)?;
    let table = *elf.section_header_by_name(".rela.plt").ok()??;
    let mut slots = elf.section_data_as_relas(&table).ok().filter(|_| table.sh_type == SHT_RELA)?;
    let slot = slots.find(|slot| slot.r_sym as usize == index)?.r_offset;
    (sealed.p_vaddr..sealed.p_vaddr + sealed.p_memsz).contains(&slot).then_some(slot as usize)
}

/// A copy of a library that loads even where `function`, which it imports, and that function's version
/// are missing.
pub fn with_optional_import(path: &Path, function: &str) -> Option<Vec<u8>> {
    let original = std::fs::read(path).ok()?;
    let elf = ElfBytes::<AnyEndian>::minimal_parse(&original).ok()?;
    let (symbols, names) = elf.dynamic_symbol_table().ok()??;
    let is_wanted = |name: u32| names.get(name as usize).is_ok_and(|name| name == function);
    let index = symbols.iter().position(|symbol| is_wanted(symbol.st_name))?;
    let section = |name| {
        let header = elf.section_header_by_name(name).ok()??;
        Some(header.sh_offset as usize..(header.sh_offset + header.sh_size) as usize)
    };
    let mut copy = original.clone();
    // A symbol has 24 bytes, with its binding in the upper half of the fifth.
    let info = copy.get_mut(section(".dynsym")?)?.get_mut(24 * index + 4)?;
    *info = STB_WEAK << 4 | *info & 0xf;
    let versions = copy.get_mut(section(".gnu.version")?)?.as_chunks_mut().0;
    let version = std::mem::replace(versions.get_mut(index)?, VER_NDX_GLOBAL.to_le_bytes());
    // A needed version has 16 bytes, with its flags at 4 and its number at 6. So has a needed file, with
    // the top of a small offset at 6.
    let needs = copy.get_mut(section(".gnu.version_r")?)?.as_chunks_mut::<16>().0;
    let need = needs.iter_mut().find(|need| need[4..8] == [0, 0, version[0], version[1]])?;
    need[4..6].copy_from_slice(&VER_FLG_WEAK.to_le_bytes());
    Some(copy)
}

/// The names of all that a library's bytes import and export, the libraries that it needs among them.
pub fn dynamic_names(bytes: &[u8]) -> Vec<&str> {
    let names = || {
        let elf = ElfBytes::<AnyEndian>::minimal_parse(bytes).ok()?;
        let (table, _) = elf.section_data(&elf.section_header_by_name(".dynstr").ok()??).ok()?;
        str::from_utf8(table).ok()
    };
    names().unwrap_or_default().split('\0').collect()
}
