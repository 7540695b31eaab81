//! Nim against the judge: a game with bare moves and no answer.
//!
//! The players take turns to remove stones from one heap, and whoever takes the last stone wins. The
//! solver moves first, from a position that can be won. The judge never lets a mistake pass.

use querent_core::prelude::*;

struct Nim;

/// A heap's number, from 1, and the stones taken from it.
type Move = (usize, u32);

/// The judge's reply when no stone is left for it.
const RESIGN: Move = (0, 0);

impl Problem for Nim {
    type Secret = Vec<u32>;
    type Public = Vec<u32>;
    type Query = Move;
    type Reply = Move;
    type Answer = NoAnswer;
    const QUERY_MARK: &'static str = "";

    fn open(heaps: &Vec<u32>) -> Result<Vec<u32>, Fault> {
        ensure!((1..=20).contains(&heaps.len()), "there must be 1 to 20 heaps");
        ensure!(heaps.iter().all(|heap| (1..=100).contains(heap)), "a heap has 1 to 100 stones");
        ensure!(winning_move(heaps).is_some(), "the first player must be able to win");
        Ok(heaps.clone())
    }
}

fn nim_sum(heaps: &[u32]) -> u32 {
    heaps.iter().fold(0, |sum, heap| sum ^ heap)
}

/// A move that leaves a nim-sum of 0, from which the other player loses.
fn winning_move(heaps: &[u32]) -> Option<Move> {
    let sum = nim_sum(heaps);
    let index = heaps.iter().position(|&heap| heap ^ sum < heap)?;
    Some((index + 1, heaps[index] - (heaps[index] ^ sum)))
}

fn take(heaps: &mut [u32], (number, stones): Move) -> Result<(), Fault> {
    ensure!((1..=heaps.len()).contains(&number), "there is no heap {number}");
    let heap = &mut heaps[number - 1];
    ensure!((1..=*heap).contains(&stones), "cannot take {stones} from a heap of {heap}");
    *heap -= stones;
    Ok(())
}

struct Rival(Vec<u32>);

impl Oracle<Nim> for Rival {
    fn reply(&mut self, &theirs: &Move) -> Result<Turn<Move>, Fault> {
        take(&mut self.0, theirs)?;
        let Some(index) = self.0.iter().position(|&heap| heap > 0) else {
            return Ok(Turn::Won(RESIGN, 1.0));
        };
        let ours = winning_move(&self.0).unwrap_or((index + 1, 1));
        take(&mut self.0, ours)?;
        ensure!(self.0.iter().any(|&heap| heap > 0), "the judge then takes the last stone");
        Ok(Turn::Reply(ours))
    }
}

fn xor(heaps: &Vec<u32>, judge: &mut Judge<Nim>) -> Result<NoAnswer, Stop> {
    let mut heaps = heaps.to_owned();
    while let Some(ours) = winning_move(&heaps) {
        take(&mut heaps, ours)?;
        match judge.ask(ours)? {
            RESIGN => return Err(Stop::WON),
            theirs => take(&mut heaps, theirs)?,
        }
    }
    Err(Stop::give_up("the position is lost"))
}

fn uniform(draw: &mut Draw) -> Result<Vec<u32>, Fault> {
    let (count, most): (usize, u32) = (draw.param("heaps")?, draw.param("stones")?);
    let mut heaps: Vec<_> = (0..count).map(|_| draw.range(1..=most)).collect();
    if nim_sum(&heaps) == 0 {
        heaps.pop();
    }
    Ok(heaps)
}

export!(Plugin::new().oracle("perfect", Rival).strategy("xor", xor).generator("uniform", uniform));
