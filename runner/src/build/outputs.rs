//! Telling our own output from the files beside it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::base::files;
use crate::process::own_output_files;

/// Whether we wrote this, in this run or an earlier one: a stored run, a report or our own stdout.
pub fn is_our_output(path: &Path) -> bool {
    const STARTS: [&str; 4] = [
        "solver,rank,verdict,",
        r#"{"type":"match""#,
        r#"{"type":"summary""#,
        r#"{"type":"stress""#,
    ];
    static STREAMS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| own_output_files().collect());
    if path.is_dir() {
        let is_run = |folder: &Path| folder.join("records.jsonl").is_file();
        let inside = files::entries(path).unwrap_or_default();
        return is_run(path) || (!inside.is_empty() && inside.iter().all(|shard| is_run(shard)));
    }
    let start = files::start_of(path);
    STARTS.iter().any(|ours| start.starts_with(ours))
        || start.contains(r#"<meta name="generator" content="Querent">"#)
        || (!STREAMS.is_empty() && path.canonicalize().is_ok_and(|real| STREAMS.contains(&real)))
}
