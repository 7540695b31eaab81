//! The rules, written as plainly as possible.

pub fn lcs(a: &str, b: &str) -> usize {
    let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
    for (i, x) in a.bytes().enumerate() {
        for (j, y) in b.bytes().enumerate() {
            let skip = table[i][j + 1].max(table[i + 1][j]);
            table[i + 1][j + 1] = if x == y { table[i][j] + 1 } else { skip };
        }
    }
    table[a.len()][b.len()]
}

pub fn all_words(n: usize, k: usize) -> Vec<String> {
    let longer = |word: &String| ('a'..).take(k).map(|letter| format!("{word}{letter}")).collect();
    (0..n)
        .fold(vec![String::new()], |words, _| words.iter().flat_map::<Vec<_>, _>(longer).collect())
}

/// Whether a password gives every reply of a transcript.
pub fn fits(password: &str, transcript: &str) -> bool {
    let lines: Vec<_> = transcript.lines().collect();
    lines.windows(2).all(|pair| match pair[0].strip_prefix(">? ") {
        Some(guess) => pair[1] == format!("<{}", lcs(guess, password)),
        None => true,
    })
}

pub fn password_of(input: &str) -> &str {
    input.split_whitespace().last().unwrap()
}
