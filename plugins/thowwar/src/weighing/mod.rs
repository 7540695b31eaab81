//! Find the Ts in about one query a person, and weigh the Ms against the Fs on the way.
//!
//! 1. Find a [`bystander`].
//! 2. Ask people in pairs, for as long as that keeps the plan within n + 8 queries. A pair with no
//!    T saves a query, and a pair with a T and no F may waste one. If the queries run out in a
//!    crowd that seems to have few Ts, allow a few more, once.
//! 3. Sweep the rest, singly or by a gamble on two as the [`guard`] says.
//! 4. Resolve the pairs that were put aside: first those with no F, then the [`opposites`].
//!
//! Every test for a T in steps 3 and 4 also works the [`scale`], which tells the Ms from the Fs.
//!
//! Bound at n = 400: 475 queries against any judge, proved by the guard's tests, which solve the
//! sweep as a game. With 398 Ts it needs at most 408, which is the floor. The other tests play
//! every small crowd, a grid of mixes and the adversary.

mod guard;
mod lindstrom;
mod opposites;
mod scale;

use querent_core::prelude::*;

use crate::bystander;
use crate::inquiry::{Inquiry, contradiction};
use crate::kinds::Kind::{F, T};
use crate::kinds::Kinds;
use crate::rules::{Person, Thowwar};
use scale::Scale;

/// The opening can waste this many queries, so pairs may use what it leaves of them.
const SPARE_QUERIES: usize = 8;
/// Pairs may use this many more, if a trial of single tests finds enough non-Ts.
const SECOND_CHANCE: usize = 6;
const TRIAL_TESTS: usize = 30;
const TRIAL_NON_TS: usize = 17;

pub fn solve(&n: &usize, judge: &mut Judge<Thowwar>) -> Result<Kinds, Stop> {
    let mut search = Search::open(Inquiry::new(n, judge)?)?;
    search.ask_pairs(n + SPARE_QUERIES)?;
    if search.earns_second_chance()? {
        search.ask_pairs(n + SPARE_QUERIES + SECOND_CHANCE)?;
    }
    search.sweep()?;
    search.resolve_non_f_pairs()?;
    search.finish(n + SPARE_QUERIES)
}

struct Search<'a, 'j> {
    inquiry: Inquiry<'a, 'j>,
    scale: Scale,
    /// The people who may or may not be Ts. The next is last.
    untested: Vec<Person>,
    /// Pairs with a T and no F. Their tests wait for the end, when there is most to weigh.
    non_f_pairs: Vec<[Person; 2]>,
    /// Pairs of one T and one F.
    opposite_pairs: Vec<[Person; 2]>,
}

impl<'a, 'j> Search<'a, 'j> {
    fn open(mut inquiry: Inquiry<'a, 'j>) -> Result<Self, Stop> {
        // In a random order, only the number of each kind matters.
        let everyone = inquiry.shuffled();
        let mut scale = Scale::new(bystander::find(&mut inquiry, &everyone)?);
        let mut untested = Vec::new();
        for &person in everyone.iter().filter(|&&person| inquiry.kind(person).is_none()) {
            if inquiry.may_be(person, T) { untested.push(person) } else { scale.add(person) }
        }
        // Known non-Fs go last: they add nothing to the backlog, and may carry the end of it.
        untested.sort_by_key(|&person| inquiry.may_be(person, F));
        Ok(Self { inquiry, scale, untested, non_f_pairs: Vec::new(), opposite_pairs: Vec::new() })
    }

    /// The most queries that the match would take from here with single tests, backlog aside.
    fn planned_queries(&self) -> usize {
        self.inquiry.queries()
            + self.untested.len()
            + 2 * self.non_f_pairs.len()
            + lindstrom::rows_for(self.opposite_pairs.len())
    }

    fn ask_pairs(&mut self, budget: usize) -> Result<(), Stop> {
        while self.planned_queries() < budget
            && let Some(&pair) = self.untested.last_chunk()
        {
            self.untested.truncate(self.untested.len() - 2);
            match self.inquiry.ask(pair)? {
                0 => pair.into_iter().for_each(|person| self.note_non_t(person)),
                1 => self.opposite_pairs.push(pair),
                _ => {
                    pair.into_iter().for_each(|person| self.inquiry.rule_out(person, F));
                    self.non_f_pairs.push(pair);
                }
            }
        }
        Ok(())
    }

