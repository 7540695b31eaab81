//! [`Wire`] for the everyday types.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::text::{escape, quote};
use crate::{Fault, Reader, Wire, Writer};

/// `printf("%f")` gives over 300 digits for the largest values, and a solver may add decimals.
const LONGEST_REAL: usize = 512;

/// One token as bytes: quicker to index and edit than a `String`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(pub Vec<u8>);

impl Deref for Word {
    type Target = Vec<u8>;

    #[inline]
    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for Word {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}

impl AsRef<[u8]> for Word {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl FromIterator<u8> for Word {
    fn from_iter<Bytes: IntoIterator<Item = u8>>(bytes: Bytes) -> Self {
        Self(Vec::from_iter(bytes))
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&escape(&self.0))
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\"{self}\"")
    }
}

impl<Context> Wire<Context> for Word {
    #[inline]
    fn read(input: &mut Reader, _: &Context) -> Result<Self, Fault> {
        Ok(Self(input.word("a word")?.to_vec()))
    }

    #[inline]
    fn write(&self, output: &mut Writer) {
        output.token(self);
    }
}

/// The answer of a game that takes none: it ends only by [`Turn::Won`](crate::Turn::Won).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoAnswer {}

impl<Context> Wire<Context> for NoAnswer {
    fn read(_: &mut Reader, _: &Context) -> Result<Self, Fault> {
        Err(Fault::new("this game takes no answer: play on until you win"))
    }

    fn write(&self, _: &mut Writer) {}
}

/// Parses a token through `FromStr`.
fn parsed<T: std::str::FromStr>(token: &[u8], what: &str) -> Result<T, Fault> {
    let value = str::from_utf8(token).ok().and_then(|text| text.parse().ok());
    value.ok_or_else(|| Fault::new(format!("expected {what}, not {}", quote(token))))
}

impl<Context> Wire<Context> for String {
    fn read(input: &mut Reader, _: &Context) -> Result<Self, Fault> {
        parsed(input.word("a word")?, "UTF-8 text")
    }

    fn write(&self, output: &mut Writer) {
        output.token(self);
    }
}

impl<Context> Wire<Context> for char {
    fn read(input: &mut Reader, _: &Context) -> Result<Self, Fault> {
        parsed(input.token("a character", 4)?, "one character")
    }

    fn write(&self, output: &mut Writer) {
        output.token(self.encode_utf8(&mut [0; 4]));
    }
}

/// Only finite values are read, so an oracle need not guard against NaN from a program.
impl<Context> Wire<Context> for f64 {
    fn read(input: &mut Reader, _: &Context) -> Result<Self, Fault> {
        let token = input.token("a real number", LONGEST_REAL)?;
        let value: f64 = parsed(token, "a real number")?;
        crate::ensure!(value.is_finite(), "{} is not finite", quote(token));
        Ok(value)
    }

    fn write(&self, output: &mut Writer) {
        output.token(self.to_string());
    }
}

impl<Context> Wire<Context> for bool {
    fn read(input: &mut Reader, _: &Context) -> Result<Self, Fault> {
        Ok(input.int("a number", 0..=1)? == 1)
    }

    fn write(&self, output: &mut Writer) {
        output.int(u8::from(*self));
    }
}

impl<Context> Wire<Context> for () {
    fn read(_: &mut Reader, _: &Context) -> Result<Self, Fault> {
        Ok(())
    }

    fn write(&self, _: &mut Writer) {}
}

impl<Context, T: Wire<Context>> Wire<Context> for Vec<T> {
    fn read(input: &mut Reader, context: &Context) -> Result<Self, Fault> {
        let count = input.int("a list's length", 0..=u32::MAX as usize)?;
        input.list(count, |input| T::read(input, context))
    }

    fn write(&self, output: &mut Writer) {
        output.int(self.len());
        self.iter().for_each(|item| item.write(output));
    }

    fn check_ranges(&self, context: &Context) -> Result<(), Fault> {
        self.iter().try_for_each(|item| item.check_ranges(context))
    }
}

impl<Context, T: Wire<Context>, const N: usize> Wire<Context> for [T; N] {
    fn read(input: &mut Reader, context: &Context) -> Result<Self, Fault> {
        let items = input.list(N, |input| T::read(input, context))?;
        Ok(items.try_into().ok().expect("the list has N items"))
    }

    fn write(&self, output: &mut Writer) {
        self.iter().for_each(|item| item.write(output));
    }

    fn check_ranges(&self, context: &Context) -> Result<(), Fault> {
        self.iter().try_for_each(|item| item.check_ranges(context))
    }
}

macro_rules! tuple {
    ($($type:ident $index:tt)+) => {
        impl<Context, $($type: Wire<Context>),+> Wire<Context> for ($($type,)+) {
            #[inline]
            fn read(input: &mut Reader, context: &Context) -> Result<Self, Fault> {
                Ok(($($type::read(input, context)?,)+))
            }

            #[inline]
            fn write(&self, output: &mut Writer) {
                $(self.$index.write(output);)+
            }

            #[inline]
            fn check_ranges(&self, context: &Context) -> Result<(), Fault> {
                $(self.$index.check_ranges(context)?;)+
                Ok(())
            }
        }
    };
}

tuple!(A 0 B 1);
tuple!(A 0 B 1 C 2);
tuple!(A 0 B 1 C 2 D 3);
tuple!(A 0 B 1 C 2 D 3 E 4);
