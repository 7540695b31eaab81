//! Test everyone beside a known non-T to find the Ts, then the rest beside a T to find the Ms.
//!
//! Bound (proved): n + 8 queries find the Ts and at most n - 1 more the Ms, so 807 at n = 400. The
//! tests check it on every small crowd, on each generator's and against the adversary.

use querent_core::prelude::*;

use crate::bystander;
use crate::inquiry::{Inquiry, contradiction};
use crate::kinds::Kind::{M, T};
use crate::kinds::Kinds;
use crate::rules::Thowwar;

pub fn solve(&n: &usize, judge: &mut Judge<Thowwar>) -> Result<Kinds, Stop> {
    let mut inquiry = Inquiry::new(n, judge)?;
    let bystander = bystander::find(&mut inquiry, &Vec::from_iter(0..n))?;
    for person in 0..n {
        if inquiry.kind(person).is_none() && inquiry.may_be(person, T) {
            let is_t = inquiry.ask([bystander, person])? > 0;
            inquiry.learn(person, T, is_t);
        }
    }
    let thowwar = inquiry.known_t().ok_or_else(contradiction)?;
    for person in 0..n {
        if inquiry.kind(person).is_none() {
            let is_m = inquiry.ask([thowwar, person])? == 2;
            inquiry.learn(person, M, is_m);
        }
    }
    inquiry.answer()
}
