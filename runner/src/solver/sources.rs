//! Which files make up a solver.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::languages::Language;
use super::{Hidden, java};
use crate::Result;
use crate::files::{self, At, MAX_TEXT_MIB};

const MAX_FILES: usize = 2000;
pub(super) const MAX_DEPTH: usize = 8;

/// A private copy of a program's text, by relative path.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    pub files: BTreeMap<PathBuf, String>,
    /// The file where it starts.
    pub main: PathBuf,
    /// The files that are named to the compiler. The rest are included or imported.
    pub compiled: Vec<PathBuf>,
}

impl Sources {
    pub fn of_text(name: &Path, text: String) -> Self {
        let main = java::file_name(name, &text);
        Self { files: [(main.clone(), text)].into(), compiled: vec![main.clone()], main }
    }

    /// A source file, with the headers and modules among its `siblings` that it names, directly or
    /// not. So the rest of the user's folder stays private, and editing it rebuilds nothing.
    pub fn of_file(
        path: &Path,
        language: &Language,
        hidden: &Hidden,
        siblings: &[PathBuf],
    ) -> Result<Self> {
        let name = Path::new(path.file_name().unwrap_or_default());
        let mut sources = Self::of_text(name, files::read_text(path, MAX_TEXT_MIB)?);
        let mut candidates: Vec<_> =
            siblings.iter().filter(|sibling| !sibling.ends_with(name)).collect();
        loop {
            let used: HashSet<_> = sources.files.values().flat_map(|text| words(text)).collect();
            let is_named = |path: &Path| {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                (language.links_siblings && language.is_companion(path))
                    || words(&stem).all(|word| used.contains(word))
            };
            let named: Vec<_> = candidates.extract_if(.., |path| is_named(path)).collect();
            if named.is_empty() {
                return Ok(sources);
            }
            for sibling in named {
                for (relative, text) in companions(sibling, folder_of(path), language, hidden)? {
                    // Where files link by being named together, another program would clash.
                    if language.links_siblings && language.is_source(sibling) {
                        if has_entry(&text, language) {
                            continue;
                        }
                        sources.compiled.push(relative.clone());
                    }
                    sources.files.entry(relative).or_insert(text);
                }
            }
        }
    }

    /// A folder that is one program.
    pub fn of_folder(folder: &Path, language: &Language, hidden: &Hidden) -> Result<Self> {
        let mut files = BTreeMap::new();
        for entry in files::entries(folder)? {
            files.extend(companions(&entry, folder, language, hidden)?);
        }
        let mut compiled: Vec<_> =
            files.keys().filter(|path| language.is_source(path)).cloned().collect();
        let only = |test: &dyn Fn(&PathBuf) -> bool| {
            let mut matching = compiled.iter().filter(|path| test(path));
            matching.next().filter(|_| matching.next().is_none()).cloned()
        };
        // A file that another one names is a module of that one.
        let is_named = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            files.iter().any(|(other, text)| other != path && words(text).any(|word| word == stem))
        };
        let main = only(&|_| true)
            .or_else(|| only(&|path| is_main(path)))
            .or_else(|| only(&|path| !is_named(path) && has_entry(&files[path], language)))
            .or_else(|| only(&|path| !is_named(path)))
            .or_else(|| only(&|path| has_entry(&files[path], language)))
            .ok_or_else(|| {
                format!(
                    "cannot tell which file starts the program: name it main.{}",
                    language.extensions[0]
                )
            })?;
        if files.len() == 1 {
            return Ok(Self::of_text(&main, files.into_values().collect()));
        }
        if language.finds_packages {
            compiled.retain(|path| path.parent() == main.parent());
        }
        Ok(Self { files, main, compiled })
    }
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn is_main(path: &Path) -> bool {
    path.file_stem()
        .is_some_and(|stem: &OsStr| stem.eq_ignore_ascii_case("main") || stem == "__main__")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

/// Whether the words of the language's `entry` stand together in a text.
fn has_entry(text: &str, language: &Language) -> bool {
    let entry: Vec<_> = language.entry.iter().flat_map(|entry| words(entry)).collect();
    !entry.is_empty()
        && words(text).collect::<Vec<_>>().windows(entry.len()).any(|run| run == entry)
}

/// The language's files at or below `path`, relative to `base`, that a solver may see.
fn companions(
    path: &Path,
    base: &Path,
    language: &Language,
    hidden: &Hidden,
) -> Result<Vec<(PathBuf, String)>> {
    let real_base = base.canonicalize().at("read", base)?;
    let is_ours = |path: &Path| language.is_companion(path) || language.is_source(path);
    let walk =
        walkdir::WalkDir::new(path).follow_root_links(false).max_depth(MAX_DEPTH).into_iter();
    let visible = walk
        .filter_entry(|entry| !files::is_hidden(entry.path()) && !hidden.is_solver(entry.path()));
    let mut found = Vec::new();
    for entry in visible.flatten().take(10 * MAX_FILES) {
        let file = entry.path();
        if !is_ours(file) || !file.is_file() {
            continue;
        }
        // A link with a header's name could lead to an input, or to any file of the user's.
        let real = file.canonicalize().at("read", file)?;
        if is_ours(&real)
            && !hidden.is_input(&real)
            // A problem's folder may lie beside the solver, with the jury's sources in it.
            && (hidden.inputs.covers(&real_base) || !hidden.inputs.covers(&real))
            && (real.starts_with(&real_base) || !hidden.all.covers(&real))
        {
            found.push((file.strip_prefix(base)?.into(), files::read_text(file, MAX_TEXT_MIB)?));
        }
        if found.len() > MAX_FILES {
            return Err(format!("{} has over {MAX_FILES} source files", path.display()).into());
        }
    }
    Ok(found)
}
