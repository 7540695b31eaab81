//! Building a package's programs. They are strangers' code, so they are confined as solvers are.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Amendments, Submission, script};
use crate::Result;
use crate::files::MAX_INPUT_MIB;
use crate::files::first_line;
use crate::limits::Limits;
use crate::process::{Confinement, Ending, Keeper, Launch, Stamp};
use crate::solver::find::{Finder, Found, Shape};
use crate::solver::languages::{Language, Languages};
use crate::solver::sources::Sources;
use crate::solver::starts::Start;
use crate::solver::toolchain::search_path;
use crate::solver::{Hidden, Kind, Roster, Solver, Wanted};
use crate::worker::interactor::mishap;

/// A program of a package's: one file or a folder.
#[derive(Debug, Clone, Default)]
pub struct Tool {
    pub path: PathBuf,
    /// An id in our table of languages; by default, the extension decides.
    pub language: Option<String>,
    /// In place of the `-std=` of our table.
    pub standard: Option<String>,
    /// In a folder, the file or the class where it starts, if that is not the usual one.
    pub entry: Option<PathBuf>,
}

/// A program that is built.
#[derive(Debug, Clone)]
pub struct Ready {
    pub launch: Launch,
    pub files: Stamp,
    pub digest: String,
}

/// All that building a package's programs takes.
pub struct Workshop<'a> {
    pub amendments: &'a Amendments,
    pub confinement: Confinement,
    pub jobs: usize,
}

impl Tool {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// `None` for an executable.
    fn language(&self, finder: Finder) -> Result<Option<Language>, String> {
        let is_old_python = |line: String| line.starts_with("#!") && line.contains("python2");
        let shape = match &self.language {
            Some(id) => finder.languages.get(id).ok().map(Shape::Source),
            None if is_old_python(first_line(&self.path)) => return Err(unknown("Python 2")),
            None => finder.program(&self.path).map(|found| found.shape),
        };
        let mut language = match shape {
            Some(Shape::Source(language)) => language.clone(),
            Some(Shape::Folder(starts)) => starts[0].language.clone(),
            Some(Shape::Executable) => return Ok(None),
            None => return Err(unknown(self.language.as_deref().unwrap_or("its language"))),
        };
        if let Some(standard) = &self.standard {
            let flags = language.compile.iter_mut().filter(|flag| flag.starts_with("-std="));
            flags.for_each(|flag| *flag = format!("-std={standard}"));
        }
        Ok(Some(language))
    }

    /// A jury's folder may hold tools beside the program, which is then the first that can start.
    fn found<'a>(&self, language: Option<&'a Language>, finder: Finder) -> Found<'a> {
        let shape = match language {
            None => Shape::Executable,
            Some(language) if self.path.is_dir() => {
                let entry = self.entry.iter().flat_map(|entry| {
                    let class =
                        entry.to_string_lossy().replace('.', "/") + "." + &language.extensions[0];
                    [entry.clone(), class.into()]
                });
                let usual = crate::solver::starts::starts(&self.path, finder)
                    .into_iter()
                    .map(|start| start.file);
                let file = entry
                    .chain(usual)
                    .find(|file| language.is_source(file) && self.path.join(file).is_file());
                Shape::Folder(vec![Start { file: file.unwrap_or_default(), language }])
            }
            Some(language) => Shape::Source(language),
        };
        Found { path: self.path.clone(), shape }
    }
}

fn unknown(language: &str) -> String {
    format!("{language} is not in the table of languages. Add it to languages.toml")
}

