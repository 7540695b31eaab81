//! `submissions/`: the problem's own programs, and its built-in strategies.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::data::Suite;
use super::destination::Draft;
use super::grading::{self, ACCEPTED, Grade};
use super::naming::Names;
use super::programs::Programs;
use super::{Format, Shape};
use crate::Result;
use crate::catalog::{Folder, Manifest, Problem};
use crate::check::submissions::{Expectation, FOLDER};
use crate::files::{self, At};
use crate::plan::Input;
use crate::process::Secrets;
use crate::report::style;
use crate::solver::find::{self, Found};
use crate::solver::sources::{Sources, folder_of};
use crate::solver::{Hidden, Roster, Solver, Wanted};
use crate::worker::Pool;

pub struct Submission {
    /// What the user calls it.
    origin: String,
    stem: String,
    files: BTreeMap<PathBuf, String>,
    /// The folder of its verdict.
    folder: &'static str,
    /// Its points, if it was played.
    points: Option<f64>,
}

/// Decides where each submission belongs.
pub struct Jury<'a> {
    pub suite: &'a Suite,
    pub shape: Shape,
    pub pool: &'a mut Pool,
}

impl Jury<'_> {
    pub fn own(&mut self, problem: &Problem, wanted: &Wanted) -> Result<Vec<Submission>> {
        if !problem.folder.contains(FOLDER.as_ref()) {
            return Ok(Vec::new());
        }
        let unpacked = tempfile::tempdir()?;
        let root = match &problem.folder {
            Folder::Disk(path) => path.as_path(),
            Folder::Bundled(folder) => {
                folder.extract(&unpacked).at("write", unpacked.path())?;
                unpacked.path()
            }
        };
        let programs = find_programs(&root.join(FOLDER), wanted)?;
        let mut secrets = Secrets::default();
        secrets.insert(root);
        for (_, _, case) in self.suite.cases() {
            if let Input::File(path) = &case.input {
                secrets.insert(path);
            }
        }
        let mut hidden = Hidden::new(secrets);
        programs.iter().for_each(|(program, _)| hidden.add_solver(&program.path));

        let mut submissions = Vec::new();
        for (program, expectation) in &programs {
            let origin = program.path.strip_prefix(root)?.display().to_string();
            let Some(Sources { files, .. }) = sources(program, &hidden)? else {
                leave_out(&origin, "a submission must be source code");
                continue;
            };
            let (folder, points) = match grading::promised(expectation, self.shape) {
                Some(folder) => (Ok(folder), None),
                None => {
                    let built = std::slice::from_ref(program);
                    let mut roster = Roster::build_found(built, wanted, hidden.clone())?;
                    match (roster.solvers.pop(), roster.skipped.pop()) {
                        (Some(solver), _) => self.grade(&solver)?,
                        (None, skipped) => (Err(skipped.unwrap_or_default().1), None),
                    }
                }
            };
            // The formats want UTF-8 with no byte order mark and no carriage return.
            let files =
                files.into_iter().map(|(name, bytes)| (name, files::decode(&bytes))).collect();
            let stem = program.path.file_stem().unwrap_or_default().to_string_lossy().into();
            match folder {
                Ok(folder) => submissions.push(Submission { origin, stem, files, folder, points }),
                Err(reason) => leave_out(&origin, &reason),
            }
        }
        Ok(submissions)
    }

    pub fn strategies(&mut self, manifest: &Manifest, code: &Programs) -> Result<Vec<Submission>> {
        let mut submissions = Vec::new();
        for name in manifest.strategies.keys() {
            let origin = format!("the strategy `{name}`");
            match self.grade(&Arc::new(Solver::strategy(name)))? {
                (Ok(folder), points) => {
                    let files = [("main.c".into(), code.solver(name))].into();
                    submissions.push(Submission {
                        origin,
                        stem: name.clone(),
                        files,
                        folder,
                        points,
                    });
                }
                (Err(reason), _) => leave_out(&origin, &reason),
            }
        }
        Ok(submissions)
    }

    fn grade(
        &mut self,
        solver: &Arc<Solver>,
    ) -> Result<(Result<&'static str, String>, Option<f64>)> {
        let grade = Grade::of(solver, self.suite, self.pool)?;
        Ok((grade.folder(self.shape), Some(grade.points)))
    }
}

