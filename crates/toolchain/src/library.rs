//! Reading the runtime's shared libraries. Only the parts that are asked for are read.

use elf::ElfStream;
use elf::abi::{PT_GNU_RELRO, SHT_RELA};
use elf::endian::AnyEndian;
use std::fs::File;
use std::path::Path;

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
