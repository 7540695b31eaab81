//! Messages that are one of a few fixed tokens.

use std::cmp::Ordering;

use crate::text::quote;
use crate::{Fault, Reader, Wire, Writer};

/// Declares an enum that is written as one token, such as `YES` or `NO`. Case matters, unless
/// [`ANY_CASE`](crate::Problem::ANY_CASE) is set.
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

pub(crate) fn is_keyword(token: &[u8], keyword: &str, any_case: bool) -> bool {
    token == keyword.as_bytes() || (any_case && token.eq_ignore_ascii_case(keyword.as_bytes()))
}

impl Reader<'_> {
    /// Reads one of these keywords. If the empty one is among them, any other token is left unread for it.
    #[doc(hidden)]
    pub fn choice(&mut self, keywords: &[&'static str]) -> Result<&'static str, Fault> {
        match keywords {
            [""] => return Ok(""),
            _ if !keywords.contains(&"") => {
                return self.keyword(&Vec::from_iter(keywords.iter().map(|&it| (it, it))));
            }
            _ => {}
        }
        let (any_case, token) = (self.any_case, self.word("a message")?);
        let found = keywords.iter().find(|keyword| is_keyword(token, keyword, any_case));
        Ok(found.copied().unwrap_or_else(|| {
            self.unread();
            ""
        }))
    }

    /// Reads one of these tokens, and gives the value beside it.
    pub fn keyword<T: Clone>(&mut self, choices: &[(&str, T)]) -> Result<T, Fault> {
        let longest = choices.iter().map(|choice| choice.0.len()).max().unwrap_or(0);
        let (any_case, token) = (self.any_case, self.token("a keyword", longest)?);
        let found = choices.iter().find(|choice| is_keyword(token, choice.0, any_case));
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
