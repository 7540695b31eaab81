//! How an interactor is called, and what it means by the way that it ends.

use std::collections::BTreeSet;

use querent_core::host::{Outcome, Status};
use querent_core::text::excerpt;

use crate::base::words;
use crate::build::mishap;
use crate::judge::folder::MatchFolder;
use crate::model::scoring::exceeds;
use crate::model::{Convention, Input, Test, TestScore, placeholders};
use crate::process::{Caps, Ending, Exit};

const MESSAGE_BYTES: usize = 2000;
pub(super) const TRACEBACK: &str = "Traceback (most recent call last):";

/// Python and the JVM exit with 1 after an uncaught exception, which must not pass for a rejection.
pub(super) fn has_crashed(ending: &Ending) -> bool {
    match ending.exit {
        Exit::Code(code) => {
            code == 1
                && [TRACEBACK, "Exception in thread \""]
                    .iter()
                    .any(|sign| ending.stderr.contains(sign))
        }
        exit => exit != Exit::Stopped && !exit.is_kill(),
    }
}

/// What an interactor or a checker made of one pass.
pub(super) struct Ruling {
    pub accepted: bool,
    pub message: String,
    pub points: Option<f64>,
    share: Option<f64>,
}

impl Convention {
    /// For any of the jury's programs but a manager. Its `own` stand in place of the convention's if
    /// they have placeholders, and else follow them.
    pub(super) fn arguments(
        self,
        own: &[String],
        folder: &MatchFolder,
        test: &Test,
    ) -> Vec<String> {
        let path = |name: &str| match name {
            "input" => Some(folder.input()),
            "answer" => Some(folder.answer()),
            "output" => Some(folder.output()),
            "feedback" => Some(folder.feedback("")),
            "solver" => Some(folder.stub()),
            _ => None,
        };
        if placeholders(own).next().is_some() {
            return own
                .iter()
                .map(|arg| words::fill(arg, |name| path(name).map(words::word)))
                .collect();
        }
        let paths = match self {
            Self::Testlib => vec![folder.input(), folder.output(), folder.answer()],
            Self::Kattis => vec![folder.input(), folder.answer(), folder.feedback("")],
            Self::Cms => vec![folder.input(), folder.answer(), folder.output()],
            Self::Plain if test.input == Input::Absent => Vec::new(),
            Self::Plain => vec![folder.input()],
        };
        paths.iter().map(words::word).chain(own.to_vec()).collect()
    }

    /// The message keeps any of the `phrases` that it has. The error is the program's own failure, worded
    /// to follow its name.
    pub(super) fn ruling(
        self,
        ending: &Ending,
        caps: Caps,
        folder: &MatchFolder,
        worth: TestScore,
        phrases: &[String],
    ) -> Result<Ruling, String> {
        let stderr = ending.stderr.trim();
        let feedback = |name| match self {
            Self::Kattis => folder.read_text(&folder.feedback(name)),
            _ => None,
        };
        let said = ["judgemessage.txt", "teammessage.txt"].into_iter().filter_map(feedback);
        let said = said.map(|text| text.trim().to_owned()).find(|text| !text.is_empty());
        let failure = |what: &str| {
            let all =
                [Some(what.into()), said.clone(), feedback("judgeerror.txt"), Some(stderr.into())];
            let lines =
                all.iter().flatten().map(|text| text.trim()).filter(|text| !text.is_empty());
            lines.map(|text| shorten(text, &[])).collect::<Vec<_>>().join("\n")
        };
        let (Exit::Code(code), None, None) = (ending.exit, ending.breach, ending.trouble) else {
            return Err(failure(&mishap(ending, caps)));
        };
        let line = |start| stderr.lines().rev().find_map(|line| line.strip_prefix(start));

        let foreign = foreign_share(worth, code, stderr);
        let (accepted, points) = match (self, code) {
            _ if has_crashed(ending) => return Err(failure("crashed")),
            (Self::Testlib, _) if foreign.is_some() => (
                foreign > Some(0.0),
                foreign.filter(|&share| share > 0.0).map(|share| share.to_string()),
            ),
            // Its exit code may be any, that of success too.
            (Self::Testlib, _) if line("partially correct (").is_some() => {
                return Err(failure(
                    "used _pc(), which each judge scores differently; use quitp()",
                ));
            }
            (Self::Cms, 0) => {
                let printed = folder.read_text(&folder.printed()).unwrap_or_default();
                match printed.lines().next().unwrap_or_default().trim() {
                    "" => return Err(failure("printed no outcome")),
                    outcome if outcome.parse() == Ok(0.0) => (false, None),
                    outcome if outcome.starts_with('-') => {
                        return Err(failure(&format!("gave a score of {outcome}")));
                    }
                    outcome => (true, Some(outcome.into())),
                }
            }
            (Self::Kattis, 42) => (true, feedback("score.txt")),
            (Self::Kattis, 43) => (false, feedback("score.txt")),
            (Self::Testlib | Self::Plain, 0) => (true, None),
            (Self::Testlib, 1 | 2 | 4 | 8) | (Self::Plain, 1) => (false, None),
            (Self::Testlib, 7) => {
                let points = line("points ").and_then(|rest| rest.split_whitespace().next());
                (true, Some(points.unwrap_or_default().into()))
            }
            (Self::Testlib, 3) => return Err(failure("reported its own failure")),
            _ => return Err(failure(&format!("{}, which is no verdict", ending.exit))),
        };
        let number = |text: Option<String>| {
            let parse = |text: String| {
                let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
                let shown = excerpt(text.trim().as_bytes(), 40);
                number.ok_or_else(|| failure(&format!("gave `{shown}` as a score")))
            };
            // Some write a score file first, and fill it only if they accept.
            text.filter(|text| accepted || !text.trim().is_empty()).map(parse).transpose()
        };
        Ok(Ruling {
            accepted,
            points: number(points)?,
            share: number(feedback("score_multiplier.txt"))?,
            message: match self {
                Self::Cms => shorten(&for_contestants(stderr), phrases),
                _ => shorten(said.as_deref().unwrap_or(stderr), phrases),
            },
        })
    }
}

