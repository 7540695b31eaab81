//! Java ties file names to class names, which contestants' files often do not follow.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files;

/// The name under which a source compiles: for Java, that of its public top-level type.
pub fn file_name(name: &Path, text: &str) -> PathBuf {
    let public_type = (files::extension(name) == "java").then(|| public_type(text)).flatten();
    public_type.map_or_else(|| name.into(), |class| format!("{class}.java").into())
}

fn public_type(text: &str) -> Option<String> {
    let code = top_level(text);
    let words = code.split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter));
    let mut words = words.filter(|word| !word.is_empty()).skip_while(|&word| word != "public");
    words.find(|word| ["class", "interface", "enum", "record"].contains(word))?;
    words.next().map(String::from)
}

/// The text outside braces, comments and literals.
fn top_level(mut text: &str) -> String {
    let (mut code, mut depth) = (String::new(), 0);
    while let Some(letter) = text.chars().next() {
        let enclosures =
            [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
        if let Some((open, close)) = enclosures.into_iter().find(|(open, _)| text.starts_with(open))
        {
            text = &text[open.len()..];
            while !text.is_empty() && !text.starts_with(close) {
                let escaped = text.starts_with('\\') && !open.starts_with('/');
                let mut rest = text.chars();
                rest.nth(escaped.into());
                text = rest.as_str();
            }
            text = text.strip_prefix(close).unwrap_or(text);
            code.push(' ');
            continue;
        }
        depth += i64::from(letter == '{') - i64::from(letter == '}');
        code.push(if depth == 0 { letter } else { ' ' });
        text = &text[letter.len_utf8()..];
    }
    code
}

/// The compiled class below `folder` that has a `main`, preferring the one named after `source`.
pub fn main_class(folder: &Path, source: &Path) -> Option<String> {
    // A class file's constant pool holds each method's name and type, after a tag and a length.
    const MARKS: [&[u8]; 2] = [b"\x01\x00\x04main", b"([Ljava/lang/String;)V"];
    let has_main = |class: &Path| {
        let bytes = fs::read(class).unwrap_or_default();
        MARKS.iter().all(|mark| bytes.windows(mark.len()).any(|window| window == *mark))
    };
    let walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let classes =
        walk.map(walkdir::DirEntry::into_path).filter(|path| files::extension(path) == "class");
    let rank = |class: &PathBuf| {
        let stem = class.file_stem().unwrap_or_default();
        (!has_main(class), Some(stem) != source.file_stem(), stem != "Main")
    };
    let class = classes.min_by_key(rank)?.with_extension("");
    Some(class.strip_prefix(folder).ok()?.to_string_lossy().replace('/', "."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_after_its_public_top_level_type() {
        let name = |text| file_name(Path::new("a.java"), text).display().to_string();
        assert_eq!(name("import x.*; public final class Main { }"), "Main.java");
        assert_eq!(name("class A { public static class B { } }"), "a.java");
        assert_eq!(
            name("// public class No\nclass A { char c = '}', d = '\\''; }\npublic class B {}"),
            "B.java"
        );
        assert_eq!(
            name("/* public class No */ class A { String s = \"} public class C\"; }"),
            "a.java"
        );
    }
}
