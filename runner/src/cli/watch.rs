//! `--watch`: the same command again, whenever one of its files is saved.

use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc;
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecursiveMode, Watcher};

use super::options::SolverArgs;
use crate::Result;
use crate::base::files;
use crate::model::{Problem, Status, fresh_seed};

/// An editor saves in several steps.
const SETTLING: Duration = Duration::from_millis(50);
const GLANCE: Duration = Duration::from_millis(100);

/// It ends with Ctrl-C. With `needs_seed`, every run gets the same new one.
pub fn run(
    problem: &Problem,
    solvers: &SolverArgs,
    inputs: &[PathBuf],
    needs_seed: bool,
) -> Result<Status> {
    let includes = solvers.programs.clone().completed()?.includes;
    let command = solvers.command.iter().map(PathBuf::from).filter(|word| word.is_file());
    let paths = [&problem.secrets, &solvers.solver_paths, inputs, &includes]
        .concat()
        .into_iter()
        .chain(command);
    let paths: Vec<_> = paths.filter_map(|path| path.canonicalize().ok()).collect();
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender)?;
    for path in &paths {
        // Many editors put a new file in the old one's place.
        match path.is_dir() {
            true => watcher.watch(path, RecursiveMode::Recursive)?,
            false => watcher.watch(files::folder_of(path), RecursiveMode::NonRecursive)?,
        }
    }
    let is_ours = |saved: &PathBuf| {
        let mut below = paths.iter().filter_map(|path| saved.strip_prefix(path).ok());
        below.any(|rest| {
            !rest.iter().any(|part| part == "target" || part.as_encoded_bytes().starts_with(b"."))
        })
    };
    let is_save = |Event { kind, paths, .. }: Event| {
        matches!(
            kind,
            EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(_))
        ) && paths.iter().any(is_ours)
    };
    let mut words: Vec<_> = std::env::args_os().collect();
    let place =
        words.iter().position(|word| word == "--watch").ok_or("--watch needs a command line")?;
    words.splice(place..=place, needs_seed.then(|| format!("--seed={}", fresh_seed()).into()));
    loop {
        let mut running: Option<Child> = Some(Command::new(&words[0]).args(&words[1..]).spawn()?);
        while !events.recv_timeout(GLANCE).is_ok_and(|event| event.is_ok_and(is_save)) {
            if running.take_if(|child| !matches!(child.try_wait(), Ok(None))).is_some() {
                note!("waiting for a file to be saved; Ctrl-C stops");
            }
        }
        if let Some(mut child) = running {
            child.kill()?;
            child.wait()?;
        }
        std::thread::sleep(SETTLING);
        events.try_iter().for_each(drop);
    }
}
