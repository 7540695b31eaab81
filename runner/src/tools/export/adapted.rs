//! A problem's own programs in a package, behind `adapter.py` unless they fit as they are.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Draft;
use crate::Result;
use crate::base::files;
use crate::base::words::{shell_words, word};
use crate::build::Builder;
use crate::judge::Setup;
use crate::model::{Convention, Jury, Passes, Protocol, Tool, placeholders};

const ADAPTER: &str = include_str!("adapter.py");
const RUN: &str = "#!/bin/sh\nexec python3 \"$(dirname \"$0\")/adapter.py\" \"$@\"\n";

/// The folder of one of the package's validators.
pub struct Adapted<'a> {
    builder: &'a Builder<'a>,
    draft: &'a mut Draft,
    folder: PathBuf,
    build: String,
}

impl<'a> Adapted<'a> {
    pub fn new(builder: &'a Builder, draft: &'a mut Draft, folder: &str) -> Self {
        Self {
            builder,
            draft,
            folder: folder.into(),
            build: "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n".into(),
        }
    }

    pub fn interactor(mut self, jury: &Jury<Tool>, setup: &Setup, scored: bool) -> Result<()> {
        let (interactor, Protocol { convention, passes, .. }) =
            (&jury.interactors[&setup.oracle], &jury.protocol);
        if *passes != Passes::UpTo(1) || placeholders(&interactor.args).any(|name| name == "solver")
        {
            bail!(
                "an interactor with several passes, or one that starts the solver, cannot be exported\nWrite that package by hand."
            );
        }
        let limit = setup.limits.queries.number();
        if *convention == Convention::Kattis
            && limit.is_none()
            && !scored
            && interactor.args.is_empty()
        {
            return self.copy(interactor, "").map(drop);
        }
        let checker =
            jury.checker.as_ref().map(|checker| self.program(checker, "checker")).transpose()?;
        let interactor = self.program(interactor, "interactor")?;
        self.finish(json!({
            "interactor": interactor, "checker": checker, "convention": convention,
            "query_limit": limit, "query_mark": setup.query_mark, "scored": scored,
        }))
    }

    pub fn validator(mut self, validator: &Tool) -> Result<()> {
        let validator = self.program(validator, "validator")?;
        self.finish(json!({ "validator": validator }))
    }

    /// Gives the names of its files.
    fn copy(&mut self, tool: &Tool, below: &str) -> Result<Vec<PathBuf>> {
        let sources = self.builder.sources(tool, &[])?;
        let sources = sources.map_err(|_| {
            format!("{} is not source code, which a package needs", tool.path.display())
        })?;
        for (name, bytes) in &sources {
            self.draft.add_text(self.folder.join(below).join(name), &files::decode(bytes))?;
        }
        Ok(sources.into_keys().map(|name| Path::new(below).join(name)).collect())
    }

    /// Adds it, and gives the words that start it and its own arguments.
    fn program(&mut self, tool: &Tool, role: &str) -> Result<Value> {
        let names = self.copy(tool, role)?;
        let main = names.iter().find(|name| name.file_name() == tool.path.file_name());
        let (main, built) = (main.map(word).unwrap_or_default(), format!("{role}.bin"));
        let compiler = match files::extension(main.as_ref()) {
            "py" => return Ok(json!([["python3", format!("{{here}}/{main}")], tool.args])),
            "c" => "cc -O2 -std=gnu17",
            "cpp" | "cc" | "cxx" => "c++ -O2 -std=gnu++20",
            "rs" => "rustc -O --edition 2021",
            _ => bail!(
                "{} cannot be exported\nWrite it as one file of Python, C, C++ or Rust.",
                tool.path.display()
            ),
        };
        self.build += &format!("{compiler} {} -o {built} -lm\n", shell_words(&[main]));
        Ok(json!([[format!("{{here}}/{built}")], tool.args]))
    }

    fn finish(self, settings: Value) -> Result<()> {
        let files = [
            ("build", &*self.build),
            ("run", RUN),
            ("adapter.py", ADAPTER),
            ("settings.json", &format!("{settings:#}")),
        ];
        files.iter().try_for_each(|(name, text)| self.draft.add_text(self.folder.join(name), text))
    }
}
