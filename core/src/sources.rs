//! This crate's own files, so that a runner can hand it to a new problem.
//!
//! They are behind no feature, because two sets of features would make cargo rebuild the plugins in
//! turn. A constant costs nothing in a library that does not use it.

const MANIFEST: &str = concat!(
    "# A copy that `runner new` made, so that the problem builds anywhere.\n",
    "[package]\n",
    "name = \"querent-core\"\n",
    concat!("version = \"", env!("CARGO_PKG_VERSION"), "\"\n"),
    "edition = \"2024\"\n",
    concat!("rust-version = \"", env!("CARGO_PKG_RUST_VERSION"), "\"\n"),
    concat!("license = \"", env!("CARGO_PKG_LICENSE"), "\"\n"),
);

macro_rules! files {
    ($($path:literal),+ $(,)?) => {
        &[("Cargo.toml", MANIFEST), $(($path, include_str!(concat!("../", $path)))),+]
    };
}

/// Each path in the crate's folder, with its text.
pub const FILES: &[(&str, &str)] = files![
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "src/abi/caller.rs",
    "src/abi/guest.rs",
    "src/abi/mod.rs",
    "src/draw.rs",
    "src/game/judge.rs",
    "src/game/mod.rs",
    "src/game/play.rs",
    "src/game/solve.rs",
    "src/host.rs",
    "src/input.rs",
    "src/lib.rs",
    "src/panics.rs",
    "src/plugin.rs",
    "src/problem.rs",
    "src/referee.rs",
    "src/shapes.rs",
    "src/sources.rs",
    "src/strategy.rs",
    "src/testing.rs",
    "src/text.rs",
    "src/wire/declare.rs",
    "src/wire/integer.rs",
    "src/wire/keywords.rs",
    "src/wire/mod.rs",
    "src/wire/reader.rs",
    "src/wire/row.rs",
    "src/wire/values.rs",
    "src/wire/writer.rs",
];

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    fn below(path: PathBuf) -> Vec<PathBuf> {
        match path.read_dir() {
            Ok(entries) => entries.flat_map(|entry| below(entry.unwrap().path())).collect(),
            Err(_) => vec![path],
        }
    }

    #[test]
    fn every_source_file_is_offered() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut missing = below(root.join("src"));
        missing.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
        assert!(!missing.is_empty());
        missing.retain(|file| super::FILES.iter().all(|(path, _)| root.join(path) != *file));
        assert!(missing.is_empty(), "add these to FILES: {missing:?}");
    }
}
