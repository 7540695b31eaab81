//! The text protocol: values as tokens, separated by any whitespace.

mod declare;
mod integer;
mod keywords;
mod reader;
mod row;
mod values;
mod writer;

pub use declare::Bounded;
pub use integer::Integer;
pub(crate) use keywords::is_keyword;
pub use reader::Reader;
pub use row::Row;
pub use values::{NoAnswer, Word};
pub use writer::Writer;

use crate::Fault;

pub(crate) const DEFAULT_LONGEST_WORD: usize = 1 << 20;

/// A value that can be written as tokens and read back.
///
/// It is implemented for integers, `f64`, `bool` (`0` or `1`), `char`, `String`, [`Word`], `()`,
/// `Ordering` (`<`, `=` or `>`), tuples, arrays, `Vec` (its length, then its items), [`Row`] (no
/// length) and enums made by [`keywords!`](crate::keywords). [`wire!`](crate::wire!) declares
/// structs and enums that have it. Implement it for any other layout.
/// `Context` is the test's public part for queries, replies and answers, and `()` otherwise.
///
/// ```
/// use querent_core::prelude::*;
///
/// /// The n - 1 edges of a tree, with no count before them, because the solver was told n.
/// struct Tree(Vec<(u32, u32)>);
///
/// impl Wire<usize> for Tree {
///     fn read(input: &mut Reader, &n: &usize) -> Result<Self, Fault> {
///         input.list(n - 1, Reader::read).map(Tree)
///     }
///
///     fn write(&self, output: &mut Writer) {
///         output.list(&self.0);
///     }
/// }
///
/// let tree = Tree::read(&mut Reader::new(b"1 2\r\n2 3"), &3).unwrap();
/// assert_eq!(tree.0, [(1, 2), (2, 3)]);
/// ```
pub trait Wire<Context = ()>: Sized {
    /// Reads one value, and no token beyond it.
    fn read(input: &mut Reader, context: &Context) -> Result<Self, Fault>;

    /// Writes the value. The caller ends the line.
    fn write(&self, output: &mut Writer);

    /// Refuses what [`read`](Self::read) would. It is asked of a built-in strategy's messages, which are never read.
    #[inline]
    fn check_ranges(&self, _context: &Context) -> Result<(), Fault> {
        Ok(())
    }
}
