//! The keys of `problem.toml`.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use crate::base::names::{self, Unknown};
use crate::model::{Generator, Limits, Param, Params, Plugin};

pub const FILE: &str = "problem.toml";
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format: u32,
    pub id: String,
    pub title: String,
    pub plugin: Plugin,
    pub limits: Limits,
    #[serde(default)]
    pub params: IndexMap<String, Param>,
    pub oracles: IndexMap<String, String>,
    #[serde(default)]
    pub strategies: IndexMap<String, String>,
    #[serde(default)]
    pub generators: IndexMap<String, GeneratorKeys>,
    #[serde(default, rename = "group")]
    pub groups: Vec<GroupKeys>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a description, or a table with `about` and `params`"
)]
pub enum GeneratorKeys {
    Plain(String),
    WithParams { about: String, params: Vec<String> },
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupKeys {
    pub name: String,
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub points: f64,
    #[serde(default)]
    pub whole_points: bool,
    #[serde(default)]
    pub params: Params,
    pub cases: Vec<Spanned<Entry>>,
}

/// One or more cases of a group.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub generator: Option<String>,
    #[serde(default)]
    pub params: Params,
    pub count: Option<u32>,
    pub input: Option<PathBuf>,
    pub name: Option<String>,
    pub text: Option<String>,
}

impl Manifest {
    /// `file` names it in errors.
    pub fn parse(text: &str, file: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            format: Spanned<u32>,
        }
        // A later format may have keys that we do not know, so its number is read first.
        let Version { format } = names::parse_toml(text, file)?;
        if *format.get_ref() != FORMAT {
            let message = format!("this runner reads format {FORMAT}\nUpgrade the runner.");
            return Err(names::located(file, text, format.span().start, &message));
        }
        let manifest: Self = names::parse_toml(text, file)?;
        super::validate::validate(&manifest, text, file)?;
        Ok(manifest)
    }

    /// A generator, with the parameters that it takes.
    pub(super) fn generator(&self, name: &str) -> Result<Generator, Unknown> {
        let unknown = || Unknown::new("generator", name, self.generators.keys());
        let mut params = self.params.clone();
        let about = match self.generators.get(name).ok_or_else(unknown)? {
            GeneratorKeys::Plain(about) => about,
            GeneratorKeys::WithParams { about, params: taken } => {
                params.retain(|name, _| taken.contains(name));
                about
            }
        };
        Ok(Generator { about: about.clone(), params })
    }
}

/// For the name of a problem, a crate or a group, which also goes into paths.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |letter| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '_');
    match !name.is_empty() && name.chars().all(is_plain) {
        true => Ok(()),
        false => Err(format!("the name `{name}` must be of a-z, 0-9, `-` and `_`")),
    }
}
