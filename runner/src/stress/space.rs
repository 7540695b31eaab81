//! The generators and the parameter values that a search may use.

use std::sync::Arc;

use indexmap::IndexMap;

use super::atoms::{self, Atom, Gap, Kind};
use crate::Result;
use crate::catalog::Manifest;
use crate::catalog::manifest::{Param, Params, choose};
use crate::names::Unknown;
use crate::plan::sweep::{self, Values};
use crate::plan::{Recipe, Recording, Style};
use crate::worker::Job;

/// How many of the first numbers of a text may be the values of parameters.
const HEADING_NUMBERS: usize = 4;
const MAX_GUESSES: usize = 256;

#[derive(Debug)]
pub struct Space {
    pub generators: Vec<Generator>,
    /// Whether the user has ruled out some inputs that are valid.
    pub is_narrowed: bool,
}

#[derive(Debug)]
pub struct Generator {
    pub name: String,
    pub axes: Vec<Axis>,
}

/// The allowed values of a parameter, numbered from 0 in ascending order.
#[derive(Debug)]
pub struct Axis {
    name: String,
    least: i64,
    /// The place of the greatest.
    pub last: u64,
    /// Empty if every value up to the greatest is allowed.
    listed: Vec<i64>,
    /// The place of the manifest's default if that is allowed, or else of the greatest.
    usual: u64,
}

impl Axis {
    fn new(name: &str, param: &Param, given: Option<&Values>) -> Result<Self> {
        let (mut least, mut most) = given.map_or((param.min, param.max), Values::bounds);
        let mut listed = Vec::new();
        if let Some(values) = given.filter(|values| !values.is_interval()) {
            listed.extend(sweep::points([(name, values)])?.iter().map(|point| point[name]));
            listed.sort_unstable();
            (least, most) = (0, listed.len() as i64 - 1);
        }
        let last = most.abs_diff(least);
        let axis = Self { name: name.into(), least, last, listed, usual: last };
        Ok(Self { usual: axis.place(param.default_value()).unwrap_or(last), ..axis })
    }

    fn value(&self, place: u64) -> i64 {
        let offset = self.least.wrapping_add_unsigned(place.min(self.last));
        if self.listed.is_empty() { offset } else { self.listed[offset as usize] }
    }

    fn place(&self, value: i64) -> Option<u64> {
        match self.listed.is_empty() {
            true => Some(value.abs_diff(self.least))
                .filter(|&place| value >= self.least && place <= self.last),
            false => self.listed.binary_search(&value).ok().map(|place| place as u64),
        }
    }

    /// The place of the value that another parameter has at `place`.
    pub fn matching(&self, other: &Self, place: u64) -> Option<u64> {
        self.place(other.value(place))
    }
}

impl Space {
    /// With no `names`, every generator. A parameter that is not `given` has its whole range.
    pub fn new(manifest: &Manifest, names: &[String], given: &[(String, Values)]) -> Result<Self> {
        let given = IndexMap::<_, _>::from_iter(given.iter().map(|(name, values)| (name, values)));
        for name in names {
            choose("generator", &manifest.generators, Some(name))?;
        }
        for (&name, values) in &given {
            let unknown = || Unknown::new("parameter", name, manifest.params.keys());
            let (param, (least, most)) =
                (manifest.params.get(name).ok_or_else(unknown)?, values.bounds());
            param.check(name, least).and(param.check(name, most))?;
        }
        let mut generators = Vec::new();
        for name in
            manifest.generators.keys().filter(|name| names.is_empty() || names.contains(name))
        {
            let taken = manifest.params_of(name)?;
            // One that ignores a given parameter would make inputs that the user has ruled out.
            if let Some(ignored) = given.keys().find(|name| !taken.contains_key(name.as_str())) {
                if names.is_empty() {
                    continue;
                }
                return Err(Unknown::new("parameter", ignored, taken.keys()).into());
            }
            let axes = taken
                .into_iter()
                .map(|(name, param)| Axis::new(name, param, given.get(&name.to_owned()).copied()));
            generators.push(Generator { name: name.clone(), axes: axes.collect::<Result<_>>()? });
        }
        if generators.is_empty() && !given.is_empty() {
            return Err("no generator takes all of those parameters\nLeave one out.".into());
        }
        Ok(Self { generators, is_narrowed: !names.is_empty() || !given.is_empty() })
    }

    pub fn position(&self, generator: &str) -> Option<usize> {
        self.generators.iter().position(|known| known.name == generator)
    }
}

impl Generator {
    pub fn params(&self, places: impl IntoIterator<Item = u64>) -> Params {
        let axes = self.axes.iter().zip(places);
        axes.map(|(axis, place)| (axis.name.clone(), axis.value(place))).collect()
    }

    pub fn usual(&self) -> impl Iterator<Item = u64> {
        self.axes.iter().map(|axis| axis.usual)
    }

    /// A recipe with no draws of its own.
    pub fn seeded(&self, places: impl IntoIterator<Item = u64>, style: Style, seed: u64) -> Recipe {
        let (generator, params) = (self.name.clone(), self.params(places));
        Recipe { generator, params, draws: Vec::new(), style, seed }
    }

    /// If the generator wants more draws than the atoms give, they come in this style.
    pub fn recipe(&self, atoms: &[Atom], style: Style) -> Arc<Recipe> {
        let (params, draws) = atoms.split_at(self.axes.len());
        let draws = atoms::values(draws).collect();
        Arc::new(Recipe { draws, ..self.seeded(atoms::values(params), style, 0) })
    }

    pub fn atoms(&self, recording: &Recording) -> Vec<Atom> {
        let param = |axis: &Axis| {
            let place = recording.params.get(&axis.name).and_then(|&value| axis.place(value));
            Atom { value: place.unwrap_or(0), max: axis.last, kind: Kind::Param, gap: Gap::Line }
        };
        let mut atoms: Vec<_> = self.axes.iter().map(param).collect();
        let mut previous = None;
        atoms.extend(recording.draws().map(|(value, max)| {
            // The ranges of a shuffle narrow by one at each draw.
            let goes_on = previous.replace(max).is_some_and(|last| last.abs_diff(max) <= 1);
            Atom { value, max, kind: Kind::Draw, gap: if goes_on { Gap::Space } else { Gap::Line } }
        }));
        atoms
    }

    /// The job of making this text. Its parameters are guessed from the numbers that start it, and
    /// from `hint`.
    pub fn imitation(&self, text: &Arc<str>, hint: &Params) -> Job {
        let numbers = text.split_whitespace().take(HEADING_NUMBERS).filter_map(|n| n.parse().ok());
        let numbers: Vec<i64> = numbers.collect();
        let mut guesses = vec![Vec::new()];
        for axis in &self.axes {
            let hinted = hint.get(&axis.name).into_iter().chain(&numbers);
            let mut places = indexmap::IndexSet::new();
            places.extend(hinted.filter_map(|&value| axis.place(value)));
            if places.is_empty() {
                places.insert(axis.usual);
            }
            let extended = guesses.iter().flat_map(|guess: &Vec<u64>| {
                places.iter().map(move |&place| [&guess[..], &[place]].concat())
            });
            guesses = extended.take(MAX_GUESSES).collect();
        }
        let choices = guesses.into_iter().map(|places| self.params(places)).collect();
        Job::Imitate { generator: self.name.clone(), choices, target: text.clone() }
    }
}
