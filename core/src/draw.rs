//! Random choices and parameters, supplied by the host.

use std::ops::RangeInclusive;

use crate::{Fault, Integer};

/// The part of the host that a [`Draw`] uses.
pub(crate) trait Source {
    fn draw(&mut self, max: u64) -> u64;

    fn param(&mut self, _name: &str) -> Option<i64> {
        None
    }
}

/// The only source of randomness for a generator or a strategy.
///
/// The host may record, change and shrink a generator's draws to find small failing inputs. That
/// works best when a low draw is the simple choice, and each element of the input has its own.
pub struct Draw<'a>(&'a mut dyn Source);

impl<'a> Draw<'a> {
    pub(crate) fn new(source: &'a mut dyn Source) -> Self {
        Self(source)
    }

    /// The value of a generator's parameter, within the range that the manifest gives it.
    pub fn param<T: Integer>(&mut self, name: &str) -> Result<T, Fault> {
        let value = self.0.param(name).ok_or_else(|| {
            Fault::new(format!("the manifest gives this generator no parameter `{name}`"))
        })?;
        T::narrow(value.into())
            .ok_or_else(|| Fault::new(format!("the generator cannot take {name}={value}")))
    }

    /// A uniform integer in a range, which must not be empty.
    #[inline]
    pub fn range<T: Integer>(&mut self, range: RangeInclusive<T>) -> T {
        let (low, high) = (range.start().widen(), range.end().widen());
        assert!(low <= high, "cannot draw from {low}..={high}");
        let drawn = low + i128::from(self.0.draw((high - low) as u64));
        T::narrow(drawn).expect("the host draws within the range")
    }

    /// A uniform index below `len`, which must not be 0.
    #[inline]
    pub fn index(&mut self, len: usize) -> usize {
        assert!(len > 0, "cannot draw from nothing");
        self.range(0..=len - 1)
    }

    /// One of the items, which must not be empty.
    #[inline]
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.index(items.len())].clone()
    }

    /// A uniform real number in `[0, 1)`.
    pub fn real(&mut self) -> f64 {
        const STEPS: u64 = 1 << f64::MANTISSA_DIGITS;
        self.0.draw(STEPS - 1) as f64 / STEPS as f64
    }

    /// Close to a normal variable with mean 0 and deviation 1, and the same on every machine.
    pub fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.real()).sum::<f64>() - 6.0
    }

    /// The numbers of a range, in a uniformly random order.
    pub fn permutation<T>(&mut self, range: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut numbers = Vec::from_iter(range);
        self.shuffle(&mut numbers);
        numbers
    }

    /// Shuffles uniformly. Draws of 0 leave the order as it is.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for first in 0..items.len().saturating_sub(1) {
            items.swap(first, first + self.index(items.len() - first));
        }
    }
}

/// An [oracle's](crate::Plugin::random_oracle) own randomness.
#[derive(Debug, Clone)]
pub struct Chance(pub(crate) u64);

impl Chance {
    pub(crate) fn new(seed: &[u8]) -> Self {
        seed.iter().fold(Self(0), |mut chance, &byte| {
            Self(Source::draw(&mut chance, u64::MAX) ^ u64::from(byte))
        })
    }

    /// For its next choices.
    pub fn draw(&mut self) -> Draw<'_> {
        Draw(self)
    }
}

/// SplitMix64.
impl Source for Chance {
    fn draw(&mut self, max: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(bits ^ (bits >> 31)) * (u128::from(max) + 1)) >> 64) as u64
    }
}
