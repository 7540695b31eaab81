//! The checks of a package: its inputs by its validators, and its submissions by what it expects.

mod inputs;
mod submissions;

use super::Findings;
use crate::Result;
use crate::package::Package;
use crate::solver::Wanted;
use crate::worker::Setup;

pub fn check(
    package: &Package,
    setup: &Setup,
    wanted: &Wanted,
    findings: &mut Findings,
) -> Result<()> {
    let workshop = package.workshop(wanted.confinement, wanted.jobs);
    inputs::check(package, &workshop, findings)?;
    submissions::check(package, &workshop, setup, wanted, findings)
}
