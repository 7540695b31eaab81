//! A strategy's side of a match: its queries, and the kinds that each person may still be.

use std::ops::Range;

use querent_core::prelude::*;

use crate::kinds::{Kind, Kinds};
use crate::rules::{Person, Room, Thowwar, check_size};

pub struct Inquiry<'a, 'j> {
    judge: &'a mut Judge<'j, Thowwar>,
    /// Indexed by person, then by kind.
    possible: Vec<[bool; 3]>,
    /// Reused, so that a query allocates nothing.
    room: Room,
    queries: usize,
}

/// Gives up on a judge whose replies cannot all be true.
pub fn contradiction() -> Stop {
    Stop::give_up("no string of types fits the judge's replies")
}

impl<'a, 'j> Inquiry<'a, 'j> {
    pub fn new(n: usize, judge: &'a mut Judge<'j, Thowwar>) -> Result<Self, Stop> {
        check_size(n)?;
        Ok(Self { judge, possible: vec![[true; 3]; n], room: Room::default(), queries: 0 })
    }

    /// Sends people in. The reply is at most their number.
    pub fn ask(&mut self, people: impl IntoIterator<Item = Person>) -> Result<usize, Stop> {
        self.room.0.clear();
        self.room.0.extend(people);
        self.queries += 1;
        let (reply, k) = (self.judge.ask(&self.room)?, self.room.0.len());
        ensure!(reply <= k, "the judge counted {reply} people in a room of {k}");
        Ok(reply)
    }

    pub fn queries(&self) -> usize {
        self.queries
    }

    fn everyone(&self) -> Range<Person> {
        0..self.possible.len()
    }

    /// Everyone, in a random order.
    pub fn shuffled(&mut self) -> Vec<Person> {
        let mut everyone = Vec::from_iter(self.everyone());
        self.judge.random().shuffle(&mut everyone);
        everyone
    }

    pub fn may_be(&self, person: Person, kind: Kind) -> bool {
        self.possible[person][kind as usize]
    }

    /// The person's kind, once only one is possible.
    pub fn kind(&self, person: Person) -> Option<Kind> {
        let mut possible = Kind::ALL.into_iter().filter(|&kind| self.may_be(person, kind));
        possible.next().filter(|_| possible.next().is_none())
    }

    pub fn known_t(&self) -> Option<Person> {
        self.everyone().find(|&person| self.kind(person) == Some(Kind::T))
    }

    pub fn rule_out(&mut self, person: Person, kind: Kind) {
        self.possible[person][kind as usize] = false;
    }

    pub fn settle(&mut self, person: Person, kind: Kind) {
        for other in Kind::ALL.into_iter().filter(|&other| other != kind) {
            self.rule_out(person, other);
        }
    }

    /// Settles a pair of one T and one F.
    pub fn settle_opposites(&mut self, [first, second]: [Person; 2], first_is_t: bool) {
        let (thowwar, floul) = if first_is_t { (first, second) } else { (second, first) };
        self.settle(thowwar, Kind::T);
        self.settle(floul, Kind::F);
    }

    /// Notes whether the person is of this kind.
    pub fn learn(&mut self, person: Person, kind: Kind, is: bool) {
        if is { self.settle(person, kind) } else { self.rule_out(person, kind) }
    }

    pub fn answer(self) -> Result<Kinds, Stop> {
        let kinds: Option<_> = self.everyone().map(|person| self.kind(person)).collect();
        kinds.map(Kinds).ok_or_else(contradiction)
    }
}
