//! An archive of the JDK's classes that solutions use, which spares each start the work of loading them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::toolchain::Toolchain;
use crate::base::files::{self, FileError};
use crate::base::words::word;
use crate::cache::{self, Entry};

const ARCHIVE: &str = "classes.jsa";
/// The JVM's complaints about an archive would go to stdout, into the dialogue.
const QUIET: &str = "-Xlog:disable";
const USUAL: &str = r#"import java.io.*;
import java.util.*;

class Usual {
    public static void main(String[] arguments) throws IOException {
        int number = new Scanner("3 x").nextInt();
        new StringTokenizer(new BufferedReader(new StringReader("1 2")).readLine()).nextToken();
        List<Integer> list = new ArrayList<>(Arrays.asList(2, 1));
        list.sort((one, other) -> one - other);
        PrintWriter out = new PrintWriter(System.out);
        out.println("? " + number + " " + list.stream().mapToInt(it -> it).sum());
        out.printf("%d %s%n", number, new TreeMap<Integer, Integer>());
    }
}
"#;

/// The archive for this toolchain's JVM, and the options that use it. `None` if that JVM cannot make one.
pub(super) fn archive(toolchain: &Toolchain) -> Option<(PathBuf, [String; 2])> {
    let java = toolchain.runtime.as_ref()?.canonicalize().ok()?;
    let entry = Entry::new(&["classes", USUAL, &cache::state_of([java.as_path()])]).ok()?;
    let file = entry.filled(|folder| make(&java, folder)).ok()?.join(ARCHIVE);
    file.is_file()
        .then(|| (file.clone(), [format!("-XX:SharedArchiveFile={}", word(&file)), QUIET.into()]))
}

/// Only our own source is run. A step that fails leaves no archive, and is not tried again.
fn make(java: &Path, folder: &Path) -> Result<(), FileError> {
    files::write(&folder.join("Usual.java"), USUAL)?;
    let dump = format!("-XX:SharedArchiveFile={ARCHIVE}");
    let steps: [(_, &[&str]); 3] = [
        (java.with_file_name("javac"), &["Usual.java"]),
        (java.into(), &["-Xshare:off", "-XX:DumpLoadedClassList=list", "-cp", ".", "Usual"]),
        (
            java.into(),
            &[
                QUIET,
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-Xshare:dump",
                "-XX:SharedClassListFile=list",
                &dump,
            ],
        ),
    ];
    let succeeds = |(program, arguments): &(PathBuf, &[&str])| {
        let ran = Command::new(program)
            .args(*arguments)
            .current_dir(folder)
            .env_clear()
            .stdin(Stdio::null())
            .output();
        ran.is_ok_and(|ran| ran.status.success())
    };
    if !steps.iter().all(succeeds) {
        // There may be none to remove.
        _ = std::fs::remove_file(folder.join(ARCHIVE));
    }
    Ok(())
}
