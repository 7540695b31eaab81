//! What a glance at a source can tell, in any language.

use std::collections::HashSet;
use std::path::Path;

use super::languages::Language;

/// Words that make the rest of their line the name of another file.
const IMPORTS: [&str; 10] =
    ["import", "from", "include", "require", "mod", "path", "source", "use", "importlib", "exec"];
/// How the lines start that only define something.
const DEFINITIONS: [&str; 9] =
    ["def", "class", "import", "from", "function", "async", "export", "exports", "module"];

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_letter(letter)).filter(|word| !word.is_empty())
}

/// Whether all the words of a file's stem are among these.
pub fn is_named(file: &Path, names: &HashSet<&str>) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    words(&stem).all(|word| names.contains(word))
}

/// The words by which a text may load other files.
pub fn imported<'t>(text: &'t str, language: &Language) -> impl Iterator<Item = &'t str> {
    // Java finds a class's file by itself.
    let is_any_word = language.extensions[0] == "java";
    let imports = move |line: &&str| {
        let line = line.trim_start();
        let is_comment =
            line.starts_with("//") || (line.starts_with("# ") && !line.contains("include"));
        let before_text = line.split(['"', '\'', '`']).next().unwrap_or(line);
        !is_comment
            && (is_any_word
                || line.starts_with(". ")
                || words(before_text).any(|word| {
                    IMPORTS.contains(&word) && (word != "path" || line.starts_with("#["))
                }))
    };
    text.lines().filter(imports).flat_map(words)
}

/// Whether the language's `entry` stands in the code of a text.
pub fn has_entry(text: &str, language: &Language) -> bool {
    let tokens = |text: &str| {
        let spaced = text.replace('(', " ( ");
        let pieces = spaced.split(|letter| !is_letter(letter) && letter != '(');
        pieces.filter(|piece| !piece.is_empty()).map(String::from).collect::<Vec<_>>()
    };
    let Some(entry) = language.entry.as_deref().map(tokens).filter(|it| !it.is_empty()) else {
        return false;
    };
    tokens(&code(text)).windows(entry.len()).any(|run| run == entry)
}

/// Whether running a script would do more than define things.
pub fn acts(text: &str) -> bool {
    text.lines().any(|line| {
        let is_constant = line.contains('=') && !line.contains('(') && !line.starts_with("if");
        line.starts_with(|first| is_letter(first) || "([$.".contains(first))
            && !words(line).next().is_some_and(|first| DEFINITIONS.contains(&first))
            && !is_constant
    })
}

/// The text less the comments and literals of C and its kin.
pub fn code(mut text: &str) -> String {
    const ENCLOSURES: [(&str, &str); 5] =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let mut code = String::new();
    while let Some(letter) = text.chars().next() {
        // Otherwise an apostrophe is a lifetime, or parts the digits of a number.
        let is_character = || text.starts_with("'\\") || text.chars().nth(2) == Some('\'');
        let opens =
            |(open, _): &(&str, &str)| text.starts_with(open) && (*open != "'" || is_character());
        let Some((open, close)) = ENCLOSURES.into_iter().find(opens) else {
            code.push(letter);
            text = &text[letter.len_utf8()..];
            continue;
        };
        text = &text[open.len()..];
        // A quote that is misread costs only its own line.
        while !(text.is_empty()
            || text.starts_with(close)
            || (open.len() == 1 && text.starts_with('\n')))
        {
            let escaped = text.starts_with('\\') && !open.starts_with('/');
            let mut rest = text.chars();
            rest.nth(escaped.into());
            text = rest.as_str();
        }
        text = text.strip_prefix(close).unwrap_or(text);
        code.push(' ');
    }
    code
}
