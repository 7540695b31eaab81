//! A judge with no package around it: an interactor, a written dialogue, or a person.

use std::path::{Path, PathBuf};

use files::{file_name, folder_of};

use super::command;
use super::package::{Package, case, tool};
use super::root::Root;
use crate::Result;
use crate::base::files::{self, At, MAX_TEXT_MIB};
use crate::model::{
    Convention, Folder, Input, Judge, Jury, Limits, Passes, Problem, Protocol, QueryLimit, Sample,
    Terms, Tool, Transcript, placeholders,
};

/// Nothing says how many it may ask for.
const MAX_PASSES: u32 = 100;

pub struct Lone<'a> {
    /// A file, and perhaps its arguments.
    pub interactor: &'a str,
    pub convention: Option<Convention>,
    pub checker: Option<&'a Path>,
    pub args: &'a [String],
    pub has_inputs: bool,
}

impl Lone<'_> {
    pub fn open(&self) -> Result<Problem> {
        let interactor = command::interactor(self.interactor, "".as_ref())?;
        let (path, source) = (&interactor.path.clone(), source_of(&interactor)?);
        let real = path.canonicalize().at("read the interactor", path)?;
        let convention =
            self.convention.map_or_else(|| convention_of(&interactor, &source, self.args), Ok)?;
        if let Some(checker) = self.checker {
            checker.metadata().at("read the checker", checker)?;
        }
        match (convention, self.checker) {
            _ if !self.has_inputs
                && (convention != Convention::Plain
                    || placeholders(&interactor.args).any(|it| it == "input")) =>
            {
                bail!(
                    "this interactor reads an input file\nName some with --input PATH, or make them with --generator FILE."
                );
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
        let rejects_by_traceback = rejects_by_traceback(&interactor, &source);
        let mut jury =
            Jury { checker, ..Jury::new(interactor, convention, Passes::UpTo(MAX_PASSES)) };
        jury.protocol = Protocol { counts_queries: true, rejects_by_traceback, ..jury.protocol };
        let root =
            Root { given: path.into(), name: file_name(&real.with_extension("")), folder: real };

        let mut package = Package::new("a lone interactor", root, jury, limits(), self.args.into());
        package.problem.title = format!("a {convention:?} interactor").to_lowercase();
        let terms = Terms { interactor_args: self.args.into(), ..Terms::default() };
        package.cases.extend((!self.has_inputs).then(|| case("no-input", Input::Absent, terms)));
        package.into_problem()
    }
}

/// As for a manifest that gives none.
fn limits() -> Limits {
    Limits { queries: QueryLimit::Formula("unlimited".into()), ..Limits::uncounted(2.0, 256) }
}

/// A problem whose one test is a written dialogue.
pub(super) fn dialogue(file: &Path) -> Result<Problem> {
    let transcript = Transcript::parse(&files::read_text(file, MAX_TEXT_MIB)?);
    transcript.check().map_err(|fault| format!("{}: {fault}\nCorrect it.", file.display()))?;
    if transcript.0.iter().all(String::is_empty) {
        bail!(
            "{} is empty\nStart each of the judge's lines with `<`, and the solver's with `>`.",
            file.display()
        );
    }
    let problem = bare(
        &file_name(&file.with_extension("")),
        "a written dialogue",
        Judge::Dialogue,
        Input::File(file.into()),
    );
    let samples = vec![Sample {
        heading: "The dialogue".into(),
        file: file.into(),
        dialogue_of: Some(problem.id.clone()),
    }];
    Ok(Problem { samples, secrets: vec![file.into()], ..problem })
}

pub fn person() -> Problem {
    bare("by-hand", "you are the judge", Judge::Person, Input::Absent)
}

/// For making inputs alone.
pub fn without_judge() -> Problem {
    bare("inputs", "no judge", Judge::Dialogue, Input::Absent)
}

fn bare(id: &str, title: &str, judge: Judge, input: Input) -> Problem {
    Problem {
        title: title.into(),
        format: title.into(),
        oracles: [("judge".into(), title.into())].into(),
        suite: Ok(vec![case(id, input, Terms::default())]),
        ..Problem::new(id, Folder::Disk(PathBuf::new()), limits(), judge)
    }
}

pub(super) fn source_of(tool: &Tool) -> Result<String> {
    let texts = files::program_files(&tool.path)?.into_values();
    Ok(texts
        .filter(|bytes| !bytes.contains(&0))
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .collect())
}

/// Testing tools catch every exception, print it, and mean a rejection by that.
pub(super) fn rejects_by_traceback(tool: &Tool, source: &str) -> bool {
    placeholders(&tool.args).any(|name| name == "solver") && source.contains("print_exc")
}

/// With no sign of another convention, it is plain. `more_args` follow those of any convention.
pub(super) fn convention_of(tool: &Tool, source: &str, more_args: &[String]) -> Result<Convention> {
    let has_own_args = !(tool.args.is_empty() && more_args.is_empty());
    let takes_more =
        !has_own_args && ["argv[2]", "argv[3]", "$2", "$3"].iter().any(|it| source.contains(it));
    let has_codes =
        ["exit(42)", "exit 42", "return 42", "EXIT_AC"].iter().any(|it| source.contains(it));
    match evident(source, folder_of(&tool.path)) {
        Some(convention) => Ok(convention),
        None if !(takes_more || has_codes || has_word(source, "registerInteraction")) => {
            Ok(Convention::Plain)
        }
        None => bail!(
            "cannot tell how to call {}\nSay it with --convention testlib (INPUT OUTPUT ANSWER), \
             kattis (INPUT ANSWER FEEDBACK_DIR; exits 42 or 43) or plain (INPUT; exits 0 or 1).",
            tool.path.display()
        ),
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
