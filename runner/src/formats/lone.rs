//! An interactor with no package around it.

use std::path::Path;

use files::{file_name, folder_of, program_files};

use super::package::{Package, case, tool};
use super::root::Root;
use crate::Result;
use crate::base::files::{self, At, MAX_TEXT_MIB};
use crate::model::{Convention, Input, Jury, Limits, Passes, Problem, Terms};

/// Nothing says how many it may ask for.
const MAX_PASSES: u32 = 100;
/// In seconds and MiB, as for a manifest that gives none.
const LIMITS: (f64, u64) = (2.0, 256);

pub struct Lone<'a> {
    pub interactor: &'a Path,
    pub convention: Option<Convention>,
    pub checker: Option<&'a Path>,
    pub args: &'a [String],
    pub has_inputs: bool,
}

impl Lone<'_> {
    pub fn open(&self) -> Result<Problem> {
        let path = self.interactor;
        let real = path.canonicalize().at("read the interactor", path)?;
        let source = program_files(path)?
            .into_values()
            .filter_map(|bytes| String::from_utf8(bytes).ok())
            .collect::<String>();
        let convention = self.convention.or_else(|| evident(&source, folder_of(path))).ok_or_else(|| {
            format!(
                "cannot tell how to call {}\nSay it with --convention testlib (INPUT OUTPUT ANSWER), \
                 kattis (INPUT ANSWER FEEDBACK_DIR; exits 42 or 43) or plain (INPUT; exits 0 or 1).",
                path.display()
            )
        })?;
        if let Some(checker) = self.checker {
            checker.metadata().at("read the checker", checker)?;
        }
        match (convention, self.checker) {
            (Convention::Testlib | Convention::Kattis, _) if !self.has_inputs => {
                bail!("this interactor reads an input file\nName some with --input PATH.");
            }
            (Convention::Kattis | Convention::Plain, Some(_)) => {
                bail!("only a testlib interactor has a checker\nLeave out --checker.");
            }
            (Convention::Testlib, None) if has_word(&source, "tout") => note!(
                "the interactor writes to `tout`; if it leaves the verdict to a checker, add --checker FILE"
            ),
            _ => {}
        }
        let checker = self.checker.map(|checker| tool(checker.into()));
        let jury =
            Jury { checker, ..Jury::new(tool(path.into()), convention, Passes::UpTo(MAX_PASSES)) };
        let root =
            Root { given: path.into(), name: file_name(&real.with_extension("")), folder: real };
        let limits = Limits::uncounted(LIMITS.0, LIMITS.1);
        let mut package = Package::new("a lone interactor", root, jury, limits, self.args.into());
        package.problem.title = format!("a {convention:?} interactor").to_lowercase();
        let terms = Terms { interactor_args: self.args.into(), ..Terms::default() };
        package.cases.extend((!self.has_inputs).then(|| case("no-input", Input::Absent, terms)));
        package.into_problem()
    }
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

fn has_word(text: &str, word: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|other| other == word)
}
