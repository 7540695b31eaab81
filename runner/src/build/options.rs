//! What the user has said about building and confining programs.

use std::path::{Path, PathBuf};

use super::Confinement;
use crate::base::words::{spelt, word};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Solvers")]
pub struct BuildOptions {
    /// Of the languages that share an extension, use this one (such as pypy)
    #[arg(long, value_name = "ID")]
    pub language: Option<String>,
    /// A table of languages, to extend or override the built-in one
    #[arg(long, value_name = "FILE")]
    pub languages: Option<PathBuf>,
    /// Let programs read this file or folder; with :rw, write it too (repeatable)
    #[arg(long = "allow", value_name = "PATH[:rw]", value_parser = parse_grant)]
    pub grants: Vec<Grant>,
    /// Run programs with all your rights. Only for programs that you trust
    #[arg(long)]
    pub unconfined: bool,
}

fn parse_grant(text: &str) -> std::io::Result<Grant> {
    let writable = text.strip_suffix(":rw");
    Ok(Grant {
        path: Path::new(writable.unwrap_or(text)).canonicalize()?,
        writable: writable.is_some(),
    })
}

impl BuildOptions {
    /// With none of the user's languages and grants, as the jury's programs are built.
    pub fn for_jury(&self) -> Self {
        Self { unconfined: self.unconfined, ..Self::default() }
    }

    pub fn confinement(&self) -> Confinement {
        if self.unconfined { Confinement::Off } else { Confinement::On }
    }

    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = spelt("language", self.language.as_ref());
        arguments.extend(spelt("languages", self.languages.as_deref().map(word)));
        for Grant { path, writable } in &self.grants {
            arguments.extend(["--allow".into(), word(path) + if *writable { ":rw" } else { "" }]);
        }
        arguments.extend(self.unconfined.then(|| "--unconfined".into()));
        arguments
    }
}

/// A path that the user grants to every solver.
#[derive(Debug, Clone)]
pub struct Grant {
    /// Canonical.
    pub path: PathBuf,
    pub writable: bool,
}
