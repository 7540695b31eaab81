//! The programs that judge a problem, and the ways in which they are called.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// `P` is a program's [source](Tool), and later its build.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Jury<P> {
    /// By the name of the oracle that each is.
    pub interactors: IndexMap<String, P>,
    pub checker: Option<P>,

    pub protocol: Protocol,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Protocol {
    pub convention: Convention,
    pub passes: Passes,
    /// If not, the solver reads the whole input, and then the interactor reads its whole output.
    pub is_interactive: bool,
    /// Whether we count the solver's queries, which slows each one.
    pub counts_queries: bool,

    /// Whether the interactor prints a traceback of its own accord when it rejects.
    pub rejects_by_traceback: bool,
    /// For a CMS manager: how many processes of the solver it talks to.
    pub processes: u32,
    /// For a CMS manager: whether the solver gets its pipes as arguments, and not as stdin and stdout.
    pub fifos: bool,
    /// What some submission expects to be told. It is kept when a long message is cut.
    pub phrases: Vec<String>,
}

/// The most processes that a solver may be run as at once.
pub const MAX_PROCESSES: u32 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    /// INPUT OUTPUT ANSWER; testlib's exit codes
    Testlib,
    /// INPUT ANSWER FEEDBACK_DIR/; 42 accepts and 43 rejects
    Kattis,
    /// INPUT; 0 accepts and 1 rejects
    Plain,
    /// A pair of fifos for each process; prints the score
    Cms,
}

/// How often the solver is run on one test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passes {
    /// Again whenever the interactor leaves a `nextpass.in`, up to this many times in all.
    UpTo(u32),
    /// The interactor's output is the input of a second run, with or without the interactor.
    Twice { interactive: bool },
}

/// One of a problem's own programs: a file or a folder.
#[derive(Debug, Clone, Default)]
pub struct Tool {
    pub path: PathBuf,
    /// Its own arguments, in which `{name}` is a placeholder.
    pub args: Vec<String>,
    /// An id in our table of languages; by default, the extension decides.
    pub language: Option<String>,
    /// In place of the `-std=` of our table.
    pub standard: Option<String>,
    /// In a folder, the file or the class where it starts, if that is not the usual one.
    pub entry: Option<PathBuf>,
    /// Whether it is a folder that is taken whole, with any data and other programs in it.
    pub is_whole_folder: bool,
    /// Whether that folder has `build` and `run` scripts of its own.
    pub has_scripts: bool,
}

/// The programs that tell a valid input. `P` is as for [`Jury`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Validation<P> {
    /// By their names for people.
    pub validators: IndexMap<String, P>,
    /// The exit codes by which one passes an input.
    pub valid_codes: Vec<i32>,
}

impl<P> Default for Validation<P> {
    fn default() -> Self {
        Self { validators: IndexMap::new(), valid_codes: vec![0, 42] }
    }
}

/// What a problem does to a program's sources before they are built.
#[derive(Debug, Clone, Default)]
pub struct Amendments {
    /// What `{{name}}` stands for in the problem's own files.
    pub constants: BTreeMap<String, String>,
    /// Of those that fit a solver's language, the first is added to it.
    pub includes: Vec<Include>,
    /// Files that every program of the jury's may include.
    pub resources: Vec<PathBuf>,
    /// If set, the only source extensions that solvers may have.
    pub languages: Option<Vec<String>>,
    pub code_kib: Option<u64>,
    /// Whether its time limit assumes that PyPy runs the jury's Python submissions.
    pub assumes_pypy: bool,
    /// The sources and headers that hold `main` for a solver that is only functions, in any languages.
    pub graders: BTreeMap<PathBuf, Vec<u8>>,
    /// The limits on compiling a solver, if they are not the usual ones.
    pub compile_seconds: Option<f64>,
    pub compile_mib: Option<u64>,
    /// Whether a solver may only read its working folder.
    pub forbids_writing: bool,
    /// Whether a file with an [odd name](crate::base::files::has_odd_name) is no part of its program.
    pub ignores_odd_names: bool,
}

#[derive(Debug, Clone)]
pub struct Include {
    /// A source extension of its language; `None` for any.
    pub language: Option<String>,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Jury<Tool> {
    /// With one interactor, and nothing else.
    pub fn new(interactor: Tool, convention: Convention, passes: Passes) -> Self {
        Self {
            interactors: [("interactor".into(), interactor)].into(),
            checker: None,

            protocol: Protocol::new(convention, passes),
        }
    }
}

impl Passes {
    pub fn most(self) -> u32 {
        match self {
            Self::UpTo(most) => most,
            Self::Twice { .. } => 2,
        }
    }
}

impl Protocol {
    /// For an interactor and one process, with no counting.
    pub fn new(convention: Convention, passes: Passes) -> Self {
        Self {
            convention,
            passes,
            is_interactive: true,
            counts_queries: false,
            rejects_by_traceback: false,
            processes: 1,
            fifos: false,
            phrases: Vec::new(),
        }
    }

    /// What its users call the program that judges.
    pub fn role(&self) -> &'static str {
        match (self.convention, self.is_interactive) {
            (Convention::Cms, true) => "manager",
            (_, true) => "interactor",
            (Convention::Kattis, false) => "output validator",
            (_, false) => "checker",
        }
    }

    pub fn has_manager(&self) -> bool {
        self.convention == Convention::Cms && self.is_interactive
    }
}

/// The name in each `{name}` of some arguments.
pub fn placeholders(args: &[String]) -> impl Iterator<Item = &str> {
    let names = args
        .iter()
        .flat_map(|arg| arg.split('{').skip(1))
        .filter_map(|it| Some(it.split_once('}')?.0));
    names.filter(|name| {
        !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
    })
}

impl Tool {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

impl Amendments {
    /// What is not text stays as it is.
    pub fn substitute_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let piece = |chunk: std::str::Utf8Chunk| {
            [self.substitute(chunk.valid()).as_bytes(), chunk.invalid()].concat()
        };
        bytes.utf8_chunks().flat_map(piece).collect()
    }

    pub fn substitute(&self, text: &str) -> String {
        let mut parts = text.split_inclusive("}}");
        let mut result = String::with_capacity(text.len());
        for part in &mut parts {
            let sequence = part.strip_suffix("}}").and_then(|open| open.rsplit_once("{{"));
            match sequence.and_then(|(before, name)| Some((before, self.constants.get(name)?))) {
                Some((before, value)) => result.extend([before, value]),
                None => result += part,
            }
        }
        result
    }
}
