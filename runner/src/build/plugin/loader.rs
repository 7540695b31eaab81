//! Loading a library into this process, for good.

#![allow(unsafe_code)]

use std::path::Path;

use querent_core::abi::{self, Library, Mismatch, Table};

use super::Location;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(
        "{path} is not a library that this machine can load: {reason}\nBuild it again from its crate, on this machine."
    )]
    NotALibrary { path: String, reason: String },
    #[error(
        "{path} exports no plugin named `{name}`\nThe crate must call `export!`, and `plugin.name` in the manifest must be the crate's name."
    )]
    NoTable { path: String, name: String },
    #[error(
        "{path} is built for plugin ABI version {found}, and this runner speaks version {}\nBuild it again with this runner's querent-core, or use the runner that it was made for.",
        abi::VERSION
    )]
    OtherVersion { path: String, found: u32 },
    #[error("this runner has no bundled problem `{0}`")]
    NotBundled(String),
}

impl Location {
    /// Runs the library's initialisers, so only a worker may call this.
    pub fn load(&self) -> Result<Library, LoadError> {
        let (table, path) = match self {
            Self::Shared { path, name } => (open(path, name)?, path.display().to_string()),
            Self::Bundled { id, .. } => {
                (bundled(id).ok_or(LoadError::NotBundled(id.clone()))?, id.clone())
            }
        };
        // SAFETY: a symbol with our prefix is a table by the ABI's contract, and is never unloaded.
        let library = unsafe { Library::new(table) };
        library.map_err(|Mismatch { version }| LoadError::OtherVersion { path, found: version })
    }
}

fn open(file: &Path, name: &str) -> Result<*const Table, LoadError> {
    let path = file.display().to_string();
    // SAFETY: playing a problem means running its code, and a worker is there to contain a crash.
    let library = unsafe { libloading::Library::new(file) }.map_err(|error| {
        let reason =
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        LoadError::NotALibrary {
            reason: reason.replace(&format!("{path}: "), ""),
            path: path.clone(),
        }
    })?;
    let library: &'static _ = Box::leak(Box::new(library));
    // SAFETY: the value of a data symbol is its address, and nothing is read through it here.
    let symbol =
        unsafe { library.get::<*const Table>(format!("{}{name}", abi::SYMBOL_PREFIX).as_bytes()) };
    symbol.map(|symbol| *symbol).map_err(|_| LoadError::NoTable { path, name: name.into() })
}

#[cfg(feature = "bundled")]
fn bundled(id: &str) -> Option<*const Table> {
    let problem = querent_problems::PROBLEMS.iter().find(|problem| problem.id == id)?;
    Some(problem.table)
}

#[cfg(not(feature = "bundled"))]
fn bundled(_: &str) -> Option<*const Table> {
    None
}
