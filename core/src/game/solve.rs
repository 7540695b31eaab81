//! A built-in strategy against a judge that speaks text.

use super::MessageWriter;
use crate::draw::Source;
use crate::host::{Baton, Outcome, Status, Topic};
use crate::strategy::{Counterpart, Reason};
use crate::text::quote;
use crate::{Fault, Judge, Problem, Reader, Stop, Strategy, Wire, input};

/// A judge may be anybody's, but it is not hostile: its tokens may be as long as any input.
const LONGEST_WORD: usize = 1 << 28;

struct Remote<'a, 'h, P: Problem> {
    input: &'a mut Reader<'h>,
    writer: &'a mut MessageWriter,
    public: &'a P::Public,
    queries: u64,
    failure: Option<Outcome>,
}

impl<P: Problem> Source for Remote<'_, '_, P> {
    fn draw(&mut self, max: u64) -> u64 {
        self.input.host_and_message().0.draw(max)
    }
}

impl<P: Problem> Counterpart<P> for Remote<'_, '_, P> {
    fn exchange(&mut self, query: &P::Query) -> Option<P::Reply> {
        self.queries += 1;
        let host = self.input.host_and_message().0;
        self.writer.send(host, Topic::SolverSaid, P::QUERY_MARK, query);
        let reply = hear(self.input, self.writer, |input| P::Reply::read(input, self.public));
        reply.map_err(|failure| self.failure = Some(failure)).ok()
    }

    fn tell(&mut self, message: &P::Query) -> Option<()> {
        self.writer.send(
            self.input.host_and_message().0,
            Topic::SolverSaid,
            P::QUERY_MARK,
            message,
        );
        Some(())
    }
}

pub(crate) fn solve<P: Problem>(
    strategy: &dyn Strategy<P>,
    transcript: bool,
    input: &mut Reader,
    baton: &Baton,
) -> Result<Outcome, Outcome> {
    let mut writer = MessageWriter::new(transcript);
    input.any_case = P::ANY_CASE;
    let mut outcome = Outcome::new(Status::Done, "");
    for _ in 0..hear(input, &writer, input::read_count::<P>)? {
        let public: P::Public = hear(input, &writer, Reader::read)?;
        let mut remote =
            Remote { input, writer: &mut writer, public: &public, queries: 0, failure: None };
        baton.set(true);
        let solved = strategy.solve(&public, &mut Judge::new(&mut remote));
        baton.set(false);
        outcome.queries = outcome.queries.max(remote.queries);
        match (remote.failure, solved) {
            (Some(failure), _) => return Err(failure),
            (None, Ok(answer)) => {
                let host = input.host_and_message().0;
                writer.send(host, Topic::SolverSaid, P::ANSWER_MARK, &answer);
            }
            (None, Err(Stop(Reason::GaveUp(reason)))) => {
                return Err(Outcome::new(Status::Rejected, format!("gave up: {reason}")));
            }
            (None, Err(_)) => {}
        }
    }
    input.host_and_message().0.close();
    Ok(outcome)
}

/// Reads one of the judge's messages.
fn hear<'h, T>(
    input: &mut Reader<'h>,
    writer: &MessageWriter,
    read: impl FnOnce(&mut Reader<'h>) -> Result<T, Fault>,
) -> Result<T, Outcome> {
    input.start_message(LONGEST_WORD);
    let value = read(input);
    let starved = input.starved();
    let (host, text) = input.host_and_message();
    if writer.transcript {
        super::note(host, Topic::JudgeSaid, text);
    }
    value.map_err(|fault| match starved {
        true => Outcome::new(Status::Unfinished, format!("the judge's output ended: {fault}")),
        false => Outcome::new(Status::BadInput, format!("the judge sent {}: {fault}", quote(text))),
    })
}

/// Reads the word that starts a pass.
pub(crate) fn hear_pass(input: &mut Reader, transcript: bool) -> Result<String, Outcome> {
    hear(input, &MessageWriter::new(transcript), Reader::read)
}