    /// Pairs pay when most people are not Ts, but a bad start can use up the spare queries even so.
    /// Single tests tell the two cases apart, and waste no query.
    fn earns_second_chance(&mut self) -> Result<bool, Stop> {
        // Pairs gain least where Fs are rare. The bound also counts on an opposite pair.
        if self.opposite_pairs.is_empty() {
            return Ok(false);
        }
        let mut non_ts = 0;
        for _ in 0..TRIAL_TESTS {
            let Some(person) = self.untested.pop() else { break };
            non_ts += usize::from(!self.test(person)?);
            if non_ts == TRIAL_NON_TS {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn sweep(&mut self) -> Result<(), Stop> {
        while let Some(first) = self.untested.pop() {
            let (untested, free_rows) = (self.untested.len() + 1, self.non_f_pairs.len());
            if guard::should_gamble(untested, self.scale.backlog(), free_rows)
                && let Some(second) = self.untested.pop()
            {
                self.gamble(first, second)?;
            } else {
                self.test(first)?;
            }
        }
        Ok(())
    }

    fn gamble(&mut self, first: Person, second: Person) -> Result<(), Stop> {
        if !self.scale.has_t(&mut self.inquiry, &[first, second])? {
            self.note_non_t(first);
            self.note_non_t(second);
        } else if self.test(first)? {
            self.untested.push(second);
        } else {
            self.inquiry.settle(second, T);
        }
        Ok(())
    }

    /// Each pair either weighs a row or takes one query less than planned.
    fn resolve_non_f_pairs(&mut self) -> Result<(), Stop> {
        while let Some([first, second]) = self.non_f_pairs.pop() {
            if self.test(first)? {
                self.test(second)?;
            } else {
                self.inquiry.settle(second, T);
            }
        }
        Ok(())
    }

    /// Settles the opposite pairs and the coins.
    fn finish(mut self, budget: usize) -> Result<Kinds, Stop> {
        let thowwar = self.any_t()?;
        // The list of guesses is better on average, but may take a query for each pair.
        let most =
            self.inquiry.queries() + self.scale.backlog().total() + self.opposite_pairs.len();
        if most <= budget {
            opposites::settle(&mut self.inquiry, &self.opposite_pairs, thowwar)?;
            self.opposite_pairs.clear();
        }
        // Beside a known T, one person of each pair that is left is a coin like any other.
        for &[coin, _] in &self.opposite_pairs {
            self.scale.add(coin);
        }
        self.scale.finish(&mut self.inquiry, thowwar)?;
        for [coin, mate] in self.opposite_pairs {
            let coin_is_t = !self.inquiry.may_be(coin, F);
            self.inquiry.settle_opposites([coin, mate], coin_is_t);
        }
        self.inquiry.answer()
    }

    /// A known T. If all the Ts are in opposite pairs, this takes a query.
    fn any_t(&mut self) -> Result<Person, Stop> {
        if let Some(thowwar) = self.inquiry.known_t() {
            return Ok(thowwar);
        }
        let [first, second] = self.opposite_pairs.pop().ok_or_else(contradiction)?;
        let first_is_t = self.scale.has_t(&mut self.inquiry, &[first])?;
        self.inquiry.settle_opposites([first, second], first_is_t);
        Ok(if first_is_t { first } else { second })
    }

    /// Finds out whether one person is a T.
    fn test(&mut self, person: Person) -> Result<bool, Stop> {
        let is_t = self.scale.has_t(&mut self.inquiry, &[person])?;
        if is_t {
            self.inquiry.settle(person, T)
        } else {
            self.note_non_t(person)
        }
        Ok(is_t)
    }

    fn note_non_t(&mut self, person: Person) {
        self.inquiry.rule_out(person, T);
        if self.inquiry.may_be(person, F) {
            self.scale.add(person);
        }
    }
}
