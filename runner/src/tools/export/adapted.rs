//! A problem's own programs in a package, behind `adapter.py` unless they fit as they are.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Result;
use crate::base::files;
use crate::base::words::{shell_words, word};
use crate::build::Builder;
use crate::judge::Setup;
use crate::model::{Convention, Jury, Protocol, Tool, placeholders};

const ADAPTER: &str = include_str!("adapter.py");
const OWN_FILES: [&str; 4] = ["build", "run", "adapter.py", "settings.json"];
/// With `-I`, a module of the problem's cannot hide one that the adapter imports.
const RUN: &str = "#!/bin/sh\nexec python3 -I \"$(dirname \"$0\")/adapter.py\" \"$@\"\n";

/// The files of one program, by their paths in its folder.
pub type Texts = BTreeMap<PathBuf, String>;

/// One of the package's validators.
pub struct Adapted<'a> {
    builder: &'a Builder,
    files: Texts,
    build: String,
}

impl<'a> Adapted<'a> {
    pub fn new(builder: &'a Builder) -> Self {
        Self {
            builder,
            files: Texts::new(),
            build: "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n".into(),
        }
    }

    /// Only with `needs_scripts` is it sure to have `build` and `run`.
    pub fn interactor(
        mut self,
        jury: &Jury<Tool>,
        setup: &Setup,
        scored: bool,
        needs_scripts: bool,
    ) -> Result<Texts> {
        let (interactor, Protocol { convention, passes, .. }) =
            (&jury.interactors[&setup.oracle], &jury.protocol);
        let (limit, passes) = (setup.limits.queries.number(), passes.most());
        if placeholders(&interactor.args).any(|name| name == "solver") {
            bail!(
                "a testing tool starts the solver itself, which a package cannot\nWrite it as an interactor."
            );
        } else if *convention == Convention::Kattis
            && limit.is_none()
            && !(scored || needs_scripts)
            && interactor.args.is_empty()
        {
            self.copy(interactor)?;
            return Ok(self.files);
        }
        let checker =
            jury.checker.as_ref().map(|checker| self.program(checker, "checker")).transpose()?;
        let interactor = self.program(interactor, "interactor")?;
        Ok(self.finish(json!({ "passes": passes, "interactor": interactor, "checker": checker, "convention": convention,
            "query_limit": limit, "query_mark": setup.query_mark, "scored": scored, })))
    }

    pub fn validator(mut self, validator: &Tool) -> Result<Texts> {
        let validator = self.program(validator, "validator")?;
        Ok(self.finish(json!({ "validator": validator })))
    }

    /// Gives the names of its files. They get no folder of their own, since BAPCtools refuses one.
    fn copy(&mut self, tool: &Tool) -> Result<Vec<PathBuf>> {
        let sources = self.builder.sources(tool, &[])?;
        let sources = sources.map_err(|_| {
            format!("{} is not source code, which a package needs", tool.path.display())
        })?;
        for (name, bytes) in &sources {
            let text = files::decode(bytes);
            let is_taken = OWN_FILES.iter().any(|own| name.as_os_str() == *own)
                || self.files.get(name).is_some_and(|other| *other != text);
            if is_taken {
                bail!(
                    "the package needs the name {} for another file\nRename yours.",
                    name.display()
                );
            }
            self.files.insert(name.clone(), text);
        }
        Ok(sources.into_keys().collect())
    }

    /// Adds it, and gives the words that start it and its own arguments.
    fn program(&mut self, tool: &Tool, role: &str) -> Result<Value> {
        let names = self.copy(tool)?;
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

    fn finish(mut self, settings: Value) -> Texts {
        let texts = [self.build, RUN.into(), ADAPTER.into(), format!("{settings:#}")];
        self.files.extend(OWN_FILES.map(PathBuf::from).into_iter().zip(texts));
        self.files
    }
}
