//! Reading a SPIR-V module's structure and its kernels' parameters.
//!
//! A truncated module makes 2026.2 call `exit`, so the structure is checked before a driver sees
//! it. The numbers are those of the Khronos specification.

use crate::Result;
use crate::device::Features;
use crate::error::error;
use crate::kernel::signature::{ForeignType, Indexing, Parameter, ParameterKind, Signature};
use std::alloc::Layout;
use std::collections::{BTreeMap, HashMap, HashSet};

const MAGIC: u32 = 0x0723_0203;
const MAX_BYTES: usize = 256 << 20;
/// Kernels may share a function, and parameters a name, so a small module could spell out huge
/// signatures. They may be this much larger than the module, in bytes.
const MAX_REPEATED_BYTES: usize = 64 << 10;
/// The size of an `OpFunctionParameter`.
const PARAMETER_BYTES: usize = 12;

mod op {
    pub(super) const NAME: u32 = 5;
    pub(super) const MEMORY_MODEL: u32 = 14;
    pub(super) const ENTRY_POINT: u32 = 15;
    pub(super) const CAPABILITY: u32 = 17;
    pub(super) const TYPE_INT: u32 = 21;
    pub(super) const TYPE_FLOAT: u32 = 22;
    pub(super) const TYPE_VECTOR: u32 = 23;
    pub(super) const TYPE_IMAGE: u32 = 25;
    pub(super) const TYPE_SAMPLER: u32 = 26;
    pub(super) const TYPE_ARRAY: u32 = 28;
    pub(super) const TYPE_STRUCT: u32 = 30;
    pub(super) const TYPE_POINTER: u32 = 32;
    pub(super) const CONSTANT: u32 = 43;
    pub(super) const FUNCTION: u32 = 54;
    pub(super) const FUNCTION_PARAMETER: u32 = 55;
    pub(super) const FUNCTION_END: u32 = 56;
    pub(super) const FUNCTION_CALL: u32 = 57;
    pub(super) const VARIABLE: u32 = 59;
    pub(super) const DECORATE: u32 = 71;
    pub(super) const I_ADD: u32 = 128;
    pub(super) const SELECT: u32 = 169;
    pub(super) const U_GREATER_THAN: u32 = 172;
    pub(super) const TYPE_UNTYPED_POINTER: u32 = 4417;
}

mod storage {
    pub(super) const UNIFORM_CONSTANT: u32 = 0;
    pub(super) const WORKGROUP: u32 = 4;
    pub(super) const CROSS_WORKGROUP: u32 = 5;
    pub(super) const FUNCTION: u32 = 7;
}

const PHYSICAL_64: u32 = 2;
const KERNEL_MODEL: u32 = 6;
const PACKED: &[u32] = &[10];
const CONSTANT: &[u32] = &[22];
const NO_WRITE: &[u32] = &[38, 6];

/// What a module declares.
#[derive(Debug)]
pub struct Module {
    kernels: BTreeMap<String, Signature>,
    needs: Features,
    has_global_variables: bool,
    has_faulty_saturation: bool,
}

impl Module {
    /// Reads `bytes`, and refuses a module whose structure is broken.
    ///
    /// # Errors
    /// If the words are not those of a module of kernels, or are too many.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let refuse = |problem: &str| {
            error!(
                InvalidArgument,
                "these {} bytes are not a usable SPIR-V module: {problem}",
                bytes.len()
            )
        };
        if bytes.len() > MAX_BYTES {
            return Err(refuse("the limit is 256 MiB"));
        }
        let (words, rest) = bytes.as_chunks();
        let words: Vec<u32> = words.iter().map(|word| u32::from_le_bytes(*word)).collect();
        match words[..] {
            [MAGIC, _, _, _, _, ref body @ ..] if rest.is_empty() => {
                Reader::read(body).map_err(refuse)
            }
            [MAGIC, ..] => Err(refuse("it is truncated")),
            _ => Err(refuse("it does not start with the little-endian magic number")),
        }
    }

    /// Each kernel's symbol and signature.
    pub fn kernels(&self) -> impl Iterator<Item = (&str, &Signature)> {
        self.kernels.iter().map(|(symbol, signature)| (symbol.as_str(), signature))
    }

    /// The signature of the kernel `symbol`, if there is one.
    pub fn signature(&self, symbol: &str) -> Option<&Signature> {
        self.kernels.get(symbol)
    }

    pub(crate) fn needs(&self) -> Features {
        self.needs
    }

    /// Whether there is state such as a `device_global`, which the SYCL runtime has to set up.
    pub(crate) fn has_global_variables(&self) -> bool {
        self.has_global_variables
    }

    /// Whether it computes `a + b > a ? a + b : c`. That is how 2025.3 writes the saturating
    /// additions that its optimiser forms, and it is wrong where `b` is 0.
    pub(crate) fn has_faulty_saturation(&self) -> bool {
        self.has_faulty_saturation
    }
}

