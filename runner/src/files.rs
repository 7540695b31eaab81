//! Reading the files that users hand us, and the folders where we keep our own.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::Result;
use crate::process::own_output_files;

/// The largest input file.
pub const MAX_INPUT_MIB: u64 = 256;
/// The largest manifest, statement, language table or source file.
pub const MAX_TEXT_MIB: u64 = 16;
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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

/// A program's own bytes, unless a byte order mark says that they are UTF-16, which few compilers read.
pub fn read_source(path: &Path) -> Result<Vec<u8>, FileError> {
    let bytes = read_bytes(path, MAX_TEXT_MIB)?;
    Ok(match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => decode(&bytes).into(),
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

/// Our folder among the user's data.
pub fn data_folder() -> Option<PathBuf> {
    user_folder("XDG_DATA_HOME", ".local/share")
}

/// Our folder among the user's settings.
pub fn config_folder() -> Option<PathBuf> {
    user_folder("XDG_CONFIG_HOME", ".config")
}

/// Our folder in the one that an XDG variable names, or else in its usual place in the home folder.
pub fn user_folder(variable: &str, usual: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(usual)))?.join("querent"))
}

/// Whether we wrote this, in this run or an earlier one: a stored run, a report or our own stdout.
pub fn is_our_output(path: &Path) -> bool {
    const STARTS: [&str; 4] = [
        "solver,rank,verdict,",
        r#"{"type":"match""#,
        r#"{"type":"summary""#,
        r#"{"type":"stress""#,
    ];
    static STREAMS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| own_output_files().collect());
    if path.is_dir() {
        let is_run = |folder: &Path| folder.join("records.jsonl").is_file();
        let inside = entries(path).unwrap_or_default();
        return is_run(path) || (!inside.is_empty() && inside.iter().all(|shard| is_run(shard)));
    }
    let start = start_of(path);
    STARTS.iter().any(|ours| start.starts_with(ours))
        || start.contains(r#"<meta name="generator" content="Querent">"#)
        || (!STREAMS.is_empty() && path.canonicalize().is_ok_and(|real| STREAMS.contains(&real)))
}

/// The first few hundred letters of a file. Empty for one that cannot be read.
pub fn start_of(path: &Path) -> String {
    let mut start = Vec::new();
    if let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() {
        let _ = file.take(512).read_to_end(&mut start);
    }
    decode(&start)
}

pub fn first_line(path: &Path) -> String {
    start_of(path).lines().next().unwrap_or_default().into()
}
