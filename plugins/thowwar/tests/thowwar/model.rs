//! The statement on plain strings, and the tests' own source of crowds and rooms.

pub const STRATEGIES: [&str; 2] = ["weighing", "textbook"];

/// The reply to a room, whose indices count from 1.
pub fn reply(crowd: &str, room: &[usize]) -> usize {
    let letters: String = room.iter().map(|&index| &crowd[index - 1..index]).collect();
    if letters.contains('T') { letters.replace('F', "").len() } else { 0 }
}

/// Whether the crowd gives every reply of the transcript.
pub fn fits(crowd: &str, transcript: &str) -> bool {
    let lines: Vec<_> = transcript.lines().collect();
    lines.windows(2).all(|exchange| match exchange[0].strip_prefix(">? ") {
        None => true,
        Some(query) => {
            let room: Vec<_> = query.split(' ').skip(1).map(|i| i.parse().unwrap()).collect();
            exchange[1] == format!("<{}", reply(crowd, &room))
        }
    })
}

pub fn is_valid(crowd: &str) -> bool {
    "TFM".chars().all(|letter| crowd.contains(letter))
}

pub fn all_crowds(n: u32) -> impl Iterator<Item = String> {
    let crowd = move |code| (0..n).map(|i| ["T", "F", "M"][code / 3_usize.pow(i) % 3]).collect();
    (0..3_usize.pow(n)).map(crowd).filter(|crowd: &String| is_valid(crowd))
}

pub fn mix(t: usize, f: usize, m: usize) -> String {
    "T".repeat(t) + &"F".repeat(f) + &"M".repeat(m)
}

pub fn input(crowd: &str) -> String {
    format!("{}\n{crowd}\n", crowd.len())
}

pub fn crowd_of(input: &str) -> &str {
    input.lines().nth(1).unwrap()
}

pub fn query(room: &[usize]) -> String {
    let indices: Vec<_> = room.iter().map(usize::to_string).collect();
    format!("? {} {}\n", room.len(), indices.join(" "))
}

/// One side's lines of a transcript.
pub fn said(transcript: &str, mark: char) -> String {
    transcript.split_inclusive('\n').filter_map(|line| line.strip_prefix(mark)).collect()
}

/// A linear congruential generator.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    /// A valid room, which is a pair more often than not.
    pub fn room(&mut self, n: usize) -> Vec<usize> {
        let k = 2 + self.below(2) * self.below(n - 1);
        let mut outside: Vec<_> = (1..=n).collect();
        (0..k).map(|taken| outside.swap_remove(self.below(n - taken))).collect()
    }
}
