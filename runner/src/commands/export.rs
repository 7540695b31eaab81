use std::path::PathBuf;

use super::options::{ProgramArgs, ResourceArgs, RuleArgs};
use crate::export::{self, Destination, Format, Shape};
use crate::report::style::{self, count};
use crate::worker::Pool;
use crate::{Result, Status, catalog};

/// Write a problem as an ICPC/Kattis package, for a contest's own judge
///
/// The package needs only a C compiler on Linux x86-64. Exporting again updates it, and never loses
/// a file that you added or changed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner export lcs --format legacy --out kattis/lcs
  runner export lcs --format 2025-09 --pass-fail --out contest/lcs")]
pub struct Args {
    /// A problem's id, or the path of its folder
    problem: String,
    /// The version of the package format
    #[arg(long)]
    format: Format,
    /// The package's folder: new, empty, or an earlier export of this problem
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Leave the scores out, for a system that refuses scored problems
    #[arg(long)]
    pass_fail: bool,
    /// Leave the built-in strategies out, for a system whose limit on source size is fixed
    #[arg(long)]
    no_strategies: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    programs: ProgramArgs,
}

pub fn run(args: &Args, places: &[PathBuf]) -> Result<Status> {
    let problem = catalog::find(&args.problem, places)?;
    problem.needs_plugin()?;
    let destination = Destination::open(&args.out, &problem.manifest.id)?;
    let setup = args.rules.setup(&problem, &args.resources, args.programs.confinement())?;
    let (languages, limits) = (args.programs.languages()?, setup.limits.clone());
    let wanted = args.programs.wanted(&languages, &limits, args.resources.jobs())?;
    let shape = Shape {
        format: args.format,
        scored: !args.pass_fail && !problem.manifest.scoring().is_empty(),
        strategies: !args.no_strategies,
    };
    let mut pool = Pool::start(setup, args.resources.jobs())?;
    let contents = export::export(&problem, shape, &mut pool, &wanted, &destination)?;

    let (cases, submissions) = (contents.cases, contents.submissions);
    let (cases, submissions) = (count(cases, "case"), count(submissions, "submission"));
    style::note(format_args!("wrote {cases} and {submissions} in {}", args.out.display()));
    let folder = args.out.canonicalize()?;
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    if !name.iter().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9')) {
        style::note("judges want a package's folder named with only a-z and 0-9, so rename it");
    }
    Ok(Status::Accepted)
}
