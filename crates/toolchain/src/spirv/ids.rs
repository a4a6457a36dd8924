//! Repairs how SPIR-V reads a work-item's ids.
//!
//! An id is a lane of a built-in vector. 2025.3's optimiser reads it through a cast of the vector's
//! address, on which old versions of Intel's GPU driver crash. So each such address becomes the
//! vector itself, and each read through one takes a lane.

use super::{Instruction, modules, op, overwrite};
use std::collections::{HashMap, HashSet};

const BUILT_IN: u32 = 11;

/// Repairs every module in `file`, and tells whether that left no such read. A module that cannot be
/// repaired stays as it is.
pub fn repair_ids(file: &mut [u8]) -> bool {
    let mut all = true;
    for instructions in modules(file) {
        let (mut module, mut changes) = (Module::default(), Vec::new());
        let mut others = Vec::new();
        for instruction in &instructions {
            let Instruction { at, opcode, operands } = instruction;
            let Some(mut new) = module.replacement(*opcode, operands) else {
                others.push(instruction);
                continue;
            };
            module.is_stuck |= new.len() > 1 + operands.len();
            new[0] |= (new.len() as u32) << 16;
            new.resize(1 + operands.len(), 1 << 16 | op::NO_LINE);
            changes.push((*at, new));
        }
        // Any other use would be given a vector for an address. It may come before its definition.
        let code = others.into_iter().skip_while(|it| it.opcode != op::FUNCTION);
        let is_changed =
            |id: &u32| module.addresses.get(id).is_some_and(|address| address.variable != *id);
        module.is_stuck |= code.flat_map(ids_in).any(is_changed);
        all &= !module.is_stuck;
        changes.iter().filter(|_| !module.is_stuck).for_each(|(at, new)| overwrite(file, *at, new));
    }
    all
}

/// The operands that may be ids of values. To take a number for one only refuses a repair.
fn ids_in(Instruction { opcode, operands, .. }: &Instruction) -> &[u32] {
    let range = match *opcode {
        // A load that is left is of the whole vector, or of something else.
        op::LOAD | op::FUNCTION | op::LINE | op::LOOP_MERGE => 0..0,
        op::SWITCH | op::LIFETIME_START | op::LIFETIME_STOP => 0..1,
        op::STORE | op::COPY_MEMORY | op::COPY_MEMORY_SIZED => 0..2,
        op::COMPOSITE_EXTRACT => 2..3,
        op::COMPOSITE_INSERT | op::VECTOR_SHUFFLE => 2..4,
        op::EXT_INST => 4..operands.len(),
        _ => 0..operands.len(),
    };
    operands.get(range).unwrap_or(operands)
}

/// An address inside a built-in vector.
#[derive(Clone, Copy)]
struct Address {
    variable: u32,
    vector: u32,
    /// The type that it points to.
    pointee: u32,
    offset: u32,
}

/// What the instructions so far have declared, by id.
#[derive(Default)]
struct Module {
    built_ins: HashSet<u32>,
    /// The bytes of each integer type.
    sizes: HashMap<u32, u32>,
    /// The type and the number of each vector's lanes.
    vectors: HashMap<u32, (u32, u32)>,
    pointees: HashMap<u32, u32>,
    constants: HashMap<u32, u32>,
    addresses: HashMap<u32, Address>,
    is_stuck: bool,
}

impl Module {
    /// Takes note of an instruction, and gives the one that must take its place, without its length.
    fn replacement(&mut self, opcode: u32, operands: &[u32]) -> Option<Vec<u32>> {
        use op::*;
        match (opcode, operands) {
            (DECORATE, &[id, BUILT_IN, _]) => _ = self.built_ins.insert(id),
            (TYPE_INT, &[id, bits, _]) => _ = self.sizes.insert(id, bits / 8),
            (TYPE_VECTOR, &[id, lane, lanes]) => _ = self.vectors.insert(id, (lane, lanes)),
            (TYPE_POINTER, &[id, _, pointee]) => _ = self.pointees.insert(id, pointee),
            (CONSTANT, &[_, id, low] | &[_, id, low, 0]) => _ = self.constants.insert(id, low),
            (VARIABLE, &[ty, variable, ..]) if self.built_ins.contains(&variable) => {
                let vector = *self.pointees.get(&ty)?;
                self.vectors.get(&vector)?;
                self.addresses
                    .insert(variable, Address { variable, vector, pointee: vector, offset: 0 });
            }
            (LOAD, &[ty, id, from, ..]) => {
                let address =
                    *self.addresses.get(&from).filter(|address| address.variable != from)?;
                let new = match self.lane(address, ty) {
                    Some(lane) => vec![COMPOSITE_EXTRACT, ty, id, from, lane],
                    None => vec![COPY_OBJECT, ty, id, from],
                };
                self.is_stuck |=
                    new[0] == COPY_OBJECT && (ty, address.offset) != (address.vector, 0);
                return Some(new);
            }
            (
                BITCAST | PTR_CAST_TO_GENERIC | PTR_ACCESS_CHAIN | IN_BOUNDS_PTR_ACCESS_CHAIN,
                &[ty, id, from, ref steps @ ..],
            ) => {
                let moved = self.moved(*self.addresses.get(&from)?, ty, steps);
                self.is_stuck |= moved.is_none();
                self.addresses.insert(id, moved?);
                return Some(vec![LOAD, moved?.vector, id, moved?.variable]);
            }
            _ => {}
        }
        None
    }

