//! The referee against a solver that speaks text.

use super::{MessageWriter, note};
use crate::host::{Host, Outcome, Status, Topic};
use crate::referee::Referee;
use crate::text::quote;
use crate::wire::is_keyword;
use crate::{Fault, Oracle, Problem, Reader, Wire};

enum Message<P: Problem> {
    Query(P::Query),
    Answer(P::Answer),
}

/// How much of the output after the end is waited for, to show it.
const SURPLUS_SHOWN: usize = 20;

pub(crate) fn judge<P: Problem>(
    mut referee: Referee<P>,
    publics: &[P::Public],
    transcript: bool,
    host: &mut dyn Host,
) -> Outcome {
    let mut writer = MessageWriter::new(transcript);
    if !P::PASS.is_empty() {
        writer.send::<()>(host, Topic::JudgeSaid, P::PASS, &());
    }
    if P::MULTI_TEST {
        writer.send::<()>(host, Topic::JudgeSaid, "", &publics.len());
    }
    let mut input = Reader::from_host(host);
    input.any_case = P::ANY_CASE;
    for public in publics {
        referee.start_test(public);
        writer.send(input.host_and_message().0, Topic::JudgeSaid, "", public);
        while !referee.test_won() && !referee.failed() {
            take_turn(&mut referee, public, &mut input, &mut writer);
        }
        if referee.failed() {
            return referee.finish(input.host_and_message().0);
        }
    }
    input.host_and_message().0.close();
    input.start_message(0);
    if input.has_token() {
        // Complete or not, it is surplus.
        let _ = input.token("", SURPLUS_SHOWN);
        let (host, surplus) = input.host_and_message();
        if transcript {
            note(host, Topic::SolverSaid, surplus);
        }
        referee.surplus(&quote(surplus));
    }
    referee.finish(input.host_and_message().0)
}

fn take_turn<P: Problem>(
    referee: &mut Referee<P>,
    public: &P::Public,
    input: &mut Reader,
    writer: &mut MessageWriter,
) {
    input.start_message(P::longest_word(public));
    let message = read_message::<P>(input, public, referee.oracle());
    let starved = input.starved();
    let (host, text) = input.host_and_message();
    if writer.transcript {
        note(host, Topic::SolverSaid, text);
    }
    match message {
        Ok(Message::Query(query)) => {
            if let Some(Some(reply)) = referee.query(public, &query) {
                writer.send(host, Topic::JudgeSaid, "", &reply);
            }
        }
        Ok(Message::Answer(answer)) => referee.answer(public, &answer),
        Err(fault) => {
            let (sent, when) = (quote(text), referee.when());
            let is_answer = text.starts_with(P::ANSWER_MARK.as_bytes());
            let (status, message) = match (starved, is_answer) {
                (true, _) if text.is_empty() && referee.queries() == 0 => {
                    (Status::Unfinished, "no query and no answer".into())
                }
                (true, _) if text.is_empty() => (Status::Unfinished, format!("no answer {when}")),
                (true, _) => (Status::Unfinished, format!("{sent} is unfinished {when}: {fault}")),
                (false, true) => {
                    (Status::Rejected, format!("invalid answer {sent} {when}: {fault}"))
                }
                (false, false) => {
                    let number = referee.queries() + 1;
                    (Status::Rejected, format!("query {number} {sent}: {fault}"))
                }
            };
            referee.fail(status, message);
        }
    }
}

fn read_message<P: Problem>(
    input: &mut Reader,
    public: &P::Public,
    oracle: &dyn Oracle<P>,
) -> Result<Message<P>, Fault> {
    let (query_mark, answer_mark) = (P::QUERY_MARK, P::ANSWER_MARK);
    let first = match query_mark {
        "" => input.word("the end of the first token")?,
        _ => input.token("the first token", query_mark.len().max(answer_mark.len()))?,
    };
    if is_keyword(first, answer_mark, P::ANY_CASE) {
        return P::Answer::read(input, public).map(Message::Answer);
    }
    if query_mark.is_empty() {
        input.unread();
    } else if !is_keyword(first, query_mark, P::ANY_CASE) {
        return Err(Fault::new(format!(
            "a message must start with the token `{query_mark}` or `{answer_mark}`"
        )));
    }
    oracle.read_query(input, public).map(Message::Query)
}
