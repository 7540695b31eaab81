//! A problem's own cases.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::random::name_seed;
use super::{Case, Input};
use crate::Result;
use crate::catalog::Problem;

const SAMPLES: &str = "samples";

/// The sample inputs, relative to the problem's folder.
pub fn samples(problem: &Problem) -> Result<Vec<PathBuf>> {
    match problem.folder.contains(SAMPLES.as_ref()) {
        true => problem.folder.inputs(SAMPLES.as_ref()),
        false => Ok(Vec::new()),
    }
}

/// The samples, then each group.
pub fn suite(problem: &Problem) -> Result<Vec<Case>> {
    if let Some(package) = &problem.package {
        return Ok(package.cases());
    }
    let manifest = &problem.manifest;
    let mut cases = Vec::new();
    for sample in samples(problem)? {
        cases.push(file_case(problem, "sample", &sample)?);
    }
    for group in &manifest.groups {
        let mut numbers = HashMap::new();
        for entry in group.cases.iter().map(toml::Spanned::get_ref) {
            if let Some(generator) = &entry.generator {
                let params = manifest.entry_params(group, entry, generator)?;
                for _ in 0..entry.count.unwrap_or(1) {
                    let number =
                        numbers.entry(generator).and_modify(|last| *last += 1).or_insert(1);
                    let name = format!("{}/{generator}-{number}", group.name);
                    let (generator, params, seed) =
                        (generator.clone(), params.clone(), name_seed(&name));
                    cases.push(Case {
                        name,
                        input: Input::Generated { generator, params, seed },
                        in_suite: true,
                    });
                }
            } else if let Some(path) = &entry.input {
                for file in problem.folder.inputs(path)? {
                    cases.push(file_case(problem, &group.name, &file)?);
                }
            } else if let (Some(name), Some(text)) = (&entry.name, &entry.text) {
                let name = format!("{}/{name}", group.name);
                cases.push(Case { name, input: Input::Text(text.clone()), in_suite: true });
            }
        }
    }
    let mut names = HashSet::new();
    match cases.iter().find(|case| !names.insert(&case.name)) {
        Some(Case { name, .. }) => {
            Err(format!("{}: two cases are named {name}\nRename one.", problem.folder).into())
        }
        None => Ok(cases),
    }
}

fn file_case(problem: &Problem, group: &str, file: &Path) -> Result<Case> {
    let input = match problem.folder.on_disk() {
        Some(folder) => Input::File(folder.join(file)),
        None => Input::Text(problem.folder.read(file)?),
    };
    let name = format!("{group}/{}", file.file_stem().unwrap_or_default().display());
    Ok(Case { name, input, in_suite: true })
}
