//! A problem's oracles, strategies and generators, by name.

use crate::host::{Baton, Host, Operation, Outcome, Request, Status, Topic};
use crate::input::{self, Tests};
use crate::referee::Referee;
use crate::{Draw, Fault, Oracle, Problem, Strategy, game, panics};

pub(crate) type MakeOracle<P> = dyn Fn(<P as Problem>::Secret) -> Box<dyn Oracle<P>>;
type Generator<P> = dyn Fn(&mut Draw) -> Result<Vec<<P as Problem>::Secret>, Fault>;
type Named<T> = Vec<(&'static str, Box<T>)>;

/// All that a library offers for one problem. The manifest describes the same names.
pub struct Plugin<P: Problem> {
    oracles: Named<MakeOracle<P>>,
    strategies: Named<dyn Strategy<P>>,
    generators: Named<Generator<P>>,
}

impl<P: Problem> Default for Plugin<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Problem> Plugin<P> {
    /// A plugin with nothing in it yet.
    pub fn new() -> Self {
        Self { oracles: Vec::new(), strategies: Vec::new(), generators: Vec::new() }
    }

    /// Adds an oracle, made afresh from each test's secret.
    pub fn oracle<O: Oracle<P> + 'static>(
        mut self,
        name: &'static str,
        make: impl Fn(P::Secret) -> O + 'static,
    ) -> Self {
        let boxed = move |secret| Box::new(make(secret)) as Box<dyn Oracle<P>>;
        self.oracles.push((name, Box::new(boxed)));
        self
    }

    /// Adds a strategy.
    pub fn strategy(mut self, name: &'static str, strategy: impl Strategy<P> + 'static) -> Self {
        self.strategies.push((name, Box::new(strategy)));
        self
    }

    /// Adds a generator of inputs with one test. A fault says that its parameters do not go together.
    pub fn generator(
        self,
        name: &'static str,
        generate: impl Fn(&mut Draw) -> Result<P::Secret, Fault> + 'static,
    ) -> Self {
        self.multi_generator(name, move |draw| Ok(vec![generate(draw)?]))
    }

    /// Adds a generator of inputs with several tests, for a [`Problem::MULTI_TEST`] problem.
    pub fn multi_generator(
        mut self,
        name: &'static str,
        generate: impl Fn(&mut Draw) -> Result<Vec<P::Secret>, Fault> + 'static,
    ) -> Self {
        self.generators.push((name, Box::new(generate)));
        self
    }

    /// Serves one request. It does not panic.
    pub fn call(&self, request: &Request, host: &mut dyn Host, baton: &Baton) -> Outcome {
        baton.set(false);
        let served = panics::catch(|| self.serve(request, host, baton));
        let blame_strategy = baton.with_strategy();
        baton.set(false);
        match served {
            Ok(Ok(outcome) | Err(outcome)) => outcome,
            Err(panic) if blame_strategy => Outcome::new(Status::Crashed, panic),
            Err(panic) => {
                let culprit = match request.operation {
                    Operation::Generate => "generator",
                    Operation::Play | Operation::Judge => "oracle",
                    _ => "plugin",
                };
                Outcome::new(Status::Failed, format!("the {culprit} {panic}"))
            }
        }
    }

    fn serve(
        &self,
        request: &Request,
        mut host: &mut dyn Host,
        baton: &Baton,
    ) -> Result<Outcome, Outcome> {
        let bad_input = |fault: Fault| Outcome::new(Status::BadInput, fault.to_string());
        let strategy = || find(&self.strategies, "strategy", request.strategy);
        let start_match = || {
            let oracle = find(&self.oracles, "oracle", request.oracle)?;
            let Tests { secrets, publics } = input::read::<P>(request.input).map_err(bad_input)?;
            Ok::<_, Outcome>((Referee::new(request, oracle, secrets), publics))
        };
        match request.operation {
            Operation::Describe => {
                emit_names(host, Topic::Oracle, &self.oracles);
                emit_names(host, Topic::Strategy, &self.strategies);
                emit_names(host, Topic::Generator, &self.generators);
            }
            Operation::Generate => {
                let generate = find(&self.generators, "generator", request.generator)?;
                let secrets = generate(&mut Draw::new(&mut host)).map_err(bad_input)?;
                host.emit(Topic::Input, input::write::<P>(&secrets).text());
            }
            Operation::Validate => {
                let tests = input::read::<P>(request.input).map_err(bad_input)?;
                host.emit(Topic::Input, input::write::<P>(&tests.secrets).text());
            }
            Operation::Play => {
                let (referee, publics) = start_match()?;
                let transcript = request.transcript;
                return Ok(game::play(referee, &publics, strategy()?, transcript, host, baton));
            }
            Operation::Judge => {
                let (referee, publics) = start_match()?;
                return Ok(game::judge(referee, &publics, request.transcript, host));
            }
            Operation::Solve => return game::solve(strategy()?, request.transcript, host, baton),
        }
        Ok(Outcome::new(Status::Done, ""))
    }
}

/// The entry with this name; the first one for an empty name.
fn find<'a, T: ?Sized>(entries: &'a Named<T>, kind: &str, name: &str) -> Result<&'a T, Outcome> {
    match entries.iter().find(|entry| name.is_empty() || entry.0 == name) {
        Some((_, found)) => Ok(found),
        None => Err(Outcome::new(Status::Failed, format!("the library has no {kind} `{name}`"))),
    }
}

fn emit_names<T: ?Sized>(host: &mut dyn Host, topic: Topic, entries: &Named<T>) {
    for (name, _) in entries {
        host.emit(topic, name.as_bytes());
    }
}
