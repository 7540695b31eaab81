//! What a run's report is written as.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::base::files::At;
use crate::base::names::Unknown;
use crate::base::notice::Progress;
use crate::report::{Gradebook, Html, Json, Report, Reporter, Terminal};
use crate::run::{Heading, Scope};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Print JSON Lines: an object for each match, then one for each solver
    #[arg(long)]
    pub json: bool,
    /// Show each match with its dialogue
    #[arg(long)]
    pub transcript: bool,
    /// Write a gradebook, with one row for each solver
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write one self-contained page: leaderboard, cases, charts and transcripts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Compare the other solvers with this one [default: the best]
    #[arg(long, value_name = "SOLVER")]
    baseline: Option<String>,
}

impl OutputArgs {
    pub fn shows_failures(&self) -> bool {
        !self.json || self.html.is_some()
    }

    /// The files that will be written. They give secrets away.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.csv, &self.html].into_iter().flatten().map(PathBuf::as_path)
    }

    pub fn report(&self, heading: Heading, scope: Scope, progress: Progress) -> Result<Report> {
        let baseline = self.baseline.as_deref().map(|name| {
            let found = scope.solvers.iter().position(|solver| solver == name);
            found.ok_or_else(|| Unknown::new("solver", name, &scope.solvers))
        });
        let baseline = baseline.transpose()?;
        self.files().try_for_each(check_writable)?;
        let mut reporters: Vec<Box<dyn Reporter>> = Vec::new();
        if let Some(path) = &self.csv {
            reporters.push(Box::new(Gradebook(path.clone())));
        }
        if let Some(path) = &self.html {
            reporters.push(Box::new(Html::new(path.clone(), &scope)));
        }
        reporters.push(match self.json {
            true => Box::new(Json::new(self.transcript)),
            false => Box::new(Terminal::new(&heading, &scope, self.transcript)?),
        });
        Ok(Report::new(heading, scope, baseline, progress, reporters))
    }
}

/// Fails now rather than after hours, and changes no file.
fn check_writable(path: &Path) -> Result<()> {
    if crate::run::store::is_part_of_a_run(path) {
        bail!("{} is part of a stored run\nName another file.", path.display());
    }
    // Opening a pipe would wait for its reader, and closing it would end that.
    if path.is_file() || path.is_dir() {
        File::options().append(true).open(path).at("write", path)?;
    } else if !path.exists() {
        let folder = Path::new(".").join(path).with_file_name("");
        std::fs::create_dir_all(&folder).at("create", &folder)?;
        tempfile::tempfile_in(&folder).at("write", path)?;
    }
    Ok(())
}
