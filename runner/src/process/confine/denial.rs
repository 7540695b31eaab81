//! Telling from what a program printed that confinement may have got in its way.

/// What programs print when confinement has refused them something.
const DENIALS: [&str; 14] = [
    "Permission denied",
    "permission denied",
    "Operation not permitted",
    "operation not permitted",
    "Function not implemented",
    "AccessDenied",
    "EACCES",
    "EPERM",
    "No such file or directory",
    "ENOENT",
    "No module named",
    "Cannot find module",
    "Could not find or load main class",
    "command not found",
];

/// The next step, if these words of a confined program or compiler look like a denial.
pub fn denial_hint(stderr: &str) -> Option<&'static str> {
    DENIALS.iter().any(|sign| stderr.contains(sign)).then_some(
        "Confinement may have denied it something: it sees only the system and its own files, \
         `--allow PATH` grants a path, and `--unconfined` turns confinement off",
    )
}
