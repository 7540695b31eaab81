//! A solver that is an executable or a whole command.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};

use super::built::Built;
use super::compile::BuildError;
use super::hidden::Hidden;
use super::languages::{Language, Languages};
use super::toolchain::{Toolchain, search_path};
use crate::base::files::first_line;
use crate::base::hash::{digest, digest_file};
use crate::base::words::{self, word};
use crate::process::{Stamp, is_executable};

/// Makes a command runnable from any folder: its program and the files that it names become
/// absolute paths that it may read. So do the folders that it names inside `allowed`.
///
/// `typed` says that the user spelt the command out. A file that was merely found may have any name,
/// and must never be run unconfined in the belief that it is an installed tool. `may_write` says
/// that some of the files which it names may be its output.
pub(super) fn resolve(
    command: &[OsString],
    [typed, may_write]: [bool; 2],
    languages: &Languages,
    hidden: &Hidden,
    allowed: &[PathBuf],
) -> Result<Built, BuildError> {
    let is_path = |name: &OsStr| name.as_encoded_bytes().contains(&b'/');
    let interpreter = is_path(&command[0])
        .then(|| env_interpreter(command[0].as_ref()))
        .flatten()
        .map(OsString::from);
    let command: Vec<_> = interpreter.iter().chain(command).collect();
    let name = command[0];
    let missing = || {
        format!(
            "`{}` is not an executable file, here or on PATH. Check the command",
            words::name(name)
        )
    };
    let found = if is_path(name) { path::absolute(name).ok() } else { search_path(&word(name)) };
    let found =
        found.filter(|path| is_executable(path)).ok_or_else(missing).map_err(BuildError::Unable)?;
    let is_installed =
        !is_path(name) || (typed && found.parent().is_some_and(|at| at.ends_with("bin")));
    let toolchain = match is_installed {
        true => installed(found, languages).map_err(BuildError::Unable)?,
        false => Toolchain { tool: found, ..Toolchain::default() },
    };

    let mut words = vec![word(&toolchain.tool)];
    let mut own: Vec<_> = toolchain.tool.canonicalize().into_iter().collect();
    let mut watched = vec![toolchain.tool.clone()];
    for &argument in &command[1..] {
        let is_allowed = |real: &PathBuf| allowed.iter().any(|folder| real.starts_with(folder));
        let real = Path::new(argument)
            .canonicalize()
            .ok()
            .filter(|real| real.is_file() || is_allowed(real));
        let absolute = real.as_ref().and_then(|_| path::absolute(argument).ok());
        words.push(absolute.as_ref().map_or(word(argument), word));
        if let Some(real) = real.filter(|real| real.is_file() && !hidden.is_input(real)) {
            watched.extend(absolute.filter(|_| !may_write || languages.is_code(&real)));
            own.push(real);
        }
    }
    // An installed tool may be large, and is known by its version.
    let files = Stamp::of_contents(watched.split_off(usize::from(!toolchain.version.is_empty())))?;
    // A known tool's version stands for its bytes.
    let contents =
        own.iter().skip(usize::from(!toolchain.version.is_empty())).map(|path| digest_file(path));
    let contents = contents.collect::<Result<Vec<_>, _>>()?;
    let typed = command.into_iter().map(|argument| argument.as_encoded_bytes());
    let digest =
        digest(typed.chain(contents.iter().chain([&toolchain.version]).map(String::as_bytes)));
    Ok(Built {
        command: words,
        env: toolchain.env(),
        toolchain: toolchain.folders,
        own,
        files,
        digest,
        ..Built::default()
    })
}

fn installed(tool: PathBuf, languages: &Languages) -> Result<Toolchain, String> {
    let unversioned = |name: &str| {
        name.trim_end_matches(|end: char| end.is_ascii_digit() || end == '.').to_owned()
    };
    let name = unversioned(&tool.file_name().unwrap_or_default().to_string_lossy());
    for language in languages.all() {
        if language.tools.iter().any(|known| unversioned(known) == name) {
            return Toolchain::probe(tool, language, Path::new("."));
        } else if language.runtime.as_ref() == Some(&name) {
            return Toolchain::probe(tool, &Language::default(), Path::new("."));
        }
    }
    Ok(Toolchain::unknown(tool))
}

/// The `NAME` of a script that starts with `#!/usr/bin/env NAME`. Left to itself it would find a
/// version manager's shim, or nothing.
fn env_interpreter(script: &Path) -> Option<String> {
    match first_line(script).strip_prefix("#!")?.split_whitespace().collect::<Vec<_>>()[..] {
        [env, name] if env.ends_with("/env") && !name.contains('/') => Some(name.into()),
        _ => None,
    }
}
