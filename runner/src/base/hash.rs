//! Naming things by their contents.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::base::files::{At, FileError};

/// A hash of several parts, in hexadecimal.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    in_hexadecimal(hasher)
}

/// The [`digest`] of a file's contents, which may be larger than memory.
pub fn digest_file(path: &Path) -> Result<String, FileError> {
    let file = File::open(path).at("read", path)?;
    let mut hasher = Sha256::new_with_prefix(file.metadata().at("read", path)?.len().to_le_bytes());
    let mut reader = BufReader::with_capacity(1 << 16, file);
    while let chunk @ [_, ..] = reader.fill_buf().at("read", path)? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(in_hexadecimal(hasher))
}

fn in_hexadecimal(hasher: Sha256) -> String {
    hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
