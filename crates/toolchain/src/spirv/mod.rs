//! Mends SPIR-V for drivers that would get it wrong. No instruction moves, so a module can be mended
//! inside a library. The numbers are those of the Khronos specification.

mod ids;

pub use ids::repair_ids;

const MAGIC: u32 = 0x0723_0203;
const HEADER_BYTES: usize = 20;
const WORKGROUP: u32 = 4;

mod op {
    pub(super) const SOURCE: u32 = 3;
    pub(super) const LINE: u32 = 8;
    pub(super) const EXT_INST: u32 = 12;
    pub(super) const TYPE_INT: u32 = 21;
    pub(super) const TYPE_VECTOR: u32 = 23;
    pub(super) const TYPE_POINTER: u32 = 32;
    pub(super) const CONSTANT: u32 = 43;
    pub(super) const FUNCTION: u32 = 54;
    pub(super) const FUNCTION_END: u32 = 56;
    pub(super) const VARIABLE: u32 = 59;
    pub(super) const LOAD: u32 = 61;
    pub(super) const STORE: u32 = 62;
    pub(super) const COPY_MEMORY: u32 = 63;
    pub(super) const COPY_MEMORY_SIZED: u32 = 64;
    pub(super) const PTR_ACCESS_CHAIN: u32 = 67;
    pub(super) const IN_BOUNDS_PTR_ACCESS_CHAIN: u32 = 70;
    pub(super) const DECORATE: u32 = 71;
    pub(super) const VECTOR_SHUFFLE: u32 = 79;
    pub(super) const COMPOSITE_EXTRACT: u32 = 81;
    pub(super) const COMPOSITE_INSERT: u32 = 82;
    pub(super) const COPY_OBJECT: u32 = 83;
    pub(super) const PTR_CAST_TO_GENERIC: u32 = 121;
    pub(super) const BITCAST: u32 = 124;
    pub(super) const LOOP_MERGE: u32 = 246;
    pub(super) const SWITCH: u32 = 251;
    pub(super) const LIFETIME_START: u32 = 256;
    pub(super) const LIFETIME_STOP: u32 = 257;
    /// Means nothing, and may stand anywhere in a function.
    pub(super) const NO_LINE: u32 = 317;
}

struct Instruction {
    /// The place of its first byte in the file.
    at: usize,
    opcode: u32,
    operands: Vec<u32>,
}

/// The instructions of each module in `file`.
fn modules(file: &[u8]) -> Vec<Vec<Instruction>> {
    let (mut all, mut at) = (Vec::new(), 0);
    let is_magic = |word: &[u8]| word == MAGIC.to_le_bytes();
    while let Some(offset) = file.get(at..).and_then(|rest| rest.windows(4).position(is_magic)) {
        at += offset + HEADER_BYTES;
        let mut module = Vec::<Instruction>::new();
        while let Some(next) = instruction(file, at) {
            // A module ends with its last function.
            let is_between = module.last().is_some_and(|last| last.opcode == op::FUNCTION_END);
            if is_between
                && !matches!(next.opcode, op::FUNCTION | op::LINE | op::NO_LINE | op::EXT_INST)
            {
                break;
            }
            at += 4 * (1 + next.operands.len());
            module.push(next);
        }
        all.push(module);
    }
    all
}

fn instruction(file: &[u8], at: usize) -> Option<Instruction> {
    let (words, _) = file.get(at..)?.as_chunks();
    let first = Some(u32::from_le_bytes(*words.first()?)).filter(|first| *first != MAGIC)?;
    let operands = words.get(1..first as usize >> 16)?.iter().map(|word| u32::from_le_bytes(*word));
    Some(Instruction { at, opcode: first & 0xffff, operands: operands.collect() })
}

fn overwrite(file: &mut [u8], at: usize, words: &[u32]) {
    file[at..]
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(words)
        .for_each(|(old, new)| *old = new.to_le_bytes());
}

/// Whether a module in `file` declares local memory of its own, and not only as parameters.
pub fn has_local_variables(file: &[u8]) -> bool {
    let is_local =
        |it: &Instruction| it.opcode == op::VARIABLE && it.operands.get(2) == Some(&WORKGROUP);
    modules(file).iter().flatten().any(is_local)
}

/// Makes the modules in `file` say that their source's language is unknown.
pub fn forget_language(file: &mut [u8]) {
    for source in
        modules(file).iter().flatten().filter(|it| it.opcode == op::SOURCE && it.operands.len() > 1)
    {
        overwrite(file, source.at + 4, &[0, 0]);
    }
}
