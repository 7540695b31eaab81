//! The names in a course platform's download.

/// Whose a file or a folder is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Handin<'a> {
    pub student: &'a str,
    /// The platform's, which tells namesakes apart. Moodle's changes with each assignment.
    pub number: &'a str,
    /// What the student called the file; empty for a folder.
    pub file: &'a str,
}

impl<'a> Handin<'a> {
    /// Moodle's `Name_123_assignsubmission_file_`, or Canvas's `name_123_456_` with perhaps a `LATE_`.
    pub fn parse(entry: &'a str) -> Option<Self> {
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if let Some((owner, rest)) = entry.split_once("_assignsubmission_") {
            let (student, number) =
                owner.rsplit_once('_').filter(|(_, number)| is_number(number))?;
            return Some(Self {
                student,
                number,
                file: rest.split_once('_').map_or("", |(_, file)| file),
            });
        }
        let (student, rest) = entry.split_once('_')?;
        let rest =
            ["LATE_", "late_"].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest);
        let [number, upload, file] = rest.splitn(3, '_').collect::<Vec<_>>()[..] else {
            return None;
        };
        (is_number(number) && is_number(upload)).then_some(Self { student, number, file })
    }
}

/// The name by which a solver is joined with those of other runs: without its folder and its extension.
pub fn student(solver: &str) -> &str {
    let entry = solver.rsplit('/').next().unwrap_or(solver);
    let is_extension = |text: &str| {
        (1..=4).contains(&text.len())
            && text
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'+')
    };
    let stem = || {
        entry
            .rsplit_once('.')
            .filter(|(stem, extension)| !stem.is_empty() && is_extension(extension))
            .map_or(entry, |parts| parts.0)
    };
    Handin::parse(entry).map_or_else(stem, |handin| handin.student)
}
