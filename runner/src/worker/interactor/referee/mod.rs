//! A worker's jobs, when its oracle is an interactor.

mod pass;

use std::borrow::Cow;

use super::dialogue::Dialogue;
use super::stage::Stage;
use super::wiring::{self, Wiring, Wirings};
use super::{Interactor, Passes, Test, Worth};
use crate::Result;
use crate::files::{self, MAX_INPUT_MIB};
use crate::plan::Input;
use crate::process::{Duplex, Keeper};
use crate::record::{Played, Verdict, escape_lines};
use crate::solver::{Kind, Program};
use crate::worker::starter::Starter;
use crate::worker::{Detail, Done, Job, Keep, Setup};

pub(in crate::worker) struct Referee<'a> {
    interactor: &'a Interactor,
    setup: &'a Setup,
    starter: Starter,
    stdio: Option<Duplex>,
    stage: Stage,
    /// Runs the interactor and the checker. It is replaced after a failure of ours.
    keeper: Option<Keeper>,
    /// After two runs, the checker gets this and not the input of the second.
    first_input: Option<Vec<u8>>,
    wirings: Wirings,
}

impl<'a> Referee<'a> {
    pub fn new(
        interactor: &'a Interactor,
        setup: &'a Setup,
        starter: Starter,
        stdio: Option<Duplex>,
    ) -> Result<Self> {
        let stage = Stage::new(&interactor.workspace)?;
        let (keeper, first_input, wirings) = Default::default();
        Ok(Self { interactor, setup, starter, stdio, stage, keeper, first_input, wirings })
    }

    pub fn run(&mut self, job: &Job) -> Done {
        let (input, program, keep) = match job {
            Job::Input { want_text: false, .. } => return Done::Input(String::new()),
            Job::Input { input, .. } => (input, None, None),
            Job::Judge { input, keep } => (input, None, Some(*keep)),
            Job::Play { solver, input, keep } => match &solver.kind {
                Kind::Program(program) => (input, Some(&**program), Some(*keep)),
                Kind::Uncompiled(message) => {
                    return Done::Played(Played::new(Verdict::Ce, message));
                }
                Kind::Strategy => return Done::Failed("a package has no strategies".into()),
            },
            _ => return Done::Failed("that needs a plugin, and this is a package".into()),
        };
        let (test, text) = match self.test(input) {
            Ok(found) => found,
            Err(error) => return Done::BadInput(escape_lines(&error.to_string())),
        };
        let Some(keep) = keep else { return Done::Input(String::from_utf8_lossy(&text).into()) };
        Done::Played(
            self.play(program, &test, text, keep)
                .unwrap_or_else(|error| Played::new(Verdict::Je, escape_lines(&error.to_string()))),
        )
    }

    /// The test, and the contents of its input.
    fn test<'b>(&self, input: &'b Input) -> Result<(Cow<'b, Test>, Vec<u8>)> {
        let loose = Test {
            interactor_args: self.interactor.args.clone(),
            worth: Worth::Open { full: 1.0, per_point: Some(1.0) },
            ..Test::default()
        };
        let test = match input {
            Input::Test(test) => Cow::Borrowed(&**test),
            Input::File(path) => {
                let answer = crate::package::answer_beside(path);
                Cow::Owned(Test { input: path.clone(), answer, ..loose })
            }
            Input::Text(text) => return Ok((Cow::Owned(loose), text.clone().into())),
            Input::Generated { .. } | Input::Drawn(_) => {
                return Err("a package has no generators of ours".into());
            }
        };
        let text = files::read_data(&test.input, MAX_INPUT_MIB)?;
        Ok((test, text))
    }

    fn play(
        &mut self,
        program: Option<&Program>,
        test: &Test,
        input: Vec<u8>,
        keep: Keep,
    ) -> Result<Played> {
        let joinable = program.filter(|program| {
            keep.detail != Detail::Whole
                && self.wirings.of(program) == Wiring::Joined
                && self.starter.is_traceless(&program.launch)
        });
        let mut joined = None;
        if let Some(program) = joinable {
            let mut unheard = Dialogue::new(Detail::Least);
            match self.play_passes(Some(program), test, &input, Wiring::Joined, &mut unheard) {
                Ok(played) if played.verdict == Verdict::Ac => {
                    return Ok(Played { stderr: String::new(), ..played });
                }
                other => joined = other.ok(),
            }
            self.wirings.always_relay(program);
        }
        let mut dialogue = Dialogue::new(keep.detail);
        let mut played = self.play_passes(program, test, &input, Wiring::Relayed, &mut dialogue)?;
        if let Some(program) = program {
            self.wirings.learn(program, played.verdict, dialogue.turns);
        }
        if played.verdict != Verdict::Ac || keep.detail == Detail::Whole {
            played.transcript = dialogue.into_lines();
        } else {
            played.stderr.clear();
        }
        Ok(wiring::settle(joined, played))
    }

    fn play_passes(
        &mut self,
        program: Option<&Program>,
        test: &Test,
        input: &[u8],
        wiring: Wiring,
        dialogue: &mut Dialogue,
    ) -> Result<Played> {
        if self.stage.clear().is_err() {
            self.stage = Stage::new(&self.interactor.workspace)?;
            self.stage.clear()?;
        }
        self.stage.put(&self.stage.answer(), &test.read_answer()?)?;
        self.first_input =
            matches!(self.interactor.passes, Passes::Twice { .. }).then(|| input.into());
        let mut input = Cow::Borrowed(input);
        let mut played = Played::new(Verdict::Ac, "");
        for pass in 1.. {
            self.stage.put(&self.stage.input(), &input)?;
            let (this, next) = match program {
                Some(program) => {
                    self.play_program(program, test, pass, &input, wiring, dialogue)?
                }
                None => (self.face_outsider(test, dialogue)?, None),
            };
            self.interactor.files.iter().try_for_each(crate::process::Stamp::check)?;
            played = after(played, this);
            match next {
                Some(next) if played.verdict == Verdict::Ac => input = next.into(),
                _ if pass > 1 && played.verdict != Verdict::Ac => {
                    played.message = format!("pass {pass}: {}", played.message);
                    break;
                }
                _ => break,
            }
            dialogue.next_pass();
        }
        Ok(played)
    }
}

/// A match's figures are the highest of any pass, since the limits hold for each.
fn after(earlier: Played, last: Played) -> Played {
    let higher = |a: Option<f64>, b| [a, b].into_iter().flatten().reduce(f64::max);
    Played {
        queries: None,
        cpu_ms: higher(earlier.cpu_ms, last.cpu_ms),
        wall_ms: higher(earlier.wall_ms, last.wall_ms),
        memory_kib: earlier.memory_kib.max(last.memory_kib),
        memory_is_bound: if earlier.memory_kib > last.memory_kib {
            earlier.memory_is_bound
        } else {
            last.memory_is_bound
        },
        ..last
    }
}
