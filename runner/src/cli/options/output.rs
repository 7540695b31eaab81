//! What a run's report is written as.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::Result;
use crate::base::files::{self, At};
use crate::base::names::Unknown;
use crate::base::notice::Progress;
use crate::report::{Course, Gradebook, Html, Json, Marker, Report, Reporter, Terminal};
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
    /// Write a text file for each solver that is safe to hand back: details only of samples and public groups
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Compare the other solvers with this one [default: the best]
    #[arg(long, value_name = "SOLVER")]
    baseline: Option<String>,
}

impl OutputArgs {
    pub fn shows_failures(&self) -> bool {
        !self.json || self.html.is_some() || self.feedback.is_some()
    }

    /// The files that will be written. They give secrets away.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.csv, &self.html, &self.feedback].into_iter().flatten().map(PathBuf::as_path)
    }

    pub fn check(&self) -> Result<()> {
        self.feedback
            .iter()
            .try_for_each(|folder| std::fs::create_dir_all(folder).at("create", folder))?;
        [&self.csv, &self.html].into_iter().flatten().try_for_each(|path| check_writable(path))
    }

    pub fn hand_back(&self, course: &RefCell<Course>) -> Result<()> {
        self.feedback.iter().try_for_each(|folder| course.borrow().write_feedback(folder))
    }

    /// In place of [`report`](Self::report), for several problems.
    pub fn write_course(&self, course: &Course) -> Result<()> {
        if let Some(path) = &self.csv {
            files::write(path, course.csv()?)?;
        }
        if let Some(path) = &self.html {
            files::write(path, course.page()?)?;
        }
        let mut out = BufWriter::new(anstream::stdout());
        if self.json {
            course.write_json(&mut out)?
        } else {
            course.write_table(&mut out)?
        }
        Ok(out.flush()?)
    }

    pub fn report(
        &self,
        heading: Heading,
        scope: Scope,
        progress: Progress,
        course: &Rc<RefCell<Course>>,
    ) -> Result<Report> {
        let baseline = self.baseline.as_deref().map(|name| {
            let found = scope.solvers.iter().position(|solver| solver == name);
            found.ok_or_else(|| Unknown::new("solver", name, &scope.solvers))
        });
        let baseline = baseline.transpose()?;
        self.check()?;
        let mut reporters: Vec<Box<dyn Reporter>> = Vec::new();
        if let Some(path) = &self.csv {
            reporters.push(Box::new(Gradebook(path.clone())));
        }
        if let Some(path) = &self.html {
            reporters.push(Box::new(Html::new(path.clone(), &scope)));
        }
        if self.feedback.is_some() {
            reporters.push(Box::new(Marker::new(course, &heading)));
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
