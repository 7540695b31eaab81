//! Compiling sources, confined, into a cache that concurrent runs share.
//!
//! A build happens in a temporary folder and is renamed to the hash of all that went into it, so a
//! folder with that name is always complete.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use super::digest;
use super::languages::Language;
use super::placeholders::Placeholders;
use super::sources::Sources;
use super::toolchain::Toolchain;
use crate::files::{self, At};
use crate::process::{
    Breach, Caps, Confinement, Exit, Keeper, Launch, Secrets, create_private_folder,
    make_executable,
};

const COMPILER_CAPS: Caps =
    Caps { cpu: Duration::from_secs(60), memory_bytes: 2 << 30, file_bytes: 512 << 20 };
const COMPILER_WALL: Duration = Duration::from_secs(300);
const KEEP_UNUSED: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The program's fault: the compiler's message.
    #[error("{0}")]
    Rejected(String),
    /// Ours, or the machine's.
    #[error("{0}")]
    Unable(String),
}

/// A program that is ready to run.
#[derive(Debug, Clone, Default)]
pub struct Built {
    pub command: Vec<String>,
    pub env: Vec<(String, String)>,
    /// Folders to grant, less any secrets in them.
    pub toolchain: Vec<PathBuf>,
    /// Files and folders to grant whole.
    pub own: Vec<PathBuf>,
    /// Changes whenever the program's behaviour may.
    pub digest: String,
}

impl Built {
    /// To run it in a fresh folder, able to read `allowed` too.
    pub fn launch(&self, secrets: &Secrets, allowed: &[PathBuf], caps: Caps) -> Launch {
        let mut sandbox = secrets.sandbox(self.toolchain.iter().chain(allowed));
        sandbox.read.extend(self.own.iter().cloned());
        Launch { command: self.command.clone(), env: self.env.clone(), folder: None, sandbox, caps }
    }
}

pub struct Builder<'a> {
    confinement: Confinement,
    /// What a compiler must not read.
    secrets: &'a Secrets,
    /// What else it may.
    allowed: &'a [PathBuf],
    cache: PathBuf,
    languages: Mutex<HashMap<String, Arc<Known>>>,
    pruned: OnceLock<()>,
}

/// What has been found out about a language, each at most once.
#[derive(Default)]
struct Known {
    toolchain: OnceLock<Result<Toolchain, String>>,
    works: OnceLock<Result<(), String>>,
}

impl<'a> Builder<'a> {
    pub fn new(
        confinement: Confinement,
        secrets: &'a Secrets,
        allowed: &'a [PathBuf],
    ) -> crate::Result<Self> {
        let cache = files::cache_folder()?.join("builds");
        let (languages, pruned) = Default::default();
        Ok(Self { confinement, secrets, allowed, cache, languages, pruned })
    }

    /// `memory` is the limit in MiB, which some runtimes must be told.
    pub fn build(
        &self,
        sources: &Sources,
        language: &Language,
        memory: u64,
    ) -> Result<Built, BuildError> {
        let known = {
            let mut languages = self.languages.lock().expect("no holder panics");
            Arc::clone(languages.entry(language.name.clone()).or_default())
        };
        let toolchain = known.toolchain.get_or_init(|| Toolchain::find(language));
        let toolchain = toolchain.as_ref().map_err(unable)?;
        let built = self.cached(sources, language, toolchain, memory);
        if let (Err(BuildError::Rejected(_)), Some(trivial)) = (&built, &language.trivial) {
            // If the simplest program fails too, the toolchain is at fault and not this one.
            let name = Path::new("trivial").with_extension(&language.extensions[0]);
            let works = known.works.get_or_init(|| {
                let compiled =
                    self.compile(&Sources::of_text(&name, trivial.clone()), language, toolchain);
                compiled.map(drop).map_err(|error| error.to_string())
            });
            works.clone().map_err(|reason| {
                let tool = toolchain.tool.display();
                BuildError::Unable(format!(
                    "{tool} cannot build even an empty program:\n{reason}\nRepair it, change its flags \
                     in languages.toml, or grant it what it lacks with --allow PATH"
                ))
            })?;
        }
        built
    }

