//! The one place that counts queries, applies the limit and keeps the first verdict.

use std::vec;

use crate::host::{Host, Outcome, Request, Status, Topic};
use crate::plugin::MakeOracle;
use crate::text::quote;
use crate::{Fault, Oracle, Problem, Score, Turn, Wire, Writer, input};

/// Referees one input. Both a built-in strategy and a program's text come through here.
pub(crate) struct Referee<'a, P: Problem> {
    request: &'a Request<'a>,
    make_oracle: &'a MakeOracle<P>,
    waiting: vec::IntoIter<P::Secret>,
    test: Option<Test<P>>,
    tests_started: usize,
    outcome: Outcome,
    final_input: Option<FinalInput>,
}

struct Test<P: Problem> {
    oracle: Box<dyn Oracle<P>>,
    queries: u64,
    limit: u64,
    won: bool,
}

/// The input as the oracles leave it.
struct FinalInput {
    text: Writer,
    current_secret: Writer,
    adapted: bool,
}

impl<'a, P: Problem> Referee<'a, P> {
    pub fn new(
        request: &'a Request<'a>,
        make_oracle: &'a MakeOracle<P>,
        secrets: Vec<P::Secret>,
    ) -> Self {
        Self {
            request,
            make_oracle,
            test: None,
            tests_started: 0,
            outcome: Outcome { score: 1.0, ..Outcome::new(Status::Done, "") },
            final_input: request.final_input.then(|| FinalInput {
                text: input::header::<P>(secrets.len()),
                current_secret: Writer::default(),
                adapted: false,
            }),
            waiting: secrets.into_iter(),
        }
    }

    pub fn start_test(&mut self, public: &P::Public) {
        self.close_test();
        let secret = self.waiting.next().expect("one secret for each test");
        if let Some(final_input) = &mut self.final_input {
            final_input.current_secret.message("", &secret);
        }
        let limit = match P::query_limit(public) {
            Some(own) if !self.request.force_limit => own.min(self.request.query_limit),
            _ => self.request.query_limit,
        };
        self.tests_started += 1;
        self.test =
            Some(Test { oracle: (self.make_oracle)(secret), queries: 0, limit, won: false });
    }

    /// The reply, or `None` once there is a verdict.
    #[inline]
    pub fn query(&mut self, public: &P::Public, query: &P::Query) -> Option<P::Reply> {
        let test = self.open_test(P::QUERY_MARK, query)?;
        test.queries += 1;
        let turn = match test.queries <= test.limit {
            true => test.oracle.reply(query),
            false => Err(Fault::new(format!("too many queries: the limit is {}", test.limit))),
        };
        match turn {
            Ok(Turn::Reply(reply)) => Some(reply),
            Ok(Turn::Won(reply, score)) => {
                self.win(public, score);
                Some(reply)
            }
            Err(fault) => {
                let number = test.queries;
                let sent = shown(P::QUERY_MARK, query);
                self.fail(Status::Rejected, format!("query {number} {sent}: {fault}"));
                None
            }
        }
    }

    pub fn answer(&mut self, public: &P::Public, answer: &P::Answer) {
        let Some(test) = self.open_test(P::ANSWER_MARK, answer) else {
            return;
        };
        match test.oracle.check(answer) {
            Ok(score) => self.win(public, score),
            Err(fault) => {
                let (sent, when) = (shown(P::ANSWER_MARK, answer), self.when());
                self.fail(Status::Rejected, format!("wrong answer {sent} {when}: {fault}"));
            }
        }
    }

    /// The current test, if it may still take this message.
    #[inline]
    fn open_test(&mut self, mark: &str, message: &impl Wire<P::Public>) -> Option<&mut Test<P>> {
        if self.test_won() {
            self.surplus(&shown(mark, message));
        }
        let open = !self.failed();
        self.test.as_mut().filter(|_| open)
    }

    fn win(&mut self, public: &P::Public, oracle_score: Score) {
        let test = self.test.as_mut().expect("a test is running");
        test.won = true;
        let score = oracle_score * P::score(public, test.queries);
        match (0.0..=1.0).contains(&score) {
            true => self.outcome.score = self.outcome.score.min(score),
            false => self.fail(Status::Failed, format!("the score {score} is not in 0..1")),
        }
    }

    pub fn surplus(&mut self, quoted: &str) {
        let message = format!("wrote {quoted} after the end, where nothing more may follow");
        self.fail(Status::Surplus, message);
    }

    /// Gives the verdict, unless there is one already.
    #[cold]
    pub fn fail(&mut self, status: Status, message: String) {
        if !self.failed() {
            self.outcome.status = status;
            self.outcome.score = 0.0;
            self.outcome.message = match P::MULTI_TEST {
                true => format!("test {}: {message}", self.tests_started),
                false => message,
            };
        }
    }

    #[inline]
    pub fn failed(&self) -> bool {
        self.outcome.status != Status::Done
    }

    #[inline]
    pub fn test_won(&self) -> bool {
        self.test.as_ref().is_some_and(|test| test.won)
    }

    /// The queries of the current test.
    pub fn queries(&self) -> u64 {
        self.test.as_ref().map_or(0, |test| test.queries)
    }

    /// The moment of the current test, for a message.
    pub fn when(&self) -> String {
        match self.queries() {
            0 => "before any query".into(),
            1 => "after 1 query".into(),
            count => format!("after {count} queries"),
        }
    }

    fn close_test(&mut self) {
        let Some(test) = self.test.take() else { return };
        if self.tests_started == 1 || test.queries > self.outcome.queries {
            (self.outcome.queries, self.outcome.query_limit) = (test.queries, test.limit);
        }
        if let Some(final_input) = &mut self.final_input {
            if let Some(secret) = test.oracle.secret() {
                final_input.current_secret.message("", &secret);
                final_input.adapted = true;
            }
            final_input.text.lines(final_input.current_secret.text());
        }
    }

    pub fn finish(mut self, host: &mut dyn Host) -> Outcome {
        self.close_test();
        if let Some(mut input) = self.final_input.filter(|input| input.adapted) {
            for unplayed in self.waiting {
                input.text.write(&unplayed).newline();
            }
            host.emit(Topic::Input, input.text.text());
        }
        self.outcome
    }
}

#[cold]
fn shown<Public>(mark: &str, message: &impl Wire<Public>) -> String {
    quote(Writer::default().message(mark, message).trim_ascii_end())
}
