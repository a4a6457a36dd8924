//! Numbers of any type as unsigned words, so that a kernel serves all of one width.

use crate::compute::Integer;
use crate::compute::value::Plain;
use crate::error::error;
use crate::{Result, device};
use oneapi_rs_ir::types::Kind;

#[device(crate = crate)]
pub(super) trait Word: Integer {
    fn widen(self) -> usize;
    fn cut_from(wide: usize) -> Self;
}

macro_rules! words {
    ($($word:ident)*) => {$(
        #[device(crate = crate)]
        impl Word for $word {
            fn widen(self) -> usize {
                self as usize
            }

            fn cut_from(wide: usize) -> Self {
                wide as $word
            }
        }
    )*};
}
words!(u8 u16 u32 u64);

/// Evaluates an expression with a name for the word of `size` bytes.
macro_rules! with_word {
    ($word:ident of $size:expr, $then:expr) => {
        match $size {
            1 => with_word!(@ $word u8, $then),
            2 => with_word!(@ $word u16, $then),
            4 => with_word!(@ $word u32, $then),
            _ => with_word!(@ $word u64, $then),
        }
    };
    (@ $word:ident $type:ty, $then:expr) => {{
        type $word = $type;
        $then
    }};
}
pub(super) use with_word;

/// How the bits of a number become a word that sorts as it does. Floats sort as by `total_cmp`.
#[device(crate = crate)]
#[derive(Clone, Copy)]
pub(super) struct Order<W> {
    /// The bits to flip always, and also if the highest is set.
    pub(super) always: W,
    pub(super) negative: W,
}

impl<W: Word> Order<W> {
    pub(super) fn of(kind: Kind) -> Self {
        let highest = W::ONE << (W::BITS - 1);
        let always = if kind.is_float() || kind.is_signed_integer() { highest } else { W::ZERO };
        Self { always, negative: if kind.is_float() { !highest } else { W::ZERO } }
    }
}

#[device(crate = crate)]
impl<W: Word> Order<W> {
    pub(super) fn rank(self, bits: W) -> W {
        bits ^ self.always ^ (self.negative & (bits >> (W::BITS - 1)).wrapping_neg())
    }
}

/// Refuses an `I` that cannot hold `most`, which is such a `thing`.
pub(super) fn require_room<I: Integer>(algorithm: &str, most: usize, thing: &str) -> Result<()> {
    match most as u64 <= Plain::__bits(I::MAX) {
        true => Ok(()),
        false => Err(error!(
            InvalidArgument,
            "`{algorithm}` may give a {thing} of {most}, which is too large for `{}`; use a wider type",
            std::any::type_name::<I>()
        )),
    }
}
