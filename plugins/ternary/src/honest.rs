//! The oracle of the statement: decrypt, add and encrypt, one column at a time.

use std::iter::zip;

use querent_core::prelude::*;

use crate::rules::{Answer, Key, Ternary, check_number};

pub struct Honest(pub Key);

impl Oracle<Ternary> for Honest {
    fn reply(&mut self, (a, b): &(Word, Word)) -> Result<Turn<Word>, Fault> {
        let Key(key) = &self.0;
        check_number("the first number", a, key.len())?;
        check_number("the second number", b, key.len())?;

        let mut sum = vec![0; key.len() + 1];
        let mut carry = 0;
        let columns = zip(zip(a.iter(), b.iter()), &mut sum[1..]).rev();
        for (f, ((a, b), digit)) in zip(key, columns) {
            let total = f.decrypt(a - b'0') + f.decrypt(b - b'0') + carry;
            carry = u8::from(total >= 3);
            *digit = b'0' + f.encrypt(total % 3);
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
