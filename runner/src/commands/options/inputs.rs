//! Choosing cases.

use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::Result;
use crate::catalog::manifest::{Params, choose};
use crate::catalog::{Manifest, Problem};
use crate::names::Unknown;
use crate::plan::{self, Case, Cases, Input};
use crate::process::Secrets;
use crate::report::style::{self, count};
use crate::worker::{Job, Pool};

#[derive(clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct InputArgs {
    /// An input file, or a folder to search for *.in (repeatable)
    #[arg(long = "input", value_name = "PATH", conflicts_with_all = ["names", "generated"])]
    pub paths: Vec<PathBuf>,
    /// Only this case or group of the problem's suite (repeatable)
    #[arg(long = "case", value_name = "NAME", conflicts_with = "generated")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub generated: GeneratorArgs,
}

#[derive(clap::Args)]
#[group(id = "generated")]
pub struct GeneratorArgs {
    /// Generate this many cases
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub cases: Option<u32>,
    /// The generator [default: the problem's first]
    #[arg(long, value_name = "NAME")]
    pub generator: Option<String>,
    /// A parameter of the generator, such as n=100 (repeatable)
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parse_param)]
    pub params: Vec<(String, i64)>,
    /// The seed of the generated cases [default: random, and printed]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
}

/// The cases of a run.
pub struct Chosen {
    pub cases: Cases,
    /// The cases in words.
    pub description: String,
    /// Where they and the problem's data are.
    pub secrets: Secrets,
}

fn parse_param(text: &str) -> Result<(String, i64), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as n=100")?;
    Ok((
        name.trim().into(),
        value.trim().parse().map_err(|_| format!("`{value}` is not an integer"))?,
    ))
}

impl GeneratorArgs {
    pub fn is_given(&self) -> bool {
        self.cases.is_some()
            || self.generator.is_some()
            || !self.params.is_empty()
            || self.seed.is_some()
    }

    fn choose(&self, manifest: &Manifest, default_count: usize) -> Result<(Cases, String)> {
        let generator =
            choose("generator", &manifest.generators, self.generator.as_deref())?.to_owned();
        let params =
            manifest.complete_params(&generator, &Params::from_iter(self.params.clone()))?;
        let seed = self.seed.unwrap_or_else(plan::fresh_seed);
        if self.seed.is_none() {
            style::note(format_args!("generating with --seed {seed}"));
        }
        let number = self.cases.map_or(default_count, |cases| cases as usize);
        let values: String =
            params.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        let description = format!("{} of {generator}{values}, seed {seed}", count(number, "case"));
        Ok((Cases::Generated { generator, params, seed, count: number }, description))
    }
}

impl InputArgs {
    /// With no arguments, the problem's suite. A generator makes `default_count` cases unless told.
    pub fn choose(&self, problem: &Problem, default_count: usize) -> Result<Chosen> {
        let mut secrets = Secrets::default();
        problem.folder.on_disk().into_iter().for_each(|folder| secrets.insert(folder));
        let (cases, description) = if self.generated.is_given() {
            self.generated.choose(&problem.manifest, default_count)?
        } else if self.paths.is_empty() {
            let cases = self.of_suite(problem)?;
            for case in &cases {
                if let Input::File(path) = &case.input {
                    secrets.insert(path);
                }
            }
            let description = format!("{} of the suite", count(cases.len(), "case"));
            (Cases::Listed(cases), description)
        } else {
            let cases = plan::from_paths(&self.paths, &mut secrets)?;
            let description = count(cases.len(), "input file");
            (Cases::Listed(cases), description)
        };
        Ok(Chosen { cases, description, secrets })
    }

    /// With no arguments, one generated case.
    pub fn choose_or_generate(&self, problem: &Problem) -> Result<Cases> {
        match self.paths.is_empty() && self.names.is_empty() {
            true => Ok(self.generated.choose(&problem.manifest, 1)?.0),
            false => Ok(self.choose(problem, 1)?.cases),
        }
    }

    fn of_suite(&self, problem: &Problem) -> Result<Vec<Case>> {
        let mut cases = plan::suite(problem)?;
        let selects =
            |name: &String, case: &Case| std::path::Path::new(&case.name).starts_with(name);
        if let Some(name) =
            self.names.iter().find(|name| !cases.iter().any(|case| selects(name, case)))
        {
            return Err(Unknown::new("case", name, cases.iter().map(|case| &case.name)).into());
        }
        cases.retain(|case| {
            self.names.is_empty() || self.names.iter().any(|name| selects(name, case))
        });
        match cases.is_empty() {
            true => {
                Err("this problem has no samples or groups\nUse --cases N or --input PATH.".into())
            }
            false => Ok(cases),
        }
    }
}

impl Chosen {
    /// Refuses an invalid file now, rather than hours into a run.
    pub fn validate(&self, pool: &mut Pool) -> Result<()> {
        let Cases::Listed(cases) = &self.cases else { return Ok(()) };
        let written = cases.iter().filter(|case| !matches!(case.input, Input::Generated { .. }));
        let jobs =
            written.map(|case| (case, Job::Input { input: case.input.clone(), want_text: false }));
        pool.run(jobs, |case, done| {
            done.into_input(|| case.origin()).map(|_| ControlFlow::Continue(()))
        })
    }
}
