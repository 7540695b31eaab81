//! All the programs of a run, built side by side.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::build::{BuildError, Builder, Built};
use super::find::{Finder, Found, Shape};
use super::languages::Language;
use super::sources::{Sources, folder_of};
use super::{Hidden, Kind, Program, Solver, command, digest, shell_words};
use crate::limits::Limits;
use crate::process::{Confinement, Launch, check_confinement, denial_hint};
use crate::record::escape_lines;
use crate::report::{Progress, style};
use crate::{Result, files};

/// The longest compiler's message that a record repeats.
const MESSAGE_LINES: usize = 40;

/// A path that the user grants to every solver.
#[derive(Debug, Clone)]
pub struct Grant {
    /// Canonical.
    pub path: PathBuf,
    pub writable: bool,
}

/// The programs to play, and how to treat them.
pub struct Wanted<'a> {
    pub paths: &'a [PathBuf],
    /// Empty for none.
    pub command: &'a [String],
    pub finder: Finder<'a>,
    pub grants: &'a [Grant],
    pub confinement: Confinement,
    pub limits: &'a Limits,
    pub jobs: usize,
    pub amend: Option<&'a Amend<'a>>,
}

/// Changes the sources of the program at a path before they are built. An error is its `CE`.
pub type Amend<'a> = dyn Fn(&Path, &Language, &mut Sources) -> Result<()> + Sync + 'a;

#[derive(Default)]
pub struct Roster {
    pub solvers: Vec<Arc<Solver>>,
    /// For each program that cannot be played through no fault of its own: its name, and why.
    pub skipped: Vec<(String, String)>,
}

struct Context<'a> {
    wanted: &'a Wanted<'a>,
    hidden: &'a Hidden,
    builder: Builder<'a>,
    readable: &'a [PathBuf],
    /// The entries of each folder that holds a source, less the solvers. Listing the folder for each
    /// of a thousand sources would be quadratic.
    siblings: HashMap<&'a Path, Vec<PathBuf>>,
}

impl Roster {
    pub fn build(wanted: &Wanted, hidden: Hidden) -> Result<Self> {
        let mut found = Vec::new();
        for path in wanted.paths {
            let (solvers, others) = wanted.finder.solvers(path)?;
            found.extend(solvers);
            for other in others {
                style::note(format_args!(
                    "{} is not a solver in a known language",
                    other.display()
                ));
            }
        }
        let mut seen = HashSet::new();
        found.retain(|solver| seen.insert(solver.path.clone()));
        Self::build_found(&found, wanted, hidden)
    }

    /// Like [`build`](Self::build), for programs that are found already; `wanted.paths` is not used.
    pub fn build_found(found: &[Found], wanted: &Wanted, mut hidden: Hidden) -> Result<Self> {
        let mut roster = Self::default();
        if found.is_empty() && wanted.command.is_empty() {
            return Ok(roster);
        }
        if wanted.confinement != Confinement::Off {
            check_confinement()?;
        }
        found.iter().for_each(|solver| hidden.add_solver(&solver.path));
        hidden.all.insert(&files::cache_folder()?);
        if let Some(grant) = wanted.grants.iter().find(|grant| hidden.inputs.contains(&grant.path))
        {
            let advice = "Allow only the files that the solver needs.";
            return Err(format!(
                "{} is test data, which no solver may read\n{advice}",
                grant.path.display()
            )
            .into());
        }
        let readable: Vec<_> = wanted.grants.iter().map(|grant| grant.path.clone()).collect();
        let mut siblings = HashMap::new();
        for solver in found.iter().filter(|solver| matches!(solver.shape, Shape::Source(_))) {
            siblings.entry(folder_of(&solver.path)).or_insert_with_key(|folder| {
                let entries = files::entries(folder).unwrap_or_default().into_iter();
                entries
                    .filter(|entry| files::extension(entry) != "in" && !hidden.is_solver(entry))
                    .collect()
            });
        }
        let builder = Builder::new(wanted.confinement, &hidden.all, &readable)?;
        let context = Context { wanted, hidden: &hidden, builder, readable: &readable, siblings };

        let progress = Progress::new("building", found.len());
        let built = in_parallel(found, wanted.jobs, |solver| {
            let built = context.build(solver);
            progress.advance();
            built
        });
        for (solver, built) in found.iter().zip(built) {
            let name = solver.path.display().to_string();
            let argument = if name.starts_with('-') { format!("./{name}") } else { name.clone() };
            roster.add(name, vec![argument], built);
        }
        if !wanted.command.is_empty() {
            let arguments = [&["--".into()], wanted.command].concat();
            roster.add(
                shell_words(wanted.command),
                arguments,
                context.command(wanted.command, true),
            );
        }
        Ok(roster)
    }

