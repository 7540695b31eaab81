//! Weighing for free, inside the queries that test for a T.
//!
//! A coin is a person of whom only "F or not" is unknown. Coins that are not Ts can join any test:
//! the reply is still 0 exactly when no T is tested, and otherwise it also counts the Ms among
//! them. So each test carries the next row of a weighing, and uses it up if it finds a T.
//!
//! A weighing cannot take more coins once it has begun, so new ones wait in a pool for the next.

use querent_core::prelude::*;

use super::lindstrom;
use crate::inquiry::{Inquiry, contradiction};
use crate::kinds::Kind::F;
use crate::rules::Person;

pub struct Scale {
    /// Fills a room when there is nothing to weigh.
    bystander: Person,
    pool: Vec<Person>,
    /// Only the last can have rows left.
    batches: Vec<Batch>,
}

/// The coins of one weighing, and its rows so far.
struct Batch {
    coins: Vec<Person>,
    readings: Vec<Reading>,
}

struct Reading {
    reply: usize,
    /// Who was in the room besides the row.
    tested: Vec<Person>,
}

/// The rows that are still to be weighed.
#[derive(Debug, Clone, Copy)]
pub struct Backlog {
    /// Those of the weighing that has begun.
    pub begun: usize,
    /// Those that the pool would need.
    pub pooled: usize,
}

impl Backlog {
    pub fn total(self) -> usize {
        self.begun + self.pooled
    }
}

impl Batch {
    fn rows_left(&self) -> usize {
        lindstrom::rows_for(self.coins.len()) - self.readings.len()
    }
}

impl Scale {
    pub fn new(bystander: Person) -> Self {
        Self { bystander, pool: Vec::new(), batches: Vec::new() }
    }

    pub fn add(&mut self, coin: Person) {
        self.pool.push(coin);
    }

    pub fn backlog(&self) -> Backlog {
        Backlog {
            begun: self.batches.last().map_or(0, Batch::rows_left),
            pooled: lindstrom::rows_for(self.pool.len()),
        }
    }

    /// Asks whether there is a T among the `tested`, with the next row in the room.
    pub fn has_t(&mut self, inquiry: &mut Inquiry, tested: &[Person]) -> Result<bool, Stop> {
        let people = tested.iter().copied();
        let begun = self.batches.last_mut().filter(|batch| batch.rows_left() > 0);
        let row = match &begun {
            Some(batch) => lindstrom::row(&batch.coins, batch.readings.len() + 1),
            None if !self.pool.is_empty() => lindstrom::row(&self.pool, 1),
            None => return Ok(inquiry.ask(people.chain([self.bystander]))? > 0),
        };
        let reply = inquiry.ask(people.chain(row))?;
        if reply == 0 {
            return Ok(false);
        }
        let reading = Reading { reply, tested: tested.to_vec() };
        match begun {
            Some(batch) => batch.readings.push(reading),
            None => {
                let coins = std::mem::take(&mut self.pool);
                self.batches.push(Batch { coins, readings: vec![reading] });
            }
        }
        Ok(true)
    }

    /// Weighs the backlog beside a known T, and notes for every coin whether it is an F.
    pub fn finish(mut self, inquiry: &mut Inquiry, thowwar: Person) -> Result<(), Stop> {
        for _ in 0..self.backlog().total() {
            if !self.has_t(inquiry, &[thowwar])? {
                return Err(contradiction());
            }
        }
        // A tested person may have become a coin of a later batch, so the last is decoded first.
        for Batch { coins, readings } in self.batches.into_iter().rev() {
            let counted_coins = |Reading { reply, tested }: &Reading| {
                let counted = tested.iter().filter(|&&person| !inquiry.may_be(person, F));
                *reply as isize - counted.count() as isize
            };
            let counts = readings.iter().map(counted_coins).collect();
            let counted = lindstrom::decode(coins.len(), counts).ok_or_else(contradiction)?;
            for (coin, counted) in coins.into_iter().zip(counted) {
                inquiry.learn(coin, F, !counted);
            }
        }
        Ok(())
    }
}