    /// `from` as a pointer of type `ty`, after the steps of an access chain if there are any.
    fn moved(&self, from: Address, ty: u32, steps: &[u32]) -> Option<Address> {
        let pointee = *self.pointees.get(&ty)?;
        let bytes = match *steps {
            [] => 0,
            [step] => self.constants.get(&step)?.checked_mul(*self.sizes.get(&from.pointee)?)?,
            _ => return None,
        };
        Some(Address { pointee, offset: from.offset.checked_add(bytes)?, ..from })
    }

    /// The lane at `address`, if one starts there and has the type `ty`.
    fn lane(&self, address: Address, ty: u32) -> Option<u32> {
        let (_, lanes) = self.vectors.get(&address.vector).filter(|(lane, _)| *lane == ty)?;
        let size = *self.sizes.get(&ty)?;
        address
            .offset
            .checked_div(size)
            .filter(|lane| lane < lanes && lane * size == address.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::op::*;
    use super::*;

    /// A module with the built-in vector 10, and then `code`, between other bytes.
    fn file(code: &[&[u32]]) -> Vec<u8> {
        let (long, byte, vector, eight) = (1, 2, 3, 7);
        let declarations: [&[u32]; 9] = [
            &[DECORATE, 10, BUILT_IN, 28],
            &[TYPE_INT, long, 64, 0],
            &[TYPE_INT, byte, 8, 0],
            &[TYPE_VECTOR, vector, long, 3],
            &[TYPE_POINTER, 4, 5, vector],
            &[TYPE_POINTER, 5, 5, long],
            &[TYPE_POINTER, 6, 5, byte],
            &[CONSTANT, long, eight, 8, 0],
            &[VARIABLE, 4, 10, 5],
        ];
        let mut words = vec![super::super::MAGIC, 0, 0, 0, 0];
        for instruction in
            declarations.iter().chain([&&[FUNCTION][..]]).chain(code).chain([&&[FUNCTION_END][..]])
        {
            words.push((instruction.len() as u32) << 16 | instruction[0]);
            words.extend(&instruction[1..]);
        }
        b"odd"
            .iter()
            .copied()
            .chain(words.into_iter().flat_map(u32::to_le_bytes))
            .chain(*b"rest")
            .collect()
    }

    #[test]
    fn a_read_through_casts_becomes_a_lane_in_the_same_room() {
        let mut cast = file(&[
            &[BITCAST, 6, 11, 10],
            &[IN_BOUNDS_PTR_ACCESS_CHAIN, 6, 12, 11, 7],
            &[BITCAST, 5, 13, 12],
            &[LOAD, 1, 14, 13, 2, 8],
        ]);
        let repaired = file(&[
            &[LOAD, 3, 11, 10],
            &[LOAD, 3, 12, 10],
            &[NO_LINE],
            &[LOAD, 3, 13, 10],
            &[COMPOSITE_EXTRACT, 1, 14, 13, 1],
            &[NO_LINE],
        ]);
        assert!(repair_ids(&mut cast));
        assert_eq!(cast, repaired);
        (0..cast.len()).for_each(|len| _ = repair_ids(&mut cast[..len]));
        assert_eq!(cast, repaired);
    }

    #[test]
    fn any_other_use_of_an_address_leaves_the_module_as_it_is() {
        for other in [
            &[EXT_INST, 1, 12, 9, 171, 7, 11][..],
            &[STORE, 9, 11],
            &[LOAD, 2, 12, 11, 2, 1],
            &[PTR_ACCESS_CHAIN, 5, 12, 11, 99],
        ] {
            let original = file(&[&[BITCAST, 5, 11, 10], other]);
            let mut copy = original.clone();
            assert!(!repair_ids(&mut copy) && copy == original);
        }
    }
}
