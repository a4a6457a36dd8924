//! SPIR-V modules. The numbers are the specification's, and are not shared with the reader.

use super::arguments::assert_sane;
use super::cost::in_linear_memory;
use super::{Choices, Target};
use oneapi_rs::__parsers::Module;
use oneapi_rs::Error;
use oneapi_rs::kernel::ParameterKind;
use std::collections::BTreeMap;

/// The structure of SPIR-V modules.
pub const SPIRV: Target = Target { generate: |choices| generate(choices).0, accepts };

/// The name, the kind and the size of each parameter, by kernel.
type ParameterLists = BTreeMap<String, Vec<(String, ParameterKind, Option<usize>)>>;

struct Assembler {
    words: Vec<u32>,
    last_id: u32,
}

impl Assembler {
    /// The header, and an `OpMemoryModel` for 64-bit OpenCL.
    fn new() -> Self {
        Self { words: vec![0x0723_0203, 0x1_0000, 0, 1 << 20, 0, 3 << 16 | 14, 2, 2], last_id: 0 }
    }

    fn id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn put(&mut self, opcode: u32, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | opcode);
        self.words.extend(operands);
    }

    fn put_with_text(&mut self, opcode: u32, operands: &[u32], text: &str) {
        let mut words = vec![0; text.len() / 4 + 1];
        bytemuck::cast_slice_mut(&mut words)[..text.len()].copy_from_slice(text.as_bytes());
        self.put(opcode, &[operands, &words].concat());
    }

    fn declare(&mut self, opcode: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        self.put(opcode, &[&[id], operands].concat());
        id
    }

    fn entry_point(&mut self, function: u32, name: &str) {
        self.put_with_text(15, &[6, function], name);
    }

    /// `parameters` has the type and the id of each.
    fn function(&mut self, id: u32, parameters: &[[u32; 2]]) {
        self.put(54, &[0, id, 0, 0]);
        parameters.iter().for_each(|parameter| self.put(55, parameter));
        self.put(56, &[]);
    }

    /// The id, the size and the alignment of a number, a vector, an array or a struct.
    fn value_type(&mut self, choices: &mut Choices<'_>, depth: usize) -> (u32, usize, usize) {
        match choices.within(0..if depth == 0 { 2 } else { 4 }) {
            choice @ (0 | 1) => {
                let size = choices.pick(&[2, 4, 8]);
                let lane = self.declare(choices.pick(&[21, 22]), &[8 * size as u32]);
                let (lanes, room) = choices.pick(&[(2, 2), (3, 4), (16, 16)]);
                match choice {
                    0 => (lane, size, size),
                    _ => (self.declare(23, &[lane, lanes]), size * room, size * room),
                }
            }
            2 => {
                let (element, size, alignment) = self.value_type(choices, depth - 1);
                let (constant, len) = (self.id(), choices.within(1..9));
                self.put(43, &[0, constant, len as u32]);
                (self.declare(28, &[element, constant]), size * len, alignment)
            }
            _ => {
                let members = choices.list(1..4, |choices| self.value_type(choices, depth - 1));
                let packed = choices.flip();
                if packed {
                    self.put(71, &[self.last_id + 1, 10]);
                }
                let (mut end, mut strictest) = (0_usize, 1);
                for &(_, size, alignment) in &members {
                    let alignment = if packed { 1 } else { alignment };
                    (end, strictest) =
                        (end.next_multiple_of(alignment) + size, strictest.max(alignment));
                }
                let ids = Vec::from_iter(members.iter().map(|member| member.0));
                (self.declare(30, &ids), end.next_multiple_of(strictest), strictest)
            }
        }
    }

    /// The type, the kind and the size of the parameter `id`.
    fn parameter(
        &mut self,
        choices: &mut Choices<'_>,
        id: u32,
    ) -> (u32, ParameterKind, Option<usize>) {
        use ParameterKind::*;
        match choices.within(0..6) {
            choice @ (0 | 1) => {
                let (ty, size, _) = self.value_type(choices, 2);
                (if choice == 0 { ty } else { self.declare(32, &[7, ty]) }, Value, Some(size))
            }
            2 | 3 => {
                let (ty, size, _) = self.value_type(choices, 0);
                let (storage, kind) =
                    choices.pick(&[(5, Pointer), (5, ConstPointer), (0, ConstPointer), (4, Local)]);
                if (storage, kind) == (5, ConstPointer) {
                    self.put(71, &[id, 38, 6]);
                }
                (self.declare(32, &[storage, ty]), kind, Some(size))
            }
            4 => {
                let (access, kind) = choices.pick(&[(0, ConstImage), (1, Image), (2, Image)]);
                (
                    self.declare(25, &[0, choices.pick(&[0, 1, 2]), 0, 0, 0, 0, 0, access]),
                    kind,
                    None,
                )
            }
            _ => {
                let (opcode, kind) = choices.pick(&[(26, Sampler), (34, Unsupported)]);
                (self.declare(opcode, &[]), kind, None)
            }
        }
    }

    fn bytes(&self) -> Vec<u8> {
        bytemuck::cast_slice(&self.words).to_vec()
    }
}

