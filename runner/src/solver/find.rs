//! From the paths on the command line to solvers.

use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::languages::{Language, Languages};
use super::sources::{MAX_DEPTH, is_main};
use super::toolchain::search_path;
use crate::Result;
use crate::files::{self, At};
use crate::process::is_executable;

/// A program that has been found and not yet built.
#[derive(Debug, Clone)]
pub struct Found<'a> {
    pub path: PathBuf,
    pub shape: Shape<'a>,
}

#[derive(Debug, Clone, Copy)]
pub enum Shape<'a> {
    Source(&'a Language),
    Folder(&'a Language),
    Executable,
}

#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub languages: &'a Languages,
    /// Goes before the others that have the same extension.
    pub preferred: Option<&'a Language>,
}

impl<'a> Finder<'a> {
    /// The solvers at a path, and the entries of a folder that are none.
    pub fn solvers(&self, path: &Path) -> Result<(Vec<Found<'a>>, Vec<PathBuf>)> {
        if !path.metadata().at("read the solver", path)?.is_dir() {
            return Ok((
                vec![self.program(path).ok_or_else(|| self.not_a_program(path))?],
                Vec::new(),
            ));
        }
        let (mut found, mut others) = (Vec::new(), Vec::new());
        for entry in files::entries(path)? {
            match self.program(&entry) {
                Some(solver) => found.push(solver),
                None if self.is_expected(&entry) => {}
                None => others.push(entry),
            }
        }
        if found.is_empty() {
            return Err(format!(
                "{} holds no solver\nFor a folder of inputs, use --input.",
                path.display()
            )
            .into());
        }
        Ok((found, others))
    }

    /// A file, or a folder that is one program.
    pub fn program(&self, path: &Path) -> Option<Found<'a>> {
        let shape = if path.is_dir() {
            let walk =
                walkdir::WalkDir::new(path).min_depth(1).max_depth(MAX_DEPTH).sort_by_file_name();
            let entries =
                walk.into_iter().filter_entry(|entry| !files::is_hidden(entry.path())).flatten();
            let sources =
                entries.filter_map(|entry| Some((self.language(entry.path())?, entry.into_path())));
            // A file named main decides; else the table's order does, which puts scripts last.
            let rank = |(language, file): &(&Language, PathBuf)| {
                (!is_main(file), self.languages.all().position(|known| known == *language))
            };
            Shape::Folder(sources.min_by_key(rank)?.0)
        } else if let Some(language) = self.language(path) {
            Shape::Source(language)
        } else {
            // Some file systems mark every file as executable.
            let start = first_line(path);
            let is_program = start.starts_with("#!") || start.starts_with("\x7fELF");
            (is_program && is_executable(path)).then_some(Shape::Executable)?
        };
        Some(Found { path: path.into(), shape })
    }

    fn language(&self, path: &Path) -> Option<&'a Language> {
        let fits = |language: &&Language| language.is_source(path) && path.is_file();
        let candidates: Vec<_> = self.languages.all().filter(fits).collect();
        if candidates.len() < 2 {
            return candidates.first().copied();
        }
        let line = first_line(path);
        let is_named = |language: &&Language| {
            line.starts_with("#!")
                && language.shebang.as_ref().is_some_and(|word| line.contains(word))
        };
        let is_installed =
            |language: &&Language| language.tools.iter().any(|tool| search_path(tool).is_some());
        let in_order = candidates.iter().copied();
        let chosen = in_order.clone().filter(is_named).chain(in_order).find(is_installed);
        self.preferred.filter(fits).or(chosen).or(Some(candidates[0]))
    }

    /// Whether nobody would wonder why this entry of a folder is not played.
    fn is_expected(&self, entry: &Path) -> bool {
        self.languages.all().any(|language| language.is_companion(entry))
            || files::extension(entry) == "in"
            || entry.ends_with("__pycache__")
    }

    fn not_a_program(&self, path: &Path) -> String {
        let extensions: IndexSet<_> =
            self.languages.all().map(|language| format!(".{}", language.extensions[0])).collect();
        format!(
            "{} is neither executable nor in a known language ({})\nGive a command after `--`, or \
             add its language to languages.toml. For an input file, use --input.",
            path.display(),
            Vec::from_iter(extensions).join(" "),
        )
    }
}

/// Empty for a file that cannot be read, which is reported when it is built.
pub fn first_line(path: &Path) -> String {
    let mut start = Vec::new();
    if let Some(file) = path.is_file().then(|| std::fs::File::open(path).ok()).flatten() {
        let _ = file.take(512).read_to_end(&mut start);
    }
    files::decode(&start).lines().next().unwrap_or_default().into()
}
