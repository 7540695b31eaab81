//! Reading the files that users hand us, and the folders where we keep our own.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::Result;

/// The largest input file.
pub const MAX_INPUT_MIB: u64 = 256;
/// The largest manifest, statement, language table or source file.
pub const MAX_TEXT_MIB: u64 = 16;

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {source}{}", path.display(), self.next_step())]
pub struct FileError {
    pub action: &'static str,
    pub path: PathBuf,
    pub source: io::Error,
}

impl FileError {
    fn next_step(&self) -> &'static str {
        match self.source.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => "\nCheck the path.",
            io::ErrorKind::PermissionDenied => "\nCheck its permissions.",
            io::ErrorKind::IsADirectory => "\nName a file, not a folder.",
            io::ErrorKind::StorageFull => "\nFree some space, then run the command again.",
            _ => "",
        }
    }
}

/// Adds the path to an I/O error: `fs::read(path).at("read", path)?`.
pub trait At<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T, FileError>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, action: &'static str, path: &Path) -> Result<T, FileError> {
        self.map_err(|source| FileError { action, path: path.into(), source: source.into() })
    }
}

/// Reads UTF-8, or UTF-16 with a byte order mark, with `\n` for each CRLF.
pub fn read_text(path: &Path, max_mib: u64) -> Result<String, FileError> {
    Ok(decode(&read_bytes(path, max_mib)?))
}

/// UTF-8, or what a byte order mark names, with LF line ends.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

/// Like [`read_text`], but a file that is no text stays as it is.
pub fn read_data(path: &Path, max_mib: u64) -> Result<Vec<u8>, FileError> {
    let bytes = read_bytes(path, max_mib)?;
    Ok(match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => text.replace("\r\n", "\n").into(),
        _ => bytes,
    })
}

pub fn read_bytes(path: &Path, max_mib: u64) -> Result<Vec<u8>, FileError> {
    let file = File::open(path).at("read", path)?;
    let size = file.metadata().at("read", path)?.len();
    let mut bytes = Vec::new();
    let limit = max_mib << 20;
    // A pipe or a device has no size, so the read is limited too.
    if size > limit || file.take(limit + 1).read_to_end(&mut bytes).at("read", path)? as u64 > limit
    {
        let reason =
            format!("it is over the limit of {max_mib} MiB\nCheck that it is the right file.");
        return Err(io::Error::other(reason)).at("read", path);
    }
    Ok(bytes)
}

/// Writes a file, creating the folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).at("create", folder)?;
    }
    fs::write(path, contents).at("write", path)
}

/// Copies the files below one folder to the same places below another.
pub fn copy_into(from: &Path, to: &Path) -> Result<(), FileError> {
    for entry in entries(from)? {
        let copy = to.join(entry.file_name().unwrap_or_default());
        if entry.is_dir() {
            copy_into(&entry, &copy)?;
        } else if entry.is_file() {
            write(&copy, read_data(&entry, MAX_INPUT_MIB)?)?;
        }
    }
    Ok(())
}

/// A folder's entries in order of name, less those that start with a dot.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let listed: io::Result<Vec<_>> = fs::read_dir(folder).at("list", folder)?.collect();
    let mut paths: Vec<_> = listed.at("list", folder)?.iter().map(fs::DirEntry::path).collect();
    paths.retain(|path| !is_hidden(path));
    paths.sort();
    Ok(paths)
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// Our folder among the user's caches. It may be deleted between runs.
pub fn cache_folder() -> Result<PathBuf> {
    user_folder(BaseStrategy::cache_dir)
        .ok_or_else(|| "no home folder for the cache\nSet HOME.".into())
}

/// Our folder among the user's data.
pub fn data_folder() -> Option<PathBuf> {
    user_folder(BaseStrategy::data_dir)
}

/// Our folder among the user's settings.
pub fn config_folder() -> Option<PathBuf> {
    user_folder(BaseStrategy::config_dir)
}

fn user_folder(kind: impl Fn(&etcetera::base_strategy::Xdg) -> PathBuf) -> Option<PathBuf> {
    Some(kind(&etcetera::base_strategy::Xdg::new().ok()?).join("querent"))
}
