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

impl<P: Problem> Direct<'_, '_, P> {
    #[inline]
    fn send(&mut self, query: &P::Query, wants_reply: bool) -> Option<Option<P::Reply>> {
        self.baton.set(false);
        self.writer.record(self.host, Topic::SolverSaid, P::QUERY_MARK, query);
        let mut reply = self.referee.query(self.public, query);
        if let Some(Some(reply)) = &reply {
            self.writer.record(self.host, Topic::JudgeSaid, "", reply);
        }
        if reply.take_if(|reply| reply.is_some() != wants_reply).is_some() {
            self.referee.out_of_step(query, !wants_reply);
        }
        self.baton.set(true);
        reply
    }
}

impl<P: Problem> Counterpart<P> for Direct<'_, '_, P> {
    fn exchange(&mut self, query: &P::Query) -> Option<P::Reply> {
        self.send(query, true)?
    }

    fn tell(&mut self, message: &P::Query) -> Option<()> {
        self.send(message, false).map(drop)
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
    if !P::PASS.is_empty() {
        writer.record::<()>(host, Topic::JudgeSaid, P::PASS, &());
    }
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
