//! Phases: the solver chooses who starts, and only moves get replies.

use querent_core::prelude::*;

wire! {
    enum Message { First = "First", Second = "Second", Take = "" { stones: u32 = 1..=3 } }
}

struct Duel;

impl Problem for Duel {
    type Secret = u32;
    type Public = u32;
    type Query = Message;
    type Reply = u32;
    type Answer = NoAnswer;

    const QUERY_MARK: &str = "";
    const ANY_CASE: bool = true;

    fn open(&stones: &u32) -> Result<u32, Fault> {
        ensure!((1..=100).contains(&stones), "there must be from 1 to 100 stones");
        Ok(stones)
    }
}

struct Rival {
    left: u32,
    has_begun: bool,
}

impl Oracle<Duel> for Rival {
    fn hear(&mut self, message: &Message) -> Result<bool, Fault> {
        let is_move = matches!(message, Message::Take { .. });
        ensure!(is_move == self.has_begun, "say `First` or `Second` once, before any move");
        self.has_begun = true;
        Ok(*message == Message::First)
    }

    fn reply(&mut self, message: &Message) -> Result<Turn<u32>, Fault> {
        if let &Message::Take { stones } = message {
            ensure!(stones <= self.left, "only {} are left", self.left);
            self.left -= stones;
        }
        if self.left == 0 {
            return Ok(Turn::Won(0, 1.0));
        }
        let taken = (self.left % 4).max(1);
        self.left -= taken;
        ensure!(self.left > 0, "the judge takes the last stone");
        Ok(Turn::Reply(taken))
    }
}

fn fours(&stones: &u32, judge: &mut Judge<Duel>) -> Result<NoAnswer, Stop> {
    let mut left = match stones % 4 {
        0 => stones - judge.ask(Message::Second)?,
        _ => judge.tell(Message::First).map(|()| stones)?,
    };
    while left > 0 {
        left -= left % 4 + judge.ask(Message::Take { stones: left % 4 })?;
    }
    Err(Stop::WON)
}

export!(
    Plugin::new()
        .oracle("perfect", |left| Rival { left, has_begun: false })
        .strategy("fours", fours)
        .generator("uniform", |draw| {
            let most = draw.param("stones")?;
            Ok(draw.range(1..=most))
        })
);
