//! Running the `runner` executable as a user would, in a folder of the test's own.

// Each test target uses its own part of this.
#![allow(dead_code)]

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const RUNNER: &str = env!("CARGO_BIN_EXE_runner");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize().unwrap()
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// The library of a one-file plugin among the fixtures. It is built by rustc alone and unoptimised,
/// which is the quickest way.
pub fn plugin_library(name: &str, source: &str) -> Vec<u8> {
    let desk = Desk::new();
    let rustc = |flags: &str, source: PathBuf| {
        let mut rustc = Command::new("rustc");
        rustc.args(flags.split(' ')).args(["--edition=2024", "--out-dir"]).arg(desk.path(""));
        rustc.arg("-L").arg(desk.path("")).env("CARGO_CRATE_NAME", name);
        Ran::of(rustc.arg(source)).exits(0);
    };
    rustc("--crate-type=rlib --crate-name=querent_core", repository().join("core/src/lib.rs"));
    let flags = "--crate-type=cdylib --extern=querent_core -Cstrip=symbols";
    rustc(&format!("{flags} --crate-name={name}"), fixture(source));
    fs::read(desk.path(&format!("lib{name}.so"))).unwrap()
}

/// Whether a program is on PATH. If not, the test says that it was skipped; but with
/// `QUERENT_TEST_ALL` set, as in CI, it fails.
pub fn installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    if !found {
        assert!(std::env::var_os("QUERENT_TEST_ALL").is_none(), "`{program}` is not installed");
        // Written directly, because the harness hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "skipped: a test that needs `{program}`");
    }
    found
}

/// An empty folder to work in. Builds are cached across tests, apart from the user's own.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn write_executable(&self, relative: &str, text: &str) {
        // Copied by another process: a file that we had open for writing when another test forked
        // could not be executed until that child had gone on.
        let draft = self.write(&format!("{relative}.draft"), text);
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
        Ran::of(self.program("cp").arg(&draft).arg(relative)).exits(0);
        fs::remove_file(draft).unwrap();
    }

    /// Replaces the random seed that `runner new` gave a problem, so that its cases are always the same.
    pub fn fix_seed(&self, problem: &str) {
        let path = format!("{problem}/problem.toml");
        let manifest = self.read(&path);
        let seed = manifest.lines().find(|line| line.starts_with("seed = ")).unwrap();
        self.write(&path, manifest.replace(seed, "seed = 1"));
    }

    /// A script in which `runner` is ours.
    pub fn shell(&self, script: &str) -> Command {
        let (mut shell, folder) = (self.program("sh"), Path::new(RUNNER).with_file_name(""));
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        shell.env("PATH", path).args(["-c", script]);
        shell
    }

    /// The verdicts that a match's replay command gives.
    pub fn replayed(&self, line: &Value) -> Vec<String> {
        let replay = line["replay"].as_str().unwrap().replacen(" play ", " play --json ", 1);
        Ran::of(&mut self.shell(&replay)).verdicts()
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Any program, in this folder and with the runner's environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
            .env("XDG_DATA_HOME", self.path(".data"))
            .env("XDG_CONFIG_HOME", self.path(".config"))
            .env("RUNNER_PROBLEMS", repository().join("problems"))
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// The runner with these arguments, split at whitespace. Add others with `arg`.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(RUNNER);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    pub fn run_with_stdin(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Ran {
        let file = fs::File::open(self.write(".stdin", stdin)).unwrap();
        Ran::of(self.command(arguments).stdin(file))
    }
}

#[derive(Debug)]
pub struct Ran {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).expect("the output is text");
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "no {text:?} in stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// The JSON lines of this `type`.
    pub fn lines(&self, kind: &str) -> Vec<Value> {
        let lines = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter(|line| line["type"] == kind).collect()
    }

    pub fn verdicts(&self) -> Vec<String> {
        self.lines("match").iter().map(|line| line["verdict"].as_str().unwrap().into()).collect()
    }
}
