//! Timing matches that may be shorter than a reading of the CPU clock.

use std::time::{Duration, Instant};

use crate::process::own_cpu_time;

/// For a span this short, wall time stands in for CPU time.
const MOMENT: Duration = Duration::from_micros(250);

pub(super) struct Stopwatch {
    read_at: Instant,
    cpu_then: Duration,
    began: Instant,
}

impl Stopwatch {
    pub fn new() -> Self {
        let (cpu_then, now) = (own_cpu_time(), Instant::now());
        Self { read_at: now, cpu_then, began: now }
    }

    pub fn start(&mut self) {
        self.began = Instant::now();
        if self.began - self.read_at > MOMENT {
            *self = Self::new();
        }
    }

    pub fn wall_and_cpu(&self) -> (Duration, Duration) {
        let (wall, cpu_before) =
            (self.began.elapsed(), self.cpu_then + (self.began - self.read_at));
        (wall, if wall < MOMENT { wall } else { own_cpu_time().saturating_sub(cpu_before) })
    }
}
