//! The beacon: real numbers, and a score that grows with accuracy.
//!
//! A beacon lies in the unit square. A query is a point, and its reply is the distance from there to
//! the beacon, rounded down to hundredths. An answer within 10^-6 scores 1, and the score falls with
//! each lost digit, to 0 at 10^-1.

use querent_core::prelude::*;

struct Beacon;

type Point = (f64, f64);

/// The greatest size of a query's coordinate.
const FAR: f64 = 1e7;

impl Problem for Beacon {
    type Secret = Point;
    type Public = ();
    type Query = Point;
    type Reply = f64;
    type Answer = Point;

    fn open(&(x, y): &Point) -> Result<(), Fault> {
        ensure!((0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y), "x and y must be in 0..1");
        Ok(())
    }
}

struct Honest(Point);

impl Honest {
    fn distance(&self, (x, y): Point) -> f64 {
        (x - self.0.0).hypot(y - self.0.1)
    }
}

impl Oracle<Beacon> for Honest {
    fn reply(&mut self, &(x, y): &Point) -> Result<Turn<f64>, Fault> {
        ensure!(x.abs() <= FAR && y.abs() <= FAR, "a coordinate must be within {FAR} of 0");
        Ok(Turn::Reply((self.distance((x, y)) * 100.0).floor() / 100.0))
    }

    fn check(&mut self, &answer: &Point) -> Result<Score, Fault> {
        let error = self.distance(answer);
        ensure!(error <= 0.1, "the beacon is at {:?}, which is more than 0.1 away", self.0);
        Ok(((-error.log10() - 1.0) / 5.0).clamp(0.0, 1.0))
    }
}

/// From far along an axis, the distance depends on one coordinate alone. One query gives it to a
/// hundredth, and each of 15 more halves that by moving the point where the rounding steps.
fn far_away(_: &(), judge: &mut Judge<Beacon>) -> Result<Point, Stop> {
    let mut locate = |point: fn(f64) -> Point| -> Result<f64, Stop> {
        let (mut low, mut width) = (judge.ask(point(-FAR))? - FAR, 0.01);
        for _ in 0..15 {
            width /= 2.0;
            if judge.ask(point(low + width + 1.0 - FAR))? >= FAR - 1.0 {
                low += width;
            }
        }
        Ok(low + width / 2.0)
    };
    Ok((locate(|x| (x, 0.5))?, locate(|y| (0.5, y))?))
}

export!(
    Plugin::new()
        .oracle("honest", Honest)
        .strategy("far-away", far_away)
        .generator("uniform", |draw| Ok((draw.real(), draw.real())))
);
