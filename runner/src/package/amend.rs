//! What a package does to a program's sources before they are built.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::root::program_files;
use super::unsupported;
use crate::Result;
use crate::solver::languages::Language;
use crate::solver::sources::Sources;
use crate::solver::starts::is_main;

#[derive(Debug, Default)]
pub struct Amendments {
    /// What `{{name}}` stands for in the package's own files.
    pub constants: BTreeMap<String, String>,
    /// Of those that fit a solver's language, the first is added to it.
    pub includes: Vec<Include>,
    /// Files that every program of the jury's may include.
    pub resources: Vec<PathBuf>,
    /// If set, the only source extensions that solvers may have.
    pub languages: Option<Vec<String>>,
    pub code_kib: Option<u64>,
}

#[derive(Debug)]
pub struct Include {
    /// A source extension of its language; `None` for any.
    pub language: Option<String>,
    /// Files, and folders whose contents are meant.
    pub paths: Vec<PathBuf>,
}

impl Amendments {
    pub fn substitute(&self, text: &str) -> String {
        let mut parts = text.split_inclusive("}}");
        let mut result = String::with_capacity(text.len());
        for part in &mut parts {
            let sequence = part.strip_suffix("}}").and_then(|open| open.rsplit_once("{{"));
            match sequence.and_then(|(before, name)| Some((before, self.constants.get(name)?))) {
                Some((before, value)) => result.extend([before, value]),
                None => result += part,
            }
        }
        result
    }

    /// For a solver. The error is its compile error.
    pub fn amend_solver(&self, language: &Language, sources: &mut Sources) -> Result<()> {
        let fits = |extension: &String| language.extensions.contains(extension);
        if self.languages.as_ref().is_some_and(|allowed| !allowed.iter().any(fits)) {
            return Err(format!("this problem may not be solved in {}", language.name).into());
        }
        let size: usize = sources.files.values().map(Vec::len).sum();
        if let Some(most) = self.code_kib.filter(|&most| size.div_ceil(1024) as u64 > most) {
            return Err(format!("the source is over the problem's limit of {most} KiB").into());
        }
        let include = self.includes.iter().find(|include| include.language.iter().all(fits));
        for path in include.iter().flat_map(|include| &include.paths) {
            for (name, text) in self.texts(path)? {
                if language.is_source(&name) && !sources.compiled.contains(&name) {
                    sources.compiled.push(name.clone());
                }
                if language.is_source(&name) && is_main(&name) {
                    sources.main = name.clone();
                }
                sources.files.insert(name, text.into());
            }
        }
        Ok(())
    }

    /// For one of the package's own programs, at `path`.
    pub fn amend_own(&self, path: &Path, sources: &mut Sources) -> Result<()> {
        // A folder is taken whole: a program may read the data that lies beside it.
        let folder = path.is_dir().then_some(path);
        for path in folder.into_iter().chain(self.resources.iter().map(PathBuf::as_path)) {
            for (name, bytes) in program_files(path)? {
                sources.files.entry(name).or_insert(bytes);
            }
        }
        for bytes in sources.files.values_mut() {
            let piece = |chunk: std::str::Utf8Chunk| {
                [self.substitute(chunk.valid()).as_bytes(), chunk.invalid()].concat()
            };
            *bytes = bytes.utf8_chunks().flat_map(piece).collect();
        }
        Ok(())
    }

    /// The files at a path, with the constants filled in.
    pub fn texts(&self, path: &Path) -> Result<BTreeMap<PathBuf, String>> {
        let text = |(name, bytes): (PathBuf, _)| match String::from_utf8(bytes) {
            Ok(text) => Ok((name, self.substitute(&text))),
            Err(_) => Err(unsupported(path, format!("the binary file {}", name.display()))),
        };
        program_files(path)?.into_iter().map(text).collect()
    }
}
