//! A jury that the user puts together, with options or in a manifest: how its programs are called.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::Result;
use crate::base::files::{self, At, MAX_TEXT_MIB, folder_of};
use crate::model::{Convention, Judge, Jury, MAX_PROCESSES, Passes, Protocol, Tool, placeholders};

/// The name of the oracle when there is no interactor.
pub(super) const GRADER: &str = "grader";

/// What the user has said of that.
#[derive(Clone, Copy)]
pub struct Calling {
    pub convention: Option<Convention>,
    pub processes: Option<u32>,
    pub fifos: bool,
}

impl Calling {
    /// With no interactor, a grader reads the input. `more_args` follow those of any convention.
    pub(super) fn judge(
        self,
        interactors: IndexMap<String, Tool>,
        checker: Option<Tool>,
        more_args: &[String],
    ) -> Result<Judge> {
        let is_for_manager = self.processes.is_some() || self.fifos;
        let (interactors, checker, protocol) = match (interactors.first(), checker) {
            (None, _) if is_for_manager => {
                bail!("only a CMS manager has processes and fifos\nName it as the interactor.")
            }
            (None, None) => return Ok(Judge::Answers),
            (None, Some(checker)) => {
                let usual = if speaks_cms(&source_of(&checker)?) {
                    Convention::Cms
                } else {
                    Convention::Testlib
                };
                let protocol = Protocol::new(self.convention.unwrap_or(usual), Passes::UpTo(1));
                (
                    [(GRADER.into(), checker)].into(),
                    None,
                    Protocol { is_interactive: false, ..protocol },
                )
            }
            (Some((_, first)), checker) => {
                let source = source_of(first)?;
                let given = self.convention.or(is_for_manager.then_some(Convention::Cms));
                let convention =
                    given.map_or_else(|| convention_of(first, &source, more_args), Ok)?;
                let processes = self.processes.unwrap_or(1);
                if is_for_manager && convention != Convention::Cms {
                    bail!(
                        "only a CMS manager has processes and fifos\nLeave them out, or use the convention cms."
                    );
                } else if !(1..=MAX_PROCESSES).contains(&processes) {
                    bail!("the number of processes must be from 1 to {MAX_PROCESSES}");
                } else if checker.is_some() && convention != Convention::Testlib {
                    bail!("only a testlib interactor has a checker\nLeave the checker out.");
                } else if convention == Convention::Cms
                    && placeholders(&first.args).next().is_some()
                {
                    bail!(
                        "a CMS manager gets its fifos as arguments, and the input on stdin\nLeave its placeholders out."
                    );
                }
                let protocol = Protocol {
                    processes,
                    fifos: self.fifos,
                    counts_queries: true,
                    rejects_by_traceback: rejects_by_traceback(first, &source),
                    ..Protocol::new(convention, Passes::UpTo(1))
                };
                (interactors, checker, protocol)
            }
        };
        Ok(Judge::Programs(Jury { interactors, checker, protocol }.into()))
    }
}

/// The files of graders, by the names under which a solver finds them.
pub(super) fn read_graders(paths: &[PathBuf]) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let mut graders = BTreeMap::new();
    for path in paths {
        path.metadata().at("read the grader", path)?;
        graders.extend(files::program_files(path)?);
    }
    Ok(graders)
}

pub(super) fn source_of(tool: &Tool) -> Result<String> {
    let texts = files::program_files(&tool.path)?.into_values();
    Ok(texts
        .filter(|bytes| !bytes.contains(&0))
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .collect())
}

/// Testing tools catch every exception, print it, and mean a rejection by that.
fn rejects_by_traceback(tool: &Tool, source: &str) -> bool {
    placeholders(&tool.args).any(|name| name == "solver") && source.contains("print_exc")
}

/// With no sign of another convention, it is plain.
fn convention_of(tool: &Tool, source: &str, more_args: &[String]) -> Result<Convention> {
    let has_own_args = !(tool.args.is_empty() && more_args.is_empty());
    let takes_more =
        !has_own_args && ["argv[2]", "argv[3]", "$2", "$3"].iter().any(|it| source.contains(it));
    let has_codes =
        ["exit(42)", "exit 42", "return 42", "EXIT_AC"].iter().any(|it| source.contains(it));
    match evident(source, folder_of(&tool.path)) {
        Some(convention) => Ok(convention),
        None if speaks_cms(source) => Ok(Convention::Cms),
        None if !(takes_more || has_codes || has_word(source, "registerInteraction")) => {
            Ok(Convention::Plain)
        }
        None => bail!(
            "cannot tell how to call {}\nSay it with --convention testlib (INPUT OUTPUT ANSWER), \
             kattis (INPUT ANSWER FEEDBACK_DIR; exits 42 or 43), cms (two fifos; prints the score) or plain (INPUT; exits 0 or 1).",
            tool.path.display()
        ),
    }
}

/// Whether a source has the signs of a CMS program. The first two signs come from the IOI's
/// `testlib.h`.
fn speaks_cms(source: &str) -> bool {
    ["registerManager(", "registerChecker(", "translate:success"]
        .iter()
        .any(|sign| source.contains(sign))
}

/// The convention of a source, if it shows the signs of one and of no other. Converted packages have
/// a `testlib.h` that speaks the Kattis convention, so that is looked at too.
fn evident(source: &str, folder: &Path) -> Option<Convention> {
    let speaks_kattis = |text: &str| {
        text.contains("judgemessage.txt") && has_word(text, "42") && has_word(text, "43")
    };
    let included = source.lines().filter_map(|line| {
        line.trim().strip_prefix("#include")?.trim().split(['"', '<', '>']).nth(1)
    });
    let headers = included.map(|name| folder.join(name)).filter(|header| header.is_file());
    let headers: String =
        headers.filter_map(|header| files::read_text(&header, MAX_TEXT_MIB).ok()).collect();
    let is_altered = source.contains("_EXIT_CODE")
        || source.contains("judgemessage")
        || headers.contains("judgemessage");
    match has_word(source, "registerInteraction") {
        true if !is_altered => Some(Convention::Testlib),
        true => speaks_kattis(&headers).then_some(Convention::Kattis),
        false => speaks_kattis(&format!("{source}{headers}")).then_some(Convention::Kattis),
    }
}

pub(super) fn has_word(text: &str, word: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|other| other == word)
}
