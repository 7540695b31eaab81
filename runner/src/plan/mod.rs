//! The cases of a run.

mod random;
mod recipe;
mod replay;
mod shard;
mod suite;
pub mod sweep;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use random::{Stream, case_seed, fresh_seed};
pub use recipe::{Recipe, Recording, Style, Tape};
pub use replay::Replay;
pub use shard::{Place, Shard};
pub use suite::{samples, suite};

use crate::Result;
use crate::catalog::inputs_in;
use crate::catalog::manifest::Params;
use crate::files::{self, At, MAX_INPUT_MIB};
use crate::process::{Secrets, Stamp};
use crate::worker::interactor::Test;

/// How to get the text of an input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Input {
    File(#[serde(with = "crate::words::any_path")] PathBuf),
    Text(String),
    Generated {
        generator: String,
        params: Params,
        seed: u64,
    },
    /// What a search made of a generator's draws.
    Drawn(Arc<Recipe>),
    /// One of a package's own.
    Test(Box<Test>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    /// Unique in its run. The folder in it names its group.
    pub name: String,
    pub input: Input,
    pub in_suite: bool,
}

/// Generated cases are made when they are asked for, so a million take no memory.
#[derive(Debug, Clone)]
pub enum Cases {
    Listed(Vec<Case>),
    /// `count` cases at each of `points`, whose values replace those in `params`. A run that sweeps
    /// nothing has one empty point. Every point has the same seeds.
    Generated {
        generator: String,
        params: Params,
        points: Vec<Params>,
        seed: u64,
        count: usize,
    },
}

impl Case {
    /// The arguments that select this case again.
    pub fn arguments(&self) -> Vec<String> {
        match &self.input {
            _ if self.in_suite => vec!["--case".into(), self.name.clone()],
            Input::File(path) => vec!["--input".into(), crate::words::word(path)],
            Input::Text(_) | Input::Drawn(_) | Input::Test(_) => {
                vec!["--input".into(), self.name.clone()]
            }
            Input::Generated { generator, params, seed } => {
                let mut arguments = vec!["--generator".into(), generator.clone()];
                for (name, value) in params {
                    arguments.extend(["--param".into(), format!("{name}={value}")]);
                }
                arguments.extend(["--seed".into(), seed.to_string(), "--cases".into(), "1".into()]);
                arguments
            }
        }
    }

    /// The files that it is read from, as they are now.
    pub fn stamp(&self) -> Stamp {
        let paths = match &self.input {
            Input::File(path) => vec![path.clone(), crate::package::answer_beside(path)],
            Input::Test(test) => vec![test.input.clone(), test.answer.clone()],
            _ => Vec::new(),
        };
        Stamp::of(paths.into_iter().filter(|path| path.is_file()))
    }

    /// Where it comes from, for an error.
    pub fn origin(&self) -> String {
        match &self.input {
            Input::File(path) => crate::words::name(path),
            Input::Text(_) | Input::Drawn(_) | Input::Test(_) => self.name.clone(),
            Input::Generated { .. } => format!("{} ({})", self.name, self.arguments().join(" ")),
        }
    }
}

impl Cases {
    pub fn len(&self) -> usize {
        match self {
            Self::Listed(cases) => cases.len(),
            Self::Generated { points, count, .. } => points.len() * count,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Case {
        match self {
            Self::Listed(cases) => cases[index].clone(),
            Self::Generated { generator, params, points, seed, count } => {
                let (point, index) = (&points[index / count], index % count);
                let name = format!("{generator}-{}", index + 1);
                Case {
                    name: if point.is_empty() { name } else { sweep::label(point) + "/" + &name },
                    input: Input::Generated {
                        generator: generator.clone(),
                        params: params.clone().into_iter().chain(point.clone()).collect(),
                        seed: case_seed(*seed, index as u64),
                    },
                    in_suite: false,
                }
            }
        }
    }

    /// The values that a case gives to the swept parameters.
    pub fn swept(&self, index: usize) -> Params {
        match self {
            Self::Listed(_) => Params::new(),
            Self::Generated { points, count, .. } => points[index / count].clone(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Case> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// The cases in files and folders, each of which is added to `secrets`.
pub fn from_paths(paths: &[PathBuf], secrets: &mut Secrets) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let mut add = |name: PathBuf, input| {
        cases.push(Case {
            name: crate::words::name(name.with_extension("")),
            input,
            in_suite: false,
        });
    };
    for path in paths {
        secrets.insert(path);
        let kind = path.metadata().at("read", path)?;
        if kind.is_dir() {
            let found = inputs_in(path)?;
            if found.is_empty() {
                let advice = "Name each input file, or rename them.";
                return Err(format!("{} holds no *.in file\n{advice}", path.display()).into());
            }
            // Cases directly inside take the folder's name, so that they join that group.
            let own_name = path.file_name().map_or(Path::new(""), Path::new);
            for input in found {
                let file = path.join(&input.relative);
                if input.linked {
                    secrets.insert(&file);
                }
                let nested = input.relative.components().count() > 1;
                add(
                    if nested { input.relative } else { own_name.join(input.relative) },
                    Input::File(file),
                );
            }
        } else if kind.is_file()
            && !["/dev/stdin", "/dev/fd"].iter().any(|ours| path.starts_with(ours))
        {
            add(path.clone(), Input::File(path.clone()));
        } else {
            // A pipe can be read only once, and only by us.
            add(path.clone(), Input::Text(files::read_text(path, MAX_INPUT_MIB)?));
        }
    }
    let mut seen = HashSet::new();
    cases.retain(|case| seen.insert(case.origin()));
    if cases.iter().map(|case| &case.name).collect::<HashSet<_>>().len() < cases.len() {
        cases.iter_mut().for_each(|case| case.name = case.origin());
    }
    Ok(cases)
}
