//! The commands that do more with a problem than play it.

pub mod check;
pub mod export;
pub mod scaffold;
pub mod stress;