#[derive(Clone, Copy)]
enum TypeKind {
    Number { float: bool, lanes: u32 },
    Aggregate,
    Image { dimensions: usize, read_only: bool },
    Sampler,
    Pointer { storage: u32, pointee: Option<u32> },
}

/// What the instructions so far have declared, by id.
#[derive(Default)]
struct Reader<'a> {
    names: HashMap<u32, String>,
    decorations: HashSet<(u32, &'a [u32])>,
    constants: HashMap<u32, u32>,
    types: HashMap<u32, (TypeKind, Layout)>,
    /// The type and the id of each parameter.
    functions: HashMap<u32, Vec<(u32, u32)>>,
}

impl<'a> Reader<'a> {
    fn read(mut body: &'a [u32]) -> Result<Module, &'static str> {
        let mut reader = Self::default();
        let mut room = size_of_val(body) + MAX_REPEATED_BYTES;
        let (mut entries, mut called, mut capabilities) = (Vec::new(), Vec::new(), Vec::new());
        let (mut open, mut addressing, mut has_global_variables) = (None, None, false);
        let (mut previous, mut has_faulty_saturation) = ([(0, &[][..]); 2], false);
        while let Some(first) = body.first() {
            let instruction;
            (instruction, body) =
                body.split_at_checked((first >> 16) as usize).ok_or("it is truncated")?;
            let operands = instruction.get(1..).ok_or("an instruction has length 0")?;
            let current = (first & 0xffff, operands);
            if let (
                [(op::I_ADD, &[_, sum, a, _]), (op::U_GREATER_THAN, &[_, test, left, right])],
                (op::SELECT, &[_, _, condition, chosen, _]),
            ) = (previous, current)
            {
                has_faulty_saturation |= [left, right, condition, chosen] == [sum, a, test, sum];
            }
            previous = [previous[1], current];
            match current {
                (op::CAPABILITY, &[capability]) => capabilities.push(capability),
                (op::MEMORY_MODEL, &[model, _]) => addressing = Some(model),
                (op::ENTRY_POINT, &[KERNEL_MODEL, id, ref name @ ..]) => {
                    entries.push((text(name), id))
                }
                (op::NAME, &[id, ref name @ ..]) => _ = reader.names.insert(id, text(name)),
                (op::DECORATE, &[id, ref decoration @ ..]) => {
                    _ = reader.decorations.insert((id, decoration))
                }
                (op::CONSTANT, &[_, id, low] | &[_, id, low, 0]) => {
                    _ = reader.constants.insert(id, low)
                }
                (op::VARIABLE, &[_, id, storage::CROSS_WORKGROUP, ..]) => {
                    has_global_variables |= !reader.decorations.contains(&(id, CONSTANT))
                }
                (op::FUNCTION, &[_, id, _, _]) if open.is_none() => open = Some((id, Vec::new())),
                (op::FUNCTION_PARAMETER, &[ty, id]) => {
                    open.as_mut().ok_or("a parameter is outside any function")?.1.push((ty, id))
                }
                (op::FUNCTION_END, []) => {
                    let (id, parameters) = open.take().ok_or("a function is malformed")?;
                    if reader.functions.insert(id, parameters).is_some() {
                        return Err("a function is defined twice");
                    }
                }
                (op::FUNCTION | op::FUNCTION_PARAMETER | op::FUNCTION_END, _) => {
                    return Err("a function is malformed");
                }
                (op::FUNCTION_CALL, &[_, _, callee, ..]) => called.push(callee),
                (opcode, &[id, ref rest @ ..]) => {
                    let declared = reader.declared_type(opcode, id, rest);
                    reader.types.extend(declared.map(|declared| (id, declared)));
                }
                _ => {}
            }
        }
        if open.is_some()
            || called
                .iter()
                .chain(entries.iter().map(|(_, id)| id))
                .any(|id| !reader.functions.contains_key(id))
        {
            return Err("it is truncated");
        }
        if addressing != Some(PHYSICAL_64) || entries.is_empty() {
            return Err("it has no compute kernel with 64-bit addresses");
        }
        let mut kernels = BTreeMap::new();
        for (symbol, id) in entries {
            let mut parameters = Vec::new();
            for &(ty, id) in &reader.functions[&id] {
                let parameter = reader.parameter(ty, id);
                room = room
                    .checked_sub(PARAMETER_BYTES + parameter.name.len())
                    .ok_or("its kernels repeat more than 64 KiB of parameters")?;
                parameters.push(parameter);
            }
            let is_sycl = symbol.contains("__sycl_kernel_") || symbol.starts_with("_ZTS");
            let indexing = if is_sycl { Indexing::Sycl(None) } else { Indexing::OpenCl };
            // The driver might run the one whose signature was not kept.
            if kernels.insert(symbol, Signature::new(parameters, indexing)).is_some() {
                return Err("two kernels have the same name");
            }
        }
        let needs = Features::of_capabilities(&capabilities);
        Ok(Module { kernels, needs, has_global_variables, has_faulty_saturation })
    }

    /// The type that an instruction declares, if it is one whose layout is known.
    fn declared_type(&self, opcode: u32, id: u32, operands: &[u32]) -> Option<(TypeKind, Layout)> {
        let natural = |size: usize| Layout::from_size_align(size, size).ok();
        match (opcode, operands) {
            (op::TYPE_INT | op::TYPE_FLOAT, &[bits @ (8 | 16 | 32 | 64), ..]) => Some((
                TypeKind::Number { float: opcode == op::TYPE_FLOAT, lanes: 1 },
                natural(bits as usize / 8)?,
            )),
            (op::TYPE_VECTOR, &[lane, lanes @ 2..=16]) => match *self.types.get(&lane)? {
                (TypeKind::Number { float, lanes: 1 }, lane) => Some((
                    TypeKind::Number { float, lanes },
                    natural(lane.size() * lanes.next_power_of_two() as usize)?,
                )),
                _ => None,
            },
            (op::TYPE_IMAGE, &[_, dimension @ 0..=2, 0, 0, 0, _, _, access]) => Some((
                TypeKind::Image { dimensions: dimension as usize + 1, read_only: access == 0 },
                natural(8)?,
            )),
            (op::TYPE_SAMPLER, []) => Some((TypeKind::Sampler, natural(8)?)),
            (op::TYPE_ARRAY, &[element, len]) => {
                let element = self.types.get(&element)?.1;
                let size = element.size().checked_mul(*self.constants.get(&len)? as usize)?;
                Some((TypeKind::Aggregate, Layout::from_size_align(size, element.align()).ok()?))
            }
            (op::TYPE_STRUCT, members) => {
                let packed = self.decorations.contains(&(id, PACKED));
                let layout = members.iter().try_fold(Layout::new::<()>(), |layout, member| {
                    let member = self.types.get(member)?.1;
                    let member =
                        if packed { Layout::array::<u8>(member.size()).ok()? } else { member };
                    Some(layout.extend(member).ok()?.0)
                })?;
                Some((TypeKind::Aggregate, layout.pad_to_align()))
            }
            (op::TYPE_POINTER | op::TYPE_UNTYPED_POINTER, &[storage, ref pointee @ ..]) => Some((
                TypeKind::Pointer { storage, pointee: pointee.first().copied() },
                natural(8)?,
            )),
            _ => None,
        }
    }

    fn parameter(&self, ty: u32, id: u32) -> Parameter {
        let name = self.names.get(&id).map_or("", String::as_str);
        let name = name.strip_prefix("__arg_").or(name.strip_prefix("_arg_")).unwrap_or(name);
        let (kind, element) = match self.types.get(&ty) {
            Some(&(TypeKind::Pointer { storage, pointee }, _)) => {
                let kind = match storage {
                    // A struct passed by value.
                    storage::FUNCTION => ParameterKind::Value,
                    storage::WORKGROUP => ParameterKind::Local,
                    storage::UNIFORM_CONSTANT => ParameterKind::ConstPointer,
                    _ if self.decorations.contains(&(id, NO_WRITE)) => ParameterKind::ConstPointer,
                    _ => ParameterKind::Pointer,
                };
                (kind, pointee)
            }
            Some(&(TypeKind::Image { dimensions, read_only }, _)) => {
                return Parameter::image(name, dimensions, read_only);
            }
            Some((TypeKind::Sampler, _)) => return Parameter::sampler(name),
            Some(_) => (ParameterKind::Value, Some(ty)),
            None => {
                return Parameter::new(
                    name,
                    ParameterKind::Unsupported,
                    ForeignType::new("an opaque type", 0, 1),
                );
            }
        };
        Parameter::new(name, kind, self.foreign_type(element, kind == ParameterKind::Value))
    }

    /// Compilers infer what a pointer points to from its use, so only a width is to be trusted,
    /// and a byte means that they could not tell.
    fn foreign_type(&self, id: Option<u32>, exact: bool) -> ForeignType {
        match id.and_then(|id| self.types.get(&id)) {
            Some(&(TypeKind::Number { float, lanes }, layout)) if exact || layout.size() > 1 => {
                let bits = 8 * layout.size() / lanes.next_power_of_two() as usize;
                let lane = match (exact, float, bits) {
                    (false, ..) => format!("{bits}-bit number"),
                    (_, false, _) => format!("{bits}-bit integer"),
                    (_, _, 16) => "half".to_owned(),
                    (_, _, 32) => "float".to_owned(),
                    _ => "double".to_owned(),
                };
                ForeignType::new(
                    &if lanes == 1 { lane } else { format!("{lane} x {lanes}") },
                    layout.size(),
                    1,
                )
            }
            Some((_, layout)) if exact => ForeignType::new("struct", layout.size(), 1),
            _ => ForeignType::new("void", 0, 1),
        }
    }
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|byte| *byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