impl Workshop<'_> {
    /// Builds the jury's programs side by side. Any failure is an error.
    pub fn tools(&self, tools: &[&Tool], limits: &Limits) -> Result<Vec<Ready>> {
        let languages = Languages::load(None)?;
        let amend = |path: &Path, _: &Language, sources: &mut Sources| {
            self.amendments.amend_own(path, sources)
        };
        let wanted = Wanted { amend: Some(&amend), ..self.wanted(&languages, limits) };
        let compiled: Vec<_> =
            tools.iter().copied().filter(|tool| !script::has(&tool.path)).collect();
        let mut solvers = build(&compiled, &wanted, Hidden::default())?.into_iter();
        let ready = |tool: &&Tool| {
            let failed = |why| format!("cannot build {}: {why}", tool.path.display());
            let mut ready = match script::has(&tool.path) {
                true => script::build(&tool.path, self, &languages, limits)
                    .map_err(|why| failed(why.to_string()))?,
                false => {
                    let solver = solvers.next().ok_or("a build was lost")?.map_err(failed)?;
                    match &solver.kind {
                        Kind::Program(program) => Ready {
                            launch: program.launch.clone(),
                            files: program.files.clone(),
                            digest: solver.digest.clone(),
                        },
                        Kind::Uncompiled(message) => {
                            return Err(failed(format!("\n{message}")).into());
                        }
                        Kind::Strategy => return Err("a program was built as a strategy".into()),
                    }
                }
            };
            ready.launch.caps.file_bytes = MAX_INPUT_MIB << 20;
            Ok(ready)
        };
        tools.iter().map(ready).collect()
    }

    /// Builds submissions as solvers. The inner error says why one cannot be played here.
    pub fn submissions(
        &self,
        submissions: &[&Submission],
        wanted: &Wanted,
        hidden: Hidden,
    ) -> Result<Vec<Result<Arc<Solver>, String>>> {
        let amend = |path: &Path, language: &Language, sources: &mut Sources| {
            let submission = submissions.iter().find(|submission| submission.tool.path == path);
            let entry = submission.and_then(|submission| submission.tool.entry.as_ref());
            if let Some(entry) = entry.filter(|entry| sources.files.contains_key(*entry)) {
                sources.main = entry.clone();
            }
            self.amendments.amend_solver(language, sources)?;
            self.amendments.amend_own(path, sources)
        };
        // The ICPC tools run Python with PyPy, so that is what juries' time limits assume.
        let pypy = wanted.finder.languages.get("pypy").ok();
        let pypy = pypy.filter(|pypy| pypy.tools.iter().any(|tool| search_path(tool).is_some()));
        let finder = Finder { preferred: wanted.finder.preferred.or(pypy), ..wanted.finder };
        let tools: Vec<_> = submissions.iter().map(|submission| &submission.tool).collect();
        build(&tools, &Wanted { finder, amend: Some(&amend), ..*wanted }, hidden)
    }

    /// With none of the user's options.
    pub fn wanted<'a>(&self, languages: &'a Languages, limits: &'a Limits) -> Wanted<'a> {
        Wanted {
            paths: &[],
            command: &[],
            only: &[],
            finder: Finder { languages, preferred: None },
            grants: &[],
            confinement: self.confinement,
            limits,
            jobs: self.jobs,
            amend: None,
        }
    }
}

fn build(
    tools: &[&Tool],
    wanted: &Wanted,
    hidden: Hidden,
) -> Result<Vec<Result<Arc<Solver>, String>>> {
    let languages: Vec<_> = tools.iter().map(|tool| tool.language(wanted.finder)).collect();
    let known = tools.iter().zip(&languages);
    let found = known.filter_map(|(tool, language)| {
        Some(tool.found(language.as_ref().ok()?.as_ref(), wanted.finder))
    });
    let roster = Roster::build_found(&found.collect::<Vec<_>>(), wanted, hidden)?;
    let result = |(tool, language): (&&Tool, &Result<_, String>)| {
        language.as_ref().map_err(String::clone)?;
        let name = crate::words::name(&tool.path);
        let skipped = roster.skipped.iter().find(|skipped| skipped.0 == name);
        let solver = roster.solvers.iter().find(|solver| solver.name == name);
        solver.cloned().ok_or_else(|| skipped.map(|skipped| skipped.1.clone()).unwrap_or_default())
    };
    Ok(tools.iter().zip(&languages).map(result).collect())
}

impl Ready {
    /// Runs it to its end, in `folder` or else an empty one.
    pub fn run(
        &self,
        keeper: &mut Keeper,
        args: &[String],
        folder: Option<&Path>,
        [stdin, stdout]: [Option<&File>; 2],
    ) -> Result<Ending> {
        let mut launch = Launch { folder: folder.map(PathBuf::from), ..self.launch.clone() };
        launch.command.extend_from_slice(args);
        let ending = keeper.run(&launch, stdin, stdout, 3 * launch.caps.cpu)?;
        self.files.check()?;
        match ending.trouble {
            Some(_) => {
                Err(format!("a program of the problem's {}", mishap(&ending, launch.caps)).into())
            }
            None => Ok(ending),
        }
    }

    /// How it ended and what it said, worded to follow its name.
    pub fn complaint(&self, ending: &Ending) -> String {
        format!("{}\n{}", mishap(ending, self.launch.caps), ending.stderr.trim()).trim_end().into()
    }
}
