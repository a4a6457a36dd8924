//! The types of a kernel's values.

use std::fmt;
use std::sync::Arc;

/// A number or `bool`. It displays as its name in Rust and in `support.hpp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    F16,
    Bf16,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Kind {
    pub fn size(self) -> usize {
        match self {
            Kind::Bool | Kind::I8 | Kind::U8 => 1,
            Kind::I16 | Kind::U16 | Kind::F16 | Kind::Bf16 => 2,
            Kind::I32 | Kind::U32 | Kind::F32 => 4,
            Kind::I64 | Kind::U64 | Kind::F64 => 8,
        }
    }

    /// How many bits tell its values apart.
    pub fn width(self) -> u32 {
        if self == Kind::Bool { 1 } else { 8 * self.size() as u32 }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Kind::F32 | Kind::F64 | Kind::F16 | Kind::Bf16)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Kind::Bool
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Kind::I8 | Kind::I16 | Kind::I32 | Kind::I64)
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Kind {
        [Kind::U8, Kind::U16, Kind::U32, Kind::U64][self.size().ilog2() as usize]
    }

    /// The least and the greatest integer.
    pub fn limits(self) -> (i128, i128) {
        let least = if self.is_signed_integer() { -1 << (self.width() - 1) } else { 0 };
        (least, least + (1 << self.width()) - 1)
    }

    /// The bits of an integer, wrapped to this width.
    pub fn bits_of(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.width()))
    }

    /// The integer that has these bits.
    pub fn integer(self, bits: u64) -> i128 {
        let spare = 64 - self.width();
        match self.is_signed_integer() {
            true => (((bits << spare) as i64) >> spare).into(),
            false => (bits << spare >> spare).into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Number(Kind),
    /// A fieldless enum, held as its discriminant.
    Enum(Arc<Enum>),
    Tuple(Arc<[Ty]>),
    Array(Arc<Ty>, usize),
    /// Its fields are a `bool` and the value, which is zero in `None`.
    Option(Arc<Ty>),
    Struct(Arc<Struct>),
    /// A reference, and whether it may write.
    Ref(Arc<Ty>, bool),
    // These three lie only behind references.
    Slice(Arc<Ty>),
    Column(Arc<Ty>),
    /// An element that all items may change, by atomic operations only.
    Cell(Arc<Ty>),
    /// The item's work-group. It holds nothing.
    Group,
    /// Where a struct refers to itself. No value has this type.
    Recursive,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Enum {
    pub name: &'static str,
    pub kind: Kind,
    pub derives_equality: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub name: &'static str,
    /// As declared.
    pub fields: Vec<Field>,
    pub size: usize,
    pub align: usize,
    pub derives_equality: bool,
    /// Whether its `Sum` adds each field, from zero, as that of a complex number does.
    pub sums_by_field: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: &'static str,
    pub ty: Ty,
    pub offset: usize,
}

pub(crate) const BOOL: Ty = Ty::Number(Kind::Bool);
pub(crate) const USIZE: Ty = Ty::Number(Kind::U64);

impl Default for Ty {
    fn default() -> Self {
        Ty::unit()
    }
}

impl Ty {
    pub fn unit() -> Ty {
        Ty::Tuple(Arc::new([]))
    }

    pub fn reference(self, mutable: bool) -> Ty {
        Ty::Ref(Arc::new(self), mutable)
    }

    /// What lies behind all its references.
    pub fn peeled(&self) -> &Ty {
        if let Ty::Ref(to, _) = self { to.peeled() } else { self }
    }

    /// How it is held, if as one number.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Ty::Number(kind) => Some(*kind),
            Ty::Enum(own) => Some(own.kind),
            _ => None,
        }
    }

    /// How many fields it has. An array's elements count.
    pub(crate) fn field_count(&self) -> usize {
        match self {
            Ty::Tuple(fields) => fields.len(),
            Ty::Array(_, len) => *len,
            Ty::Option(_) => 2,
            Ty::Struct(own) => own.fields.len(),
            _ => 0,
        }
    }

    pub(crate) fn field(&self, index: usize) -> Option<Ty> {
        match self {
            Ty::Tuple(fields) => fields.get(index).cloned(),
            Ty::Array(element, len) => (index < *len).then(|| Ty::clone(element)),
            Ty::Option(value) => [BOOL, Ty::clone(value)].into_iter().nth(index),
            Ty::Struct(own) => own.fields.get(index).map(|field| field.ty.clone()),
            _ => None,
        }
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = Ty> {
        (0..).map_while(|index| self.field(index))
    }

    /// The element of an array, slice or column.
    pub(crate) fn element(&self) -> Option<&Ty> {
        match self {
            Ty::Array(element, _) | Ty::Slice(element) | Ty::Column(element) => Some(element),
            _ => None,
        }
    }

    /// Whether `test` holds for it, or for any type that it holds or refers to.
    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self)
            || match self {
                Ty::Ref(inner, _) | Ty::Array(inner, _) => inner.any(test),
                Ty::Slice(inner) | Ty::Column(inner) | Ty::Cell(inner) => inner.any(test),
                _ => self.fields().any(|field| field.any(test)),
            }
    }

    /// How many words a captured value of it takes: one for each number.
    pub fn words(&self) -> usize {
        match self {
            Ty::Number(_) | Ty::Enum(_) | Ty::Slice(_) => 1,
            Ty::Ref(to, _) => to.words(),
            Ty::Array(element, len) => element.words().saturating_mul(*len),
            _ => self.fields().map(|field| field.words()).fold(0, usize::saturating_add),
        }
    }

    /// Its bytes, without padding.
    fn size(&self) -> usize {
        match self {
            Ty::Array(element, len) => element.size().saturating_mul(*len),
            _ => self
                .fields()
                .map(|field| field.size())
                .fold(self.kind().map_or(0, Kind::size), usize::saturating_add),
        }
    }

    pub fn has_references(&self) -> bool {
        self.any(&|ty| matches!(ty, Ty::Ref(..)))
    }

    /// The numbers of the fields, in the order of their memory.
    pub(crate) fn order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.field_count());
        if let Ty::Struct(own) = self {
            order.sort_by_key(|index| own.fields[*index].offset);
        }
        order
    }

    /// Its size in C++, where nothing is empty, and its alignment. A reference may be smaller.
    pub fn layout(&self) -> (usize, usize) {
        match (self, self.kind()) {
            (_, Some(kind)) => (kind.size(), kind.size()),
            (Ty::Ref(..), _) => (24, 8),
            (Ty::Cell(value), _) => value.layout(),
            (Ty::Struct(own), _) if self.is_plain() => (own.size, own.align),
            (Ty::Array(element, len), _) => {
                let (size, align) = element.layout();
                (size.saturating_mul(*len.max(&1)), align)
            }
            _ => {
                let (_, end, align) = self.offsets();
                (end.max(1).checked_next_multiple_of(align).unwrap_or(usize::MAX), align)
            }
        }
    }

    /// Where C++ puts each field, where the last ends, and the greatest alignment.
    fn offsets(&self) -> (Vec<usize>, usize, usize) {
        let (fields, mut end, mut most) = (Vec::from_iter(self.fields()), 0_usize, 1);
        let mut offsets = vec![0; fields.len()];
        for index in self.order() {
            let (size, align) = fields[index].layout();
            offsets[index] = end.checked_next_multiple_of(align).unwrap_or(usize::MAX);
            (end, most) = (offsets[index].saturating_add(size), most.max(align));
        }
        (offsets, end, most)
    }

    /// Shows `see` each number of a value that lies at `start` in a device's memory, with its offset.
    pub fn each_number(&self, start: usize, see: &mut impl FnMut(usize, Kind)) {
        match self.kind() {
            Some(kind) => see(start, kind),
            None => (self.fields().zip(self.offsets().0))
                .for_each(|(field, offset)| field.each_number(start + offset, see)),
        }
    }

    /// Whether it is numbers alone, with no gaps, so that Rust and C++ lay it out alike.
    pub fn is_plain(&self) -> bool {
        !self.any(&|ty| match ty {
            Ty::Number(kind) => *kind == Kind::Bool,
            Ty::Array(_, len) => *len == 0,
            Ty::Struct(own) => own.size == 0 || own.size != ty.size(),
            _ => true,
        })
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Number(kind) => write!(f, "{kind}"),
            Ty::Enum(own) => f.write_str(own.name),
            Ty::Struct(own) => f.write_str(own.name),
            Ty::Tuple(fields) => {
                write!(f, "({})", fields.iter().map(Ty::to_string).collect::<Vec<_>>().join(", "))
            }
            Ty::Array(element, len) => write!(f, "[{element}; {len}]"),
            Ty::Option(value) => write!(f, "Option<{value}>"),
            Ty::Ref(to, mutable) => write!(f, "&{}{to}", if *mutable { "mut " } else { "" }),
            Ty::Slice(element) => write!(f, "[{element}]"),
            Ty::Column(element) => write!(f, "Column<{element}>"),
            Ty::Cell(value) => write!(f, "AtomicCell<{value}>"),
            Ty::Group => f.write_str("Group"),
            Ty::Recursive => f.write_str("Self"),
        }
    }
}
