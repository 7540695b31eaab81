use querent_core::prelude::*;

pub struct Guess;
struct Honest(u32); // the oracle, which keeps one test's number

impl Problem for Guess {
    type Secret = (u32, u32); // An input file holds n and the number.
    type Public = u32; // The solver is told n,
    type Query = u32; // asks `? x`,
    type Reply = bool; // reads 1 if the number is at most x, or else 0,
    type Answer = u32; // and ends with `! x`.

    fn open(&(n, x): &(u32, u32)) -> Result<u32, Fault> {
        ensure!(1 <= x && x <= n && n <= 1000, "need 1 <= x <= n <= 1000");
        Ok(n)
    }
}

impl Oracle<Guess> for Honest {
    fn reply(&mut self, &x: &u32) -> Result<Turn<bool>, Fault> {
        Ok(Turn::Reply(self.0 <= x))
    }

    fn check(&mut self, &x: &u32) -> Result<Score, Fault> {
        ensure!(x == self.0, "the number is {}", self.0);
        Ok(1.0)
    }
}

fn halve(&n: &u32, judge: &mut Judge<Guess>) -> Result<u32, Stop> {
    let mut below = 0;
    for step in (0..=n.ilog2()).rev().map(|bit| 1 << bit) {
        below += if judge.ask(below + step)? { 0 } else { step };
    }
    Ok(below + 1)
}

fn uniform(draw: &mut Draw) -> Result<(u32, u32), Fault> {
    let n = draw.param("n")?;
    Ok((n, draw.range(1..=n)))
}

pub fn plugin() -> Plugin<Guess> {
    Plugin::new()
        .oracle("honest", |(_, x)| Honest(x))
        .strategy("halve", halve)
        .generator("uniform", uniform)
}

export!(plugin());
