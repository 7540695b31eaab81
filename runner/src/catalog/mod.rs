//! Finding problems. Nothing here builds or loads code.

mod folder;
pub mod manifest;
mod validate;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, iter};

pub use folder::{Folder, inputs_in};
pub use manifest::Manifest;

use crate::files::{self, At};
use crate::names::Unknown;
use crate::package::{self, Package};
use crate::process::Secrets;
use crate::report::style;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub struct Problem {
    pub manifest: Manifest,
    pub folder: Folder,
    /// If it is in another format. Its manifest then has only an id, a title and limits.
    pub package: Option<Arc<Package>>,
}

/// A folder whose manifest cannot be used.
#[derive(Debug)]
pub struct Broken {
    pub folder: Folder,
    pub error: Error,
}

impl Problem {
    pub fn open(folder: Folder) -> Result<Self, Broken> {
        let name = format!("{folder}/{}", manifest::FILE);
        let text = folder.read(manifest::FILE.as_ref()).map_err(Error::from);
        match text.and_then(|text| Ok(Manifest::parse(&text, &name)?)) {
            Ok(manifest) => Ok(Self { manifest, folder, package: None }),
            Err(error) => Err(Broken { folder, error }),
        }
    }

    /// Refuses a package.
    pub fn needs_plugin(&self) -> Result<()> {
        let (id, advice) =
            (&self.manifest.id, "`play`, `show`, `judge` and `check` take a package.");
        match self.package {
            Some(_) => {
                Err(format!("this needs a plugin, and `{id}` is a package\n{advice}").into())
            }
            None => Ok(()),
        }
    }

    pub fn scoring(&self) -> Vec<manifest::Scoring> {
        self.package.as_ref().map_or_else(|| self.manifest.scoring(), |it| it.scoring.clone())
    }

    /// Its own files, which no solver may read.
    pub fn secrets(&self) -> Result<Secrets> {
        let mut secrets = Secrets::default();
        match (&self.package, self.folder.on_disk()) {
            (Some(package), _) => package.hide(&mut secrets)?,
            (None, Some(folder)) => secrets.insert(folder),
            (None, None) => {}
        }
        Ok(secrets)
    }
}

impl Broken {
    /// Whether it seems meant to have this id, by its folder's name or what is left of its manifest.
    fn answers_to(&self, id: &str) -> bool {
        let text = self.folder.read(manifest::FILE.as_ref()).unwrap_or_default();
        let (table, _) = toml::de::DeTable::parse_recoverable(&text);
        table.get_ref().get("id").and_then(|written| written.get_ref().as_str()) == Some(id)
            || self.folder.on_disk().is_some_and(|folder| folder.ends_with(id))
    }
}

/// Every problem in the order of discovery, where the first with an id wins.
pub fn discover(given: &[PathBuf]) -> Result<impl Iterator<Item = Result<Problem, Broken>>> {
    let mut folders = Vec::new();
    for place in given {
        folders.extend(problem_folders(place)?);
    }
    // These places need not exist, and a confined `runner solve` may not look into them.
    folders.extend(usual_places().iter().filter_map(|place| problem_folders(place).ok()).flatten());
    let mut seen = HashSet::new();
    let mut is_new =
        move |folder: &PathBuf| folder.canonicalize().is_ok_and(|real| seen.insert(real));
    folders.retain(&mut is_new);
    let placed = folders.into_iter().map(Folder::Disk).chain(Folder::bundled()).map(Problem::open);
    Ok(placed.chain(iter::once_with(move || nearby(is_new)).flatten()))
}

/// Problems in the current folder, where `runner new` puts them. They come last and must be named
/// after their ids, so that a stray folder among submissions cannot take another problem's place.
fn nearby(is_new: impl FnMut(&PathBuf) -> bool) -> Vec<Result<Problem, Broken>> {
    let folders = problem_folders(".".as_ref()).unwrap_or_default().into_iter().filter(is_new);
    let is_misnamed = |problem: &Problem| {
        let name = problem.folder.on_disk().and_then(Path::file_name);
        name.is_some_and(|name| *name != *problem.manifest.id)
    };
    let found = folders.map(|folder| Problem::open(Folder::Disk(folder)));
    found.filter(|found| !found.as_ref().is_ok_and(is_misnamed)).collect()
}

/// The problem with this id, or in the folder at this path.
pub fn find(name: &str, given: &[PathBuf]) -> Result<Problem> {
    let path = Path::new(name);
    let names_folder = path.ends_with(manifest::FILE) || package::is_description(path);
    let folder = if names_folder { path.with_file_name(".") } else { path.into() };
    let mut known = Vec::new();
    if !name.contains(['/', '.']) {
        for found in discover(given)? {
            match found {
                Ok(problem) if problem.manifest.id == name => {
                    note_if_hidden(&folder, &problem);
                    return Ok(problem);
                }
                Ok(problem) if known.contains(&problem.manifest.id) => {}
                Ok(problem) => known.push(problem.manifest.id),
                // Passing over it could quietly play another copy.
                Err(broken) if broken.answers_to(name) => return Err(broken.error),
                Err(_) => {}
            }
        }
        if !folder.join(manifest::FILE).exists() && !package::is_at(&folder) {
            return Err(Unknown::new("problem", name, known).into());
        }
    }
    if !folder.join(manifest::FILE).exists() && package::is_at(&folder) {
        return package::open(&folder);
    } else if !folder.metadata().at("open the problem", &folder)?.is_dir() {
        let advice = "Name the problem first; `runner list` shows them.";
        return Err(format!("{name} is a file, not a problem\n{advice}").into());
    }
    Problem::open(Folder::Disk(folder)).map_err(|broken| broken.error)
}

/// Whoever edits `./ID` must not take the results of another problem with that id for their own.
fn note_if_hidden(own: &Path, winner: &Problem) {
    let real = |folder: &Path| folder.canonicalize().ok();
    let is_problem = own.join(manifest::FILE).is_file() || package::is_at(own);
    if is_problem && winner.folder.on_disk().and_then(real) != real(own) {
        let (id, from) = (&winner.manifest.id, &winner.folder);
        style::note(format_args!("using `{id}` from {from}; for the folder here, write ./{id}"));
    }
}

fn usual_places() -> Vec<PathBuf> {
    let mut places: Vec<_> =
        env::split_paths(&env::var_os("RUNNER_PROBLEMS").unwrap_or_default()).collect();
    places.extend(["problems".into(), "plugins".into()]);
    places.extend(files::data_folder().map(|data| data.join("problems")));
    if let Ok(executable) = env::current_exe() {
        places.push(executable.with_file_name("problems"));
        // In a checkout, the executable is target/<profile>/runner.
        let target = executable.ancestors().nth(2).filter(|folder| folder.ends_with("target"));
        places.extend(target.map(|target| target.with_file_name("problems")));
    }
    places
}

/// The place itself if it is a problem, and the problems directly inside it.
fn problem_folders(place: &Path) -> Result<Vec<PathBuf>> {
    let candidates = [place.into()].into_iter().chain(files::entries(place)?);
    Ok(candidates.filter(|folder: &PathBuf| folder.join(manifest::FILE).is_file()).collect())
}
