//! The default oracle: everyone's kind is fixed in advance.

use querent_core::prelude::*;

use crate::kinds::Kinds;
use crate::rules::{Crowd, Room, Thowwar, check_answer};

pub struct Honest(pub Crowd);

impl Oracle<Thowwar> for Honest {
    fn reply(&mut self, room: &Room) -> Result<Turn<usize>, Fault> {
        let Crowd(kinds) = &self.0;
        room.check(kinds.len())?;
        Ok(Turn::Reply(room.census(kinds).reply()))
    }

    fn check(&mut self, answer: &Kinds) -> Result<Score, Fault> {
        let Crowd(kinds) = &self.0;
        check_answer(kinds, answer)
    }
}
