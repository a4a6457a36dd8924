//! Gives each target damaged input, as its fuzzer does, but briefly and repeatably.

use crate::cases::{entropy, for_each};
use crate::targets::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::cell::Cell;

/// At the edges of the integer types, in binary and in text.
const EXTREMES: &[&[u8]] = &[
    &[0; 4],
    &[0xff; 4],
    &[0xff; 8],
    &[0xff, 0xff, 0xff, 0x7f],
    b"0",
    b"65535",
    b"4294967296",
    b"18446744073709551615",
];
const SPAN_LENGTHS: &[usize] = &[1, 2, 4, 8, 40];

/// What happens to a span of the input.
#[derive(Clone, Debug)]
enum Edit {
    Truncate,
    FlipBit(u8),
    Replace(&'static [u8]),
    Repeat(usize),
    Overwrite(Vec<u8>),
}

/// The start of a span, its length and its edit.
fn damage() -> impl Strategy<Value = (Index, usize, Edit)> {
    let edit = prop_oneof![
        Just(Edit::Truncate),
        Just(Edit::Replace(&[])),
        (0..8_u8).prop_map(Edit::FlipBit),
        select(EXTREMES).prop_map(Edit::Replace),
        (2..20_usize).prop_map(Edit::Repeat),
        vec(any::<u8>(), 40).prop_map(Edit::Overwrite),
    ];
    (any::<Index>(), select(SPAN_LENGTHS), edit)
}

fn apply((start, len, edit): (Index, usize, Edit), input: &mut Vec<u8>) {
    let start = start.index(input.len() + 1);
    let span = start..input.len().min(start + len);
    match edit {
        Edit::Truncate => input.truncate(start),
        Edit::FlipBit(bit) => input[span].iter_mut().take(1).for_each(|byte| *byte ^= 1 << bit),
        Edit::Replace(bytes) => _ = input.splice(span, bytes.iter().copied()),
        Edit::Repeat(times) => _ = input.splice(span.clone(), input[span].repeat(times)),
        Edit::Overwrite(bytes) => input[span.clone()].copy_from_slice(&bytes[..span.len()]),
    }
}

fn withstands_damage(target: &Target) {
    let refused = Cell::new(0);
    let cases = (entropy(), vec(any::<u8>(), 0..200), vec(vec(damage(), 1..4), 15));
    for_each(cases, |(entropy, noise, rounds)| {
        let valid = (target.generate)(&mut Choices::new(&entropy));
        assert!((target.accepts)(&valid));
        (target.accepts)(&noise);
        for round in rounds {
            let mut input = valid.clone();
            round.into_iter().for_each(|damage| apply(damage, &mut input));
            refused.set(refused.get() + usize::from(!(target.accepts)(&input)));
        }
    });
    assert!(refused.get() > 0, "no damage was noticed");
}

macro_rules! tests {
    ($($name:ident: $target:ident,)*) => {$(
        #[test]
        fn $name() {
            withstands_damage(&$target);
        }
    )*};
}

tests! {
    damaged_archives_are_withstood: ARCHIVE,
    damaged_cache_entries_are_withstood: CACHE_ENTRY,
    damaged_cache_files_are_withstood: CACHE_FILE,
    damaged_filters_are_withstood: FILTER,
    damaged_signatures_are_withstood: SIGNATURE,
    damaged_sources_are_withstood: SOURCE,
    damaged_spirv_is_withstood: SPIRV,
    damaged_symbols_are_withstood: SYMBOLS,
}
