//! The inputs and answers that a Polygon package leaves out. They are made once, into our cache.

use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::{Package, Tool, Workshop, case};
use crate::Result;
use crate::cache::Entry;
use crate::files::At;
use crate::limits::Limits;
use crate::process::{Keeper, Secrets};
use crate::record::Verdict;
use crate::report::Progress;
use crate::solver::languages::Languages;
use crate::solver::{Hidden, shell_words};
use crate::worker::interactor::Afterwards;
use crate::worker::{Job, Judge, Keep, Pool, Setup};

/// The main solution's time, as a multiple of the limit. A slow machine must not stop it here.
const LENIENCE: f64 = 10.0;

#[derive(Debug, Default)]
pub struct Missing {
    /// Changes with all that they are made from.
    pub key: String,
    /// By position among the tests.
    inputs: Vec<(usize, Recipe)>,
    answers: Vec<usize>,
}

#[derive(Debug)]
pub struct Recipe {
    pub generator: Tool,
    pub args: Vec<String>,
    /// The file that it writes this input to, among others. By default, that is its stdout.
    pub file: Option<String>,
}

impl Missing {
    /// Gives the path that the input will have.
    pub fn add_input(&mut self, test: usize, recipe: Recipe) -> Result<PathBuf> {
        self.inputs.push((test, recipe));
        Ok(Entry::new(&["inputs", &self.key])?.place().join(test.to_string()))
    }

    pub fn add_answer(&mut self, test: usize) -> Result<PathBuf> {
        self.answers.push(test);
        Ok(Entry::new(&["answers", &self.key])?.place().join(test.to_string()))
    }
}

impl Package {
    /// Makes them, unless an earlier run has.
    pub fn complete(&self, setup: &Setup, jobs: usize) -> Result<()> {
        let (Missing { key, inputs, answers }, workshop) =
            (&self.missing, self.workshop(setup.confinement, jobs));
        let given = self.root.given.display();
        if !inputs.is_empty() {
            Entry::new(&["inputs", key])?.filled(|folder| self.generate(&workshop, folder))
                .map_err(|error| format!("{given}: cannot generate its tests: {error}\nUse the package's Linux form, which has them."))?;
        }
        if !answers.is_empty() {
            Entry::new(&["answers", key])?.filled(|_| self.answer(&workshop, setup))
                .map_err(|error| format!("{given}: cannot make its answers: {error}\nUse the package's Linux form, which has them."))?;
        }
        Ok(())
    }

    fn generate(&self, workshop: &Workshop, folder: &Path) -> Result<()> {
        let recipes = &self.missing.inputs;
        let tools: IndexMap<_, _> =
            recipes.iter().map(|(_, recipe)| (&recipe.generator.path, &recipe.generator)).collect();
        let built =
            workshop.tools(&tools.values().copied().collect::<Vec<_>>(), &self.judging.limits)?;
        let (mut keeper, progress) =
            (Keeper::new(workshop.confinement)?, Progress::new("generating", recipes.len()));
        let work = folder.join("work");
        let mut last_run = None;
        for (test, Recipe { generator, args, file }) in recipes {
            let (input, name) = (folder.join(test.to_string()), &self.tests[*test].0);
            let command = shell_words(&[&[super::file_name(&generator.path)], &args[..]].concat());
            // One run of a generator that writes files serves all its tests.
            if file.is_none() || last_run.as_ref() != Some(&command) {
                let _ = fs::remove_dir_all(&work);
                fs::create_dir(&work).at("create", &work)?;
                let program = &built[tools.get_index_of(&generator.path).unwrap_or_default()];
                let stdout = File::create(&input).at("write", &input)?;
                let ending = program.run(&mut keeper, args, Some(&work), [None, Some(&stdout)])?;
                if !ending.is_clean() {
                    return Err(
                        format!("for {name}, `{command}` {}", program.complaint(&ending)).into()
                    );
                }
            }
            if let Some(file) = file {
                // A link could lead to any file of the user's.
                if !work.join(file).symlink_metadata().is_ok_and(|made| made.is_file()) {
                    return Err(format!("for {name}, `{command}` wrote no file `{file}`").into());
                }
                fs::copy(work.join(file), &input).at("write", &input)?;
            }
            last_run = Some(command);
            progress.advance();
        }
        progress.clear();
        Ok(fs::remove_dir_all(&work).at("remove", &work)?)
    }

    /// An answer is what the interactor writes in a match with the main solution.
    fn answer(&self, workshop: &Workshop, setup: &Setup) -> Result<()> {
        let first = self.submissions.as_ref().map_err(String::clone)?.first();
        let main = first.filter(|main| main.expectations.iter().any(|rule| rule.bounds_time));
        let main = main.ok_or("it has no main solution")?;
        let mut setup = Setup {
            limits: Limits { time: self.limits.time * LENIENCE, ..self.limits.clone() },
            ..setup.clone()
        };
        if let Judge::Interactor(interactor) = &mut setup.judge {
            interactor.afterwards = Afterwards::Save;
        }
        let (languages, mut secrets) = (Languages::load(None)?, Secrets::default());
        self.hide(&mut secrets)?;
        let wanted = workshop.wanted(&languages, &setup.limits);
        let solver = workshop.submissions(&[main], &wanted, Hidden::new(secrets))?.remove(0)?;
        let jobs = self.missing.answers.iter().map(|&test| {
            let (name, test) = &self.tests[test];
            (
                name,
                Job::Play {
                    solver: solver.clone(),
                    input: case(name, test.clone()).input,
                    keep: Keep::default(),
                },
            )
        });
        let progress = Progress::new("making answers", self.missing.answers.len());
        Pool::start(setup, workshop.jobs)?.run(jobs, |name, done| {
            let played = done.into_played(|| name.clone())?;
            progress.advance();
            match played.verdict {
                Verdict::Ac => Ok(ControlFlow::Continue(())),
                verdict => {
                    Err(format!("{} gets {verdict} on {name}: {}", main.name, played.message)
                        .into())
                }
            }
        })?;
        progress.clear();
        Ok(())
    }
}
