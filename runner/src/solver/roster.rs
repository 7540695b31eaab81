//! All the programs of a run, built side by side.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};

use super::build::{BuildError, Builder, Built};
use super::find::{Finder, Found, Shape};
use super::languages::Language;
use super::sources::{Sources, folder_of};
use super::{Hidden, Kind, Program, Solver, command, digest, shell_words};
use crate::limits::Limits;
use crate::names::Unknown;
use crate::process::{Confinement, Secrets, check_confinement, check_host};
use crate::record::escape_lines;
use crate::report::{Progress, style};
use crate::words::{name, word};
use crate::{Result, cache, files};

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
    pub command: &'a [OsString],
    /// If there are any, the others at `paths` are kept from these but not played.
    pub only: &'a [PathBuf],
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
    /// All that none of them may read.
    pub secrets: Arc<Secrets>,
}

struct Context<'a> {
    wanted: &'a Wanted<'a>,
    hidden: &'a Hidden,
    secrets: &'a Arc<Secrets>,
    builder: Builder<'a>,
    readable: &'a [PathBuf],
    /// The entries of each folder that holds a source, less the solvers. Listing the folder for each
    /// of a thousand sources would be quadratic.
    siblings: HashMap<&'a Path, Vec<PathBuf>>,
}

impl Roster {
    pub fn build(wanted: &Wanted, mut hidden: Hidden) -> Result<Self> {
        let finder = wanted.finder;
        let is_no_solver = |entry: &Path| {
            let is_ours = |real: PathBuf| {
                hidden.all.contains(&real) || wanted.grants.iter().any(|grant| grant.path == real)
            };
            entry.canonicalize().is_ok_and(is_ours)
        };
        let (mut found, mut unplayable) = (IndexMap::new(), IndexMap::new());
        for path in wanted.paths {
            let listing = finder.solvers(path, &is_no_solver)?;
            // A shell's pattern names whatever lies beside the solvers too.
            let is_swept_up = wanted.paths.len() > 1 && !path.is_dir() && finder.is_bystander(path);
            match (listing.programs.is_empty(), is_swept_up) {
                (false, _) => unplayable.extend(listing.unplayable),
                (true, false) => drop(unplayable.insert(path.clone(), finder.why_not(path))),
                (true, true) => {}
            }
            for program in listing.programs {
                found.entry(program.path.clone()).or_insert((program, path));
            }
        }
        if found.is_empty()
            && wanted.command.is_empty()
            && let Some(path) = wanted.paths.first()
        {
            return Err(format!("{} cannot be played: {}", name(path), finder.why_not(path)).into());
        }
        found.keys().for_each(|path| hidden.add_solver(path));
        if let Some(other) = wanted.only.iter().find(|path| !found.contains_key(*path)) {
            return Err(Unknown::new("solver", &name(other), found.keys().map(name)).into());
        }
        let is_chosen = |path: &PathBuf| wanted.only.is_empty() || wanted.only.contains(path);
        let chosen: Vec<_> =
            found.values().map(|it| it.0.clone()).filter(|it| is_chosen(&it.path)).collect();
        let mut roster =
            Self::build_with(&chosen, wanted, hidden, &|program| selection(program, &found))?;
        roster.skipped.extend(
            unplayable
                .into_iter()
                .filter(|(path, _)| is_chosen(path))
                .map(|(path, why)| (name(path), why)),
        );
        Ok(roster)
    }

    /// Like [`build`](Self::build), for programs that are found already; `wanted.paths` is not used.
    pub fn build_found(found: &[Found], wanted: &Wanted, hidden: Hidden) -> Result<Self> {
        Self::build_with(found, wanted, hidden, &|program| vec![argument(&program.path)])
    }

    fn build_with(
        found: &[Found],
        wanted: &Wanted,
        mut hidden: Hidden,
        arguments: &dyn Fn(&Found) -> Vec<String>,
    ) -> Result<Self> {
        if found.is_empty() && wanted.command.is_empty() {
            return Ok(Self::default());
        }
        if wanted.confinement != Confinement::Off {
            check_confinement()?;
        }
        check_host(wanted.limits.caps(), wanted.jobs)?;
        found.iter().for_each(|solver| hidden.add_solver(&solver.path));
        // A command needs no cache, so it can be played where there is none.
        cache::folder().into_iter().for_each(|cache| hidden.all.insert(cache));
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
        let secrets = Arc::new(hidden.all.clone());
        let builder = Builder::new(wanted.confinement, &hidden.all, &readable);
        let context = Context {
            wanted,
            hidden: &hidden,
            secrets: &secrets,
            builder,
            readable: &readable,
            siblings,
        };

        found.iter().filter_map(|solver| solver.choice().ok()?).for_each(style::note);
        let progress = Progress::new("building", found.len());
        let built = in_parallel(found, wanted.jobs, |solver| {
            let built = context.build(solver);
            progress.advance();
            built
        });
        let mut roster = Self { secrets: secrets.clone(), ..Self::default() };
        for (solver, built) in found.iter().zip(built) {
            roster.add(name(&solver.path), arguments(solver), built);
        }
        if !wanted.command.is_empty() {
            let words: Vec<_> = wanted.command.iter().map(word).collect();
            let arguments = [&["--".into()], &words[..]].concat();
            roster.add(shell_words(&words), arguments, context.command(wanted.command, true));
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
                (Kind::Uncompiled(escape_lines(&message)), digest([message.as_bytes()]))
            }
        };
        self.solvers.push(Arc::new(Solver { name, kind, arguments, digest }));
    }
}

