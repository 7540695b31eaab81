//! The oracle of the statement: decrypt, add and encrypt.

use std::iter::zip;

use querent_core::prelude::*;

use crate::rules::{Answer, Key, Ternary, check_number};

pub struct Honest(pub Key);

impl Oracle<Ternary> for Honest {
    fn reply(&mut self, (a, b): &(Word, Word)) -> Result<Turn<Word>, Fault> {
        let Key(key) = &self.0;
        check_number("the first number", a, key.len())?;
        check_number("the second number", b, key.len())?;

        // Only the carries must go digit by digit. In passes of their own, the rest use vectors.
        let mut sum = vec![0; key.len() + 1];
        for ((column, f), (a, b)) in zip(zip(&mut sum[1..], key.iter().rev()), zip(&a.0, &b.0)) {
            *column = f.decrypt(a - b'0') + f.decrypt(b - b'0');
        }
        let mut carry = 0;
        for column in sum[1..].iter_mut().rev() {
            *column += carry;
            carry = u8::from(*column >= 3);
        }
        for (column, f) in zip(&mut sum[1..], key.iter().rev()) {
            *column = b'0' + f.encrypt(*column % 3);
        }
        sum[0] = b'0' + carry;
        Ok(Turn::Reply(Word(sum)))
    }

    fn check(&mut self, Answer(answer): &Answer) -> Result<Score, Fault> {
        let Key(key) = &self.0;
        let n = key.len();
        ensure!(answer.len() == n, "the answer must have n={n} bijections, not {}", answer.len());
        match zip(key, answer).position(|(right, given)| right != given) {
            None => Ok(1.0),
            Some(i) => Err(Fault::new(format!("f_{i} is {}, not {}", key[i], answer[i]))),
        }
    }
}
