//! A built-in strategy against the referee, with typed values.

use super::MessageWriter;
use crate::draw::Source;
use crate::host::{Baton, Host, Outcome, Status, Topic};
use crate::referee::Referee;
use crate::strategy::{Counterpart, Reason};
use crate::{Judge, Problem, Stop, Strategy, panics};

struct Direct<'a, 'r, P: Problem> {
    referee: &'a mut Referee<'r, P>,
    public: &'a P::Public,
    host: &'a mut dyn Host,
    writer: &'a mut MessageWriter,
    baton: &'a Baton,
}

impl<P: Problem> Source for Direct<'_, '_, P> {
    fn draw(&mut self, max: u64) -> u64 {
        self.host.draw(max)
    }
}

impl<P: Problem> Counterpart<P> for Direct<'_, '_, P> {
    fn exchange(&mut self, query: &P::Query) -> Option<P::Reply> {
        self.baton.set(false);
        self.writer.record(self.host, Topic::SolverSaid, P::QUERY_MARK, query);
        let reply = self.referee.query(self.public, query);
        if let Some(reply) = &reply {
            self.writer.record(self.host, Topic::JudgeSaid, "", reply);
        }
        self.baton.set(true);
        reply
    }
}

pub(crate) fn play<P: Problem>(
    mut referee: Referee<P>,
    publics: &[P::Public],
    strategy: &dyn Strategy<P>,
    transcript: bool,
    host: &mut dyn Host,
    baton: &Baton,
) -> Outcome {
    let mut writer = MessageWriter::new(transcript);
    if P::MULTI_TEST {
        writer.record::<()>(host, Topic::JudgeSaid, "", &publics.len());
    }
    for public in publics {
        referee.start_test(public);
        writer.record(host, Topic::JudgeSaid, "", public);
        let mut direct = Direct { referee: &mut referee, public, host, writer: &mut writer, baton };
        baton.set(true);
        let solved = panics::catch(|| strategy.solve(public, &mut Judge::new(&mut direct)));
        let blame_strategy = baton.with_strategy();
        baton.set(false);
        match solved {
            Ok(Ok(answer)) if !referee.failed() => {
                writer.record(host, Topic::SolverSaid, P::ANSWER_MARK, &answer);
                referee.answer(public, &answer);
            }
            Ok(Err(Stop(Reason::GaveUp(reason)))) => {
                let when = referee.when();
                referee.fail(Status::Rejected, format!("gave up {when}: {reason}"));
            }
            Ok(_) if referee.test_won() => {}
            Ok(_) => {
                let when = referee.when();
                referee.fail(Status::Rejected, format!("stopped {when} without an answer"));
            }
            Err(panic) if blame_strategy => referee.fail(Status::Crashed, panic),
            Err(panic) => return Outcome::new(Status::Failed, format!("the oracle {panic}")),
        }
        if referee.failed() {
            break;
        }
    }
    referee.finish(host)
}
