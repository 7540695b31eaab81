//! Two additions, each of which shows one value of every bijection.
//!
//! Every bijection f of {0, 1, 2} is affine modulo 3. So where cipher digits a and b add up to c,
//! a + b - c is f(0) if the column had no carry in, and f(2) if it had one.
//!
//! 1. Add 00..0 and 11..1. The value that a column shows also tells whether it carried out, so all
//!    the carries follow, from the low end up.
//! 2. In each column, double a cipher digit whose plain digit is still unknown. Either the carry in
//!    has changed, and the column shows a new value, or the carry out tells the plain digit.
//!
//! Bound (proved): two queries and linear time. That is the floor, since one query has fewer than
//! 2·3ⁿ replies for 6ⁿ keys. The tests play every key of up to six digits, and each generator's.

use std::hint::select_unpredictable;
use std::iter::zip;

use querent_core::prelude::*;

use crate::bijection::{Bijection, Mapping};
use crate::rules::{Answer, Ternary, check_number, check_size};

pub fn solve(&n: &usize, judge: &mut Judge<Ternary>) -> Result<Answer, Stop> {
    check_size(n)?;
    let sum = add(judge, Word(vec![b'0'; n]), Word(vec![b'1'; n]))?;
    let known = first_values(&sum[1..]);
    let number: Word = known.iter().rev().map(|&value| b'0' + unknown_cipher(value)).collect();
    let double = add(judge, number.clone(), number)?;
    Ok(Answer(complete(&known, &double)))
}

fn add(judge: &mut Judge<Ternary>, a: Word, b: Word) -> Result<Word, Stop> {
    let length = a.len() + 1;
    let sum = judge.ask((a, b))?;
    check_number("the reply", &sum, length)?;
    ensure!(sum[0] != b'2', "the reply's overflow digit is 2");
    Ok(sum)
}

/// What a column shows: f(0) with no carry in, and f(2) with one.
fn shown(a: u8, b: u8, c: u8) -> u8 {
    (a + b + 3 - c) % 3
}

/// A cipher digit other than the known one.
fn unknown_cipher(known: Mapping) -> u8 {
    (known.cipher + 1) % 3
}

/// One value of each bijection, lowest first, from the digits of 00..0 + 11..1.
fn first_values(sum: &[u8]) -> Vec<Mapping> {
    let mut carry = false;
    let column = |digit: &u8| {
        let value = Mapping { plain: 2 * u8::from(carry), cipher: shown(0, 1, digit - b'0') };
        // The column adds the two plain digits other than the one that encrypts to 2. Without a
        // carry it overflows only if that one is 0, and with a carry unless that one is 2.
        carry ^= value.cipher == 2;
        value
    };
    sum.iter().rev().map(column).collect()
}

/// The key, from the double of the number whose digits are the [`unknown_cipher`]s.
fn complete(known: &[Mapping], double: &[u8]) -> Vec<Bijection> {
    // This walks down from the overflow digit, as a column needs the carry into the one above it.
    let mut carry_out = double[0] == b'1';
    let column = |(&first, digit): (&Mapping, &u8)| {
        let doubled = unknown_cipher(first);
        let cipher = shown(doubled, doubled, digit - b'0');
        let carried_before = first.plain == 2;
        let carry_changed = cipher != first.cipher;
        let by_sum = Mapping { plain: 2 - first.plain, cipher };
        // With the same carry in, the doubled digit is 0 or 1 if there is one, and 1 or 2 if not.
        // Only the larger overflows.
        let plain = u8::from(!carried_before) + u8::from(carry_out);
        let by_carry = Mapping { plain, cipher: doubled };
        carry_out = carried_before != carry_changed;
        Bijection::through(first, select_unpredictable(carry_changed, by_sum, by_carry))
    };
    let mut key: Vec<_> = zip(known.iter().rev(), &double[1..]).map(column).collect();
    key.reverse();
    key
}
