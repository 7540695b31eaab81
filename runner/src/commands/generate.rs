use std::io::{Write, stdout};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::options::{InputArgs, RuleArgs, save_case};
use crate::report::style;
use crate::worker::{Job, Pool};
use crate::{Result, Status, catalog};

/// Print a generated input
///
/// It is the first case that `play` gets from the same options. With --case it is a case of the
/// suite, and with --input a file, validated and tidied.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner gen lcs --param n=10 --param k=3 --seed 1
  runner gen lcs --cases 50 --out tests/")]
pub struct Args {
    /// A problem's id, or the path of its folder
    problem: String,
    /// Write each case to DIR/NAME.in instead
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    inputs: InputArgs,
}

pub fn run(args: &Args, places: &[PathBuf]) -> Result<Status> {
    let problem = catalog::find(&args.problem, places)?;
    let cases = args.inputs.choose_or_generate(&problem)?;
    if cases.len() > 1 && args.out.is_none() {
        return Err(format!("{} inputs cannot share stdout\nAdd --out DIR.", cases.len()).into());
    }
    let jobs =
        cases.iter().map(|case| (case.clone(), Job::Input { input: case.input, want_text: true }));
    Pool::start(RuleArgs::default_setup(&problem)?, 1)?.run(jobs, |case, done| {
        let text = done.into_input(|| case.origin())?;
        match &args.out {
            Some(folder) => save_case(folder, &case.name, &text)?,
            None => stdout().write_all(text.as_bytes())?,
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if let Some(folder) = &args.out {
        style::note(format_args!(
            "wrote {} in {}",
            style::count(cases.len(), "input"),
            folder.display()
        ));
    }
    Ok(Status::Accepted)
}
