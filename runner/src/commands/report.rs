use std::path::PathBuf;

use super::options::OutputArgs;
use crate::report::{Progress, style};
use crate::store::Merged;
use crate::{Result, Status};

/// Summarise stored runs, merging their shards
///
/// A match that several runs hold counts once. A run need not be finished: while any match is
/// missing, the exit status is at least 1.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner report run
  runner report shard-1 shard-2 shard-3 --html report.html --csv grades.csv")]
pub struct Args {
    /// A folder that `runner play --out` wrote, or a folder of those
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let (merged, mut reader) = Merged::open(&args.folders)?;
    let progress = Progress::new("reading", reader.records());
    let mut report = args.output.report(merged.heading.clone(), merged.scope.clone(), progress)?;
    merged
        .read(&mut reader, |place, record| report.add(place, record, &|| merged.replay(place)))?;
    let ending = report.finish()?;

    reader.note_set_aside();
    reader.note_damage();
    if reader.disagreements > 0 {
        style::note(format_args!(
            "the runs disagree on {} of the matches that they share; the first run's result counts",
            reader.disagreements
        ));
    }
    if ending.missing == 0 {
        return Ok(ending.status);
    }
    merged.gaps().into_iter().for_each(style::note);
    style::note("to play the missing matches, give their `runner play` command again");
    Ok(ending.status.max(Status::Rejected))
}
