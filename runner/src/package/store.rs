//! What is made from a package, kept among the cached builds and pruned with them.
//!
//! A folder is made in its final place, under a lock, because a build script may write its own path
//! into what it builds.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::Result;
use crate::files::{self, At};
use crate::process::create_private_folder;
use crate::solver::digest;

/// Where the folder for a key is, or will be.
pub fn place(key: &[&str]) -> Result<PathBuf> {
    let name = digest(key.iter().map(|part| part.as_bytes()));
    Ok(files::cache_folder()?.join("builds").join(name).join("files"))
}

/// The canonical folder for a key, which `make` fills unless some run has done that before.
pub fn folder(key: &[&str], make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let place = place(key)?;
    let (entry, done) = (place.parent().unwrap_or(&place), place.with_file_name("done"));
    create_private_folder(entry).at("create", entry)?;
    // A cache that is read-only still serves.
    let _ = File::open(entry).and_then(|entry| entry.set_modified(SystemTime::now()));
    let folder = entry.canonicalize().at("read", entry)?.join("files");
    if !done.exists() {
        let lock = File::create(place.with_file_name("lock")).at("write in", entry)?;
        lock.lock().at("lock", entry)?;
        if !done.exists() {
            // An interrupted run may have left a part.
            let _ = fs::remove_dir_all(&folder);
            fs::create_dir(&folder).at("create", &folder)?;
            make(&folder).inspect_err(|_| drop(fs::remove_dir_all(&folder)))?;
            files::write(&done, "")?;
        }
    }
    Ok(folder)
}
