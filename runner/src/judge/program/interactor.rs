//! Starting the interactor, relaying to it, and hearing how it ended.

use std::borrow::Cow;
use std::fs::File;
use std::time::Duration;

use super::convention::{Ruling, TRACEBACK, has_crashed, is_rejection};
use super::{Exit, Keeper, Match, Players, ProgramBackend, Protocol, Wiring, memory_file};
use crate::Result;
use crate::base::files;
use crate::base::words::word;
use crate::judge::helpers::contents;
use crate::judge::listener::{Hearing, Listener};
use crate::model::{Convention, Test, placeholders};
use crate::process::{Conduct, Ends, Fifos, Launch, Player, Relay, Session, Stall, Stub};

/// The most that an interactor may send in one pass.
pub(super) const OUTPUT_MIB: u64 = 256;
/// How long it may sleep without reading while the solver waits, however much CPU time it may use.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Parting {
    /// `None` if it was left waiting. The error is its own failure.
    pub ruling: Result<Option<Ruling>, String>,
    pub stderr: String,
    /// Whether it crashed after it had read a line of the solver's.
    pub has_crashed: bool,
}

impl ProgramBackend<'_> {
    /// Whether the interactor is a testing tool.
    pub(super) fn starts_solver(&self) -> bool {
        placeholders(&self.interactor.args).any(|name| name == "solver")
    }

    /// Starts the solver and the interactor. When the interactor has ended, gives back the solver's
    /// processes, first the one that died first.
    pub(super) fn converse(
        &mut self,
        game: &mut Match,
        launch: Option<&Launch>,
        listener: &mut Listener,
    ) -> Result<(Vec<Player>, Parting)> {
        let counts = self.protocol.counts_queries;
        let printed = self.starts_solver().then(|| memory_file(b"")).transpose()?;
        let mut fifos = Vec::new();
        let (mut solvers_ends, judge) = match (game.wiring, &printed) {
            _ if self.protocol.has_manager() => (None, self.start_manager(game, &mut fifos)?),
            (_, Some(printed)) => (None, self.start_tool(game, printed)?),
            (Wiring::Relayed, _) => (None, self.start_interactor(game, Ends::to_interactor()?)?),
            (Wiring::Joined, _) => {
                let [solvers, judges] = Ends::joined(counts)?;
                (Some(solvers), self.start_interactor(game, judges)?)
            }
        };
        let (mut judge, mut processes) = (Player::Program(judge.into()), Vec::new());
        for number in 0..self.protocol.processes {
            let launch = launch.map(|launch| self.process_launch(launch, number));
            processes.push(game.players.start(launch.as_deref(), solvers_ends.take())?);
        }
        let Players { starter, minutes, .. } = &mut *game.players;
        let (first, others) = processes.split_first_mut().ok_or("the solver has no process")?;
        let relay =
            Relay::new(first, &mut judge, &mut starter.placement).with_others(others, fifos);
        let first_dead = match game.wiring {
            Wiring::Joined => relay.watch(counts, &mut Hearing(listener, minutes)).map(|()| 0)?,
            Wiring::Relayed => relay.run(&mut Hearing(listener, minutes))?,
        };
        processes[..=first_dead].rotate_right(1);
        let saw_end = judge.pipes().is_closing();
        let Player::Program(judge) = judge else { unreachable!("it was made so above") };
        listener.finish(minutes, judge.unread());
        let (mut conduct, keeper) = judge.finish(None)?;
        self.keepers.put(self.interactor, keeper);
        conduct.ending.stderr = self.interactor.aliases.apply(&conduct.ending.stderr);
        if let Some(printed) = printed {
            // All but the dialogue that it echoes.
            let printed = files::decode(&contents(&printed, 0)?);
            let lines: Vec<_> = printed.lines().filter(|line| !line.trim().is_empty()).collect();
            let telling = lines
                .iter()
                .rfind(|line| is_rejection(line))
                .or(lines.last().filter(|_| conduct.ending.stderr.trim().is_empty()));
            conduct
                .ending
                .stderr
                .insert_str(0, &telling.map(|line| format!("{line}\n")).unwrap_or_default());
        }
        Ok((processes, self.parting(conduct, game.test, listener.last_line(), saw_end)))
    }

    /// A running total that covers all the bytes that interactors have exchanged unseen.
    pub(super) fn traffic(&self, wiring: Wiring) -> Result<u64> {
        match wiring {
            Wiring::Relayed => Ok(0),
            Wiring::Joined => Ok(self
                .keepers
                .of(self.interactor)
                .and_then(Keeper::traffic)
                .ok_or("bytes are not counted")?),
        }
    }

    pub(super) fn interactor_launch(&self, test: &Test) -> Launch {
        let own = &self.interactor.args;
        let args = match self.protocol.has_manager() {
            true => (0..self.protocol.processes)
                .flat_map(|process| self.folder.fifos(process))
                .map(word)
                .chain(own.clone())
                .collect(),
            false => self.protocol.convention.arguments(own, &self.folder, test),
        };
        self.folder
            .launch(&self.interactor.launch, [args, test.terms.interactor_args.clone()].concat())
    }

    /// One of the solver's processes, with the arguments that CMS would give it.
    fn process_launch<'l>(&self, launch: &'l Launch, number: u32) -> Cow<'l, Launch> {
        let mut launch = if self.protocol.fifos {
            Cow::Owned(launch.with_pipes_as_arguments())
        } else {
            Cow::Borrowed(launch)
        };
        if self.protocol.processes > 1 {
            launch.to_mut().command.push(number.to_string());
        }
        launch
    }

    /// It starts with the fifos of the first process, and those of the rest go to `others`.
    fn start_manager(&mut self, game: &mut Match, others: &mut Vec<Fifos>) -> Result<Session> {
        for process in 0..self.protocol.processes {
            let [from_solver, to_solver] = self.folder.fifos(process);
            others.push(Fifos::create(&from_solver, &to_solver)?);
        }
        self.folder.put(&self.folder.feedback("input.txt"), game.input)?;
        let ends = Ends::on_files(
            File::open(self.folder.input())?,
            &File::create(self.folder.printed())?,
        )?;
        let mut manager = self.start_interactor(game, ends)?;
        manager.talk_through(&mut others.remove(0));
        Ok(manager)
    }

    fn start_interactor(&mut self, game: &mut Match, ends: Ends) -> Result<Session> {
        let launch = self.interactor_launch(game.test);
        let (keeper, home) =
            (self.keepers.take(self.interactor)?, game.players.starter.placement.hold());
        Ok(Session::start(
            keeper,
            &launch,
            ends,
            home,
            launch.caps.cpu.min(PATIENCE),
            OUTPUT_MIB << 20,
        )?)
    }

    fn start_tool(&mut self, game: &mut Match, stdout: &File) -> Result<Session> {
        self.folder.clear()?;
        let stub = Stub::create(&self.folder.stub(), &self.folder.feedback(""))?;
        let mut tool =
            self.start_interactor(game, Ends::on_files(File::open(self.folder.input())?, stdout)?)?;
        match stub.attach(&mut tool)? {
            true => Ok(tool),
            false => bail!(
                "the testing tool did not start the solver, and {}",
                self.interactor.complaint(&tool.finish(None)?.0.ending)
            ),
        }
    }

    /// `saw_end` says whether its input had ended, with the solver's clean exit.
    fn parting(
        &self,
        Conduct { ending, stall, .. }: Conduct,
        test: &Test,
        last_line: Option<String>,
        saw_end: bool,
    ) -> Parting {
        let Protocol { convention, rejects_by_traceback, .. } = *self.protocol;
        let may_rule = convention == Convention::Plain
            && ending.breach.is_none()
            && (saw_end || last_line.is_some());
        let exception = Exception::ending(&ending.stderr)
            .filter(|_| may_rule && (rejects_by_traceback || ending.exit == Exit::Code(1)));
        let ruling = match (stall, exception) {
            (Some(Stall::Idle), _) if ending.breach.is_none() => Ok(None),
            (Some(Stall::Flooded), _) => Err(format!("wrote more than {OUTPUT_MIB} MiB")),
            (_, Some(Exception { name: "EOFError", .. })) if saw_end => Ok(None),
            (_, Some(exception)) if rejects_by_traceback || exception.name == "AssertionError" => {
                Ok(Some(Ruling::rejection(&exception.reason())))
            }
            _ => convention
                .ruling(
                    &ending,
                    self.interactor.launch.caps,
                    &self.folder,
                    test.terms.score,
                    &self.protocol.phrases,
                )
                .map(|ruling| Some(if self.starts_solver() { ruling.of_tool() } else { ruling })),
        };
        let is_crash = ruling.is_err()
            && ending.breach.is_none()
            && ending.trouble.is_none()
            && has_crashed(&ending);
        match last_line.filter(|_| is_crash) {
            Some(line) => {
                let after = if saw_end { ", and then the solver exited" } else { "" };
                let ruling = ruling.map_err(|failure| {
                    format!("{failure}\nThe last line that it was sent is `{line}`{after}.")
                });
                Parting { ruling, stderr: ending.stderr, has_crashed: true }
            }
            None => {
                // A traceback that is no crash has been told as the verdict's message.
                let own = ending
                    .stderr
                    .rsplit_once(TRACEBACK)
                    .filter(|_| ruling.is_ok())
                    .map_or(&*ending.stderr, |parts| parts.0);
                Parting { stderr: own.into(), ruling, has_crashed: false }
            }
        }
    }
}

/// The last one in a Python program's stderr.
struct Exception<'a> {
    name: &'a str,
    message: &'a str,
    /// The line that raised it.
    source: &'a str,
}

impl<'a> Exception<'a> {
    fn ending(stderr: &'a str) -> Option<Self> {
        let (_, trace) = stderr.rsplit_once(TRACEBACK)?;
        let frames: usize = trace
            .split_inclusive('\n')
            .take_while(|line| line.starts_with(char::is_whitespace))
            .map(str::len)
            .sum();
        let (frames, rest) = trace.split_at(frames);
        let (first, _) = rest.split_once('\n').unwrap_or((rest, ""));
        let name = first.split(':').next()?;
        let source = frames
            .lines()
            .map(str::trim)
            .rfind(|line| !line.trim_matches(['^', '~']).is_empty())?;
        Some(Self {
            name,
            message: rest[name.len()..].strip_prefix(':').unwrap_or_default().trim(),
            source,
        })
    }

    fn reason(&self) -> String {
        match (self.name, self.message) {
            (_, "") => format!("the interactor stopped at `{}`", self.source),
            ("AssertionError", message) => message.into(),
            (name, message) => format!("{name}: {message}"),
        }
    }
}