/// A path that no parser takes for an option.
fn argument(path: &Path) -> String {
    let text = word(path);
    if text.starts_with('-') { format!("./{text}") } else { text }
}

/// The arguments that select a program again, with the same files in its reach. Each of `all` has
/// the path that it was found through.
fn selection(program: &Found, all: &IndexMap<PathBuf, (Found, &PathBuf)>) -> Vec<String> {
    let mut paths = IndexSet::from([all[&program.path].1]);
    let is_alone = match program.shape {
        Shape::Executable => true,
        Shape::Folder(_) => false,
        Shape::Source(language) => {
            let text = files::read_text(&program.path, files::MAX_TEXT_MIB).unwrap_or_default();
            let names: HashSet<_> = super::reading::imported(&text, language).collect();
            let folder = folder_of(&program.path);
            let candidates = names.iter().flat_map(|name| {
                let files =
                    language.companions.iter().map(move |extension| format!("{name}.{extension}"));
                files.chain([name.to_string()]).map(|file| program.path.with_file_name(file))
            });
            let is_linked =
                |other: &&PathBuf| language.is_source(other) && folder_of(other) == folder;
            let linked = all
                .keys()
                .take(if language.links_siblings { usize::MAX } else { 0 })
                .filter(is_linked);
            let rivals = candidates.chain(linked.cloned()).filter(|rival| *rival != program.path);
            let origins: Vec<_> = rivals.filter_map(|rival| Some(all.get(&rival)?.1)).collect();
            paths.extend(&origins);
            origins.is_empty()
        }
    };
    match is_alone {
        true => vec![argument(&program.path)],
        false => paths
            .into_iter()
            .map(|path| argument(path))
            .chain(["--only".into(), argument(&program.path)])
            .collect(),
    }
}

impl Context<'_> {
    fn build(&self, solver: &Found) -> Result<(Kind, String), BuildError> {
        let path = &solver.path;
        solver.choice().map_err(BuildError::Rejected)?;
        let (language, sources) = match &solver.shape {
            Shape::Executable => return self.command(&[Path::new(".").join(path).into()], false),
            Shape::Folder(starts) => {
                (starts[0].language, Sources::of_folder(path, &starts[0], self.hidden))
            }
            Shape::Source(language) => (
                *language,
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
                let settings = format!("{:?}", (language, sources.files.keys()));
                let contents =
                    sources.files.values().map(Vec::as_slice).chain([settings.as_bytes()]);
                return Ok((Kind::Uncompiled(escape_lines(&message)), digest(contents)));
            }
            built => built?,
        };
        let built_in = built.own.first().map(word);
        let program = Program {
            out_of_memory: language.out_of_memory.clone(),
            built_in,
            ..self.program(&built)
        };
        Ok((Kind::Program(Box::new(program)), built.digest))
    }

    fn command(&self, words: &[OsString], typed: bool) -> Result<(Kind, String), BuildError> {
        let is_unconfined = self.wanted.confinement == Confinement::Off;
        let may_write = is_unconfined || self.wanted.grants.iter().any(|grant| grant.writable);
        let built = command::resolve(
            words,
            [typed, may_write],
            self.wanted.finder.languages,
            self.hidden,
            self.readable,
        )?;
        let mut program = self.program(&built);
        if is_unconfined {
            // As the user's shell would run it.
            program.launch.folder = std::env::current_dir().ok();
            program.launch.env =
                std::env::vars_os().map(|(name, value)| (word(name), word(value))).collect();
        }
        Ok((Kind::Program(Box::new(program)), built.digest))
    }

    fn program(&self, built: &Built) -> Program {
        let mut launch = built.launch(&self.hidden.all, self.readable, self.wanted.limits.caps());
        for grant in self.wanted.grants.iter().filter(|grant| grant.writable) {
            self.hidden.all.carve(&grant.path, &mut launch.sandbox.write);
        }
        let secrets = (self.wanted.confinement != Confinement::Off).then(|| self.secrets.clone());
        let (aliases, files) = (built.aliases.clone(), built.files.clone());
        Program { launch, out_of_memory: None, built_in: None, aliases, files, secrets }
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
            // With fewer threads it only takes longer.
            let _ = std::thread::Builder::new().spawn_scoped(scope, take_turns);
        }
        take_turns();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
