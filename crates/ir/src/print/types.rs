//! The C++ of types and constants.

use crate::types::{Kind, Ty};
use std::collections::HashMap;
use std::fmt::Write;

#[derive(Default)]
pub(super) struct Types {
    names: HashMap<Ty, String>,
    /// Those of the structs that have been named.
    pub(super) definitions: String,
}

/// The letters and digits of a user's name, to go after a name of ours.
pub(super) fn suffix(name: &str) -> String {
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    if letters.is_empty() { letters } else { format!("_{letters}") }
}

pub(super) fn literal(kind: Kind, bits: u64) -> String {
    // A float goes by its bits, so that no second compiler rounds it again.
    match kind {
        Kind::F32 => format!("from_bits<f32>({bits:#x} /* {:?} */)", f32::from_bits(bits as u32)),
        Kind::F64 => format!("from_bits<f64>({bits:#x} /* {:?} */)", f64::from_bits(bits)),
        Kind::F16 | Kind::Bf16 => format!("from_bits<{kind}>({bits:#x})"),
        _ => format!("{kind}({}ul)", kind.integer(bits)),
    }
}

/// What follows a value of `ty` to name one of its fields.
pub(super) fn member(ty: &Ty, index: usize) -> String {
    if let Ty::Array(..) = ty { format!("at[{index}]") } else { format!("f{index}") }
}

/// The braces that make a `ty` of these fields.
pub(super) fn braces(ty: &Ty, fields: &[String]) -> String {
    let list =
        ty.order().into_iter().map(|index| fields[index].as_str()).collect::<Vec<_>>().join(", ");
    if let Ty::Array(..) = ty { format!("{{{{{list}}}}}") } else { format!("{{{list}}}") }
}

impl Types {
    pub(super) fn name(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Number(kind) => kind.to_string(),
            Ty::Enum(own) => own.kind.to_string(),
            Ty::Array(element, len) => format!("array<{}, {len}>", self.name(element)),
            Ty::Option(value) => format!("flagged<{}>", self.name(value)),
            Ty::Struct(own) if ty.is_result() => {
                format!("flagged<{}>", self.name(&own.fields[1].ty))
            }
            Ty::Ref(to, _) => match &**to {
                Ty::Slice(element) => format!("slice<{}>", self.name(element)),
                Ty::Column(element) => format!("column<{}>", self.name(element)),
                sized => format!("{} *", self.name(sized)),
            },
            Ty::Cell(value) => self.name(value),
            Ty::Tuple(_) | Ty::Struct(_) if *ty != Ty::unit() => self.structure(ty),
            _ => "unit".to_owned(),
        }
    }

    fn structure(&mut self, ty: &Ty) -> String {
        if let Some(name) = self.names.get(ty) {
            return name.clone();
        }
        let types: Vec<_> = ty.fields().map(|field| self.name(&field)).collect();
        let members: String =
            ty.order().into_iter().map(|index| format!(" {} f{index};", types[index])).collect();
        let mut name = format!("T{}", self.names.len());
        match ty {
            Ty::Struct(own) if ty.is_plain() => {
                name += &suffix(own.name);
                _ = writeln!(
                    self.definitions,
                    "struct alignas({}) {name} {{{members} }};",
                    own.align
                );
                let offsets = own.fields.iter().enumerate();
                let offsets = offsets.map(|(index, field)| {
                    format!(" && __builtin_offsetof({name}, f{index}) == {}", field.offset)
                });
                _ = writeln!(
                    self.definitions,
                    "static_assert(sizeof({name}) == {}{});",
                    own.size,
                    String::from_iter(offsets)
                );
            }
            _ => _ = writeln!(self.definitions, "struct {name} {{{members} }};"),
        }
        self.names.insert(ty.clone(), name.clone());
        name
    }
}

/// What initialises a `ty` whose numbers have these bits.
pub(super) fn constant(ty: &Ty, bits: &mut impl Iterator<Item = u64>) -> String {
    match ty.kind() {
        Some(kind) => literal(kind, bits.next().unwrap_or_default()),
        None => braces(ty, &ty.fields().map(|field| constant(&field, bits)).collect::<Vec<_>>()),
    }
}
