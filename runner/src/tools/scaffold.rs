//! The folder of a new problem.

use std::fs;
use std::path::Path;

use querent_core::sources;

use crate::Result;
use crate::base::files::{self, At};

/// Where the folder keeps its copy of `querent-core`, which is on no registry. With the copy
/// inside, the folder builds wherever it is moved, with no network and no runner.
const CORE: &str = "vendor/querent-core";

/// Two of them are stored under other names, or cargo and git would take them as meant for us.
const TEMPLATE: [(&str, &str); 9] = [
    (".gitignore", include_str!("../../scaffold/gitignore")),
    ("Cargo.toml", include_str!("../../scaffold/Cargo.toml.in")),
    ("problem.toml", include_str!("../../scaffold/problem.toml")),
    ("samples/1.in", include_str!("../../scaffold/samples/1.in")),
    ("samples/1.interaction", include_str!("../../scaffold/samples/1.interaction")),
    ("src/lib.rs", include_str!("../../scaffold/src/lib.rs")),
    ("statement.md", include_str!("../../scaffold/statement.md")),
    ("submissions/accepted/halve.c", include_str!("../../scaffold/submissions/accepted/halve.c")),
    ("tests/play.rs", include_str!("../../scaffold/tests/play.rs")),
];

/// Names that a crate cannot have, or that clash with one that it uses.
const RESERVED: [&str; 9] =
    ["alloc", "core", "crate", "proc_macro", "querent_core", "self", "std", "super", "test"];

/// Writes a working problem into `folder`, or nothing if any of its files is there already.
pub fn write(folder: &Path, id: &str) -> Result<()> {
    let name = crate_name(id);
    let fill = |text: &str| text.replace("{{id}}", id).replace("{{crate}}", &name);
    let own = TEMPLATE.iter().map(|(path, text)| (folder.join(path), fill(text)));
    let core =
        sources::FILES.iter().map(|&(path, text)| (folder.join(CORE).join(path), text.into()));
    let all: Vec<(_, String)> = own.chain(core).collect();
    if let Some((path, _)) = all.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let advice = "Nothing was written. Choose another id, or move that folder away.";
        bail!("{} exists already\n{advice}", path.display());
    }
    for (path, _) in &all {
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).at("create", parent)?;
    }
    Ok(all.iter().try_for_each(|(path, text)| files::write(path, text))?)
}

fn crate_name(id: &str) -> String {
    let name = id.replace('-', "_");
    match name.starts_with(char::is_alphabetic) && !RESERVED.contains(&name.as_str()) {
        true => name,
        false => format!("problem_{name}"),
    }
}
