//! The back end whose oracles and validators are programs.

mod convention;
mod folder;
mod pass;
mod wiring;

use std::borrow::Cow;
use std::io;

use super::backend::{Backend, Opened};
use super::players::Players;
use super::{Abilities, BuiltJury, Halt, Setup};
use crate::Result;
use crate::base::files;
use crate::build::Program;
use crate::model::{
    Detail, Jury, Played, Protocol, Recipe, Recording, Scribe, Terms, Test, Verdict,
};
use crate::process::{Exit, Keeper, memory_file};
use folder::MatchFolder;
use pass::Match;
use wiring::{Wiring, Wirings};

pub(super) struct ProgramBackend<'a> {
    jury: &'a BuiltJury,
    protocol: &'a Protocol,
    interactor: &'a Program,
    setup: &'a Setup,
    folder: MatchFolder,
    /// Runs the jury's programs. It is replaced after a failure of ours.
    keeper: Option<Keeper>,
    wirings: Wirings,
}

impl<'a> ProgramBackend<'a> {
    pub fn open(jury: &'a BuiltJury, setup: &'a Setup) -> Result<Opened<'a>> {
        let Jury { interactors, validators, protocol, .. } = &jury.programs;
        let (interactor, folder) =
            (&interactors[&setup.oracle], MatchFolder::new(&jury.workspace)?);
        let backend = Self {
            jury,
            protocol,
            interactor,
            setup,
            folder,
            keeper: None,
            wirings: Wirings::default(),
        };
        let oracles = interactors.keys().cloned().collect();
        Ok((
            Box::new(backend),
            Abilities { oracles, validates: !validators.is_empty(), ..Abilities::default() },
        ))
    }

    fn keeper(&mut self) -> io::Result<Keeper> {
        let kept =
            self.keeper.take().and_then(|mut keeper| keeper.check_alive().ok().map(|()| keeper));
        kept.map_or_else(|| Keeper::new(self.setup.confinement), Ok)
    }

    /// What the first validator that rejects an input says.
    fn objection(&mut self, terms: &Terms, input: &[u8]) -> Result<Option<String>> {
        for (name, validator) in &self.jury.programs.validators {
            let folder =
                self.folder.furnished(validator.built_in.as_deref(), terms.files.as_deref())?;
            let args = terms.validator_args.get(name).map_or(&[][..], Vec::as_slice);
            let mut keeper = self.keeper()?;
            let ending = validator.run(
                &mut keeper,
                args,
                Some(&folder),
                [Some(&memory_file(input)?), None],
            )?;
            self.keeper = Some(keeper);
            let accepts = |&code: &i32| ending.exit == Exit::Code(code) && ending.breach.is_none();
            if !self.protocol.valid_codes.iter().any(accepts) {
                return Ok(Some(format!("{name} {}", validator.complaint(&ending))));
            }
        }
        Ok(None)
    }

    fn play(&mut self, test: &Test, input: &[u8], players: &mut Players) -> Result<Played> {
        let joinable = players.program().filter(|program| {
            players.keep.detail != Detail::Whole
                && self.wirings.of(program) == Wiring::Joined
                && players.starter.is_traceless(&program.launch)
        });
        let mut joined = None;
        if let Some(program) = joinable {
            match self.play_passes(&mut Match::new(test, input, Wiring::Joined, players)) {
                Ok(played) if played.verdict == Verdict::Ac => return Ok(played),
                other => joined = other.ok(),
            }
            self.wirings.always_relay(program);
            players.scribe = Scribe::new(players.keep.detail);
        }
        let mut relayed = Match::new(test, input, Wiring::Relayed, players);
        let played = self.play_passes(&mut relayed)?;
        if let Some(program) = relayed.players.program() {
            self.wirings.learn(program, played.verdict, relayed.turns);
        }
        Ok(wiring::settle(joined, played))
    }

    fn play_passes(&mut self, game: &mut Match) -> Result<Played> {
        if self.folder.clear().is_err() {
            self.folder = MatchFolder::new(&self.jury.workspace)?;
            self.folder.clear()?;
        }
        self.folder.put(
            &self.folder.answer(),
            &files::read_optional(game.test.terms.answer.as_deref())?,
        )?;
        let (mut input, mut played) = (Cow::Borrowed(game.input), Played::new(Verdict::Ac, ""));
        loop {
            self.folder.put(&self.folder.input(), &input)?;
            let (this, next) = self.play_pass(game, &input)?;
            for program in [self.interactor].into_iter().chain(&self.jury.programs.checker) {
                program.files.check()?;
            }
            played = after(played, this);
            match next {
                Some(next) if played.verdict == Verdict::Ac => input = next.into(),
                _ if game.pass > 1 && played.verdict != Verdict::Ac => {
                    return Ok(Played {
                        message: format!("pass {}: {}", game.pass, played.message),
                        ..played
                    });
                }
                _ => return Ok(played),
            }
            game.next_pass();
        }
    }
}

impl Backend for ProgramBackend<'_> {
    fn generate(&mut self, recipe: &Recipe, _: usize) -> Result<Recording, Halt> {
        Err(Halt::Failed(format!("this problem has no generator `{}`", recipe.generator)))
    }

    fn validate(&mut self, terms: &Terms, input: &[u8]) -> Result<Vec<u8>, Halt> {
        let objection = self.objection(terms, input).map_err(Halt::failed)?;
        objection.map_or_else(|| Ok(input.into()), |why| Err(Halt::BadInput(why)))
    }

    fn judge(&mut self, test: &Test, input: &[u8], players: &mut Players) -> Result<Played, Halt> {
        self.play(test, input, players).map_err(Halt::failed)
    }
}

/// A match's figures are the highest of any pass, since the limits hold for each.
fn after(earlier: Played, last: Played) -> Played {
    let higher = |a: Option<f64>, b| [a, b].into_iter().flatten().reduce(f64::max);
    let largest = if earlier.memory_kib > last.memory_kib { &earlier } else { &last };
    Played {
        queries: None,
        cpu_ms: higher(earlier.cpu_ms, last.cpu_ms),
        wall_ms: higher(earlier.wall_ms, last.wall_ms),
        memory_kib: largest.memory_kib,
        memory_is_bound: largest.memory_is_bound,
        ..last
    }
}
