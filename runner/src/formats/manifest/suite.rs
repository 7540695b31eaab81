//! A manifest's own cases.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Manifest;
use super::keys::{Entry, GroupKeys};
use crate::Result;
use crate::model::scoring::SAMPLE;
use crate::model::{Case, Folder, Input, Recipe, Test, name_seed};

/// The samples, then each group.
pub(super) fn read(manifest: &Manifest, folder: &Folder, samples: &[PathBuf]) -> Result<Vec<Case>> {
    let mut inputs = file_inputs(folder, SAMPLE, samples)?;
    for GroupKeys { name: group, params, cases, .. } in &manifest.groups {
        let mut numbers = HashMap::new();
        for entry in cases.iter().map(toml::Spanned::get_ref) {
            if let Some(name) = &entry.generator {
                let (generator, mut given) = (manifest.generator(name)?, params.clone());
                given.retain(|name, _| generator.params.contains_key(name));
                given.extend(entry.params.clone());
                let params = generator.complete(&given)?;
                for _ in 0..entry.count.unwrap_or(1) {
                    let number = numbers.entry(name).and_modify(|last| *last += 1).or_insert(1);
                    let case = format!("{group}/{name}-{number}");
                    let recipe = Recipe::seeded(name, params.clone(), name_seed(&case));
                    inputs.push((case, recipe.into()));
                }
            } else if let Some(path) = &entry.input {
                inputs.extend(file_inputs(folder, group, &folder.inputs(path)?)?);
            } else if let Entry { name: Some(name), text: Some(text), .. } = entry {
                inputs.push((format!("{group}/{name}"), Input::Text(text.clone())));
            }
        }
    }
    let (mut names, terms) = (HashSet::new(), Arc::new(manifest.terms()));
    if let Some((name, _)) = inputs.iter().find(|(name, _)| !names.insert(name)) {
        bail!("{folder}: two cases are named {name}\nRename one.");
    }
    let case =
        |(name, input): (_, Input)| Case { name, test: Test::new(input, &terms), in_suite: true };
    Ok(inputs.into_iter().map(case).collect())
}

pub(super) fn case_name(group: &str, file: &Path) -> String {
    format!("{group}/{}", file.file_stem().unwrap_or_default().display())
}

fn file_inputs(folder: &Folder, group: &str, files: &[PathBuf]) -> Result<Vec<(String, Input)>> {
    let input = |file: &Path| match folder.on_disk() {
        Some(folder) => Ok(Input::File(folder.join(file))),
        None => folder.read(file).map(Input::Text),
    };
    files.iter().map(|file| Ok((case_name(group, file), input(file)?))).collect()
}
