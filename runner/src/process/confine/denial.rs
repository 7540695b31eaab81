//! Telling from what a program printed whether an option would have let it go on.

use std::path::{Path, PathBuf};

use super::Secrets;
use crate::base::words::{shell_words, word};
use crate::process::Launch;

const FILE_DENIED: [&str; 4] = ["Permission denied", "permission denied", "AccessDenied", "EACCES"];
const CALL_DENIED: [&str; 4] =
    ["Operation not permitted", "operation not permitted", "Function not implemented", "EPERM"];
/// Interpreters report a module that they may not read as missing. Its name follows.
const NO_MODULE: [&str; 2] = ["No module named", "Cannot find module"];

/// The next step, if a confined program or compiler was refused something that it may be granted.
pub fn denial_hint(stderr: &str, launch: &Launch, secrets: &Secrets) -> Option<String> {
    stderr.lines().rev().find_map(|line| {
        let says = |signs: &[&str]| signs.iter().any(|sign| line.contains(sign));
        if says(&FILE_DENIED) {
            file_hint(line, launch, secrets)
        } else if says(&CALL_DENIED) {
            Some("Confinement refuses that call; `--unconfined` turns it off".into())
        } else {
            let name = NO_MODULE.iter().find_map(|sign| line.split_once(sign))?.1;
            module_hint(name.trim_matches([' ', '\'', '"', '.', '/']), launch, secrets)
        }
    })
}

fn file_hint(line: &str, launch: &Launch, secrets: &Secrets) -> Option<String> {
    let quoted = line.split(['\'', '"', '`', ':']).map(str::trim);
    let mut named =
        quoted.chain(line.split([' ', ':', '(', ')'])).filter(|it| it.starts_with('/')).peekable();
    if named.peek().is_none() && launch.sandbox.is_folder_read_only {
        return Some("This problem does not let a solver write files".into());
    } else if named.peek().is_none() && !line.contains('/') {
        let hint = "Confinement denied it a file: `--allow PATH` grants one that is no input, and \
                    `--unconfined` turns confinement off";
        return Some(hint.into());
    }
    let named: Vec<_> = named.map(Path::new).collect();
    let existing = named.iter().find_map(|path| path.canonicalize().ok());
    let (path, is_written) = match existing {
        Some(path) => (path.clone(), launch.sandbox.may_read(&path)),
        None => (named.first()?.parent()?.canonicalize().ok()?, true),
    };
    let is_ours =
        launch.sandbox.write.iter().chain(&launch.folder).any(|own| path.starts_with(own));
    let is_grantable = !is_ours && !secrets.covers(&path) && !path.starts_with("/proc");
    is_grantable.then(|| allow(&path, if is_written { ":rw" } else { "" }))
}

/// A command may read the script that it names, but not the modules beside that.
fn module_hint(name: &str, launch: &Launch, secrets: &Secrets) -> Option<String> {
    let scripts =
        launch.command.iter().skip(1).filter_map(|word| Path::new(word).canonicalize().ok());
    let is_withheld = |module: PathBuf| {
        module.exists() && !launch.sandbox.may_read(&module) && !secrets.covers(&module)
    };
    let mut scripts = scripts.filter(|script| {
        let module = script.with_file_name(name.split('.').next().unwrap_or(name));
        is_withheld(module.with_extension(script.extension().unwrap_or_default()))
            || is_withheld(module)
    });
    Some(allow(scripts.next()?.parent()?, ""))
}

fn allow(path: &Path, mode: &str) -> String {
    format!("Confinement denied it that; `--allow {}` grants it", shell_words(&[word(path) + mode]))
}
