//! Finding problems. Nothing here builds or loads code.

mod folder;
pub mod manifest;

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

pub use folder::{Folder, inputs_in};
pub use manifest::Manifest;

use crate::files::{self, At};
use crate::names::Unknown;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub struct Problem {
    pub manifest: Manifest,
    pub folder: Folder,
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
            Ok(manifest) => Ok(Self { manifest, folder }),
            Err(error) => Err(Broken { folder, error }),
        }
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
    folders.retain(|folder| folder.canonicalize().is_ok_and(|real| seen.insert(real)));
    Ok(folders.into_iter().map(Folder::Disk).chain(Folder::bundled()).map(Problem::open))
}

/// The problem with this id, or in the folder at this path.
pub fn find(name: &str, given: &[PathBuf]) -> Result<Problem> {
    let path = Path::new(name);
    let folder =
        if path.ends_with(manifest::FILE) { path.with_file_name(".") } else { path.into() };
    let mut known = Vec::new();
    if !name.contains(['/', '.']) {
        for found in discover(given)? {
            match found {
                Ok(problem) if problem.manifest.id == name => return Ok(problem),
                Ok(problem) if known.contains(&problem.manifest.id) => {}
                Ok(problem) => known.push(problem.manifest.id),
                // Its id cannot be read, but passing over it could quietly play another copy.
                Err(broken) if broken.folder.on_disk().is_some_and(|at| at.ends_with(name)) => {
                    return Err(broken.error);
                }
                Err(_) => {}
            }
        }
        if !folder.join(manifest::FILE).exists() {
            return Err(Unknown::new("problem", name, known).into());
        }
    }
    if !folder.metadata().at("open the problem", &folder)?.is_dir() {
        let advice = "Name the problem first; `runner list` shows them.";
        return Err(format!("{name} is a file, not a problem\n{advice}").into());
    }
    Problem::open(Folder::Disk(folder)).map_err(|broken| broken.error)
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