    fn add(
        &mut self,
        name: String,
        arguments: Vec<String>,
        built: Result<(Kind, String), BuildError>,
    ) {
        let (kind, digest) = match built {
            Ok(built) => built,
            Err(BuildError::Unable(reason)) => return self.skipped.push((name, reason)),
            Err(BuildError::Rejected(message)) => {
                (uncompiled(&message, None), digest([message.as_bytes()]))
            }
        };
        self.solvers.push(Arc::new(Solver { name, kind, arguments, digest }));
    }
}

fn uncompiled(message: &str, hint: Option<&str>) -> Kind {
    let lines: Vec<_> = message.lines().take(MESSAGE_LINES).chain(hint).collect();
    Kind::Uncompiled(escape_lines(&lines.join("\n")))
}

impl Context<'_> {
    fn build(&self, solver: &Found) -> Result<(Kind, String), BuildError> {
        let path = &solver.path;
        let (language, sources) = match solver.shape {
            Shape::Executable => {
                return self.command(&[Path::new(".").join(path).display().to_string()], false);
            }
            Shape::Folder(language) => (language, Sources::of_folder(path, language, self.hidden)),
            Shape::Source(language) => (
                language,
                Sources::of_file(path, language, self.hidden, &self.siblings[folder_of(path)]),
            ),
        };
        let sources = sources.and_then(|mut sources| {
            self.wanted.amend.map_or(Ok(()), |amend| amend(path, language, &mut sources))?;
            Ok(sources)
        });
        let sources = sources.map_err(|error| match error.is::<files::FileError>() {
            true => BuildError::Unable(error.to_string()),
            false => BuildError::Rejected(error.to_string()),
        })?;
        let built = match self.builder.build(&sources, language, self.wanted.limits.memory) {
            // The message cannot stand for the program: it may name a temporary file.
            Err(BuildError::Rejected(message)) => {
                let recipe = format!("{:?}", (language, &sources.files));
                let is_confined = self.wanted.confinement != Confinement::Off;
                let hint = denial_hint(&message).filter(|_| is_confined);
                return Ok((uncompiled(&message, hint), digest([recipe.as_bytes()])));
            }
            built => built?,
        };
        let built_in = built.own.first().map(|folder| format!("{}/", folder.display()));
        let program = Program {
            launch: self.launch(&built),
            out_of_memory: language.out_of_memory.clone(),
            built_in,
        };
        Ok((Kind::Program(Box::new(program)), built.digest))
    }

    fn command(&self, words: &[String], typed: bool) -> Result<(Kind, String), BuildError> {
        let built = command::resolve(
            words,
            typed,
            self.wanted.finder.languages,
            self.hidden,
            self.readable,
        )?;
        let mut launch = self.launch(&built);
        if self.wanted.confinement == Confinement::Off {
            // As the user's shell would run it.
            launch.folder = std::env::current_dir().ok();
            let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
            launch.env =
                std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect();
        }
        let program = Program { launch, out_of_memory: None, built_in: None };
        Ok((Kind::Program(Box::new(program)), built.digest))
    }

    fn launch(&self, built: &Built) -> Launch {
        let mut launch = built.launch(&self.hidden.all, self.readable, self.wanted.limits.caps());
        for grant in self.wanted.grants.iter().filter(|grant| grant.writable) {
            self.hidden.all.carve(&grant.path, &mut launch.sandbox.write);
        }
        launch
    }
}

/// Maps items on up to `jobs` threads, keeping their order.
fn in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < items.len()) {
            results[index].get_or_init(|| work(&items[index]));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(items.len()) {
            scope.spawn(take_turns);
        }
        take_turns();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
