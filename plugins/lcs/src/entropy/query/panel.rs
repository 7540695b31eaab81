//! The words on which queries are tried, and what a query is worth on them.

use fearless_simd::{Level, dispatch};

use crate::entropy::information::Entropy;
use crate::entropy::kernel::batch::Batch;
use crate::entropy::kernel::gap::Gap;
use crate::entropy::kernel::spread::Spread;
use crate::letters::Letters;

/// Pads a word, and matches no letter. In a gap of a query, it stands for no letter.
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

pub struct Panel {
    words: Batch,
    ceilings: Option<Batch>,
    count: usize,
    entropy: Entropy,
}

impl Panel {
    pub fn new(level: Level, words: &Words) -> Self {
        let batch = |letters: &Vec<u8>| Batch::new(level, words.width, letters, words.alphabet);
        let count = words.letters.len() / words.width;
        Self {
            words: batch(&words.letters),
            ceilings: words.ceilings.as_ref().map(batch),
            count,
            entropy: Entropy::new(count),
        }
    }

    /// The worth that no query can beat.
    pub fn most(&self) -> f32 {
        self.entropy.most()
    }

    /// In bits.
    pub fn worth(&self, query: &[u8]) -> f32 {
        let columns = self.words.columns(query);
        let excess = self.ceilings.as_ref().map_or(0, |ceilings| {
            ceilings.total(&ceilings.columns(query)) as i64 - self.words.total(&columns) as i64
        });
        self.entropy.of(&self.words.tally(&columns)) - excess as f32 / self.count as f32
    }

    pub fn edit(&self, query: &[u8]) -> Editor<'_> {
        Editor {
            panel: self,
            gap: Gap::new(&self.words, query),
            ceilings: self.ceilings.as_ref().map(|batch| Gap::new(batch, query)),
            spread: Spread::new(&self.words.replies(query)[..self.count]),
        }
    }
}

/// Rewrites a query from left to right, one gap at a time.
pub struct Editor<'a> {
    panel: &'a Panel,
    gap: Gap<'a>,
    ceilings: Option<Gap<'a>>,
    spread: Spread,
}

impl Editor<'_> {
    /// Opens a gap before the query's last `ending` letters, by taking out the letter `old` there.
    pub fn open(&mut self, ending: usize, old: u8) {
        self.gap.open(ending);
        self.ceilings.iter_mut().for_each(|gap| gap.open(ending));
        if old != BLANK {
            let Self { panel, gap, spread, .. } = self;
            dispatch!(panel.words.level, simd => spread.lower(simd, gap.gains(simd, old)));
        }
    }

    /// The query's worth with each of these letters in the gap, less an amount that they all share.
    pub fn worths(&self, letters: &[u8], worths: &mut [f32]) {
        let Panel { words, count, entropy, .. } = self.panel;
        dispatch!(words.level, simd => {
            for (&letter, worth) in letters.iter().zip(worths) {
                let (gains, mut sum) = (self.gap.gains(simd, letter), 0);
                self.spread.tally_raised(simd, gains, |count| sum += entropy.term(count));
                *worth = Entropy::bits(sum);
                if let Some(ceilings) = &self.ceilings {
                    let excess = ceilings.gains(simd, letter).count() as f32 - gains.count() as f32;
                    *worth -= excess / *count as f32;
                }
            }
        });
    }

    /// Puts a letter into the gap.
    pub fn fill(&mut self, letter: u8) {
        let Self { panel, gap, ceilings, spread } = self;
        dispatch!(panel.words.level, simd => spread.raise(simd, gap.gains(simd, letter)));
        gap.push(letter);
        ceilings.iter_mut().for_each(|gap| gap.push(letter));
    }
}
