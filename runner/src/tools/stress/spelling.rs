//! The text of an input as atoms, for changes that no generator makes. Most such changes give an
//! invalid input, which the problem's own validation turns away.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::atoms::{Atom, Gap, Kind};

/// A length in an input may count either.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    Tokens,
    Letters,
}

/// The texts of the atoms of [`Kind::Word`], in order.
#[derive(Debug, Default)]
pub struct Dictionary(Vec<String>);

/// The number in a token that is written as we would write it.
fn number(token: &str) -> Option<(Kind, u64)> {
    let (kind, digits) =
        token.strip_prefix('-').map_or((Kind::Number, token), |digits| (Kind::Negative, digits));
    let is_usual = token == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
    Some((kind, digits.parse().ok().filter(|_| is_usual)?))
}

fn letter(piece: &str) -> Option<(Kind, u64, u64)> {
    let &[byte] = piece.as_bytes() else { return None };
    let alphabets = [(b'a', b'z'), (b'A', b'Z'), (b'0', b'9')];
    let (first, last) =
        alphabets.into_iter().find(|&(first, last)| (first..=last).contains(&byte))?;
    Some((Kind::Letter(first), (byte - first).into(), (last - first).into()))
}

pub fn parse(text: &str, grain: Grain) -> (Vec<Atom>, Dictionary) {
    let (mut atoms, mut words) = (Vec::new(), Vec::new());
    for (line_number, line) in text.lines().enumerate() {
        // Below the heading, digits with a line to themselves may be a string rather than a number.
        let may_be_string = line_number > 0 && !line.contains(' ') && line.len() > 1;
        let mut gap = Gap::Line;
        for token in line.split_whitespace() {
            let whole = number(token).filter(|_| grain == Grain::Tokens || !may_be_string);
            let is_split = whole.is_none() && grain == Grain::Letters;
            for piece in token.split_inclusive(|_| is_split) {
                let known = whole.map(|(kind, value)| (kind, value, u64::MAX));
                let (kind, value, max) = known.or_else(|| letter(piece)).unwrap_or_else(|| {
                    words.push(piece);
                    (Kind::Word, 0, 0)
                });
                atoms.push(Atom { value, max, kind, gap });
                gap = Gap::None;
            }
            gap = Gap::Space;
        }
    }
    let mut known = BTreeSet::new();
    known.extend(words.iter().copied());
    let known = Vec::from_iter(known);
    for (atom, word) in atoms.iter_mut().filter(|atom| atom.kind == Kind::Word).zip(words) {
        atom.value = known.partition_point(|&other| other < word) as u64;
        atom.max = known.len() as u64 - 1;
    }
    (atoms, Dictionary(known.into_iter().map(String::from).collect()))
}

impl Dictionary {
    pub fn spell(&self, atoms: &[Atom]) -> String {
        let mut text = String::new();
        for atom in atoms {
            match atom.gap {
                Gap::Line if !text.is_empty() => text.push('\n'),
                Gap::Space => text.push(' '),
                _ => {}
            }
            let value = atom.value.min(atom.max);
            match atom.kind {
                Kind::Letter(first) => text.push(char::from(first + value as u8)),
                Kind::Word => text.push_str(&self.0[value as usize]),
                Kind::Negative if value > 0 => write!(text, "-{value}").expect("it is in memory"),
                _ => write!(text, "{value}").expect("it is in memory"),
            }
        }
        text + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_comes_back_from_its_atoms_at_either_grain() {
        let text = "2 -7 0\n0110\n+5 -0 1.50 å#Z 99999999999999999999999\n101\n";
        for grain in [Grain::Tokens, Grain::Letters] {
            let (atoms, dictionary) = parse(text, grain);
            assert_eq!(dictionary.spell(&atoms), text);
        }
        assert_eq!(parse("12 3\nabc\n101\n", Grain::Tokens).0.len(), 4);
        assert_eq!(parse("12 3\nabc\n101\n", Grain::Letters).0.len(), 8);
    }
}
