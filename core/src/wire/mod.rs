//! The text protocol: values as tokens, separated by any whitespace.

mod integer;
mod reader;
mod values;
mod writer;

pub use integer::Integer;
pub use reader::Reader;
pub use values::{NoAnswer, Word};
pub use writer::Writer;

use crate::Fault;

pub(crate) const DEFAULT_LONGEST_WORD: usize = 1 << 20;

/// A value that can be written as tokens and read back.
///
/// It is implemented for integers, `f64`, `bool` (`0` or `1`), `char`, `String`, [`Word`], `()`,
/// tuples, arrays, and `Vec` (its length, then its items). Implement it for any other layout.
/// `Context` is the test's public part for queries, replies and answers, and `()` otherwise.
///
/// ```
/// use querent_core::prelude::*;
///
/// /// n numbers with no length before them, because the solver was told n.
/// struct Row(Vec<u32>);
///
/// impl Wire<usize> for Row {
///     fn read(input: &mut Reader, &n: &usize) -> Result<Self, Fault> {
///         input.list(n, Reader::read).map(Row)
///     }
///
///     fn write(&self, output: &mut Writer) {
///         output.list(&self.0);
///     }
/// }
///
/// let row = Row::read(&mut Reader::new(b"4 5\r\n6"), &3).unwrap();
/// assert_eq!(row.0, [4, 5, 6]);
/// ```
pub trait Wire<Context = ()>: Sized {
    /// Reads one value, and no token beyond it.
    fn read(input: &mut Reader, context: &Context) -> Result<Self, Fault>;

    /// Writes the value. The caller ends the line.
    fn write(&self, output: &mut Writer);
}
