//! A package's folder, from which no path or link may lead out.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::{archive, file_name};
use crate::Result;
use crate::files::{self, At, MAX_TEXT_MIB};
use crate::process::file_state;
use crate::solver::digest;

pub const MAX_ENTRIES: usize = 500_000;
const MAX_PROGRAM_FILES: usize = 10_000;

#[derive(Debug, Clone)]
pub struct Root {
    /// The folder or the archive, as the user named it.
    pub given: PathBuf,
    /// Canonical.
    pub folder: PathBuf,
    pub name: String,
}

impl Root {
    pub fn open(given: &Path) -> Result<Self> {
        let real = given.canonicalize().at("open the package", given)?;
        let (folder, name) = match real.is_dir() {
            true => (real.clone(), file_name(&real)),
            false => (archive::unpack(given)?, file_name(&real.with_extension(""))),
        };
        let root = Self { given: given.into(), folder, name };
        // A link is seen before the walk follows it. Following finds the circles.
        let walk = WalkDir::new(&root.folder).follow_links(true).min_depth(1).into_iter();
        for (count, entry) in walk.filter_entry(|entry| !files::is_hidden(entry.path())).enumerate()
        {
            match entry {
                _ if count == MAX_ENTRIES => {
                    let given = given.display();
                    return Err(
                        format!("{given} has over {MAX_ENTRIES} files\nCheck the path.").into()
                    );
                }
                Ok(entry) if entry.path_is_symlink() => drop(root.inside(entry.path())?),
                // A link to nothing matters only if it is read.
                Err(error) if error.loop_ancestor().is_none() => {}
                other => drop(other.at("search", given)?),
            }
        }
        Ok(root)
    }

    /// The path, which need not exist, of a file that the package names.
    pub fn inside(&self, path: &Path) -> Result<PathBuf> {
        let joined = self.folder.join(path);
        let is_inside = match joined.canonicalize() {
            Ok(real) => real.starts_with(&self.folder),
            Err(_) => joined.strip_prefix(&self.folder).is_ok_and(|relative| {
                relative.components().all(|part| matches!(part, Component::Normal(_)))
            }),
        };
        match is_inside {
            true => Ok(joined),
            false => Err(format!(
                "{} leads out of the package\nPut a copy of the file inside it.",
                self.shown(&joined).display()
            )
            .into()),
        }
    }

    /// A path inside, as the user would know it.
    pub fn shown(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.folder).map_or(path.into(), |relative| self.given.join(relative))
    }

    /// A pipe in a file's place would make us wait for ever.
    pub fn read(&self, path: &Path) -> Result<String> {
        let path = self.inside(path)?;
        match path.is_file() {
            true => Ok(files::read_text(&path, MAX_TEXT_MIB)?),
            false => Err(self.missing(&path)),
        }
    }

    pub fn missing(&self, path: &Path) -> crate::Error {
        format!("{} is missing\nCheck that the package is complete.", self.shown(path).display())
            .into()
    }
}

/// Changes when a file at or below these paths does. It reads none of them.
pub fn stamp<'a>(paths: impl IntoIterator<Item = &'a Path>) -> String {
    let mut text = String::new();
    for (path, file) in paths.into_iter().flat_map(visible_files) {
        text += &format!("{:?}", (path, file_state(&file)));
    }
    digest([text.as_bytes()])
}

fn visible_files(path: &Path) -> impl Iterator<Item = (PathBuf, std::fs::Metadata)> + use<> {
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let visible = walk.filter_entry(|entry| entry.depth() == 0 || !files::is_hidden(entry.path()));
    let files = visible.flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| Some((entry.path().into(), entry.path().metadata().ok()?)))
}

/// The files of a program, which is one file or a folder, by relative path.
pub fn program_files(path: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let base = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let found: Vec<_> = visible_files(path).take(MAX_PROGRAM_FILES + 1).collect();
    let size: u64 = found.iter().map(|(_, file)| file.len()).sum();
    if found.len() > MAX_PROGRAM_FILES || size > files::MAX_INPUT_MIB << 20 {
        return Err(format!(
            "{} has over {MAX_PROGRAM_FILES} files or {} MiB\nRemove what is not part of the program.",
            path.display(),
            files::MAX_INPUT_MIB
        )
        .into());
    }
    let read = |file: &Path| {
        Ok((file.strip_prefix(base)?.into(), files::read_data(file, files::MAX_INPUT_MIB)?))
    };
    found.iter().map(|(file, _)| read(file)).collect()
}
