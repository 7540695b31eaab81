//! The entropy of a reply, estimated from samples.

/// One bit, in the whole numbers that are added up.
const BIT: f32 = (1 << 20) as f32;

pub struct Entropy {
    /// -p log p, for each number of samples that may share a reply.
    terms: Vec<u32>,
}

impl Entropy {
    pub fn new(samples: usize) -> Self {
        let shares = (1..=samples).map(|count| count as f32 / samples as f32);
        // Unlike the standard library's, this logarithm rounds alike on every platform.
        let terms = shares.map(|p| (-p * libm::log2f(p) * BIT) as u32);
        Self { terms: [0].into_iter().chain(terms).collect() }
    }

    /// In bits, given how many samples give each reply.
    #[inline]
    pub fn of(&self, tally: &[u16]) -> f32 {
        Self::bits(tally.iter().map(|&count| self.term(count)).sum())
    }

    /// What a reply adds to the entropy if this many samples give it.
    #[inline]
    pub fn term(&self, count: u16) -> u32 {
        self.terms[usize::from(count)]
    }

    /// A sum of terms, in bits.
    #[inline]
    pub fn bits(sum: u32) -> f32 {
        sum as f32 / BIT
    }

    /// The entropy when no two samples give the same reply.
    pub fn most(&self) -> f32 {
        Self::bits(self.terms[1] * (self.terms.len() as u32 - 1))
    }
}