/// Gives the size of the largest, in bytes.
pub fn write(submissions: &mut [Submission], shape: Shape, draft: &mut Draft) -> Result<usize> {
    ensure_accepted(submissions);
    let mut names = HashMap::<_, Names>::new();
    let (mut largest, mut scores) = (0, String::new());
    for Submission { stem: wish, files, folder, points, .. } in &*submissions {
        let stem = names.entry(folder).or_default().take(wish);
        let mut name = stem.clone();
        for (file, text) in files {
            let ending = files::extension(file);
            // A class's file must keep its name, so one that cannot gets a folder.
            let must_keep_name = ending == "java" && file.file_stem() != Some(stem.as_ref());
            if files.len() > 1 || must_keep_name {
                // Other files are named in the sources, so only this one may be renamed.
                let is_main =
                    file.to_str() == Some(&format!("{wish}.{ending}")) && ending != "java";
                let file = if is_main { format!("{stem}.{ending}").into() } else { file.clone() };
                draft.add_text(Path::new(FOLDER).join(folder).join(&stem).join(file), text)?;
            } else {
                name = format!("{stem}.{ending}");
                draft.add_text(format!("{FOLDER}/{folder}/{name}"), text)?;
            }
        }
        largest = largest.max(files.values().map(|text| text.len() + 1).sum());
        scores
            .extend(points.map(|points| format!("{folder}/{name}:\n  score: {}\n", range(points))));
    }
    if shape.scored && shape.format == Format::V2025 && !scores.is_empty() {
        draft.add(format!("{FOLDER}/submissions.yaml"), scores)?;
    }
    Ok(largest)
}

/// A judge may add the groups up in another order.
fn range(points: f64) -> String {
    match points.fract() == 0.0 {
        true => points.to_string(),
        false => format!("[{:.4}, {:.4}]", (points - 1e-4).max(0.0), points + 1e-4),
    }
}

/// A package needs an accepted submission, even if none gets the full score.
fn ensure_accepted(submissions: &mut [Submission]) {
    if submissions.iter().any(|submission| submission.folder == ACCEPTED) {
        return;
    }
    let partial = submissions.iter_mut().rev().filter(|entry| entry.folder == grading::PARTIAL);
    match partial.max_by(|a, b| a.points.unwrap_or(0.0).total_cmp(&b.points.unwrap_or(0.0))) {
        Some(best) => {
            best.folder = ACCEPTED;
            let origin = &best.origin;
            style::note(format_args!("nothing gets the full score, so {origin} is in accepted/"));
        }
        None => style::note(
            "the package has no accepted submission, and judges ask for one\nPut a solution in \
             the problem's submissions/accepted/, and export again.",
        ),
    }
}

fn find_programs<'a>(folder: &Path, wanted: &Wanted<'a>) -> Result<Vec<(Found<'a>, Expectation)>> {
    let mut programs = Vec::new();
    for verdict in files::entries(folder)?.into_iter().filter(|entry| entry.is_dir()) {
        let name = verdict.file_name().unwrap_or_default().to_string_lossy();
        let expectation = Expectation::of_folder(&name)
            .map_err(|unknown| format!("{}: {unknown}", verdict.display()))?;
        let find::Listing { programs: found, unplayable } =
            wanted.finder.solvers(&verdict, &|_| false)?;
        for (other, _) in unplayable {
            leave_out(&other.display().to_string(), "it is not in a known language");
        }
        programs.extend(found.into_iter().map(|found| (found, expectation.clone())));
    }
    Ok(programs)
}

/// A program with the headers and modules that it uses; `None` for an executable.
fn sources(program: &Found, hidden: &Hidden) -> Result<Option<Sources>> {
    let path = &program.path;
    Ok(match &program.shape {
        find::Shape::Executable => None,
        find::Shape::Folder(starts) => {
            program.choice().map_err(|why| format!("{}: {why}", path.display()))?;
            Some(Sources::of_folder(path, &starts[0], hidden)?)
        }
        find::Shape::Source(language) => {
            Some(Sources::of_file(path, language, hidden, &files::entries(folder_of(path))?)?)
        }
    })
}

fn leave_out(origin: &str, reason: &str) {
    style::note(format_args!("{origin} is left out: {reason}"));
}
