//! An oracle that chooses the kinds as it goes, to prolong the match. Of the input it uses only n.
//!
//! Its story starts with one F among Ts. First it hides that F, in the larger part of the suspects
//! whenever a room splits them. After that, a T who is tested alone turns out to be an M, which the
//! solver must still tell from an F. A room with several Ts keeps at least two, and so proves
//! nothing about any of them.
//!
//! Bound (argued): everyone but the F needs a query as the only possible T in the room, or could
//! still be either a T or an M. Cornering the F among 400 takes nine queries that are not of that
//! sort, so no solver is accepted in under 408. The tests check that for both strategies.

mod story;

use querent_core::prelude::*;

use crate::kinds::Kind::{F, M, T};
use crate::kinds::Kinds;
use crate::rules::{Crowd, Person, Room, Thowwar, check_answer};
use story::Story;

pub struct Adversary {
    /// It may lack an M until the end, but always has a T who can become one.
    story: Story,
    /// Those who could be the F. In the story it is the first.
    suspects: Vec<Person>,
}

impl Adversary {
    pub fn new(Crowd(mut kinds): Crowd) -> Self {
        kinds.fill(T);
        kinds[0] = F;
        Self { suspects: Vec::from_iter(0..kinds.len()), story: Story::new(kinds) }
    }

    fn hide_the_f(&mut self, Room(room): &Room) {
        let (inside, outside): (Vec<_>, Vec<_>) =
            self.suspects.iter().partition(|suspect| room.contains(suspect));
        // A tie goes inside, as a room without the F clears all its people of being one. But in a
        // pair the F would prove the other person a T.
        let stays_inside = outside.is_empty() || (room.len() > 2 && inside.len() >= outside.len());
        let before = self.suspects[0];
        self.suspects = if stays_inside { inside } else { outside };
        if self.suspects[0] != before {
            self.story.change(&[(before, T), (self.suspects[0], F)]);
        }
    }

    /// Turns the room's only T into an M, unless that would prove somebody else a T.
    fn deny_a_lone_t(&mut self, Room(room): &Room) {
        let mut thowwar = room.iter().copied().filter(|&person| self.story.kinds()[person] == T);
        let (Some(lone), None) = (thowwar.next(), thowwar.next()) else { return };
        let last_chance = || !self.has_m() && self.possible_ms().eq([lone]);
        if self.story.can_spare(lone) || last_chance() {
            self.story.change(&[(lone, M)]);
        }
    }

    fn has_m(&self) -> bool {
        self.story.kinds().contains(&M)
    }

    fn possible_ms(&self) -> impl Iterator<Item = Person> {
        self.story.people(T).filter(|&person| self.story.allows(&[(person, M)]))
    }

    /// The story as a valid crowd.
    fn completed_story(&self) -> Story {
        let mut story = self.story.clone();
        if !self.has_m() {
            story.change(&[(self.possible_ms().next().expect("the last chance is taken"), M)]);
        }
        story
    }
}

impl Oracle<Thowwar> for Adversary {
    fn reply(&mut self, room: &Room) -> Result<Turn<usize>, Fault> {
        room.check(self.story.kinds().len())?;
        if self.suspects.len() > 1 {
            self.hide_the_f(room)
        } else {
            self.deny_a_lone_t(room)
        }
        Ok(Turn::Reply(self.story.tell(room)))
    }

    fn check(&mut self, answer: &Kinds) -> Result<Score, Fault> {
        self.story = self.completed_story();
        if answer.0 == self.story.kinds()
            && let Some(changes) = self.story.rival()
        {
            self.story.change(&changes);
        }
        check_answer(self.story.kinds(), answer).map_err(|fault| match self.story.fits(&answer.0) {
            true => Fault::new(format!("it fits the replies, but so does a string where {fault}")),
            false => fault,
        })
    }

    fn secret(&self) -> Option<Crowd> {
        Some(Crowd(self.completed_story().kinds().to_vec()))
    }
}