    fn cached(
        &self,
        sources: &Sources,
        language: &Language,
        toolchain: &Toolchain,
        memory: u64,
    ) -> Result<Built, BuildError> {
        let reach = (self.confinement, self.allowed);
        let recipe = format!(
            "{:?}",
            (language, &toolchain.version, &sources.main, &sources.compiled, reach)
        );
        let contents = sources
            .files
            .iter()
            .flat_map(|(path, text)| [path.as_os_str().as_encoded_bytes(), text.as_bytes()]);
        let digest = digest(contents.chain([recipe.as_bytes()]));
        let folder = self.cache.join(&digest);
        match File::open(&folder) {
            // A cache that is read-only still serves.
            Ok(existing) => drop(existing.set_modified(SystemTime::now())),
            Err(_) => {
                self.pruned.get_or_init(|| self.prune());
                let fresh = self.compile(sources, language, toolchain)?;
                match fs::rename(fresh.path(), &folder).at("create", &folder) {
                    Err(error) if !folder.is_dir() => return Err(unable(error)),
                    // If it failed, another run has built the same meanwhile.
                    _ => {}
                }
            }
        }
        let names = Placeholders {
            sources,
            toolchain,
            folder: &folder,
            shared: &self.shared(language),
            memory,
        };
        let (command, env) = (names.command(&language.run), names.env(language));
        Ok(Built { command, env, toolchain: toolchain.folders.clone(), own: vec![folder], digest })
    }

    fn compile(
        &self,
        sources: &Sources,
        language: &Language,
        toolchain: &Toolchain,
    ) -> Result<tempfile::TempDir, BuildError> {
        let created = create_private_folder(&self.cache);
        let fresh =
            created.and_then(|()| tempfile::tempdir_in(&self.cache)).at("write in", &self.cache);
        let fresh = fresh.map_err(|error| {
            unable(format!("{error}\nXDG_CACHE_HOME can name another place for builds"))
        })?;
        let (folder, shared) = (fresh.path(), self.shared(language));
        for (path, text) in &sources.files {
            files::write(&folder.join(path), text).map_err(unable)?;
        }
        if language.compile.is_empty() {
            return Ok(fresh);
        }
        let memory = COMPILER_CAPS.memory_bytes >> 20;
        let names = Placeholders { sources, toolchain, folder, shared: &shared, memory };
        let mut sandbox = self.secrets.sandbox(toolchain.folders.iter().chain(self.allowed));
        if language.env.values().any(|value| value.contains("{shared}")) {
            fs::create_dir_all(&shared).at("create", &shared).map_err(unable)?;
            sandbox.write.push(shared.clone());
        }
        let (command, env) = (names.command(&language.compile), names.env(language));
        let launch =
            Launch { command, env, folder: Some(folder.into()), sandbox, caps: COMPILER_CAPS };
        let mut keeper = Keeper::new(self.confinement.for_builds()).map_err(unable)?;
        let ending = keeper.run(&launch, None, None, COMPILER_WALL).map_err(unable)?;
        let said = ending.stderr.trim_end();
        let reason = match (ending.breach, ending.exit) {
            (None, Exit::Code(0)) => {
                // Confinement has swallowed the linker's `chmod`.
                let output = PathBuf::from(&names.command(&language.run)[0]);
                if output.starts_with(folder) && make_executable(&output).is_err() {
                    return Err(BuildError::Rejected(format!(
                        "the compiler made no executable\n{said}"
                    )));
                }
                return Ok(fresh);
            }
            _ if said.contains("No space left on device") => return Err(unable(said)),
            (None, Exit::Code(_)) if !said.is_empty() => said.into(),
            (Some(Breach::Memory), _) => format!("the compiler used over {memory} MiB\n{said}"),
            (Some(Breach::Cpu), _) | (None, Exit::Stopped) => {
                format!("the compiler took too long\n{said}")
            }
            (_, exit) => format!("the compiler {exit}\n{said}"),
        };
        Err(BuildError::Rejected(reason.replace(&format!("{}/", folder.display()), "")))
    }

    /// Where a compiler keeps what all its builds have in common.
    fn shared(&self, language: &Language) -> PathBuf {
        self.cache.with_file_name("shared").join(digest([language.name.as_bytes()]))
    }

    fn prune(&self) {
        for entry in fs::read_dir(&self.cache).into_iter().flatten().flatten() {
            let used = entry.metadata().and_then(|folder| folder.modified());
            if used.ok().and_then(|then| then.elapsed().ok()) > Some(KEEP_UNUSED) {
                // Another run may be removing it too.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

fn unable(error: impl ToString) -> BuildError {
    BuildError::Unable(error.to_string())
}
