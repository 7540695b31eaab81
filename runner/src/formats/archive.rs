//! A package in a zip file, which is unpacked into our cache.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::root::MAX_ENTRIES;
use crate::Result;
use crate::base::files::{self, At};
use crate::cache::{self, Entry};
use crate::process::symlink;

/// The most that an archive may unpack to.
const MAX_GIB: u64 = 4;
const MAX_LINK_BYTES: u64 = 4096;

pub fn is_archive(path: &Path) -> bool {
    let extension = files::extension(path).to_lowercase();
    path.is_file() && ["zip", "kpp"].contains(&extension.as_str())
}

/// The canonical folder of the package.
pub fn unpack(archive: &Path) -> Result<PathBuf> {
    let key = cache::state_of([archive.canonicalize().at("read", archive)?.as_path()]);
    let folder = Entry::new(&["archive", &key])?.filled::<crate::Error>(|folder| {
        extract(archive, folder, &mut Allowance::new(true))
            .map_err(|error| format!("{}: {error}", archive.display()).into())
    })?;
    // An archive may hold the package's files, or its folder.
    let mut entries = files::entries(&folder)?;
    entries.retain(|entry| !entry.ends_with("__MACOSX"));
    match &entries[..] {
        [only] if only.is_dir() && !only.is_symlink() => Ok(only.clone()),
        _ => Ok(folder),
    }
}

/// What may still be unpacked, of one archive and those inside it.
pub(super) struct Allowance {
    bytes: u64,
    entries: usize,
    keeps_links: bool,
}

impl Allowance {
    pub fn new(keeps_links: bool) -> Self {
        Self { bytes: MAX_GIB << 30, entries: MAX_ENTRIES, keeps_links }
    }
}

pub(super) fn extract(archive: &Path, folder: &Path, allowance: &mut Allowance) -> Result<()> {
    let damaged = |error| format!("it is no zip file, or is damaged: {error}\nFetch it again.");
    let mut zip = ZipArchive::new(BufReader::new(File::open(archive)?)).map_err(damaged)?;
    let too_large = || {
        let limit = format!("{MAX_GIB} GiB or {MAX_ENTRIES} files");
        format!("it unpacks to over {limit}\nIf you trust it, unpack it and name the folder.")
    };
    let left = &mut allowance.bytes;
    if zip.len() > allowance.entries || zip.decompressed_size() > Some((*left).into()) {
        return Err(too_large().into());
    }
    allowance.entries -= zip.len();
    let leads_out =
        |name: &str| format!("`{name}` leads out of the archive\nRemove it from there.");
    let mut links = Vec::new();
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let relative = entry.enclosed_name().filter(|_| !name.starts_with(['/', '\\']));
        let path = folder.join(relative.ok_or_else(|| leads_out(&name))?);
        if entry.is_dir() {
            fs::create_dir_all(&path)?;
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        if entry.is_symlink() {
            links.push((name, path, io::read_to_string(entry.take(MAX_LINK_BYTES))?));
        } else {
            // The sizes that an archive declares may be false.
            let copied = io::copy(&mut entry.by_ref().take(*left + 1), &mut File::create(&path)?);
            let copied = copied.map_err(|error| format!("cannot unpack `{name}`: {error}"))?;
            *left = left.checked_sub(copied).ok_or_else(too_large)?;
        }
    }
    links.retain(|_| allowance.keeps_links);
    // Links come last, when every folder exists, so that nothing is written through one.
    for (_, path, target) in &links {
        symlink(target, path)?;
    }
    let is_out = |path: &Path| path.canonicalize().is_ok_and(|real| !real.starts_with(folder));
    match links.iter().find(|(_, path, target)| target.starts_with('/') || is_out(path)) {
        Some((name, ..)) => Err(leads_out(name).into()),
        None => Ok(()),
    }
}
