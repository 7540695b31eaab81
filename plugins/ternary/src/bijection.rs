//! The cipher of one digit position.

use std::fmt;
use std::hint::select_unpredictable;

use querent_core::prelude::*;
use querent_core::text::quote;

/// A permutation of the digits 0, 1 and 2. Its three images take two bits each, f(0) highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bijection(u8);

/// One value of a bijection.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mapping {
    pub plain: u8,
    pub cipher: u8,
}

impl Bijection {
    /// All six, the identity first.
    pub const ALL: [Self; 6] = [
        Self::new([0, 1, 2]),
        Self::new([0, 2, 1]),
        Self::new([1, 0, 2]),
        Self::new([1, 2, 0]),
        Self::new([2, 0, 1]),
        Self::new([2, 1, 0]),
    ];

    const fn new([x, y, z]: [u8; 3]) -> Self {
        Self(x << 4 | y << 2 | z)
    }

    /// The bijection with two given values, which must differ in both of their digits.
    pub(crate) fn through(a: Mapping, b: Mapping) -> Self {
        let third = 3 - a.cipher - b.cipher;
        let image = |plain| {
            let other = select_unpredictable(plain == b.plain, b.cipher, third);
            select_unpredictable(plain == a.plain, a.cipher, other)
        };
        Self::new([image(0), image(1), image(2)])
    }

    /// This selects rather than shifts by `plain`, so that a loop over it can use vectors.
    pub(crate) fn encrypt(self, plain: u8) -> u8 {
        let nonzero = select_unpredictable(plain == 1, self.0 >> 2, self.0);
        select_unpredictable(plain == 0, self.0 >> 4, nonzero) & 3
    }

    pub(crate) fn decrypt(self, cipher: u8) -> u8 {
        u8::from(self.encrypt(1) == cipher) + 2 * u8::from(self.encrypt(2) == cipher)
    }

    #[inline]
    fn parse(token: &[u8]) -> Result<Self, Fault> {
        match *token {
            [x @ b'0'..=b'2', y @ b'0'..=b'2', z @ b'0'..=b'2'] if x != y && y != z && z != x => {
                Ok(Self::new([x, y, z].map(|digit| digit - b'0')))
            }
            _ => Err(not_a_bijection(token)),
        }
    }

    fn text(self) -> [u8; 3] {
        [0, 1, 2].map(|plain| b'0' + self.encrypt(plain))
    }
}

impl fmt::Display for Bijection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().escape_ascii().fmt(formatter)
    }
}

/// Reads `n` bijections.
pub fn read_list(input: &mut Reader, n: usize) -> Result<Vec<Bijection>, Fault> {
    input.fixed_width_list::<3, _>("a bijection", n, Bijection::parse)
}

pub fn write_list(output: &mut Writer, bijections: &[Bijection]) {
    for bijection in bijections {
        output.token(bijection.text());
    }
}

#[cold]
fn not_a_bijection(token: &[u8]) -> Fault {
    Fault::new(format!("a bijection must be 012, 021, 102, 120, 201 or 210, not {}", quote(token)))
}
