//! The words on which queries are tried, and what a query is worth on them.

use fearless_simd::Level;

use crate::entropy::information::Entropy;
use crate::entropy::kernel::batch::Batch;
use crate::entropy::kernel::bits::Bits;
use crate::letters::Letters;

/// Pads a word, and matches no letter.
pub const BLANK: u8 = 0;

/// At most a batch of words of one width, end to end.
pub struct Words {
    pub width: usize,
    pub alphabet: Letters,
    /// A query is worth the entropy of its LCS with these.
    pub letters: Vec<u8>,
    /// For each of those, a word that contains it. Each letter that these add to the mean LCS
    /// takes a bit off the worth.
    pub ceilings: Option<Vec<u8>>,
}

impl Words {
    pub fn count(&self) -> usize {
        self.letters.len() / self.width
    }

    pub fn reversed(&self) -> Self {
        let reverse = |letters: &Vec<u8>| letters.iter().rev().copied().collect();
        let ceilings = self.ceilings.as_ref().map(reverse);
        Self { letters: reverse(&self.letters), ceilings, ..*self }
    }
}

/// Finds the worth of queries that start with the letters read so far.
pub struct Panel {
    words: Reader,
    ceilings: Option<Reader>,
    count: usize,
    entropy: Entropy,
}

impl Panel {
    pub fn new(level: Level, words: &Words) -> Self {
        let reader = |letters: &Vec<u8>| {
            Reader::new(Batch::new(level, words.width, letters, words.alphabet))
        };
        Self {
            words: reader(&words.letters),
            ceilings: words.ceilings.as_ref().map(reader),
            count: words.count(),
            entropy: Entropy::new(words.count()),
        }
    }

    /// The worth that no query can beat.
    pub fn most(&self) -> f32 {
        self.entropy.most()
    }

    /// The cells of LCS tables worked out so far.
    pub fn cells(&self) -> usize {
        self.words.cells + self.ceilings.as_ref().map_or(0, |reader| reader.cells)
    }

    pub fn rewind(&mut self) {
        self.readers().for_each(|reader| reader.so_far.fill(Bits::ALL));
    }

    pub fn read(&mut self, letters: &[u8]) {
        self.readers().for_each(|reader| reader.batch.extend(&mut reader.so_far, letters));
    }

    /// In bits, for the letters read and then `ending`.
    pub fn worth(&mut self, ending: &[u8]) -> f32 {
        self.readers().for_each(|reader| reader.finish(ending));
        let excess = self.ceilings.as_ref().map_or(0, |reader| reader.total() - self.words.total());
        let tally = self.words.batch.tally(&self.words.whole);
        self.entropy.of(&tally) - excess as f32 / self.count as f32
    }

    fn readers(&mut self) -> impl Iterator<Item = &mut Reader> {
        [&mut self.words].into_iter().chain(&mut self.ceilings)
    }
}

/// A batch, with its columns for the letters read so far and for the last whole query.
struct Reader {
    batch: Batch,
    so_far: Vec<Bits>,
    whole: Vec<Bits>,
    cells: usize,
}

impl Reader {
    /// What else is done with a query takes as long as reading this many letters.
    const OVERHEAD: usize = 20;

    fn new(batch: Batch) -> Self {
        Self { so_far: batch.flat(), whole: batch.flat(), batch, cells: 0 }
    }

    fn finish(&mut self, ending: &[u8]) {
        self.whole.copy_from_slice(&self.so_far);
        self.batch.extend(&mut self.whole, ending);
        self.cells += (ending.len() + Self::OVERHEAD) * self.batch.length;
    }

    fn total(&self) -> i64 {
        self.batch.total(&self.whole) as i64
    }
}
