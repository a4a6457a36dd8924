//! The methods that a body may call. Each is a function in `support.hpp` of `oneapi-rs`.

use syn::{Error, Ident, Result};

/// Why a method could panic.
#[derive(Clone, Copy)]
pub(super) enum Panics {
    Never,
    /// Its argument is a divisor.
    Dividing,
    /// Its arguments are bounds.
    Clamping,
}

const NEVER_PANIC: &str = "abs abs_diff acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh \
    count_ones count_zeros exp exp2 exp_m1 floor fract hypot is_finite is_infinite is_nan \
    is_sign_negative is_sign_positive leading_zeros ln ln_1p log10 log2 max min mul_add pow powf powi \
    recip rotate_left rotate_right round round_ties_even saturating_add saturating_sub signum sin sinh \
    sqrt tan tanh to_bits to_f32 to_f64 trailing_zeros trunc unsigned_abs wrapping_abs wrapping_add wrapping_mul \
    wrapping_neg wrapping_pow wrapping_shl wrapping_shr wrapping_sub";
const DIVIDE: &str = "div_euclid rem_euclid wrapping_div wrapping_rem";

pub(super) fn look_up(name: &Ident) -> Result<Panics> {
    let lists =
        [(NEVER_PANIC, Panics::Never), (DIVIDE, Panics::Dividing), ("clamp", Panics::Clamping)];
    let found = lists.iter().find(|(list, _)| list.split(' ').any(|known| name == known));
    found.map(|(_, panics)| *panics).ok_or_else(|| {
        let mut all: Vec<_> = lists.iter().flat_map(|(list, _)| list.split(' ')).collect();
        all.sort_unstable();
        Error::new(
            name.span(),
            format!("`{name}` cannot run on a device; these methods can: {}", all.join(", ")),
        )
    })
}
