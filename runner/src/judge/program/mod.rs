//! The back end whose oracles are programs.

mod convention;
mod interactor;
mod pass;
mod wiring;

use std::borrow::Cow;

use super::backend::{Backend, Opened};
use super::folder::MatchFolder;
use super::helpers::Keepers;
use super::minutes::Minutes;
use super::players::Players;
use super::{Abilities, BuiltJury, Halt, Setup};
use crate::Result;
use crate::base::files;
use crate::build::Program;
use crate::model::{Detail, Jury, Played, Protocol, Test, Verdict};
use crate::process::{Exit, Keeper, memory_file};
use pass::Match;
use wiring::{Wiring, Wirings};

pub(super) struct ProgramBackend<'a> {
    jury: &'a BuiltJury,
    protocol: &'a Protocol,
    interactor: &'a Program,
    setup: &'a Setup,
    folder: MatchFolder,
    keepers: Keepers,
    wirings: Wirings,
}

impl<'a> ProgramBackend<'a> {
    pub fn open(jury: &'a BuiltJury, setup: &'a Setup) -> Result<Opened<'a>> {
        let Jury { interactors, protocol, .. } = &jury.programs;
        let (interactor, folder) =
            (&interactors[&setup.oracle], MatchFolder::new(&setup.workspace)?);
        let backend = Self {
            jury,
            protocol,
            interactor,
            setup,
            folder,
            keepers: Keepers::new(setup.confinement),
            wirings: Wirings::default(),
        };
        let oracles = interactors.keys().cloned().collect();
        Ok((Box::new(backend), Abilities { oracles, ..Abilities::default() }))
    }

    fn play(&mut self, test: &Test, input: &[u8], players: &mut Players) -> Result<Played> {
        self.interactor = &self.jury.programs.interactors[self.setup.oracle_for(&test.terms)];
        let joinable = players.program().filter(|program| {
            players.keep.detail != Detail::Whole
                && self.protocol.is_interactive
                && !(self.starts_solver() || self.protocol.has_manager())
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
            players.minutes = Minutes::new(players.keep.detail);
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
            self.folder = MatchFolder::new(&self.setup.workspace)?;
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
            played = played.then(this);
            match next {
                Some(next) if played.verdict == Verdict::Ac => input = next.into(),
                _ => return Ok(played.in_pass(game.pass)),
            }
            game.next_pass();
        }
    }
}

impl Backend for ProgramBackend<'_> {
    fn judge(&mut self, test: &Test, input: &[u8], players: &mut Players) -> Result<Played, Halt> {
        self.play(test, input, players).map_err(Halt::failed)
    }
}
