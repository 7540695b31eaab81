//! Noise and a raw score: find a point from blurred readings. The error is to be lowered.

use querent_core::prelude::*;

const READINGS: u32 = 100;

wire! {
    struct Target { blur: u32 = 1..=100, place: f64 = 0.0..=1000.0 }
}

struct Darts;

impl Problem for Darts {
    type Secret = Target;
    type Public = u32;
    type Query = f64;
    type Reply = f64;
    type Answer = f64;

    const RAW_SCORE: bool = true;

    fn open(target: &Target) -> Result<u32, Fault> {
        Ok(target.blur)
    }
}

struct Blurred(Target, Chance);

impl Oracle<Darts> for Blurred {
    fn reply(&mut self, &x: &f64) -> Result<Turn<f64>, Fault> {
        ensure!((0.0..=1000.0).contains(&x), "x must be from 0 to 1000");
        let noise = f64::from(self.0.blur) * self.1.draw().normal();
        Ok(Turn::Reply((x - self.0.place).abs() + noise))
    }

    fn check(&mut self, &x: &f64) -> Result<Score, Fault> {
        ensure!((0.0..=1000.0).contains(&x), "x must be from 0 to 1000");
        Ok(1.0 + (1000.0 * (x - self.0.place).abs()).round())
    }
}

fn mean_of(readings: u32, judge: &mut Judge<Darts>) -> Result<f64, Stop> {
    let sum = (0..readings).map(|_| judge.ask(0.0)).sum::<Result<f64, Stop>>()?;
    Ok((sum / f64::from(readings)).clamp(0.0, 1000.0))
}

export!(
    Plugin::new()
        .random_oracle("blurred", Blurred)
        .strategy("average", |_: &u32, judge: &mut Judge<Darts>| mean_of(READINGS, judge))
        .strategy("glance", |_: &u32, judge: &mut Judge<Darts>| mean_of(1, judge))
        .generator("uniform", |draw| Ok(Target {
            blur: draw.param("blur")?,
            place: 1000.0 * draw.real()
        }))
);
