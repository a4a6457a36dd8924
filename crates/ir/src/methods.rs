//! The names of the methods and functions that a device has of itself.

/// Those of numbers that a probe can compare with Rust's choice. Each is a function in `support.hpp`,
/// unless `elaborate/numbers.rs` spells it out.
pub const OF_NUMBERS: &str = "abs abs_diff acos acosh asin asinh atan atan2 atanh cbrt ceil checked_abs \
    checked_add checked_add_signed checked_div checked_div_euclid checked_mul checked_neg checked_pow checked_rem \
    checked_rem_euclid checked_shl checked_shr checked_sub clamp copysign cos cosh count_ones count_zeros div_ceil \
    div_euclid exp exp2 exp_m1 floor fract from from_bits from_f32 from_f64 hypot ilog2 into is_finite is_infinite \
    is_multiple_of is_nan is_power_of_two is_sign_negative is_sign_positive leading_zeros ln ln_1p log10 log2 \
    max min mul_add pow powf powi recip rem_euclid reverse_bits rotate_left rotate_right round round_ties_even \
    saturating_add saturating_mul saturating_sub signum sin sinh sqrt swap_bytes tan tanh to_bits to_degrees \
    to_f32 to_f64 to_radians trailing_zeros trunc unsigned_abs wrapping_abs wrapping_add wrapping_add_signed \
    wrapping_div wrapping_mul wrapping_neg wrapping_pow wrapping_rem wrapping_shl wrapping_shr wrapping_sub";

/// Those of numbers that give a pair.
pub const OF_NUMBERS_GIVING_PAIRS: &str = "overflowing_add overflowing_mul overflowing_sub sin_cos";

pub const OF_BOOLS: &str = "then then_some";

pub const OF_OPTIONS: &str = "and and_then as_mut as_ref cloned copied expect filter is_none is_none_or is_some \
    is_some_and map map_or map_or_else or or_else replace take unwrap unwrap_or unwrap_or_default unwrap_or_else";

/// Those of arrays, slices and columns that only read, and so apply to a captured buffer.
pub const READING_SEQUENCES: &str =
    "as_slice chunks_exact first get is_empty iter last len split_at windows";

pub const OF_SEQUENCES: &str = "as_mut_slice chunks_exact_mut copy_from_slice fill first_mut get_mut into_iter \
    iter_mut last_mut map split_at_mut swap";

pub const OF_ITERATORS: &str = "all any cloned contains copied count enumerate filter find fold for_each into_iter map \
    position product rev skip step_by sum take zip";

pub const OF_ATOMICS: &str = "compare_exchange compare_exchange_weak fetch_add fetch_and fetch_max fetch_min \
    fetch_nand fetch_or fetch_sub fetch_update fetch_xor load store swap __store_in_a_run";

/// Those of a work-group that all its items call together, and its others. They have companions of
/// their own, so the names stay free for other types.
pub const COLLECTIVE: &str =
    "all any atomics barrier broadcast max min prefix_sum reduce share sum tile";
pub const OF_GROUPS: &str = "index local_index size";

/// Those of what `compare_exchange` gives.
pub const OF_RESULTS: &str = "err is_err is_ok ok";

/// Functions of the standard library, each with its module.
pub const FUNCTIONS: [(&str, &str); 5] =
    [("array", "from_fn"), ("cmp", "max"), ("cmp", "min"), ("mem", "replace"), ("mem", "swap")];

/// The entry of `list` that equals `name`.
pub fn find(list: &'static str, name: &str) -> Option<&'static str> {
    list.split(' ').find(|known| *known == name)
}

/// Whether any type has a method of this name on a device.
pub fn is_built_in(name: &str) -> bool {
    let lists = [
        OF_NUMBERS,
        OF_NUMBERS_GIVING_PAIRS,
        OF_BOOLS,
        OF_OPTIONS,
        READING_SEQUENCES,
        OF_SEQUENCES,
        OF_ITERATORS,
        OF_ATOMICS,
        OF_RESULTS,
    ];
    lists.iter().any(|list| find(list, name).is_some())
}