fn generate(choices: &mut Choices<'_>) -> (Vec<u8>, ParameterLists) {
    let mut module = Assembler::new();
    let entries = choices.list(1..4, |choices| (module.id(), choices.identifier()));
    entries.iter().for_each(|(id, symbol)| module.entry_point(*id, symbol));
    let mut kernels = ParameterLists::new();
    for (function, symbol) in entries {
        let parameters = choices.list(0..5, |choices| {
            let (id, name) = (module.id(), choices.identifier());
            module.put_with_text(
                5,
                &[id],
                &[choices.pick(&["", "_arg_", "__arg_"]), &name].concat(),
            );
            let (ty, kind, size) = module.parameter(choices, id);
            ([ty, id], (name, kind, size))
        });
        let (declared, expected): (Vec<_>, _) = parameters.into_iter().unzip();
        module.function(function, &declared);
        kernels.insert(symbol, expected);
    }
    (module.bytes(), kernels)
}

fn accepts(input: &[u8]) -> bool {
    let module = match in_linear_memory(input, || Module::parse(input)) {
        Ok(module) => module,
        Err(error) => {
            assert!(matches!(error, Error::InvalidArgument { .. }), "{error}");
            return false;
        }
    };
    // What a driver relies on: the instructions end exactly where the module does.
    let mut end = 20;
    while end < input.len() {
        let words = u16::from_le_bytes([input[end + 2], input[end + 3]]);
        assert_ne!(words, 0);
        end += 4 * usize::from(words);
    }
    assert_eq!(end, input.len());
    assert_ne!(module.kernels().count(), 0);
    module.kernels().for_each(|(_, signature)| assert_sane(signature));
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::for_each_case;
    use crate::targets::cost::{assert_linear_time, peak_memory};

    fn refusal(bytes: &[u8]) -> String {
        in_linear_memory(bytes, || Module::parse(bytes)).expect_err("it was accepted").to_string()
    }

    #[test]
    fn a_module_gives_the_kernels_that_were_assembled() {
        for_each_case(|choices| {
            let (bytes, expected) = generate(choices);
            let module = Module::parse(&bytes).unwrap();
            let found = module.kernels().map(|(symbol, signature)| {
                let parameters = signature.parameters().iter();
                (
                    symbol.to_owned(),
                    parameters
                        .map(|p| (p.name().unwrap().to_owned(), p.kind(), p.size()))
                        .collect(),
                )
            });
            assert_eq!(found.collect::<ParameterLists>(), expected);
        });
    }

    #[test]
    fn a_module_cut_anywhere_is_refused() {
        for bytes in (0..8).map(|seed| SPIRV.valid_input(seed)) {
            assert_eq!((0..bytes.len()).find(|len| accepts(&bytes[..*len])), None);
        }
    }

    /// Kernels that share a function, whose parameters share a name.
    fn repetitive(kernels: usize, parameters: usize, name: &str) -> Assembler {
        let mut module = Assembler::new();
        (0..kernels).for_each(|index| module.entry_point(1, &format!("k{index}")));
        module.put_with_text(5, &[2], name);
        module.function(1, &vec![[3, 2]; parameters]);
        module
    }

    #[test]
    fn repetition_cannot_make_signatures_much_larger_than_the_module() {
        assert!(accepts(&repetitive(50, 50, "name").bytes()));
        assert!(accepts(&repetitive(1, 20_000, "").bytes()));
        for module in [repetitive(1000, 1000, ""), repetitive(1, 1000, &"x".repeat(50_000))] {
            assert!(refusal(&module.bytes()).ends_with("more than 64 KiB of parameters"));
        }
    }

    #[test]
    fn a_kernel_with_two_meanings_is_refused() {
        let mut module = repetitive(1, 1, "");
        module.function(1, &[]);
        assert!(refusal(&module.bytes()).ends_with("a function is defined twice"));
        let mut module = repetitive(1, 1, "");
        module.entry_point(4, "k0");
        module.function(4, &[]);
        assert!(refusal(&module.bytes()).ends_with("two kernels have the same name"));
    }

    #[test]
    fn a_type_that_outgrows_memory_cannot_be_passed() {
        let mut module = Assembler::new();
        module.entry_point(100, "k");
        module.put(43, &[0, 101, u32::MAX]);
        let number = module.declare(21, &[64]);
        let ty = (0..3).fold(number, |element, _| module.declare(28, &[element, 101]));
        module.function(100, &[[ty, 102]]);
        let module = Module::parse(&module.bytes()).unwrap();
        assert_eq!(
            module.signature("k").unwrap().parameters()[0].kind(),
            ParameterKind::Unsupported
        );
    }

    #[test]
    fn nested_types_and_many_kernels_take_linear_time() {
        let nested = |n| {
            let mut module = Assembler::new();
            let number = module.declare(21, &[32]);
            let ty = (0..n).fold(number, |member, _| module.declare(30, &[member]));
            for index in 0..n {
                let id = module.id();
                module.entry_point(id, &format!("k{index}"));
                module.function(id, &[[ty, 0]]);
            }
            module.bytes()
        };
        assert_linear_time(nested, |bytes| {
            let module = Module::parse(bytes).unwrap();
            assert_eq!(module.signature("k0").unwrap().parameters()[0].size(), Some(4));
        });
    }

    #[test]
    fn a_module_over_256_mib_is_not_read() {
        let bytes = vec![0; (256 << 20) + 1];
        let (message, peak) = peak_memory(|| Module::parse(&bytes).unwrap_err().to_string());
        assert!(message.ends_with("the limit is 256 MiB") && peak < 1 << 10, "{message}");
    }
}
