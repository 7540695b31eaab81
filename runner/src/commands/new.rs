use std::io::Write;
use std::path::{Path, PathBuf};

use crate::catalog::{self, manifest};
use crate::plugin::{self, scaffold};
use crate::report::style::{self, plain};
use crate::solver::shell_words;
use crate::{Result, Status};

/// Start a new problem: a folder that already plays, for you to edit
///
/// It has a manifest, a statement, a sample, a crate and a sample solution. No file is ever
/// overwritten.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner new coins && runner play coins
  runner new problems/coins")]
pub struct Args {
    /// The problem's id, which names its folder; or a path that ends in the id
    #[arg(value_name = "ID")]
    folder: PathBuf,
}

pub fn run(Args { folder }: &Args, places: &[PathBuf]) -> Result<Status> {
    let id = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    manifest::check_name(&id).map_err(|error| format!("{error}\nChoose one such as `coins`."))?;
    scaffold::write(folder, &id)?;

    let found = catalog::discover(places)?.flatten().find(|problem| problem.manifest.id == id);
    let found = found.and_then(|problem| problem.folder.on_disk()?.canonicalize().ok());
    let name = match found == folder.canonicalize().ok() && !id.starts_with('-') {
        true => id.into(),
        false => Path::new(".").join(folder).display().to_string(),
    };
    let name = plain(shell_words(&[name]));
    writeln!(
        anstream::stdout(),
        "Created {}, a working problem: guess the number.
  src/lib.rs     its rules, a strategy and a generator
  problem.toml   its limits and test cases
  statement.md   its statement, with the sample in samples/
  submissions/   programs, each in the folder of its expected verdict

Next:
  runner play {name}
  runner check {name}",
        plain(folder.display()),
    )?;
    if plugin::upsets_workspace(folder) {
        style::note(format_args!(
            "a `members` pattern of the cargo workspace around it matches the new folder, which \
             is a workspace of its own\nAdd {} to that workspace's `exclude`.",
            folder.display()
        ));
    }
    Ok(Status::Accepted)
}
