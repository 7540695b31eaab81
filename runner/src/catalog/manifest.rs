//! `problem.toml`; see `docs/manifest.md`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::limits::Limits;
use crate::names::{self, Unknown};
use crate::scoring;

pub const FILE: &str = "problem.toml";
pub const FORMAT: u32 = 1;

/// Values for a generator's parameters.
pub type Params = BTreeMap<String, i64>;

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
    pub generators: IndexMap<String, Generator>,
    #[serde(default, rename = "group")]
    pub groups: Vec<Group>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    pub name: String,
    #[serde(rename = "crate")]
    pub source: Option<PathBuf>,
    pub library: Option<PathBuf>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub min: i64,
    pub max: i64,
    default: Option<i64>,
    #[serde(default)]
    pub about: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a description, or a table with `about` and `params`"
)]
pub enum Generator {
    Plain(String),
    WithParams { about: String, params: Vec<String> },
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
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

/// What a report needs to know of a group that gives points.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    pub name: String,
    /// Infinite where a package sets no bound.
    #[serde(deserialize_with = "scoring::points_or_unbounded")]
    pub points: f64,
    pub whole_points: bool,
    /// Set in all the groups of a package. Without it, a group earns its points times its lowest score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<scoring::Rule>,
}

impl Scoring {
    /// The points for a group whose lowest score is this.
    pub fn earned(&self, lowest: f64) -> f64 {
        /// Keeps 15 × (666/999) from rounding down to 9.
        const ROUNDING_SLACK: f64 = 1e-9;
        let points = self.points * lowest;
        if self.whole_points { (points + ROUNDING_SLACK).floor() } else { points }
    }
}

impl Param {
    pub fn default_value(&self) -> i64 {
        self.default.unwrap_or(self.max)
    }

    pub fn check(&self, name: &str, value: i64) -> Result<(), String> {
        let Self { min, max, .. } = *self;
        match (min..=max).contains(&value) {
            true => Ok(()),
            false => Err(format!("parameter {name} must be from {min} to {max}, not {value}")),
        }
    }
}

impl Generator {
    pub fn about(&self) -> &str {
        let (Self::Plain(about) | Self::WithParams { about, .. }) = self;
        about
    }

    fn takes(&self, param: &str) -> bool {
        match self {
            Self::Plain(_) => true,
            Self::WithParams { params, .. } => params.iter().any(|taken| taken == param),
        }
    }
}

impl Manifest {
    /// For a problem with no plugin, whose one oracle is its interactor.
    pub fn of_package(id: &str, title: &str, limits: Limits) -> Self {
        Self {
            format: FORMAT,
            id: id.into(),
            title: title.into(),
            plugin: Plugin::default(),
            limits,
            params: IndexMap::new(),
            oracles: [("interactor".into(), "The package's own".into())].into(),
            strategies: IndexMap::new(),
            generators: IndexMap::new(),
            groups: Vec::new(),
        }
    }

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

    /// The parameters of a group's generated entry.
    pub fn entry_params(
        &self,
        group: &Group,
        entry: &Entry,
        generator: &str,
    ) -> crate::Result<Params> {
        let taken = self.params_of(generator)?;
        let mut given = group.params.clone();
        given.retain(|name, _| taken.contains_key(name.as_str()));
        given.extend(entry.params.clone());
        self.complete_params(generator, &given)
    }

    /// The parameters that a generator takes.
    pub fn params_of(&self, generator: &str) -> Result<IndexMap<&str, &Param>, Unknown> {
        let unknown = || Unknown::new("generator", generator, self.generators.keys());
        let generator = self.generators.get(generator).ok_or_else(unknown)?;
        let all = self.params.iter().map(|(name, param)| (name.as_str(), param));
        Ok(all.filter(|(name, _)| generator.takes(name)).collect())
    }

    /// Checks the given values, and adds the defaults of the rest.
    pub fn complete_params(&self, generator: &str, given: &Params) -> crate::Result<Params> {
        let taken = self.params_of(generator)?;
        for (name, value) in given {
            let unknown = || Unknown::new("parameter", name, taken.keys());
            taken.get(name.as_str()).ok_or_else(unknown)?.check(name, *value)?;
        }
        let value =
            |name: &str, param: &Param| given.get(name).copied().unwrap_or(param.default_value());
        Ok(taken.into_iter().map(|(name, param)| (name.into(), value(name, param))).collect())
    }

    pub fn scoring(&self) -> Vec<Scoring> {
        let scored = self.groups.iter().filter(|group| group.points > 0.0);
        scored
            .map(|group| Scoring {
                name: group.name.clone(),
                points: group.points,
                whole_points: group.whole_points,
                rule: None,
            })
            .collect()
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

/// The entry that was asked for, or else the first.
pub fn choose<'a, T>(
    kind: &'static str,
    entries: &'a IndexMap<String, T>,
    name: Option<&str>,
) -> crate::Result<&'a str> {
    match (name, entries.first()) {
        (Some(name), _) => match entries.get_key_value(name) {
            Some((name, _)) => Ok(name),
            None => Err(Unknown::new(kind, name, entries.keys()).into()),
        },
        (None, Some((first, _))) => Ok(first),
        (None, None) => {
            Err(format!("this problem has no {kind}\nOnly a plugin has one: register it there, and describe it in the manifest.").into())
        }
    }
}
