//! Starting solvers, the next one early when there is a core to spare.

use std::io;
use std::time::Duration;

use crate::model::Limits;
use crate::process::{Conduct, Confinement, Ends, Keeper, Launch, Placement, Session};

/// An early start pays only for short matches. And a program that has waited for longer might have
/// slept for free, or have lost time by its own clock, so it is not used.
const SHORT_MATCH: Duration = Duration::from_millis(80);
const LONGEST_HEAD_START: Duration = Duration::from_millis(120);

pub(super) struct Starter {
    pub placement: Placement,
    confinement: Confinement,
    idle_keepers: Vec<Keeper>,
    /// The program of the last match, and whether that was short.
    last: Option<Launch>,
    was_quick: bool,
    early: Option<Session>,
}

impl Starter {
    pub fn new(placement: Placement, confinement: Confinement) -> Self {
        Self {
            placement,
            confinement,
            idle_keepers: Vec::new(),
            last: None,
            was_quick: false,
            early: None,
        }
    }

    /// A running program, on this worker's core.
    pub fn start(&mut self, launch: &Launch, limits: &Limits) -> io::Result<Session> {
        self.placement.hold();
        let repeats = self.was_quick && self.last.as_ref() == Some(launch);
        let session = match self.early.take_if(|early| repeats && early.age() < LONGEST_HEAD_START)
        {
            Some(mut early) => early.call_over(&self.placement).map(|()| early)?,
            None => self.start_now(launch, Ends::to_us()?, limits)?,
        };
        if let Some(cores) = self.placement.spare().filter(|_| repeats && self.is_traceless(launch))
        {
            self.early = Some(self.start_on(cores, launch, Ends::to_us()?, limits)?);
        }
        Ok(session)
    }

    /// The same with these pipes, and no early start.
    pub fn start_now(
        &mut self,
        launch: &Launch,
        ends: Ends,
        limits: &Limits,
    ) -> io::Result<Session> {
        self.dismiss_early()?;
        if self.last.as_ref() != Some(launch) {
            self.last = Some(launch.clone());
        }
        let home = self.placement.hold();
        self.start_on(home, launch, ends, limits)
    }

    /// Whether a start that is thrown away leaves nothing that anyone could see.
    pub fn is_traceless(&self, launch: &Launch) -> bool {
        self.confinement != Confinement::Off && launch.writes_nothing_lasting()
    }

    fn start_on(
        &mut self,
        cores: Vec<usize>,
        launch: &Launch,
        ends: Ends,
        limits: &Limits,
    ) -> io::Result<Session> {
        self.idle_keepers.retain_mut(|keeper| keeper.check_alive().is_ok());
        let keeper = self.idle_keepers.pop().map_or_else(|| Keeper::new(self.confinement), Ok)?;
        Session::start(keeper, launch, ends, cores, limits.wall(), limits.output << 20)
    }

    /// Kills the program if it still runs.
    pub fn finish(&mut self, session: Session) -> io::Result<Conduct> {
        let (conduct, keeper) = session.finish(Some(&mut self.placement))?;
        self.idle_keepers.push(keeper);
        self.was_quick = conduct.wall < SHORT_MATCH;
        Ok(conduct)
    }

    /// Before work that starts no program.
    pub fn rest(&mut self) -> io::Result<()> {
        self.placement.release();
        self.dismiss_early()
    }

    fn dismiss_early(&mut self) -> io::Result<()> {
        if let Some(early) = self.early.take() {
            self.idle_keepers.push(early.abandon()?);
        }
        Ok(())
    }
}
