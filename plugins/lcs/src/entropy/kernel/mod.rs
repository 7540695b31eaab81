//! The inner loops, which work on 512 words at once.
//!
//! Each is written once, and `dispatch!` picks AVX-512, AVX2, SSE, NEON or plain code at run time.

pub mod batch;
pub mod bits;
pub mod bounds;
mod column;
pub mod gap;
mod lead;
pub mod spread;
