//! The integer types that the protocol and the draws work with.

use crate::{Fault, Reader, Wire, Writer};

/// A primitive integer of at most 64 bits.
///
/// ```
/// use querent_core::Integer;
///
/// assert_eq!(u8::narrow(200_i64.widen()), Some(200));
/// assert_eq!(u8::narrow(300), None);
/// ```
pub trait Integer: Copy + PartialOrd {
    /// The same value, in a type that holds them all.
    fn widen(self) -> i128;
    /// `None` when the value does not fit.
    fn narrow(value: i128) -> Option<Self>;
}

macro_rules! integers {
    ($($type:ty)+) => {$(
        impl Integer for $type {
            #[inline]
            fn widen(self) -> i128 {
                self as i128
            }

            #[inline]
            fn narrow(value: i128) -> Option<Self> {
                value.try_into().ok()
            }
        }

        impl<Context> Wire<Context> for $type {
            #[inline]
            fn read(input: &mut Reader, _: &Context) -> Result<Self, Fault> {
                input.int("a number", Self::MIN..=Self::MAX)
            }

            #[inline]
            fn write(&self, output: &mut Writer) {
                output.int(*self);
            }
        }
    )+};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// Decimal digits after an optional sign. A magnitude past 64 bits saturates beyond every range.
#[inline]
pub(super) fn parse(token: &[u8]) -> Option<i128> {
    let (sign, digits) = match token {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let mut magnitude = Some(0u64);
    for byte in digits {
        let digit = byte.checked_sub(b'0').filter(|&digit| digit < 10)?;
        magnitude = magnitude.and_then(|so_far| so_far.checked_mul(10)?.checked_add(digit.into()));
    }
    (!digits.is_empty()).then(|| sign * magnitude.map_or(i128::MAX, i128::from))
}
