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
    /// For each measure, the use and the limit of the test that used most.
    costs: Vec<(u64, u64)>,
    next_input: Option<Writer>,
}

struct Test<P: Problem> {
    oracle: Box<dyn Oracle<P>>,
    queries: u64,
    limit: u64,
    won: bool,
    costs: Vec<(u64, u64)>,
}

/// The input as the oracles leave it.
struct FinalInput {
    text: Writer,
    current_secret: Writer,
    adapted: bool,
}

impl<P: Problem> Test<P> {
    /// For a query that has been counted.
    #[inline]
    fn charge(&mut self, query: &P::Query) -> Result<(), Fault> {
        crate::ensure!(self.queries <= self.limit, "too many queries: the limit is {}", self.limit);
        for (measure, (used, limit)) in P::MEASURES.iter().zip(&mut self.costs) {
            *used = used.saturating_add((measure.cost)(query));
            crate::ensure!(
                used <= limit,
                "`{}` comes to {used}, but its limit is {limit}",
                measure.name
            );
        }
        Ok(())
    }
}

impl<'a, P: Problem> Referee<'a, P> {
    pub fn new(
        request: &'a Request<'a>,
        make_oracle: &'a MakeOracle<P>,
        secrets: Vec<P::Secret>,
        next_input: Option<Writer>,
    ) -> Self {
        Self {
            request,
            make_oracle,
            test: None,
            tests_started: 0,
            outcome: Outcome {
                score: if P::RAW_SCORE { 0.0 } else { 1.0 },
                ..Outcome::new(Status::Done, "")
            },
            costs: Vec::new(),
            next_input,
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
        let costs = P::MEASURES.iter().map(|measure| (0, (measure.limit)(public))).collect();
        self.test = Some(Test {
            oracle: (self.make_oracle)(secret, self.tests_started),
            queries: 0,
            limit,
            won: false,
            costs,
        });
    }

    /// The reply, if one is due. `None` if the match has ended instead.
    #[inline]
    pub fn query(&mut self, public: &P::Public, query: &P::Query) -> Option<Option<P::Reply>> {
        let test = self.open_test(P::QUERY_MARK, query)?;
        let turn = match query.check_ranges(public).and_then(|()| test.oracle.hear(query)) {
            Ok(true) => return Some(None),
            heard => {
                test.queries += 1;
                heard.and_then(|_| test.charge(query)).and_then(|()| test.oracle.reply(query))
            }
        };
        match turn {
            Ok(Turn::Reply(reply)) => Some(Some(reply)),
            Ok(Turn::Won(reply, score)) => {
                self.win(public, score);
                Some(Some(reply))
            }
            Err(fault) => {
                let (number, sent) = (test.queries, shown(P::QUERY_MARK, query));
                self.fail(Status::Rejected, format!("query {number} {sent}: {fault}"));
                None
            }
        }
    }

    /// Ends a match whose strategy expects a reply where none comes, or none where one does.
    #[cold]
    pub fn out_of_step(&mut self, query: &P::Query, gets_reply: bool) {
        let fault = if gets_reply {
            "gets a reply, so send it with `ask`"
        } else {
            "gets no reply, so send it with `tell`"
        };
        self.fail(Status::Rejected, format!("{} {fault}", shown(P::QUERY_MARK, query)));
    }

    pub fn oracle(&self) -> &dyn Oracle<P> {
        &*self.test.as_ref().expect("a test is running").oracle
    }

    pub fn answer(&mut self, public: &P::Public, answer: &P::Answer) {
        let Some(test) = self.open_test(P::ANSWER_MARK, answer) else {
            return;
        };
        match answer.check_ranges(public).and_then(|()| test.oracle.check(answer)) {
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
            _ if P::RAW_SCORE && score.is_finite() => self.outcome.score += score,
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
        if self.costs.is_empty() {
            self.costs.clone_from(&test.costs);
        }
        for (most, cost) in self.costs.iter_mut().zip(test.costs) {
            *most = cost.max(*most);
        }
        if let Some(next_input) = self.next_input.as_mut().filter(|_| test.won) {
            test.oracle.hand_over(next_input);
            next_input.newline();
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
        for (measure, (used, limit)) in P::MEASURES.iter().zip(&self.costs) {
            host.emit(Topic::Measure, format!("{} {used} {limit}", measure.name).as_bytes());
        }
        if let Some(next_input) = self.next_input.as_ref().filter(|_| !self.failed()) {
            host.emit(Topic::NextInput, next_input.text());
        }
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