/// Whether a testing tool's line says that the solver failed.
pub(super) fn is_rejection(line: &str) -> bool {
    let start = line.trim_start().chars().take(20).collect::<String>().to_lowercase();
    ["error:", "error ", "wrong answer", "incorrect", "failed"]
        .iter()
        .any(|sign| start.starts_with(sign))
}

/// The share of a test's score that a testlib interactor gives, on a judge that has its own way to read that.
fn foreign_share(worth: TestScore, code: i32, stderr: &str) -> Option<f64> {
    let number_after = |mark: &str| {
        stderr.split(mark).skip(1).find_map(|rest| {
            let digits =
                rest.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next()?;
            // A full stop may follow it.
            digits.splitn(3, '.').take(2).collect::<Vec<_>>().join(".").parse::<f64>().ok()
        })
    };
    match worth {
        TestScore::Ratio(_) if code == 7 => number_after("Ratio: ").or(Some(0.0)),
        TestScore::Ratio(_) if code != 3 => number_after("Ratio: "),
        TestScore::Percent(_) => {
            let mark = ["points ", "partially correct ("]
                .into_iter()
                .find(|mark| stderr.starts_with(mark))?;
            number_after(mark).map(|points| if points > 1.0 { points / 100.0 } else { points })
        }
        _ => None,
    }
}

/// A CMS program's stderr, with the stock texts filled in and without its lines for admins.
fn for_contestants(stderr: &str) -> String {
    let lines = stderr.lines().filter(|line| !line.starts_with("ADMIN_MESSAGE:"));
    let spelt = lines.map(|line| match line.trim() {
        "translate:success" => "Output is correct",
        "translate:partial" => "Output is partially correct",
        "translate:wrong" => "Output isn't correct",
        _ => line,
    });
    spelt.collect::<Vec<_>>().join("\n")
}

/// The start and the end of a long text, since a verdict may be at either, and any `phrases` in it.
fn shorten(text: &str, phrases: &[String]) -> String {
    if text.len() <= MESSAGE_BYTES {
        return text.into();
    }
    let (head, rest) = text.as_bytes().split_at(MESSAGE_BYTES / 2);
    let tail = &rest[rest.len() - MESSAGE_BYTES / 2..];
    let found: BTreeSet<_> =
        phrases.iter().filter(|&phrase| text.contains(phrase)).map(String::as_bytes).collect();
    let parts = Vec::from_iter([head].into_iter().chain(found).chain([tail]));
    String::from_utf8_lossy(&parts.join(&b"\n...\n"[..])).into()
}

impl Ruling {
    pub fn rejection(message: &str) -> Self {
        Self { accepted: false, message: shorten(message, &[]), points: None, share: None }
    }

    /// Many tools exit with 0 whatever happened. AtCoder's give 0 points to what they reject.
    pub fn of_tool(self) -> Self {
        if self.message.lines().any(is_rejection) {
            return Self::rejection(&self.message);
        }
        let score = self
            .message
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("Score = ")?.trim().parse::<f64>().ok());
        match score.filter(|score| self.accepted && score.is_finite()) {
            Some(points) => {
                Self { accepted: points != 0.0, points: (points != 0.0).then_some(points), ..self }
            }
            None => self,
        }
    }

    /// The error is worded to follow the program's name.
    pub fn outcome(self, worth: TestScore) -> Result<Outcome, String> {
        let is_strict = !matches!(worth, TestScore::One | TestScore::Open { .. });
        if !self.accepted {
            if is_strict && self.points.or(self.share).is_some() {
                bail!("gave a score to a test that it rejected");
            }
            let silent = self.message.is_empty();
            let message =
                if silent { "rejected, with no reason given".into() } else { self.message };
            return Ok(Outcome::new(Status::Rejected, message));
        }
        let score = match (worth, self.points, self.share) {
            (TestScore::One, ..) | (TestScore::Unscored, None, None) => 1.0,
            (TestScore::Unscored, ..) => bail!("gave a score in a pass-fail group"),
            (TestScore::Ratio(full), share, _) => full * share.unwrap_or(1.0),
            (TestScore::Percent(full), share, _) => (full * share.unwrap_or(1.0)).floor(),
            (_, Some(_), Some(_)) => bail!("gave both a score and a multiplier"),
            (_, _, Some(share)) if !(0.0..=1.0).contains(&share) => {
                bail!("gave a multiplier of {share}, which is not from 0 to 1");
            }
            (TestScore::Open { full, .. } | TestScore::UpTo(full), None, share) => {
                full * share.unwrap_or(1.0)
            }
            (TestScore::Open { per_point, .. }, Some(points), _) => {
                points
                    * per_point.ok_or("gave points to a test of a complete group that has none")?
            }
            (_, Some(points), _) if points < 0.0 => {
                bail!("gave a score of {points}");
            }
            (TestScore::UpTo(most), Some(points), _) if exceeds(points, most) => {
                bail!("gave a score of {points} to a test that is worth {most}");
            }
            (_, Some(points), _) => points,
            (TestScore::Unbounded, None, _) => {
                bail!("wrote no score.txt in an unbounded group");
            }
        };
        Ok(Outcome { score, ..Outcome::new(Status::Done, self.message) })
    }
}
