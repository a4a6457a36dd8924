//! Gives each target damaged input, as its fuzzer does, but briefly and repeatably.

use super::*;

/// At the edges of the integer types, in binary and in text.
const EXTREMES: [&[u8]; 8] = [
    &[0; 4],
    &[0xff; 4],
    &[0xff; 8],
    &[0xff, 0xff, 0xff, 0x7f],
    b"0",
    b"65535",
    b"4294967296",
    b"18446744073709551615",
];

fn mutate(random: &mut Random, input: &mut Vec<u8>) {
    let start = random.within(0..input.len() + 1);
    let end = input.len().min(start + random.pick(&[1, 2, 4, 8, 40]));
    match random.within(0..6) {
        0 => input.truncate(start),
        1 => _ = input.drain(start..end),
        2 => {
            input[start..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.within(0..8))
        }
        3 => _ = input.splice(start..end, random.pick(&EXTREMES).iter().copied()),
        4 => _ = input.splice(start..end, input[start..end].repeat(random.within(2..20))),
        _ => input[start..end].fill_with(|| random.within(0..256) as u8),
    }
}

fn withstands_damage(target: &Target) {
    let mut refused = 0;
    for_each_seed(|random| {
        let valid = (target.generate)(random);
        assert!((target.accepts)(&valid));
        target.check(&random.bytes(0..200));
        for _ in 0..15 {
            let mut input = valid.clone();
            (0..random.within(1..4)).for_each(|_| mutate(random, &mut input));
            refused += usize::from(!(target.accepts)(&input));
        }
    });
    assert!(refused > 0, "no damage was noticed");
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
