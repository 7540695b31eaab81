//! Messages that are one of a few fixed tokens.

use std::cmp::Ordering;

use crate::text::quote;
use crate::{Fault, Reader, Wire, Writer};

/// Declares an enum that is written as one token, such as `YES` or `NO`. Case matters.
///
/// ```
/// use querent_core::prelude::*;
///
/// keywords! {
///     /// How a guess compares with the last one.
///     pub enum Hint { Warmer = "WARMER", Colder = "COLDER" }
/// }
///
/// assert_eq!(Reader::new(b"COLDER").read(), Ok(Hint::Colder));
/// assert_eq!(Writer::default().write(&Hint::Warmer).text(), b"WARMER");
/// let fault = Reader::new(b"hot").read::<Hint>().unwrap_err();
/// assert_eq!(fault.to_string(), "expected `WARMER` or `COLDER`, not `hot`");
/// ```
#[macro_export]
macro_rules! keywords {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident {
        $($(#[$case_meta:meta])* $case:ident = $token:literal),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name { $($(#[$case_meta])* $case),+ }

        impl<Context> $crate::Wire<Context> for $name {
            fn read(input: &mut $crate::Reader, _: &Context) -> Result<Self, $crate::Fault> {
                input.keyword(&[$(($token, Self::$case)),+])
            }

            fn write(&self, output: &mut $crate::Writer) {
                output.token(match self { $(Self::$case => $token),+ });
            }
        }
    };
}

impl Reader<'_> {
    /// Reads one of these tokens, and gives the value beside it.
    pub fn keyword<T: Clone>(&mut self, choices: &[(&str, T)]) -> Result<T, Fault> {
        let longest = choices.iter().map(|choice| choice.0.len()).max().unwrap_or(0);
        let token = self.token("a keyword", longest)?;
        let found = choices.iter().find(|choice| choice.0.as_bytes() == token);
        found.map(|choice| choice.1.clone()).ok_or_else(|| {
            let known: Vec<_> = choices.iter().map(|choice| quote(choice.0)).collect();
            Fault::new(format!("expected {}, not {}", known.join(" or "), quote(token)))
        })
    }
}

/// `<`, `=` or `>`.
impl<Context> Wire<Context> for Ordering {
    fn read(input: &mut Reader, _: &Context) -> Result<Self, Fault> {
        input.keyword(&[("<", Self::Less), ("=", Self::Equal), (">", Self::Greater)])
    }

    fn write(&self, output: &mut Writer) {
        output.token(match self {
            Self::Less => "<",
            Self::Equal => "=",
            Self::Greater => ">",
        });
    }
}
