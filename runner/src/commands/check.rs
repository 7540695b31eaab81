use std::io::{BufWriter, Write};
use std::path::PathBuf;

use super::options::{ProgramArgs, ResourceArgs, RuleArgs};
use crate::catalog::{self, Problem};
use crate::check::{self, Effort, Findings, submissions};
use crate::plan::{Case, Input};
use crate::process::Secrets;
use crate::report::style::{BOLD, plain};
use crate::solver::Hidden;
use crate::worker::{Pool, Setup};
use crate::{Result, Status};

/// Check a problem: its manifest, samples, generators, oracles, strategies and submissions
///
/// It reports all its findings at once, and how near the accepted solutions come to each limit. The
/// exit status is 0 with no finding, 1 with any, and 2 if the problem cannot be built or loaded.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner check lcs
  runner check ./coins --cases 20 --mutations 100000 --seed 7")]
pub struct Args {
    /// A problem's id, or the path of its folder or package
    problem: String,
    /// Inputs to play from each generator, at its default parameters and at its least
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    cases: u32,
    /// Mutated dialogues for each oracle
    #[arg(long, value_name = "N", default_value_t = 2000)]
    mutations: u32,
    /// The seed of those inputs and mutations
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print JSON Lines: the checks, the findings, the notes, then each solution's margins
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    programs: ProgramArgs,
    #[command(flatten)]
    resources: ResourceArgs,
}

pub fn run(args: &Args, places: &[PathBuf]) -> Result<Status> {
    let problem = catalog::find(&args.problem, places)?;
    let setup =
        RuleArgs::default().setup(&problem, &args.resources, args.programs.confinement())?;
    let Args { cases: seeds, mutations, seed, .. } = *args;
    let effort = Effort { seeds, mutations, seed, jobs: args.resources.jobs() };
    let mut findings = Findings::default();
    if let Some(package) = &problem.package {
        let languages = args.programs.languages()?;
        let wanted = args.programs.wanted(&languages, &setup.limits, effort.jobs)?;
        check::package::check(package, &setup, &wanted, &mut findings)?;
    } else {
        let suite = check::plugin(&problem, &setup, &effort, &mut findings)?;
        check_submissions(args, &problem, &setup, &suite, &mut findings)?;
    }

    let mut out = BufWriter::new(anstream::stdout());
    if args.json {
        findings.write_json(&mut out, &setup.limits)?;
    } else {
        let Problem { manifest, folder, package } = &problem;
        let folder =
            package.as_ref().map_or(folder.to_string(), |it| it.root.given.display().to_string());
        writeln!(out, "{BOLD}{}{BOLD:#} ({})\n", plain(&manifest.title), plain(folder))?;
        findings.write(&mut out, &setup.limits)?;
    }
    out.flush()?;
    Ok(findings.status())
}

fn check_submissions(
    args: &Args,
    problem: &Problem,
    setup: &Setup,
    suite: &[Case],
    findings: &mut Findings,
) -> Result<()> {
    let Some(folder) = problem.folder.on_disk() else { return Ok(()) };
    let (languages, jobs) = (args.programs.languages()?, args.resources.jobs());
    let wanted = args.programs.wanted(&languages, &setup.limits, jobs)?;
    let programs = submissions::find(&folder.join(submissions::FOLDER), &wanted.finder, findings)?;
    if programs.is_empty() {
        return Ok(());
    } else if suite.is_empty() {
        findings.fail(check::Check::Submissions, "the suite", "it has no case to play them on");
        return Ok(());
    }
    let mut secrets = Secrets::default();
    secrets.insert(folder);
    for case in suite {
        if let Input::File(path) = &case.input {
            secrets.insert(path);
        }
    }
    let mut pool = Pool::start(setup.clone(), jobs)?;
    submissions::check(&programs, &wanted, Hidden::new(secrets), suite, &mut pool, findings)
}
