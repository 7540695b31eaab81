//! The opening of both strategies: find a bystander, a person known not to be a T.
//!
//! A room needs two people, and beside a bystander anyone can be tested alone. The search follows
//! an F, since one must exist: a room that is not counted in full holds an F, or no T at all.
//!
//! Bound (proved): afterwards, the queries used and the people who may yet be T or not add up to at
//! most n + 8. Eight queries leave at most three suspects, and each later one settles a person.

use querent_core::prelude::*;

use crate::inquiry::{Inquiry, contradiction};
use crate::kinds::Kind::{F, T};
use crate::rules::Person;

pub fn find(inquiry: &mut Inquiry, everyone: &[Person]) -> Result<Person, Stop> {
    let mut suspects = everyone;
    let mut most_suspects = 3 * everyone.len().div_ceil(3).next_power_of_two();
    while suspects.len() > 1 {
        // Ask as few as the bound allows: a small room is the likelier to end the search.
        most_suspects /= 2;
        let (room, rest) = suspects.split_at(suspects.len().saturating_sub(most_suspects).max(2));
        match (inquiry.ask(room.iter().copied())?, room) {
            (0, _) => {
                room.iter().for_each(|&person| inquiry.rule_out(person, T));
                return Ok(room[0]);
            }
            (count, _) if count == room.len() => {
                room.iter().for_each(|&person| inquiry.rule_out(person, F));
                suspects = rest;
            }
            (_, &[a, b]) => return tell_apart(inquiry, [a, b], everyone),
            _ => suspects = room,
        }
    }
    let &floul = suspects.first().ok_or_else(contradiction)?;
    inquiry.settle(floul, F);
    Ok(floul)
}

/// Finds the F in a pair of one T and one F, with the help of a third person.
fn tell_apart(
    inquiry: &mut Inquiry,
    [a, b]: [Person; 2],
    everyone: &[Person],
) -> Result<Person, Stop> {
    // There is more to learn about somebody who may still be an F.
    let others = everyone.iter().filter(|&&person| person != a && person != b);
    let &third = others.min_by_key(|&&person| !inquiry.may_be(person, F)).expect("n is at least 3");
    let a_is_t = match inquiry.ask([a, third])? {
        0 => {
            inquiry.rule_out(third, T);
            false
        }
        2 => {
            inquiry.rule_out(third, F);
            true
        }
        // The third person is the opposite of a, and so the same as b.
        _ => {
            let both_f = inquiry.ask([b, third])? == 0;
            inquiry.settle(third, if both_f { F } else { T });
            both_f
        }
    };
    inquiry.settle_opposites([a, b], a_is_t);
    Ok(if a_is_t { b } else { a })
}
