//! Drafts with rests of the same lengths, on their way into blocks.

use super::block::ClueSet;
use crate::entropy::kernel::bits::LANES;

#[derive(Default)]
pub struct Pile {
    /// The drafts of each block, end to end.
    pub blocks: Vec<Vec<u8>>,
    pub pending: ClueSet,
}

impl Pile {
    /// Where to append the next draft of this length.
    pub fn top(&mut self, length: usize) -> &mut Vec<u8> {
        if self.blocks.last().is_none_or(|drafts| drafts.len() == LANES * length) {
            self.blocks.push(Vec::with_capacity(LANES * length));
        }
        let top = self.blocks.len() - 1;
        &mut self.blocks[top]
    }
}
