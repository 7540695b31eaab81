//! Building a solver together with a grader, which holds `main` and calls the solver's functions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::compile::BuildError;
use super::languages::Language;
use super::reading::{acts, has_entry};
use super::sources::Sources;
use super::toolchain::Toolchain;

/// Adds those of the `graders` that are in the solver's language, in place of its own copies.
pub(super) fn link(
    graders: &BTreeMap<PathBuf, Vec<u8>>,
    language: &Language,
    toolchain: &Toolchain,
    solver: &mut Sources,
) -> Result<(), BuildError> {
    if graders.is_empty() {
        return Ok(());
    }
    let mut grader = Sources { files: graders.clone(), ..Sources::default() };
    grader.files.retain(|file, _| language.is_source(file) || language.is_companion(file));
    let is_script = language.entry.is_none();
    let is_pascal = language.is_source("any.pas".as_ref());
    let starts = |text: &str| match (is_script, is_pascal) {
        (true, _) => acts(text),
        (_, true) => has_entry(&text.to_lowercase(), language),
        _ => has_entry(text, language),
    };
    let found = grader.texts().find(|(file, text)| language.is_source(file) && starts(text));
    let Some((main, text)) = found else {
        return Err(BuildError::Rejected(format!(
            "this problem has no grader in {}",
            language.name
        )));
    };
    if !is_script && solver.compiled.len() > 1 {
        // A folder often holds the sample grader too, under any name.
        let files = &solver.files;
        solver.compiled.retain(|file| !starts(&String::from_utf8_lossy(&files[file])));
    }
    if language.is_python {
        let is_taken =
            |file: &PathBuf| grader.files.contains_key(file) || solver.files.contains_key(file);
        let foreign = python_imports(&text)
            .filter(|name| *name != "numpy" && !toolchain.modules.iter().any(|it| it == name));
        let lacking =
            foreign.map(|name| Path::new(name).with_extension("py")).filter(|it| !is_taken(it));
        // The solver is also the module that the grader lacks, whatever its own file is called.
        for module in Vec::from_iter(lacking) {
            solver.files.insert(module, solver.files[&solver.main].clone());
        }
    }
    if is_pascal
        && let Some(unit) = pascal_unit(&String::from_utf8_lossy(&solver.files[&solver.main]))
    {
        solver
            .files
            .insert(Path::new(&unit).with_extension("pas"), solver.files[&solver.main].clone());
    }
    solver.main = main.clone();
    solver.compiled.extend(grader.files.keys().filter(|file| language.is_source(file)).cloned());
    solver.compiled.sort();
    solver.compiled.dedup();
    solver.files.extend(grader.files.clone());
    Ok(())
}

fn python_imports(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| {
        let line = line.trim_start().split('#').next().unwrap_or_default();
        let from = line.strip_prefix("from ").and_then(|rest| rest.split_whitespace().next());
        let names = from.or(line.strip_prefix("import ")).unwrap_or_default().split(',');
        names.filter_map(|name| name.split([' ', '.', ';']).find(|word| !word.is_empty()))
    })
}

/// A unit is found only in a file of its name.
fn pascal_unit(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let name =
        text.lines().find_map(|line| line.trim().strip_prefix("unit ")?.strip_suffix(';'))?.trim();
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then(|| name.into())
}
