//! What a climb measures, and what it ends with.

use super::Found;
use crate::base::words::count;
use crate::model::{Params, Played};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cost {
    Queries,
    Cpu,
    #[serde(untagged)]
    Measure(&'static str),
}

impl From<String> for Cost {
    fn from(name: String) -> Self {
        match &*name {
            "queries" => Self::Queries,
            "cpu" => Self::Cpu,
            _ => Self::Measure(name.leak()),
        }
    }
}

impl Cost {
    /// In queries or milliseconds.
    pub fn of(self, played: &Played) -> f64 {
        match self {
            Self::Queries => played.queries.unwrap_or(0) as f64,
            Self::Cpu => played.cpu_ms.unwrap_or(0.0),
            Self::Measure(name) => played.measures.get(name).map_or(0.0, |it| it.used as f64),
        }
    }

    pub fn show(self, figure: f64) -> String {
        let rounded = (figure * 10.0).round() / 10.0;
        match self {
            Self::Queries => count(rounded, "query"),
            Self::Measure(name) => format!("{rounded} of `{name}`"),
            Self::Cpu if figure < 10.0 => format!("{figure:.3} ms of CPU time"),
            Self::Cpu => format!("{rounded} ms of CPU time"),
        }
    }
}

#[derive(Debug)]
pub struct Costliest {
    pub cost: Cost,
    pub found: Found,
    pub found_at: u64,
    /// The costs of some more matches on it.
    pub replays: Vec<f64>,
    /// The costs of the first generator's random inputs, and its parameters for them.
    pub random: Vec<f64>,
    pub random_params: Params,
}
