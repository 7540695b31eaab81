//! Keeping the start and the end of a dialogue, in bounded memory.

use std::collections::VecDeque;

use querent_core::host::Topic;
use querent_core::text::excerpt;

use super::Detail;

pub(super) struct Transcript {
    bounds: Bounds,
    head: Vec<Line>,
    head_bytes: usize,
    tail: VecDeque<Line>,
    left_out: usize,
}

struct Bounds {
    line_bytes: usize,
    head_bytes: usize,
    tail_lines: usize,
}

/// Escaping is put off to the end, when most transcripts are thrown away.
#[derive(Default)]
struct Line {
    mark: char,
    bytes: Vec<u8>,
}

/// What a line costs beside its text.
const OVERHEAD: usize = 32;

impl Transcript {
    pub fn new(detail: Detail) -> Self {
        let bounds = match detail {
            Detail::Whole => Bounds { line_bytes: 8 << 20, head_bytes: 32 << 20, tail_lines: 4 },
            _ => Bounds { line_bytes: 200, head_bytes: 2048, tail_lines: 40 },
        };
        Self { bounds, head: Vec::new(), head_bytes: 0, tail: VecDeque::new(), left_out: 0 }
    }

    /// Takes one message, or ignores any other topic.
    pub fn note(&mut self, topic: Topic, message: &[u8]) {
        match topic {
            // However a solver lays a message out, it is one line here.
            Topic::SolverSaid => self.push('>', message),
            Topic::JudgeSaid => {
                message.split(|&byte| byte == b'\n').for_each(|line| self.push('<', line))
            }
            _ => {}
        }
    }

    /// The solver is run again.
    pub fn separate_passes(&mut self) {
        self.push('-', b"--");
    }

    fn push(&mut self, mark: char, bytes: &[u8]) {
        let is_full = self.tail.len() == self.bounds.tail_lines;
        let mut line = is_full.then(|| self.tail.pop_front()).flatten().unwrap_or_default();
        self.left_out += usize::from(is_full);
        line.mark = mark;
        line.bytes.clear();
        match bytes.len() > self.bounds.line_bytes {
            true => line.bytes.extend(excerpt(bytes, self.bounds.line_bytes).bytes()),
            false => line.bytes.extend_from_slice(bytes),
        }
        if self.head_bytes < self.bounds.head_bytes {
            self.head_bytes += line.bytes.len() + OVERHEAD;
            self.head.push(line);
        } else {
            self.tail.push_back(line);
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        let show = |line: Line| format!("{}{}", line.mark, excerpt(&line.bytes, usize::MAX));
        let gap = (self.left_out > 0).then(|| format!("... {} lines left out", self.left_out));
        self.head.into_iter().map(show).chain(gap).chain(self.tail.into_iter().map(show)).collect()
    }
}
