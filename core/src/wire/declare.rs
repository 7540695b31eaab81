//! Structs and enums whose text follows from their declaration.

use std::ops::RangeInclusive;

use crate::{Fault, ensure};

/// Declares structs and enums that are [`Wire`](crate::Wire), as their fields in order.
///
/// - `name: T [count]` is a `Vec<T>` with no length before it. In a struct, it has lines of its own.
/// - `= low..=high` bounds each number in a field. Counts and bounds may use earlier fields.
/// - `Name(n: Public)` makes it a query, a reply or an answer that may use the public part too.
/// - Each variant starts with its keyword. One with `""` takes whatever is no keyword.
///
/// ```
/// use querent_core::prelude::*;
///
/// wire! {
///     struct Graph { n: usize = 2..=100, edges: (usize, usize) [n - 1] = 1..=n }
///     enum Move(n: usize) { Pass = "PASS", Take = "" { stones: usize = 1..=n } }
/// }
///
/// let graph: Graph = Reader::new(b"3 1 2 2 3").read().unwrap();
/// assert_eq!(Writer::default().write(&graph).text(), b"3\n1 2\n2 3\n");
/// let fault = Reader::new(b"2 1 3").read::<Graph>().unwrap_err();
/// assert_eq!(fault.to_string(), "edges must be from 1 to 2, not 3");
/// assert_eq!(Move::read(&mut Reader::new(b"4"), &5), Ok(Move::Take { stones: 4 }));
/// assert_eq!(Move::read(&mut Reader::new(b"PASS"), &5), Ok(Move::Pass));
/// assert!(Move::Take { stones: 6 }.check_ranges(&5).is_err());
/// ```
#[macro_export]
macro_rules! wire {
    () => {};
    ($(#[$meta:meta])* $visibility:vis struct $name:ident $(($public:ident: $context:ty))? {
        $($(#[$about:meta])* $field:ident: $type:ty $([$count:expr])? $(= $range:expr)?),* $(,)?
    } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq)]
        $visibility struct $name { $($(#[$about])* pub $field: $crate::wire!(@type $type $(, $count)?)),* }
        $crate::wire!(@impl $name [$($public: $context)?] block
            [Self] "" { $($field: $type $([$count])? $(= $range)?),* });
        $crate::wire!($($rest)*);
    };
    ($(#[$meta:meta])* $visibility:vis enum $name:ident $(($public:ident: $context:ty))? {
        $($(#[$about:meta])* $case:ident = $keyword:literal $({
            $($field:ident: $type:ty $([$count:expr])? $(= $range:expr)?),* $(,)?
        })?),+ $(,)?
    } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq)]
        $visibility enum $name {
            $($(#[$about])* $case $({ $($field: $crate::wire!(@type $type $(, $count)?)),* })?),+
        }
        $crate::wire!(@impl $name [$($public: $context)?] list
            $([Self::$case] $keyword { $($($field: $type $([$count])? $(= $range)?),*)? })+);
        $crate::wire!($($rest)*);
    };
    (@impl $name:ident [] $($cases:tt)+) => {
        impl<Context> $crate::Wire<Context> for $name { $crate::wire!(@methods Context, [], $($cases)+); }
    };
    (@impl $name:ident [$public:ident: $context:ty] $($cases:tt)+) => {
        impl $crate::Wire<$context> for $name { $crate::wire!(@methods $context, [$public], $($cases)+); }
    };
    (@methods $context:ty, [$($public:ident)?], $lists:ident $([$($path:tt)+] $keyword:literal {
        $($field:ident: $type:ty $([$count:expr])? $(= $range:expr)?),*
    })+) => {
        #[allow(unused_variables)]
        fn read(input: &mut $crate::Reader, context: &$context) -> Result<Self, $crate::Fault> {
            $(let $public = Clone::clone(context);)?
            let keyword = input.choice(&[$($keyword),+])?;
            $(if keyword == $keyword {
                $(let $field: $crate::wire!(@type $type $(, $count)?) = $crate::wire!(@read input $(, $count)?);
                $($crate::Bounded::check(&$field, stringify!($field), &($range))?;)?)*
                return Ok($($path)+ { $($field),* });
            })+
            unreachable!("the keyword is one of these")
        }

        fn write(&self, output: &mut $crate::Writer) {
            match self {
                $($($path)+ { $($field),* } => {
                    output.opening($keyword);
                    $($crate::wire!(@write output, $lists, $field $(, $count)?);)*
                })+
            }
        }

        #[allow(unused_variables)]
        fn check_ranges(&self, context: &$context) -> Result<(), $crate::Fault> {
            $(let $public = Clone::clone(context);)?
            match self {
                $($($path)+ { $($field),* } => {
                    $($($crate::Bounded::check($field, stringify!($field), &($range))?;)?
                    $crate::Wire::<()>::check_ranges($field, &())?;
                    $crate::wire!(@bind $field $(, $count)?);)*
                })+
            }
            Ok(())
        }
    };
    (@type $type:ty) => { $type };
    (@type $type:ty, $count:expr) => { Vec<$type> };
    (@read $input:ident) => { $input.read()? };
    (@read $input:ident, $count:expr) => { $input.list($count, $crate::Reader::read)? };
    (@write $output:ident, $lists:ident, $field:ident) => { $output.write($field) };
    (@write $output:ident, $lists:ident, $field:ident, $count:expr) => { $output.$lists($field) };
    (@bind $field:ident) => { let $field = Clone::clone($field); };
    (@bind $field:ident, $count:expr) => {
        $crate::ensure!($field.len() == $count, "{} must have {} items", stringify!($field), $count);
    };
}

/// A number, or several, that [`wire!`] can hold to a range.
#[doc(hidden)]
pub trait Bounded {
    type Number;

    fn check(&self, name: &str, range: &RangeInclusive<Self::Number>) -> Result<(), Fault>;
}

macro_rules! numbers {
    ($($type:ty)+) => {$(
        impl Bounded for $type {
            type Number = Self;

            fn check(&self, name: &str, range: &RangeInclusive<Self>) -> Result<(), Fault> {
                let (low, high) = (range.start(), range.end());
                ensure!(range.contains(self), "{name} must be from {low} to {high}, not {self}");
                Ok(())
            }
        }
    )+};
}

numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f64 char);

impl<T: Bounded> Bounded for Vec<T> {
    type Number = T::Number;

    fn check(&self, name: &str, range: &RangeInclusive<T::Number>) -> Result<(), Fault> {
        self.iter().try_for_each(|item| item.check(name, range))
    }
}

impl<T: Bounded> Bounded for (T, T) {
    type Number = T::Number;

    fn check(&self, name: &str, range: &RangeInclusive<T::Number>) -> Result<(), Fault> {
        self.0.check(name, range).and_then(|()| self.1.check(name, range))
    }
}
