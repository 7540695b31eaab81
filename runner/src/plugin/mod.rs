//! From a manifest to a library that can be called.

mod cargo;
mod loader;
pub mod scaffold;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use cargo::upsets_workspace;

use crate::Result;
use crate::catalog::Problem;

/// Where a plugin's code is. Only a worker loads it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Location {
    Shared {
        #[serde(with = "crate::words::any_path")]
        path: PathBuf,
        name: String,
    },
    Bundled {
        id: String,
    },
}

impl Location {
    /// Where the manifest says to look, with nothing built.
    pub fn declared(problem: &Problem) -> Option<PathBuf> {
        let (folder, plugin) = (problem.folder.on_disk()?, &problem.manifest.plugin);
        let source = plugin.source.as_ref().map(|source| folder.join(source));
        let default = || libloading::library_filename(crate_name(problem)).into();
        let library = folder.join(plugin.library.clone().unwrap_or_else(default));
        Some(source.filter(|source| source.join("Cargo.toml").is_file()).unwrap_or(library))
    }

    /// Finds the library, building it first if its crate is there and has changed.
    pub fn prepare(problem: &Problem) -> Result<Self> {
        problem.needs_plugin()?;
        let name = crate_name(problem);
        let path = match Self::declared(problem) {
            None => return Ok(Self::Bundled { id: problem.manifest.id.clone() }),
            Some(source) if source.join("Cargo.toml").is_file() => cargo::build(&source, &name)?,
            Some(library) => library.canonicalize().map_err(|error| {
                format!(
                    "cannot find the library {} of problem `{}`: {error}\nPut it there, or set \
                     `plugin.library` or `plugin.crate` in {}/problem.toml.",
                    library.display(),
                    problem.manifest.id,
                    problem.folder,
                )
            })?,
        };
        Ok(Self::Shared { path, name })
    }
}

fn crate_name(problem: &Problem) -> String {
    problem.manifest.plugin.name.replace('-', "_")
}
