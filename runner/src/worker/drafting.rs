//! The worker's part of `runner stress`: running a generator on chosen draws.

use std::cmp::Ordering;

use querent_core::abi::Library;
use querent_core::host::{Baton, Host, Operation, Request, Status, Topic};

use super::plugin_jobs::Halt;
use crate::catalog::manifest::Params;
use crate::plan::{Recipe, Recording, Style, Tape};

/// The most draws that are recorded of one input.
const MAX_RECORDED: usize = 1 << 23;
/// The most draws and bytes that one imitation may generate, over all its attempts.
const IMITATION_BUDGET: usize = 1 << 22;
/// Up to this highest value, an imitation tries every value of a draw.
const FEW_VALUES: u64 = 64;

pub(super) struct Drafter<'a> {
    pub library: Library,
    pub baton: &'a Baton,
}

struct Draft<'a> {
    tape: Tape<'a>,
    params: &'a Params,
    /// How many more draws to record.
    room: usize,
    runs: Vec<(u64, Vec<u64>)>,
    text: Vec<u8>,
}

impl Drafter<'_> {
    pub fn text(&self, recipe: &Recipe) -> Result<Vec<u8>, Halt> {
        Ok(self.generate(recipe, 0)?.text)
    }

    pub fn record(&self, recipe: &Recipe) -> Result<Recording, Halt> {
        let Draft { runs, text, .. } = self.generate(recipe, MAX_RECORDED)?;
        let text = String::from_utf8_lossy(&text).into();
        Ok(Recording { params: recipe.params.clone(), runs, text })
    }

    fn generate<'a>(&self, recipe: &'a Recipe, room: usize) -> Result<Draft<'a>, Halt> {
        let (tape, params) = (Tape::new(recipe), &recipe.params);
        let mut draft = Draft { tape, params, room, runs: Vec::new(), text: Vec::new() };
        let request = Request { generator: &recipe.generator, ..Request::new(Operation::Generate) };
        let outcome = self.library.call(&request, &mut draft, self.baton);
        match outcome.status {
            Status::Done => Ok(draft),
            Status::BadInput => Err(Halt::BadInput(outcome.message)),
            _ => Err(Halt::Failed(outcome.message)),
        }
    }

    /// Looks for draws that give `target`, under one of `choices`, by settling one draw after
    /// another. That works if the generator writes in the order in which it draws. Otherwise this
    /// gives the nearest that it came.
    pub fn imitate(
        &self,
        generator: &str,
        choices: &[Params],
        target: &str,
    ) -> Result<Recording, Halt> {
        let recipes = choices.iter().map(|params| Recipe {
            generator: generator.into(),
            params: params.clone(),
            draws: Vec::new(),
            style: Style::Zeros,
            seed: 0,
        });
        let mut imitation = Imitation { drafter: self, target, spent: 0 };
        let starts = recipes.filter_map(|recipe| Some((imitation.attempt(&recipe)?, recipe)));
        let distance = |(start, _): &(Recording, Recipe)| {
            (target.len() - shared(&start.text, target), start.text.len().abs_diff(target.len()))
        };
        let (mut best, mut recipe) = starts
            .min_by_key(distance)
            .ok_or_else(|| Halt::BadInput("the generator takes none of the parameters".into()))?;
        for place in 0.. {
            let Some((_, max)) = best.draws().nth(place) else { break };
            if best.text == target || imitation.spent > IMITATION_BUDGET {
                break;
            }
            recipe.draws = best.draws().map(|(value, _)| value).collect();
            imitation.settle(&mut recipe, place, max, &mut best);
        }
        Ok(best)
    }
}

struct Imitation<'a> {
    drafter: &'a Drafter<'a>,
    target: &'a str,
    spent: usize,
}

impl Imitation<'_> {
    fn attempt(&mut self, recipe: &Recipe) -> Option<Recording> {
        if self.spent > IMITATION_BUDGET {
            return None;
        }
        let made = self.drafter.record(recipe).ok();
        let cost = |made: &Recording| made.text.len() + made.draws().count();
        self.spent += made.as_ref().map_or(self.target.len(), cost);
        made
    }

    /// Tries other values for one draw, and keeps the one whose text agrees longest.
    fn settle(&mut self, recipe: &mut Recipe, place: usize, max: u64, best: &mut Recording) {
        let target = self.target;
        let (mut low, mut high) = (0, max);
        while low <= high && best.text != target {
            let value = if max <= FEW_VALUES { low } else { low.midpoint(high) };
            recipe.draws[place] = value;
            let Some(made) = self.attempt(recipe) else { return };
            let is_too_high = max > FEW_VALUES && compare(&made.text, target).is_gt();
            if agreement(&made.text, target) > agreement(&best.text, target) {
                *best = made;
            }
            match (is_too_high, value.checked_sub(1), value.checked_add(1)) {
                (true, Some(below), _) => high = below,
                (false, _, Some(above)) => low = above,
                _ => return,
            }
        }
    }
}

/// The length of the common start, in bytes.
fn shared(text: &str, target: &str) -> usize {
    text.bytes().zip(target.bytes()).take_while(|(ours, theirs)| ours == theirs).count()
}

fn agreement(text: &str, target: &str) -> (bool, usize) {
    (text == target, shared(text, target))
}

/// Compares the first token at which `text` leaves `target`, as numbers.
fn compare(text: &str, target: &str) -> Ordering {
    let pairs = text.split_whitespace().zip(target.split_whitespace());
    let differing = pairs.filter(|(ours, theirs)| ours != theirs);
    let mut numbers = differing.map(|(ours, theirs)| match (ours.parse::<f64>(), theirs.parse()) {
        (Ok(number), Ok(wanted)) if number != wanted => number.total_cmp(&wanted),
        _ => ours.cmp(theirs),
    });
    numbers.next().unwrap_or(Ordering::Equal)
}

impl Host for Draft<'_> {
    fn draw(&mut self, max: u64) -> u64 {
        let value = self.tape.draw(max);
        if self.room > 0 {
            self.room -= 1;
            match self.runs.last_mut() {
                Some((last_max, values)) if *last_max == max => values.push(value),
                _ => self.runs.push((max, vec![value])),
            }
        }
        value
    }

    fn param(&mut self, name: &str) -> Option<i64> {
        self.params.get(name).copied()
    }

    fn emit(&mut self, topic: Topic, bytes: &[u8]) {
        if topic == Topic::Input {
            self.text = bytes.into();
        }
    }
}
