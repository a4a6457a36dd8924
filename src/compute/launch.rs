//! One call as the words of a launch, with its shape checked against its buffers.

use super::faults::Flags;
use super::inputs::{Call, Given, Template};
use super::kernels::{Compiled, Variant};
use super::parts::Erased;
use super::value::{self, Value, Words};
use crate::Result;
use crate::error::error;
use crate::kernel::Kernel;
use crate::sys::Argument;
use bytemuck::bytes_of;
use oneapi_rs_ir::link::{self, Part};
use oneapi_rs_ir::print::{Parameter, Role};
use oneapi_rs_ir::words::{self, EXTENTS, ITEMS, MOST_ITEMS, STARTS};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::sync::Arc;

/// More than any device has, so a larger one is refused for its size.
const LARGEST_GROUP: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Packed {
    pub(super) words: Words,
    /// The numbers of the values that are compiled in.
    pub(super) compiled: SmallVec<[u64; 4]>,
    /// Whether inputs that are spelled alike are equal, as they are unless a macro joins two scopes.
    pub(super) merged: bool,
}

impl Erased<'_> {
    /// How many items it has parts for, if it limits them; and the length and stride of a part.
    fn cut(&self, place: &str) -> Result<(Option<usize>, [usize; 2])> {
        let (len, width) = (self.region.len, self.width);
        if len.checked_rem(width) != Some(0) {
            return Err(error!(
                InvalidArgument,
                "the kernel at {place} cannot cut {len} elements into rows of {width}; the width must be above 0 and divide the length"
            ));
        }
        Ok(match self.part {
            Part::Element | Part::Row => (Some(len / width), [width, 1]),
            Part::Column => (Some(width), [len / width, width]),
            Part::Atomic | Part::Whole => (None, [len, 1]),
        })
    }
}

/// Fills the empty `packed`. After this, each item's part of each buffer lies inside it, and no two items share a part that
/// either writes.
pub(super) fn pack(call: &Call<'_>, packed: &mut Packed) -> Result<()> {
    let place = call.template.place;
    packed.words.extend_from_slice(&[0; words::INPUTS]);
    packed.merged = true;
    let (words, mut counts, mut shape) = (&mut packed.words, SmallVec::<[usize; 8]>::new(), None);
    let (mut ranges, mut group) = (SmallVec::<[_; 16]>::new(), &[][..]);
    for (input, first) in call.inputs.iter().zip(call.template.firsts) {
        let start = words.len();
        match &input.0 {
            Given::Index => {}
            Given::Shape(axes, _) => shape = Some(*axes),
            Given::Group(size, _) => {
                packed.compiled.extend(size.iter().map(|along| *along as u64));
                group = size;
            }
            Given::Buffer(buffer) => {
                let (count, [len, stride]) = buffer.cut(place)?;
                let address = if buffer.region.len == 0 {
                    0
                } else {
                    buffer.region.pointer().expose_provenance()
                };
                counts.extend(count);
                words.extend_from_slice(&[address, len, stride].map(|word| word as u64));
            }
            Given::Value { value, compiled, .. } => {
                value.__pack(words);
                if *compiled {
                    packed.compiled.extend(words.drain(start..));
                }
            }
        }
        ranges.push(start..words.len());
        packed.merged &= *first + 1 == ranges.len()
            || ranges.get(*first).is_some_and(|first| words[first.clone()] == words[start..]);
    }

    let extents = || shape.into_iter().flatten().map(|axis| axis.count);
    let items = match (shape, counts.first()) {
        (Some(_), _) if extents().any(|extent| extent == 0) => 0,
        (Some(_), _) => extents().fold(1, usize::saturating_mul),
        (None, Some(count)) => *count,
        (None, None) => {
            return Err(error!(
                InvalidArgument,
                "nothing tells how many items the kernel at {place} has; bind another buffer, or write `index i in 0..n`"
            ));
        }
    };
    if group.contains(&0) {
        return Err(error!(
            InvalidRange,
            "the kernel at {place} has groups of {group:?}, which hold no item"
        ));
    }
    let extra =
        extents().zip(group).map(|(extent, size)| extent.saturating_add(*size.min(&LARGEST_GROUP)));
    if items as u64 >= MOST_ITEMS
        || items > 0 && extra.fold(1, usize::saturating_mul) as u64 >= MOST_ITEMS
    {
        return Err(error!(
            InvalidArgument,
            "the kernel at {place} has too many items; there must be fewer than 2^56"
        ));
    }
    if counts.iter().any(|count| *count != items) {
        return Err(match shape {
            None => error!(
                InvalidArgument,
                "the kernel at {place} zips buffers of lengths {counts:?}, counting rows or columns where it binds them; \
                 they must be equal, so take views of the longer ones"
            ),
            Some(_) => error!(
                InvalidArgument,
                "the kernel at {place} has {items} items, in the shape {:?}, but binds buffers of lengths {counts:?}; \
                 each must have one element, row or column for each item",
                Vec::from_iter(extents())
            ),
        });
    }
    (words[ITEMS], words[EXTENTS]) = (items as u64, items as u64);
    for (axis, span) in shape.into_iter().flatten().enumerate() {
        (words[EXTENTS + axis], words[STARTS + axis]) = (span.count as u64, span.start as u64);
    }
    Ok(())
}

