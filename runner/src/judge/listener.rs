//! Following a dialogue that we do not referee: counting its queries, and writing down what was read.

use querent_core::host::{Outcome, Status, Topic};
use querent_core::text::excerpt;

use super::Setup;
use super::minutes::Minutes;
use crate::model::{Played, Terms, Verdict};
use crate::process::Ear;

/// The solver's bytes that may wait to be written down until the judge has read them.
const MOST_PENDING: usize = 1 << 20;
const SHOWN_BYTES: usize = 200;

/// The rule is in `docs/interactors.md`.
pub(super) struct Queries<'a> {
    mark: Option<&'a [u8]>,
    pub limit: Option<u64>,
    /// The start of the current line, until that shows what the line is.
    start: Option<Vec<u8>>,
    in_test: u64,
    pub most: u64,
    pub is_over: bool,
}

impl<'a> Queries<'a> {
    pub fn new(setup: &'a Setup, terms: &Terms) -> Self {
        let (mark, limit) =
            (setup.query_mark.as_deref().map(str::as_bytes), setup.query_limit_for(terms));
        Self { mark, limit, start: Some(Vec::new()), in_test: 0, most: 0, is_over: false }
    }

    /// How many of the bytes come before the first query that is one too many.
    fn admit(&mut self, bytes: &[u8]) -> usize {
        let (mut admitted, needed) = (0, self.mark.map_or(1, <[u8]>::len).max(1));
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let is_whole = piece.ends_with(b"\n");
            if let Some(start) = &mut self.start {
                let fresh = if start.is_empty() { piece.trim_ascii_start() } else { piece };
                start.extend(fresh.iter().take(needed - start.len()));
                if start.len() == needed || (is_whole && !start.is_empty()) {
                    let is_answer = start[0] == b'!';
                    if self.mark.map_or(!is_answer, |mark| start.starts_with(mark)) {
                        if Some(self.in_test) == self.limit {
                            self.is_over = true;
                            return admitted;
                        }
                        self.in_test += 1;
                        self.most = self.most.max(self.in_test);
                    } else if is_answer {
                        self.in_test = 0;
                    }
                    self.start = None;
                }
            }
            if is_whole {
                self.start = Some(Vec::new());
            }
            admitted += piece.len();
        }
        admitted
    }

    pub fn rejection(&self) -> Option<Outcome> {
        let limit = self.limit.filter(|_| self.is_over)?;
        Some(Outcome::new(
            Status::Rejected,
            format!("query {}: too many queries; the limit is {limit}", limit + 1),
        ))
    }
}

pub(super) struct Listener<'a> {
    pub queries: Queries<'a>,
    /// How often the solver has been heard, and whether the judge has not been since.
    pub turns: u64,
    pub solver_spoke_last: bool,
    pub judge_spoke: bool,
    pending: Vec<u8>,
    /// The query that was one too many.
    withheld: Vec<u8>,
    last_line: Vec<u8>,
}

