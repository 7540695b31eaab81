//! Building programs side by side, each kept from the others.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::compile::{BuildError, Built, Compilers};
use super::find::Found;
use super::hidden::Hidden;
use super::languages::Language;
use super::sources::Sources;
use super::{Builder, Grant, Kind, Program, command};
use crate::base::files;
use crate::base::hash::digest;
use crate::base::notice::{self, Progress};
use crate::base::words::{escape_lines, word};
use crate::process::{Confinement, Secrets, check_confinement, check_host};
use crate::{Result, cache};

/// Changes the sources of the program at this position before they are built.
pub(super) type Amend<'a> =
    dyn Fn(usize, &Language, &mut Sources) -> Result<(), BuildError> + Sync + 'a;

/// What the programs of one build share.
pub(super) struct Batch<'a> {
    builder: &'a Builder<'a>,
    hidden: Hidden,
    pub secrets: Arc<Secrets>,
    readable: Vec<PathBuf>,
    /// The entries of each folder that holds a source, less the solvers. Listing the folder for each
    /// of a thousand sources would be quadratic.
    siblings: Mutex<HashMap<PathBuf, Arc<[PathBuf]>>>,
}

impl<'a> Batch<'a> {
    /// `programs` are the paths of all that must be kept from each other.
    pub fn new(
        builder: &'a Builder,
        programs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<Self> {
        let (grants, mut hidden) = (&builder.options.grants, Hidden::new(builder.secrets.clone()));
        programs.into_iter().for_each(|path| hidden.add_solver(path.as_ref()));
        // A command needs no cache, so it can be played where there is none.
        cache::folder().into_iter().for_each(|cache| hidden.all.insert(cache));
        if let Some(Grant { path, .. }) = grants.iter().find(|it| hidden.inputs.contains(&it.path))
        {
            let advice = "Allow only the files that the solver needs.";
            bail!("{} is test data, which no solver may read\n{advice}", path.display());
        }
        let readable = grants.iter().map(|grant| grant.path.clone()).collect();
        Ok(Self {
            builder,
            secrets: Arc::new(hidden.all.clone()),
            hidden,
            readable,
            siblings: Mutex::default(),
        })
    }

    /// An inner error says why a program cannot be played, through no fault of its own.
    pub fn build(&self, found: &[Found], amend: &Amend) -> Result<Vec<Result<Kind, String>>> {
        let Builder { options, limits, .. } = self.builder;
        if options.confinement() != Confinement::Off {
            check_confinement()?;
        }
        check_host(limits.caps(), self.builder.jobs)?;
        found.iter().filter_map(|solver| solver.choice().ok()?).for_each(notice::note);
        let compilers = Compilers::new(options.confinement(), &self.secrets, &self.readable);
        let progress = Progress::new("building", found.len());
        Ok(in_parallel(found.len(), self.builder.jobs, |index| {
            let built = self.build_one(&found[index], &compilers, |language, sources| {
                amend(index, language, sources)
            });
            progress.advance();
            settled(built)
        }))
    }

    pub fn sources<'l>(
        &self,
        found: &Found<'l>,
    ) -> Result<Option<(Sources, &'l Language)>, BuildError> {
        Sources::of(found, &self.hidden, |folder| {
            let mut known = self.siblings.lock().expect("no holder panics");
            Arc::clone(known.entry(folder.into()).or_insert_with(|| {
                let entries = files::entries(folder).unwrap_or_default().into_iter();
                entries
                    .filter(|it| files::extension(it) != "in" && !self.hidden.is_solver(it))
                    .collect()
            }))
        })
    }

    fn build_one(
        &self,
        found: &Found,
        compilers: &Compilers,
        amend: impl FnOnce(&Language, &mut Sources) -> Result<(), BuildError>,
    ) -> Result<Kind, BuildError> {
        let Some((mut sources, language)) = self.sources(found)? else {
            return self.command(&[Path::new(".").join(&found.path).into()], false);
        };
        amend(language, &mut sources)?;
        let language = &*self.with_includes(language, &sources, &found.path);
        match compilers.build(&sources, language, self.builder.limits.memory) {
            // The message cannot stand for the program: it may name a temporary file.
            Err(BuildError::Rejected(message)) => {
                let settings = format!("{:?}", (language, sources.files.keys()));
                let contents =
                    sources.files.values().map(Vec::as_slice).chain([settings.as_bytes()]);
                Ok(Kind::Uncompiled { message: escape_lines(&message), digest: digest(contents) })
            }
            built => Ok(Kind::Program(self.program(built?))),
        }
    }

    /// Sources are built in a copy, so a header that is named by a path upwards is looked for from the
    /// original's folder too. It is found only if it may be read.
    fn with_includes<'l>(
        &self,
        language: &'l Language,
        sources: &Sources,
        path: &Path,
    ) -> Cow<'l, Language> {
        let leads_up = sources
            .texts()
            .any(|(_, text)| text.lines().any(|it| it.contains("include") && it.contains("\"../")));
        let own = leads_up
            .then(|| if path.is_dir() { path } else { files::folder_of(path) }.canonicalize().ok());
        let folders: Vec<_> =
            self.builder.options.includes.iter().chain(&own.flatten()).map(word).collect();
        let mut language = Cow::Borrowed(language);
        if let Some(variable) = language.include_variable.clone().filter(|_| !folders.is_empty()) {
            language.to_mut().env.insert(variable, folders.join(":"));
        }
        language
    }

    /// `typed` says that the user spelt the command out.
    pub fn command(&self, words: &[OsString], typed: bool) -> Result<Kind, BuildError> {
        let Builder { options, languages, .. } = self.builder;
        let is_unconfined = options.confinement() == Confinement::Off;
        let may_write = is_unconfined || options.grants.iter().any(|grant| grant.writable);
        let built =
            command::resolve(words, [typed, may_write], languages, &self.hidden, &self.readable)?;
        let mut program = self.program(built);
        if is_unconfined {
            // As the user's shell would run it.
            program.launch.folder = std::env::current_dir().ok();
            program.launch.env =
                std::env::vars_os().map(|(name, value)| (word(name), word(value))).collect();
        }
        Ok(Kind::Program(program))
    }

    fn program(&self, built: Built) -> Box<Program> {
        let Builder { options, limits, .. } = self.builder;
        let mut program = built.program(&self.secrets, &self.readable, limits.caps());
        for grant in options.grants.iter().filter(|grant| grant.writable) {
            self.secrets.carve(&grant.path, &mut program.launch.sandbox.write);
        }
        program.is_checked = options.debug;
        program.secrets = (options.confinement() != Confinement::Off).then(|| self.secrets.clone());
        program.into()
    }
}

/// A program's own fault is a result like any other.
pub(super) fn settled(built: Result<Kind, BuildError>) -> Result<Kind, String> {
    built.or_else(|error| match error {
        BuildError::Unable(reason) => Err(reason),
        BuildError::Rejected(why) => {
            Ok(Kind::Uncompiled { digest: digest([why.as_bytes()]), message: escape_lines(&why) })
        }
    })
}

/// Maps the numbers below `count` on up to `jobs` threads, keeping their order.
fn in_parallel<R: Send + Sync>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < count) {
            results[index].get_or_init(|| work(index));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(count) {
            // With fewer threads it only takes longer.
            let _ = std::thread::Builder::new().spawn_scoped(scope, take_turns);
        }
        take_turns();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
