//! What the rest of the runner needs of Unix files.

use std::fs::{self, DirBuilder, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

pub use std::os::unix::fs::symlink;

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

/// Creates a folder, and any parents, that no other user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Changes whenever the file does, even if its time of modification is set back.
pub fn file_state(file: &Metadata) -> (u64, u64, i64, i64) {
    (file.len(), file.ino(), file.ctime(), file.ctime_nsec())
}