/// A listener, for as long as it has somewhere to write.
pub(super) struct Hearing<'h, 'a>(pub &'h mut Listener<'a>, pub &'h mut Minutes);

impl<'a> Listener<'a> {
    pub fn new(setup: &'a Setup, terms: &Terms) -> Self {
        let (turns, solver_spoke_last, judge_spoke, pending, withheld, last_line) =
            Default::default();
        Self {
            queries: Queries::new(setup, terms),
            turns,
            solver_spoke_last,
            judge_spoke,
            pending,
            withheld,
            last_line,
        }
    }

    /// Writes down the lines that the judge has begun to read.
    fn write_down(&mut self, minutes: &mut Minutes, unread: usize) {
        let Some(last_read) = self.pending.len().checked_sub(unread + 1) else { return };
        let end = memchr::memchr(b'\n', &self.pending[last_read..])
            .map_or(self.pending.len(), |at| last_read + at + 1);
        let read = self.pending[..end].trim_ascii_end();
        if !read.is_empty() {
            let line = &read[memchr::memrchr(b'\n', read).map_or(0, |at| at + 1)..];
            self.last_line.clear();
            self.last_line.extend(line.iter().take(SHOWN_BYTES + 1));
        }
        minutes.hear(Topic::SolverSaid, self.pending.drain(..end).as_slice());
    }

    /// What the judge left `unread` is left out.
    pub fn finish(&mut self, minutes: &mut Minutes, unread: usize) {
        self.write_down(minutes, unread);
        minutes.hear(Topic::SolverSaid, if unread == 0 { &self.withheld } else { b"" });
    }

    /// Of those that the judge has read.
    pub fn last_line(&self) -> Option<String> {
        (!self.last_line.is_empty()).then(|| excerpt(&self.last_line, SHOWN_BYTES))
    }

    /// With the figures that it has counted.
    pub fn counted(&self, played: Played) -> Played {
        let Queries { most, limit, is_over, .. } = self.queries;
        let queries = (played.verdict != Verdict::Je)
            .then_some(most + u64::from(is_over && played.verdict != Verdict::Ac));
        Played { queries, query_limit: limit, ..played }
    }
}

impl Ear for Hearing<'_, '_> {
    fn solver(&mut self, bytes: &[u8]) -> usize {
        let Self(listener, minutes) = self;
        if bytes.is_empty() {
            return 0;
        }
        let has_stderr = minutes.has_stderr();
        if has_stderr || listener.pending.len() > MOST_PENDING {
            listener.write_down(minutes, 0);
            minutes.write_stderr();
        }
        let (admitted, rest) = bytes.split_at(listener.queries.admit(bytes));
        listener.pending.extend(admitted);
        listener
            .withheld
            .extend(rest.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default());
        (listener.turns, listener.solver_spoke_last) = (listener.turns + 1, bytes.ends_with(b"\n"));
        admitted.len()
    }

    fn judge(&mut self, bytes: &[u8], unread: impl FnOnce() -> usize) {
        let Self(listener, minutes) = self;
        if bytes.is_empty() {
            return;
        }
        let is_one_line = !listener.pending.trim_ascii_end().contains(&b'\n');
        listener.write_down(minutes, if is_one_line { 0 } else { unread() });
        minutes.hear(Topic::JudgeSaid, bytes);
        (listener.solver_spoke_last, listener.judge_spoke) = (false, true);
    }

    fn turn(&mut self, process: usize) {
        let Self(listener, minutes) = self;
        listener.write_down(minutes, 0);
        minutes.turn_to(process);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Stream;

    #[test]
    fn counts_agree_with_whole_lines_however_the_bytes_are_split() {
        let mut random = Stream::new(1);
        for _ in 0..5000 {
            let text: String = (0..random.draw(30))
                .map(|_| random.pick(&['?', '!', 'q', ' ', '\n', '\n', '\r']))
                .chain(['\n'])
                .collect();
            let (mark, limit) = (
                random.pick(&[None, Some("?"), Some("?q")]),
                random.pick(&[None, Some(0), Some(2)]),
            );
            let mut tests = vec![0];
            for line in text.split('\n').map(str::trim_start).filter(|line| !line.is_empty()) {
                match (
                    mark.map_or(!line.starts_with('!'), |mark| line.starts_with(mark)),
                    line.starts_with('!'),
                ) {
                    (true, _) => *tests.last_mut().unwrap() += 1,
                    (false, true) => tests.push(0),
                    (false, false) => {}
                }
            }
            let most = tests.into_iter().max().unwrap();
            let mut queries = Queries {
                mark: mark.map(str::as_bytes),
                limit,
                start: Some(Vec::new()),
                in_test: 0,
                most: 0,
                is_over: false,
            };
            let is_whole = text
                .as_bytes()
                .chunks(1 + random.index(8))
                .all(|chunk| queries.admit(chunk) == chunk.len());
            let expected =
                (most.min(limit.unwrap_or(most)), limit.is_some_and(|limit| most > limit));
            assert_eq!((queries.most, !is_whole), expected, "{text:?} {mark:?} {limit:?}");
        }
    }
}
