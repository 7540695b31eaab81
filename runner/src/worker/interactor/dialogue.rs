//! From two streams of bytes to the lines of a transcript.

use querent_core::host::Topic;

use crate::worker::Detail;
use crate::worker::transcript::Transcript;

pub(super) struct Dialogue {
    transcript: Option<Transcript>,
    /// The line that is not yet complete, and whose it is.
    line: Vec<u8>,
    speaker: Topic,
    pub solver_spoke: bool,
    /// How often the solver has been heard.
    pub turns: u64,
}

impl Dialogue {
    pub fn new(detail: Detail) -> Self {
        let transcript = (detail != Detail::Least).then(|| Transcript::new(detail));
        Self {
            transcript,
            line: Vec::new(),
            speaker: Topic::JudgeSaid,
            solver_spoke: false,
            turns: 0,
        }
    }

    pub fn hear(&mut self, speaker: Topic, bytes: &[u8]) {
        if speaker == Topic::SolverSaid && !bytes.is_empty() {
            (self.solver_spoke, self.turns) = (true, self.turns + 1);
        }
        if self.transcript.is_none() || bytes.is_empty() {
            return;
        }
        if speaker != self.speaker {
            self.end_line();
            self.speaker = speaker;
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        if let (Some(transcript), false) = (&mut self.transcript, self.line.is_empty()) {
            transcript.note(self.speaker, self.line.trim_ascii_end());
            self.line.clear();
        }
    }

    pub fn next_pass(&mut self) {
        self.end_line();
        self.solver_spoke = false;
        self.transcript.iter_mut().for_each(Transcript::separate_passes);
    }

    pub fn into_lines(mut self) -> Vec<String> {
        self.end_line();
        self.transcript.map(Transcript::into_lines).unwrap_or_default()
    }
}
