//! The problems that are built into the runner, because `cargo install` copies only an executable.

use include_dir::{Dir, include_dir};
use querent_core::abi::Table;
use querent_embed::shared_library;

/// A problem's folder, and its plugin linked statically.
pub struct Bundled {
    pub id: &'static str,
    pub folder: Dir<'static>,
    pub table: &'static Table,
    /// The same plugin as a shared library, for `runner export`.
    pub library: Option<&'static [u8]>,
}

pub static PROBLEMS: [Bundled; 3] = [
    Bundled {
        id: "lcs",
        folder: include_dir!("$CARGO_MANIFEST_DIR/lcs"),
        table: &lcs::PLUGIN,
        library: shared_library!(lcs),
    },
    Bundled {
        id: "ternary",
        folder: include_dir!("$CARGO_MANIFEST_DIR/ternary"),
        table: &ternary::PLUGIN,
        library: shared_library!(ternary),
    },
    Bundled {
        id: "thowwar",
        folder: include_dir!("$CARGO_MANIFEST_DIR/thowwar"),
        table: &thowwar::PLUGIN,
        library: shared_library!(thowwar),
    },
];