pub(super) fn arguments<'a>(
    parameters: &[Parameter],
    words: &'a [u64],
) -> SmallVec<[Argument<'a>; 12]> {
    let argument = |Parameter { word, size }: &Parameter| match size {
        Some(size) => Argument::value(&bytes_of(&words[*word])[..*size]),
        None => Argument::pointer(std::ptr::with_exposed_provenance(words[*word] as usize)),
    };
    parameters.iter().map(argument).collect()
}

/// A launch in a graph, whose captured values can be changed.
#[derive(Clone)]
pub(crate) struct Recorded {
    pub(super) template: &'static Template,
    pub(super) body: Arc<Compiled>,
    pub(super) variant: Arc<Variant>,
    pub(super) words: Words,
    pub(super) flags: Option<Arc<Flags>>,
}

impl Recorded {
    /// The flags, if the kernel may write them with the present values.
    pub(crate) fn flags_in_use(&self) -> Option<Arc<Flags>> {
        self.flags.clone().filter(|_| self.variant.may_report(&self.words))
    }

    /// Changes each mention of a captured value. A refusal goes on from the name of the command.
    pub(crate) fn set<T: Value>(&mut self, name: &str, value: &T) -> Result<(), String> {
        let inputs = self
            .body
            .inputs
            .iter()
            .zip(words::offsets(&self.body.inputs))
            .zip(self.template.spellings);
        let captures = inputs.filter_map(|((input, word), spelling)| match input {
            link::Input::Value(ty) => Some((*spelling, ty.peeled(), word)),
            _ => None,
        });
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        let mentions: Vec<_> =
            captures.clone().filter(|(spelling, ..)| letters(spelling) == letters(name)).collect();
        if mentions.is_empty() {
            let names: BTreeSet<_> = captures.map(|(spelling, ..)| spelling).collect();
            return Err(format!("does not capture `{name}`; it captures {names:?}"));
        }
        let (given, mut numbers) = (value::ty::<T>(), Words::new());
        if let Some((_, other, _)) = mentions.iter().find(|(_, ty, _)| *ty != given.peeled()) {
            return Err(format!("captures `{name}` as {other}, not {}", given.peeled()));
        }
        value.__pack(&mut numbers);
        mentions
            .iter()
            .for_each(|(.., word)| self.words[*word..][..numbers.len()].copy_from_slice(&numbers));
        self.words[words::PROVED] = self.body.proves(&self.variant, &self.words).into();
        Ok(())
    }

    /// The kernel that runs the body with the present values. It lives as long as this does.
    pub(crate) fn kernel(&self) -> &Kernel {
        self.variant.kernel(Role::First, &self.words)
    }

    /// The position and the bytes of each argument that [`Recorded::set`] may change.
    pub(crate) fn values(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let parameters = self.variant.parameters.iter().enumerate();
        parameters.filter_map(|(index, Parameter { word, size })| {
            let size = size.filter(|_| *word >= words::INPUTS || *word == words::PROVED)?;
            Some((index, &bytes_of(&self.words[*word])[..size]))
        })
    }
}
